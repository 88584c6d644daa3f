"""What needs a process of its own: settings that torch_npu reads once, and the foothill command."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

PROGRAMS = Path(__file__).with_name("programs")
EXPANDABLE = {"PYTORCH_NPU_ALLOC_CONF": "expandable_segments:True"}


@pytest.mark.parametrize(
    ("command", "variables"),
    [
        (["run"], {"TASK_QUEUE_ENABLE": "0"}),
        (["run"], {"TASK_QUEUE_ENABLE": "1", **EXPANDABLE}),
        (["run"], {"TASK_QUEUE_ENABLE": "2"}),
        (["check", "--strict"], EXPANDABLE),
    ],
    ids=["queue 0", "queue 1, expandable", "queue 2", "checked, expandable"],
)
def test_streams(run_program, command, variables):
    result = run_program("streams.py", *command, ASCEND_RT_VISIBLE_DEVICES="4,6", **variables)
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr


def test_the_wheel_does_not_poll_on_our_cores(run_program):
    result = run_program("idle_threads.py", "run")
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr


@pytest.mark.parametrize("chip", ["310P3", "910A", "310B1"])
def test_a_chip_of_another_family(run_program, chip):
    result = run_program("other_chip.py", "check", "--chip", chip)
    assert (result.returncode, result.stdout) == (0, f"Ascend{chip}\n"), result.stderr


def test_compatible_mode(run_program):
    result = run_program("compatible_mode.py", "run", TORCH_NPU_USE_COMPATIBLE_IMPL="1")
    assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr


def test_findings_name_the_python_lines(run_program, tmp_path):
    result = run_program("mistakes.py", "check", "--json", tmp_path / "findings.json", TASK_QUEUE_ENABLE="2")
    assert (result.returncode, result.stdout) == (1, "True\n"), result.stderr
    lines = dict(enumerate((PROGRAMS / "mistakes.py").read_text().splitlines(), 1))
    findings = json.loads((tmp_path / "findings.json").read_text())["findings"]
    planted = {
        number: found[1] for number, line in lines.items() if (found := re.search(r"  # ([a-z-]+)$", line))
    }
    assert sorted((each["stack"][0]["line"], each["kind"]) for each in findings) == sorted(planted.items())
    for finding in findings:
        assert "is_fixed=False" in lines[finding["stack"][1]["line"]] and finding["count"] == 1
    for number, line in lines.items():
        if note := re.search("  # (note: .*)", line):
            assert f"mistakes.py:{number}: {note[1]}" in result.stderr
    for advice in ("synchronize()", "wait_stream()", "record_stream()"):
        assert len(re.findall(f"fix: .*{re.escape(advice)}", result.stderr)) == 1


def test_a_trace_names_the_python_lines(run_program, tmp_path):
    result = run_program("mistakes.py", "trace", "-o", tmp_path / "trace.json")
    assert result.returncode == 0 and re.search(r"aclnnReduceSum +2 ", result.stderr), result.stderr
    events = json.loads((tmp_path / "trace.json").read_text())
    details = [
        each["args"]["details"] for each in events if (each["name"], each["ph"]) == ("aclnnReduceSum", "X")
    ]
    line = (PROGRAMS / "mistakes.py").read_text().splitlines().index(
        "    return x.sum()  # uninitialized"
    ) + 1
    assert len(details) == 2 and all(each.endswith(f"mistakes.py:{line}") for each in details)


def test_custom_operators(run_program, tmp_path):
    project = PROGRAMS.parents[2] / "examples" / "ones_like_op"
    package, installer, opp = tmp_path / "ones", tmp_path / "ones.run", tmp_path / "opp"
    subprocess.run(
        ["foothill", "build", project, "-q", "--flags=-O0", "-o", package, "--installer", installer],
        check=True,
    )
    subprocess.run([installer], env=os.environ | {"ASCEND_OPP_PATH": str(opp)}, check=True)
    for variable, value in [("ASCEND_CUSTOM_OPP_PATH", package), ("ASCEND_OPP_PATH", opp)]:
        result = run_program(
            "custom_operators.py",
            *("check", "--strict", "--", "sh", "-c", f'{variable}=$VALUE exec "$@"'),
            VALUE=str(value),
            PACKAGE=str(package if value == package else opp / "vendors" / "customize"),
            FOOTHILL_CACHE_DIR=str(tmp_path / "cache"),
        )
        assert (result.returncode, result.stdout) == (0, "done\n"), result.stderr

"""The command, its files, baselines, and the Python form."""

import json
import re
import subprocess
from pathlib import Path

import pytest

import foothill

PROGRAM = r"""#include "acl/acl.h"
#include "kernel_operator.h"
#include <unistd.h>
__global__ __aicore__ void fill(int count) {
  const AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 0, 16384);
  for (int each = 0; each < count; ++each) AscendC::Duplicate(tile, 1.0F, 16384);  // 填充 </script><!--
}
int main(int argc, char** argv) {
  aclrtSetDevice(0);
  for (int each = 1; each < argc; ++each) fill<<<40, nullptr, nullptr>>>(atoi(argv[each]));
  aclrtSynchronizeStream(nullptr);
  _exit(argc > 3 ? 7 : 0);
}
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    source = tmp_path_factory.mktemp("app") / "my <b>算子.cpp"
    source.write_text(PROGRAM, encoding="utf-8-sig", newline="\r\n")
    subprocess.run(["foothill", "cc", source, "-o", source.with_name("app")], check=True)
    return source.with_name("app")


@pytest.fixture
def baseline(command, app):
    assert command("--", app, 200).returncode == 0
    return Path("report.json").rename("base line.json")


def test_each_output_calls_the_time_an_estimate(command, app):
    result = command("-o", "a/b", "--", app, 5, 3, 5)
    assert result.returncode == 7 == result.report["exit_status"]
    (kernel,) = result.report["kernels"]
    assert (result.report["version"], kernel["launches"], kernel["counts"]["instructions"]) == (1, 3, 13 * 40)
    assert kernel["estimate"]["total_us"] == pytest.approx(3 * kernel["estimate"]["us"], abs=0.002)
    assert re.search(rf"\nfill +3 +40 +{kernel['estimate']['us']:.2f} +launch ", result.stderr)
    page, trace = Path("a/b/profile.html").read_text(), json.loads(Path("a/b/trace.json").read_text())
    for text in (result.stderr, result.report["note"], page, trace["otherData"]["note"]):
        assert "Every time is an estimate" in text

    spans = [event for event in trace["traceEvents"] if event["ph"] == "X"]
    assert [(span["name"], span["args"]["line"]) for span in spans] == 5 * [("Duplicate", "my <b>算子.cpp:6")]
    assert spans[-1]["ts"] + spans[-1]["dur"] == pytest.approx(
        kernel["longest_launch"]["estimated_us"], abs=0.05
    )
    names = [event["args"]["name"] for event in trace["traceEvents"] if event["ph"] == "M"]
    assert names == ["fill, block 0 (estimate)", "V"]

    data = page.split('type="application/json">')[1].split("</script>")[0]
    assert "<" not in data
    (lines,) = json.loads(data)["sources"].values()
    assert lines["6"].rstrip().endswith("// 填充 </script><!--")


def test_all_processes_are_summed(command, app):
    result = command("--", "sh", "-c", '"$0" 2 & "$0" 2 2; wait', app)
    assert result.report["kernels"][0]["launches"] == 3


def test_a_program_without_kernels(command, app):
    assert "no Ascend C kernel ran" in command("--", app).stderr
    assert "made no call to Foothill" in command("--", "true").stderr


def test_a_baseline_guards_the_estimate(command, app, baseline):
    for count, options, passes in [
        (100, [], True),
        (208, [], True),
        (214, [], False),
        (214, ["--max-growth=10"], True),
        (208, ["--max-growth", "1%"], False),
        (200, ["--max-growth=0"], True),
    ]:
        result = command("--baseline", baseline, *options, "--", app, count)
        assert result.returncode == int(not passes), result.stderr
        assert ("error: the estimate of fill has grown by" in result.stderr) != passes
        assert result.report
    result = command("--baseline", baseline, "--", app)
    assert result.returncode == 1 and "no kernel of the baseline ran" in result.stderr


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:200], "is damaged: parse error at line"),
        (lambda text: "", "is damaged"),
        (lambda text: "[]", "not from `foothill profile --json`"),
        (lambda text: "[" * 10000, "nested more than 64 deep"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "it has version 2"),
        (lambda text: text.replace('"us"', '"ms"'), "key 'us' not found"),
        (lambda text: re.sub(r'"us": [\d.]+', '"us": -1', text), "is -1, which is no time"),
        (lambda text: re.sub(r'"us": [\d.]+', '"us": "3"', text), "must be number"),
        (lambda text: json.dumps({**json.loads(text), "kernels": []}), "it has no kernel"),
    ],
)
def test_a_damaged_baseline_is_refused_before_the_run(command, baseline, change, cause):
    baseline.write_text(change(baseline.read_text()))
    result = command("-o", "new", "--baseline", baseline, "--", "touch", "ran")
    assert result.returncode == 1 and cause in result.stderr and "base line.json" in result.stderr
    assert not (result.report or Path("ran").exists() or Path("new").exists())


def test_a_baseline_for_another_chip_is_refused(command, app, baseline):
    cause = "is for Ascend910B3, but this run is for Ascend910B4"
    for words in (["--chip=910B4", "--", "touch", "ran"], ["--", "env", "FOOTHILL_SOC=910B4", app, 1]):
        result = command("--baseline", baseline, *words)
        assert result.returncode == 1 and cause in result.stderr
        assert not (result.report or Path("ran").exists())


def test_costs_of_your_own(command, app, baseline):
    Path("costs.tsv").write_text("# 我的\nrepeat\tDuplicate\t2\n", encoding="utf-8-sig", newline="\r\n")
    result = command("--costs=costs.tsv", "--baseline", baseline, "--", app, 200)
    assert result.report["kernels"][0]["estimate"]["us"] == pytest.approx(2 + 200 * 2 * 256 / 1800, rel=0.05)
    assert "made with other costs" in result.stderr
    for row, cause in [
        ("speed\t*\t1", 'no figure "speed"'),
        ("rate\t*\t0", 'rate is "0"'),
        ("rate 1", "with tabs between"),
        ("rate\tGM->UB\t9", 'cannot be of "GM->UB"'),
        ("megahertz\t910B3\t9", 'cannot be of "910B3"'),
    ]:
        Path("costs.tsv").write_text(f"\n{row}\n")
        assert re.search(f"costs.tsv:2: .*{cause}", command("--costs=costs.tsv", "--", app, 1).stderr)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--chip=911"], "--chip"),
        (["-o", "/dev/null/out"], "cannot write into the folder"),
        (["--baseline=absent.json"], 'cannot read "absent.json"'),
        (["--max-growth=3"], "requires --baseline"),
        (["--baseline=x", "--max-growth=-1"], "a percentage of 0 or more"),
    ],
)
def test_bad_options_are_refused(command, words, cause):
    result = command(*words, "--", "touch", "ran")
    assert result.returncode != 0 and cause in result.stderr
    assert not list(Path().iterdir())


def test_no_output_overwrites_an_input_or_another_output(folder, baseline):
    kept = baseline.rename("trace.json").read_text()
    Path("costs").touch()
    for words in (
        "--baseline=trace.json --json=./trace.json",
        "--baseline=trace.json -o.",
        "--costs=costs --json=costs",
        "-o new --json=new/trace.json",
    ):
        result = subprocess.run(
            ["foothill", "profile", *words.split(), "--", "true"], capture_output=True, text=True
        )
        assert result.returncode == 1 and "would overwrite" in result.stderr, words
    assert Path("trace.json").read_text() == kept


def test_msprof_op_profiles(folder, app):
    msprof = foothill.ROOT / "bin" / "msprof"
    subprocess.run([msprof, "op", "simulator", "--soc-version=Ascend910B1", app, "1"], check=True)
    (made,) = Path().glob("OPPROF_*")
    assert sorted(file.name for file in made.iterdir()) == ["profile.html", "profile.json", "trace.json"]
    assert json.loads((made / "profile.json").read_text())["kernels"][0]["chip"] == "Ascend910B1"


def test_from_python(folder, kernels):
    kernels.busy[1](1)
    with foothill.profile("out", json="base.json") as outer:
        kernels.busy[1](1000)
        with foothill.profile() as inner:
            kernels.busy[1](10)
    kernels.busy[1](1)
    assert [each.kernels["busy"]["counts"]["instructions"] for each in (outer, inner)] == [1010, 10]
    assert "Every time is an estimate" in str(outer) and Path("out/profile.html").exists()
    assert json.loads(Path("base.json").read_text()) == outer.report
    with foothill.profile(baseline="base.json"):
        kernels.busy[1](500)
    with (
        pytest.raises(foothill.Error, match="estimate of busy has grown"),
        foothill.profile(baseline="base.json"),
    ):
        kernels.busy[1](1000)
    with pytest.raises(foothill.Error, match="cannot read"), foothill.profile(baseline="absent.json"):
        pytest.fail("the block has run")
    with pytest.raises(KeyError), foothill.profile("failed"):
        raise KeyError
    assert not Path("failed").exists()

"""`foothill probe`, with Foothill posing as each kind of chip."""

import json
import subprocess
from pathlib import Path

import pytest

import foothill


def compare(path="recording.json"):
    return subprocess.run(["foothill", "probe", "--compare", path], capture_output=True, text=True)


def rewrite(change):
    recording = json.loads(Path("recording.json").read_text())
    change(recording)
    Path("recording.json").write_text(json.dumps(recording))


@pytest.mark.parametrize("chip", ["Ascend910B3", "Ascend910A", "Ascend310P3", "Ascend310B4"])
def test_a_recording_of_foothill_agrees_with_it(probe, chip):
    assert probe.run(None, FOOTHILL_SOC=chip).returncode == 0
    recording = json.loads(Path("recording.json").read_text())
    assert (recording["format"], recording["version"], recording["chip"]) == ("foothill-probe", 1, chip)
    outcomes = {each["call"]: each.get("statuses") or {"": each["status"]} for each in recording["calls"]}
    assert all(status >= 0 for each in outcomes.values() for status in each.values())
    assert (outcomes[probe.samples["Abs"]]["bfloat16"] == 0) == (chip == "Ascend910B3")
    assert (outcomes[probe.samples["Sinc"]]["float32"] == 561000) == (chip == "Ascend910A")
    if chip == "Ascend910B3":
        assert set(probe.samples) == set(dir(foothill.aclnn))
        assert [name for name, call in probe.samples.items() if 0 not in outcomes[call].values()] == []
    result = compare()
    assert result.stdout == f"Foothill differs from this {chip} in 0 of {len(outcomes)} calls.\n"
    assert result.returncode == 0


def test_each_edge_is_a_valid_call(probe):
    """Only those about a fault have one."""
    edges = (foothill.ROOT / "share/foothill/probe/edges.txt").read_text().splitlines()
    failing = {each["about"] for each in probe.record(edges) if each["status"] != 0}
    assert failing == {
        "a negative index",
        "an index out of range",
        "a target out of range",
        "a singular matrix",
    }


def test_differences_are_listed(probe):
    calls = [
        probe.samples["Neg"],
        'aclnnGelu self=float32[1].values(-2.5) out~>float32[1]  # 形式 "tanh"',
        "aclnnSqrt self=float32[1].values(2) out~>float32[1]",
        "aclnnRound self=float32[1].values(2.5) out=>float32[1]",
        "aclnnIndexSelect self=float32[4] index=int64[1].values(4) out=float32[1]",
        "aclnnAbs self=float32[1] out=float32[1]",
    ]
    own_gelu = probe.record(calls)[1]["values"]

    def as_another_device(recording):
        neg, gelu, root, rounded, index, _ = recording["calls"]
        neg["statuses"]["float64"] = 161002
        gelu["values"], root["values"], rounded["values"], index["status"] = "-0.0155", "1.41422", "3", -1
        recording["calls"].append({"call": "aclnnOfALaterRelease x=T[1]", "statuses": {"float32": 0}})

    rewrite(as_another_device)
    result = compare()
    assert result.returncode == 1
    assert [line.strip() for line in result.stdout.splitlines() if not line.startswith("aclnn")] == [
        "the device takes int16, uint8; Foothill returns 161002 for that",
        "the device returns 161002 for float64; Foothill takes that",
        f"the device gives [-0.0155]; Foothill gives [{own_gelu}]",
        "the device gives [3]; Foothill gives [2]",
        "the device crashes or hangs on it; Foothill returns 507035 for it",
        "Foothill has no such operator",
        "Foothill differs from this Ascend910B3 in 5 of 7 calls.",
    ]
    assert '# 形式 "tanh"' in result.stdout


def first_call(**fields):
    return lambda recording: recording["calls"][0].update(fields)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda recording: recording.pop("format"), "JSON of another kind"),
        (lambda recording: recording.update(version=2), "it has version 2"),
        (lambda recording: recording.update(chip="Ascend950"), 'its chip is "Ascend950"'),
        (lambda recording: recording.pop("chip"), "'chip' not found"),
        (lambda recording: recording.update(calls=[]), "it has no calls"),
        (first_call(status="0"), 'call 1: "0" is no status'),
        (first_call(status=2**40), "is no status"),
        (first_call(call="aclnnAbs\naclnnAbs"), "a control character"),
        (first_call(call="rm -rf"), "no call of an operator"),
        (first_call(call="aclnnAbs x=1"), "call 1: aclnnAbs has no parameter x"),
        (first_call(call="aclnnAbs self=float32[99999,99999]"), "more than 2^24 elements"),
        (first_call(statuses={"float32": 0}), "a status for each of its dtypes"),
    ],
)
def test_a_damaged_recording_is_refused(probe, change, cause):
    probe.record(["aclnnAbs self=float32[1] out=float32[1]"])
    rewrite(change)
    result = compare()
    assert (result.returncode, result.stdout) == (1, "")
    assert "recording.json" in result.stderr and cause in result.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "parse error"),
        (b'{"format": "foothill-probe", "ver', "parse error"),
        (b"\x7fELF\0", "parse error"),
        (b"[" * 999, "nested"),
    ],
)
def test_a_file_that_is_no_json_is_refused(content, cause):
    Path("recording.json").write_bytes(content)
    result = compare()
    assert result.returncode == 1 and "no usable recording" in result.stderr and cause in result.stderr


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("aclnnAbs self", "self has no value"),
        ("aclnnAbs self=float33[1]", '"float33" is no dtype'),
        ("aclnnAbs self=float32", "has no shape"),
        ("aclnnAbs self=float32[1", "is not closed"),
        ("aclnnAbs self=float32[1].value(2)", ".value( is unknown"),
        ("aclnnAbs self=float32[2,2].strides(1)", "a stride for each axis"),
        ("aclnnCat tensors=float32[1]", "no list in parentheses"),
        ("aclnnNeg\tself=T[2]", "is no name of an operator"),
        ("aclnnCat dim=one", '"one" is no number'),
    ],
)
def test_a_wrong_call_stops_the_probe_before_it_writes(probe, call, cause):
    result = probe.run(["# a comment", call])
    assert result.returncode == 1 and "call 2: " in result.stderr and cause in result.stderr
    assert not Path("recording.json").exists()


def test_a_recording_that_cannot_be_written_is_printed(probe):
    Path("recording.json").mkdir()
    result = probe.run(["aclnnAbs self=int8[1].values(-3) out=>int8[1]"])
    assert result.returncode == 1 and "cannot write recording.json" in result.stderr
    assert json.loads(result.stdout)["calls"][0]["values"] == "3"

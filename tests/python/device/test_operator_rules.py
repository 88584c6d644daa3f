"""What devices are known to do with a call, each beside the nearest call that they take."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

A2, TRAINING, INFERENCE = "Ascend910B3", "Ascend910A", "Ascend310P3"
INVALID = 161002


@dataclass
class Row:
    call: str
    """`{a|b}` is a in the call that a device fails on, and b in the nearest that it takes."""
    cause: str
    chip: str = A2
    is_observed: bool = False
    status: int = INVALID
    """0 where a device gives wrong values."""
    taken_on: str = ""
    """Where it is another chip that takes the call."""

    def spelled(self, side):
        return "aclnn" + re.sub(r"\{([^|]*)\|([^}]*)\}", lambda found: found[side], self.call)


def observed(call, cause, **more):
    return Row(call, cause, is_observed=True, **more)


def convolution(shapes, settings):
    return (
        "Convolution input=float16[{}] weight=float16[{}] output=float16[{}] cubeMathType=1 ".format(*shapes)
        + settings
    )


def attention(version, query, key, more, layout="BNSD"):
    tensors = (
        f"query=float16[{query}] key=(float16[{key}]) value=(float16[{key}]) attentionOut=float16[{query}]"
    )
    window = "scaleValue=1 preTokens=2147483647 nextTokens=2147483647"
    return f"FusedInferAttentionScoreV{version} {tensors} {window} inputLayout={layout} {more}"


def rotary(shape):
    return "RotaryPositionEmbedding " + " ".join(
        f"{name}=float16[{shape}]" for name in ("x", "cos", "sin", "out")
    )


def max_pool(dtype="float16", label="", dilation="1", extent="4"):
    window = f"kernelShape=[2,2] strides=[2,2] pads=[0,0] dilations=[{dilation},1]"
    return f"MaxPool self={dtype}[1,2,8,8]{label} {window} out={dtype}[1,2,{extent},4]{label}"


def average_pool(batch="1", label=""):
    window = "kernelSize=[2,2] strides=[2,2] paddings=[0,0]"
    return f"AvgPool2d self=float16[{batch},2,8,8]{label} {window} out=float16[{batch},2,4,4]{label}"


def add_rms_norm(rows="2", gamma="float16"):
    tensors = " ".join(f"{name}=float16[{rows},16]" for name in ("x1", "x2", "out", "sumOut"))
    return f"AddRmsNorm {tensors} gamma={gamma}[16] eps=1e-6 rstdOut=float32[{rows},1]"


def quantized_product(weight, group, scales):
    tensors = f"x=float16[2,512] weight={weight} antiquantScale=float16[{scales}] y=float16[2,64]"
    return f"WeightQuantBatchMatmulV2 {tensors} antiquantGroupSize={group}"


ND = "{.format(ND)|}"
PAST_STORAGE = "past the storage shape"
PLAIN_1D = "stride=[1] padding=[0] dilation=[1] outputPadding=[0] groups=1"
PLAIN_2D = "stride=[1,1] padding=[0,0] dilation=[1,1] outputPadding=[0,0] groups=1"
PLAIN_3D = "stride=[1,1,1] padding=[0,0,0] dilation=[1,1,1] outputPadding=[0,0,0]"

ROWS = [
    observed(
        "Gather self={complex128|complex64}[4] index=int64[2] out={complex128|complex64}[2]",
        "convert self to complex64",
    ),
    observed("Index self={complex64|float32}[4] indices=(int64[2]) out={complex64|float32}[2]", "complex64"),
    observed("Neg self={int16|int32}[4] out={int16|int32}[4]", "convert self to int32"),
    observed("Neg self={uint8|int32}[4] out={uint8|int32}[4]", "convert self to int32"),
    observed("Cumsum self={bool|int32}[4] dtype=int64 out=int64[4]", "convert self to int32"),
    observed(
        "LayerNorm self=float32[2,16] normalizedShape=[16] weight={bfloat16|float32}[16] "
        "eps=1e-5 out=float32[2,16]",
        "the weight must have",
    ),
    observed(
        "RmsNorm self=float16[2,16] gamma={float32|float16}[16] eps=1e-6 "
        "out=float16[2,16] rstdOut=float32[2,1]",
        "the weight must have",
        chip=TRAINING,
    ),
    observed(
        convolution(["1,2,4,4", "2,2,1,1", "1,2,4,4"], PLAIN_2D).replace("4] ", f"4]{ND} "), "ACL_FORMAT_NCHW"
    ),
    observed(average_pool(label=ND), "ACL_FORMAT_NCHW"),
    observed(
        convolution(["1,1,4", "1,1,{1337|256}", "1,1,{1340|259}"], PLAIN_1D + " transposed=true"),
        "at most 255",
    ),
    observed(
        "Neg self=float16[1,4,8,4].strides(256,64,8,1){.storage(1,4,8,4)|} out=float16[1,4,8,4]",
        PAST_STORAGE,
        status=561103,
    ),
    observed(
        "Cat tensors=(float16[4,4];float16[4,4].strides(8,1){.storage(4,4)|}) dim=1 out=float16[4,8]",
        "tensors[1] is",
        status=561103,
    ),
    observed("Silu self=float32[8].strides(2){.storage(8)|} out=float32[8]", PAST_STORAGE, status=561103),
    observed(
        "Matmul self=float16[2,3,16].strides(16,32,1){.storage(2,3,16)|} "
        "mat2=float16[16,8] out=float16[2,3,8]",
        "axes swapped",
        status=561103,
    ),
    observed("{Sinc|Sin} self=float32[4] out=float32[4]", "does not have it", chip=TRAINING, status=561000),
    observed(
        "{IsNegInf|LtScalar other=-65000} self=float16[4] out=bool[4]",
        "does not have it",
        chip=INFERENCE,
        status=561000,
    ),
    observed(
        quantized_product("int4[512,64].format(FRACTAL_NZ)", "{256|128}", "{2|4},64"), "groups of 64 or 128"
    ),
    observed(
        attention(2, "1,12,1,16", "1,12,64,16", "numHeads=12 pseShift=float16[1,{1|12},1,64]"),
        "does not broadcast over the heads",
        status=0,
    ),
    observed(
        attention(
            3,
            "4,2,{256|128}",
            "4,2,{256|128}",
            "numHeads=2 actualSeqLengths=[4] actualSeqLengthsKv=[4]",
            "TND",
        ),
        "64, 128 or 192",
        status=561002,
    ),
    observed(
        "FlashAttentionScore query=float16[2,1,4,16] key=float16[2,1,4,16] value=float16[2,1,4,16] "
        "attenMask=bool[2,1,{1|4},4] scaleValue=1 keepProb=1 preTokens=9 nextTokens=9 "
        "headNum=1 inputLayout=BNSD "
        "softmaxMaxOut=float32[2,1,4,8] softmaxSumOut=float32[2,1,4,8] attentionOut=float16[2,1,4,16]",
        "does not broadcast over the queries",
        status=561103,
    ),
    # Stated by a client.
    Row(attention(2, "1,2,4,{72|80}", "1,2,4,{72|80}", "numHeads=2"), "a multiple of 16"),
    Row(
        attention(2, "1,2,4,16", "1,2,4,16", "numHeads=2"),
        "does not have it",
        INFERENCE,
        status=561000,
        taken_on=A2,
    ),
    Row(quantized_product("int8[512,64]", "{32|0}", "{16,|}64"), "groups of 32", INFERENCE),
    Row(max_pool("{float32|float16}"), "convert self to float16", INFERENCE),
    Row(rotary("1,1,1,{1024|896}"), "at most 896"),
    Row("Sort self={float64|float32}[4] values={float64|float32}[4] indices=int64[4]", "float64"),
    Row("ForeachAbs x=({int32|float32}[4]) out=({int32|float32}[4])", "the plain operator"),
    # Documented.
    Row(convolution(["1,2,4", "2,2,1", "1,2,4"], PLAIN_1D).replace("4] ", f"4]{ND} "), "ACL_FORMAT_NCL"),
    Row(average_pool("{0|1}"), "must not be empty"),
    Row(max_pool(dilation="{2|1}", extent="{3|4}"), "each dilation must be 1"),
    Row(max_pool(label=ND), "ACL_FORMAT_NCHW"),
    Row("Matmul self=float16[{1,|}1,1,1,1,2,4] mat2=float16[4,2] out=float16[{1,|}1,1,1,1,2,2]", "at most 6"),
    Row("BatchMatMul self={float16|float32}[1,2,4] mat2=float32[1,4,2] out=float32[1,2,2]", "one dtype"),
    Row(
        "RmsNorm self=float16[2,16] gamma=float16[16] eps=1e-6 out=float16[2,16] "
        "rstdOut={float16|float32}[2,1]",
        "convert rstdOut to float32",
    ),
    Row(add_rms_norm(gamma="{float32|float16}"), "the weight must have"),
    Row(add_rms_norm("{0|2}"), "must not be empty"),
    Row(rotary("{|1,}2,2,16"), "the rank must be 4"),
    Row(rotary("1,2,2,16"), "does not have it", INFERENCE, status=561000, taken_on=A2),
    Row(rotary("1,2,2,16"), "does not have it", TRAINING, status=561000, taken_on=A2),
    # Inferred, for a whole kind or from an old toolkit.
    Row(
        convolution(["1,4,2,2,2", "4,{2|4},1,1,1", "1,4,2,2,2"], PLAIN_3D + " groups={2|1}"),
        "before CANN 8.1",
    ),
    Row("Flip self={uint32|int64}[4] dims=[0] out={uint32|int64}[4]", "convert self to int64"),
    Row("Abs self=float32[8].strides(2){.storage(8)|} out=float32[8]", PAST_STORAGE, status=561103),
    Row(
        f"AdaptiveAvgPool2d self=float16[1,2,4,4]{ND} outputSize=[2,2] out=float16[1,2,2,2]{ND}",
        "ACL_FORMAT_NCHW",
    ),
    Row(
        "GroupNorm self=float32[1,2,4] weight={float16|float32}[2] N=1 C=2 HxW=4 groups=1 "
        "eps=1e-5 out=float32[1,2,4]",
        "the weight must have",
    ),
    Row(
        "Neg self={int16|int32}[4] out={int16|int32}[4]",
        "inferred from what is known of other chips",
        INFERENCE,
    ),
]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row.spelled(1).split()[0]}: {row.cause}")
def test_a_call_that_a_device_fails_on(probe, row):
    failing, nearest = row.spelled(1), row.spelled(2)

    def status(call, refuse, chip=row.chip):
        return probe.record([call], chip, refuse)[0]["status"]

    assert status(failing, "0") == 0
    assert status(failing, "1") == (row.status if row.is_observed else 0)
    assert status(failing, "strict") == row.status
    assert status(nearest, "strict", row.taken_on or row.chip) == 0
    (finding,) = probe.findings([failing], chip=row.chip)
    assert finding["kind"] == ("fails-on-device" if row.is_observed else "may-fail-on-device")
    assert finding["severity"] == ("error" if row.is_observed else "warning")
    assert finding["message"].startswith(failing.split()[0] + " ") and row.chip in finding["message"]
    assert row.cause in " ".join([finding["message"], finding["mend"], finding["notes"][0]["message"]])
    assert "https://" in finding["notes"][0]["message"] or "inferred" in finding["notes"][0]["message"]
    assert probe.findings([nearest], chip=row.taken_on or row.chip) == []


def listed_dtypes():
    for line in (Path(__file__).parent / "dtypes.tsv").read_text().splitlines():
        if line[0] != "#":
            name, chips, standing, dtypes = line.split("\t")
            yield from ((name, chip, standing, set(dtypes.split())) for chip in chips.split())


@pytest.mark.parametrize(("name", "chip", "standing", "listed"), list(listed_dtypes()))
def test_the_dtypes_of_a_device(probe, name, chip, standing, listed):
    call = probe.samples[name]

    def taken(refuse):
        statuses = probe.record([call], chip, refuse)[0]["statuses"]
        return {dtype for dtype, status in statuses.items() if status == 0}

    if standing == "partial":
        assert taken("strict") >= listed
        return
    assert taken("strict") == listed
    findings = probe.findings([call], "--disable=dtype,failed-call", chip=chip)
    reported = {re.search(r"has dtype (\w+)", each["message"])[1]: each["severity"] for each in findings}
    assert set(reported) == taken("0") - listed
    if standing == "observed":
        assert taken("1") == listed and set(reported.values()) <= {"error"}


def test_one_run_is_judged_for_several_chips(probe):
    calls = ["aclnnSinc self=float32[4] out=float32[4]", "aclnnAbs self=bfloat16[4] out=bfloat16[4]"]
    assert probe.findings(calls) == []
    assert [
        each["message"] for each in probe.findings(calls, "--chip", "910b3,Ascend910A", "--chip=310P3")
    ] == [
        "aclnnSinc fails on Ascend910A: the chip does not have it",
        "aclnnAbs may fail on Ascend910A, Ascend310P3: self has dtype bfloat16",
    ]
    assert len(probe.findings(calls, "--chip=all")) == 3


def test_the_first_of_those_chips_is_simulated_unless_one_is_set(probe):
    probe.findings(["aclnnAbs self=float32[4] out=float32[4]"], "--chip=310P1,910B3", chip="")
    assert json.loads(Path("recording.json").read_text())["chip"] == "Ascend310P1"


def test_a_refused_call_is_no_error_of_a_program_that_falls_back(probe):
    (finding,) = probe.findings(["aclnnNeg self=int16[4] out=int16[4]"], refuse="1")
    assert (finding["kind"], finding["severity"]) == ("failed-call", "warning")
    assert "FOOTHILL_REFUSE" in finding["message"] and "convert self to int32" in finding["message"]


@pytest.mark.parametrize(
    "command",
    ["check --chip 910B3,950 -- true", "check --chip= -- true", "ops --chip Ascend9", "cc --chip=x a.cpp"],
)
def test_an_unknown_chip_is_refused(command):
    result = subprocess.run(["foothill", *command.split()], capture_output=True, text=True)
    assert result.returncode != 0 and "--chip" in result.stderr


def operators(*options):
    return json.loads(subprocess.check_output(["foothill", "ops", "--json", *options]))["operators"]


def test_the_listing_says_what_is_known_and_what_is_not():
    text = subprocess.check_output(["foothill", "ops", "--chip", "910B3,910A", "aclnnSinc"], text=True)
    assert "Ascend910A: absent (observed)" in text and "Ascend910B3: nothing is known of its dtypes" in text
    (pool,) = (
        each for each in operators("--chip=910B3,310P3", "aclnnMaxPool") if each["name"] == "aclnnMaxPool"
    )
    assert pool["devices"][A2]["takes"] == {"float32": "documented", "float16": "documented"}
    assert pool["devices"][INFERENCE]["lacks"]["float32"] == "stated"
    assert pool["devices"][INFERENCE]["unknown"] == ["float16"]
    assert "each dilation must be 1" in [each["says"] for each in pool["devices"][A2]["limits"]]
    assert "devices" not in operators("aclnnMaxPool")[0]


def test_rules_name_only_operators_and_parameters_that_exist(checkout):
    """A rule with a misspelled name would never hold."""
    parameters = {each["name"]: {one["name"] for one in each["parameters"]} for each in operators()}
    words = {"and", "or", "not", "in", "first", "each", "int4", *operators("aclnnCast")[0]["dtypes"]}
    for line in (checkout / "src/check/rules/device_rules.tsv").read_text().splitlines():
        if not line.startswith("aclnn"):
            continue
        subjects, _, _, _, test, *_ = line.split("\t")
        names = set(re.findall(r'(?<![\w."])[a-z]\w*', test)) - words
        for subject in subjects.replace("!", "").split():
            matches = [
                known for name, known in parameters.items() if re.fullmatch(subject.replace("*", ".*"), name)
            ]
            assert matches, subject
            assert any(names <= known for known in matches), (subject, names)

"""What `msopgen gen` makes of an operator's JSON."""

import copy
import inspect
import json
from pathlib import Path

import numpy as np
import pytest

import foothill

GENERATE = "msopgen gen -i 'op 描述.json' -c ai_core-Ascend910B3 -lan cpp -out "
OPERATOR = {
    "op": "MixCustom",
    "input_desc": [
        {"name": "x", "param_type": "required", "format": ["ND", "ND"], "type": ["float16", "float"]},
        {"name": "bias", "param_type": "optional", "format": ["ND", "ND"], "type": ["float", "float"]},
    ],
    "output_desc": [
        {"name": "y", "param_type": "required", "format": ["ND", "ND"], "type": ["float16", "float"]}
    ],
    "attr": [
        {"name": "scale", "param_type": "optional", "type": "float", "default_value": 0.5},
        {"name": "axes", "param_type": "optional", "type": "list_int", "default_value": [1, -2]},
        {"name": "keep", "param_type": "optional", "type": "bool", "default_value": False},
    ],
}


def files_in(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def changed(*keys, to):
    operator = place = copy.deepcopy(OPERATOR)
    for key in keys[:-1]:
        place = place[key]
    place[keys[-1]] = to
    return json.dumps(operator, ensure_ascii=False)


def test_a_file_as_people_save_it_gives_the_same_project(shell, write):
    write("op 描述.json", json.dumps([OPERATOR]))
    shell(GENERATE + "clean")
    write(
        "op 描述.json",
        """\ufeff{ // 混合算子
 "op": "MixCustom", "language": "cpp", "说明": "混合",
 "input_desc": [{"name": "x", "format": "nd", "type": ["FP16", "Float32"]},
                {"name": " bias", "param_type": "OPTIONAL", "type": "fp32"}],
 "output_desc": {"name": "y", "format": ["ND"], "type": ["Half", "FLOAT"]},
 "attr": [{"name": "scale", "type": "Float", "default_value": "0.5"},
          {"name": "axes", "type": "listInt", "default_value": "{1, -2}"},
          {"name": "keep", "dtype": "bool", "default_value": "False"}]}
""".replace("\n", "\r\n"),
    )
    assert '"说明" is ignored' in shell(GENERATE + "saved")
    assert files_in("saved") == files_in("clean")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not JSON"),
        ('{"op": "A",\n}', "line 2"),
        (json.dumps(OPERATOR).encode("utf-16"), "is not JSON in UTF-8"),
        (changed("op", to="加法").encode("gbk"), "is not JSON in UTF-8"),
        ("[" * 100000, "nested more than 64 deep"),
        (" " * 2**21, "larger than 1 MiB"),
        ("[]", "has no operator"),
        ("[7]", "[0] is 7, but must be an object"),
        ('{"op": "A"}', "has no tensor"),
        (json.dumps([OPERATOR, OPERATOR]), "[1].op is MixCustom, which gives the same kernel name"),
        (changed("op", to="加法"), 'op is "加法", but must be a name for C++'),
        (changed("op", to="../../A"), "must be a name for C++"),
        (changed("op", to="While"), "C++ or Ascend C uses that name"),
        (changed("op", to=None), "op is missing"),
        (changed("input_desc", 1, "name", to='b"); abort(); //'), "input_desc[1].name is"),
        (changed("input_desc", 1, "name", to="x"), "input_desc[1].name is x, as an earlier one is"),
        (
            changed("input_desc", 0, "type", 1, to="flaot"),
            'input_desc[0].type[1] is "flaot", but must be one of',
        ),
        (changed("input_desc", 0, "type", to=[]), "input_desc[0].type is empty"),
        (changed("output_desc", 0, "format", to=["ND"] * 3), "output_desc[0].format has 3 entries"),
        (changed("output_desc", 0, "param_type", to="必选"), "output_desc[0].param_type is"),
        (changed("attr", 0, "default_value", to="1); abort("), "attr[0].default_value is"),
        (changed("attr", 0, "default_value", to=1e39), "within the range of float"),
        (changed("attr", 1, "default_value", to=[2**63]), "each entry a whole number of 64 bits"),
        (changed("attr", 1, "default_value", to=[0.5]), "attr[1].default_value is [0.5]"),
        (changed("attr", 2, "default_value", to=2), "true or false"),
        (changed("attr", 2, "type", to="list_list_int"), "attr[2].type is"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_file_is_refused_with_its_field(shell, write, text, cause):
    write("op 描述.json", text)
    output = shell(GENERATE + "project", succeeds=False)
    assert cause in output and "op 描述.json" in output
    assert not Path("project").exists()


def test_its_text_stays_text(shell, write):
    text = '均值"); $(touch x) `y` \\ ??/ \n@TYPE@ skeleton_op */ \x7f1'
    operator = {
        "op": "OddNames",
        "input_desc": [{"name": name, "type": "int8"} for name in ("float", "workspace", "state")],
        "output_desc": [{"name": "state", "type": "int8"}, {"name": "lambda", "type": "bfloat16"}],
        "attr": [
            {"name": "mode", "type": "string", "default_value": text},
            {"name": "default", "type": "int", "default_value": -(2**63)},
            {"name": "weights", "type": "list_float", "default_value": [1e-5, 16777217]},
        ],
    }
    write("op 描述.json", json.dumps(operator))
    shell(GENERATE + "project")
    host = Path("project/op_host/odd_names.cpp")
    saving = 'FILE* f = fopen("mode", "w"); fputs(context->GetAttrs()->GetStr(0), f); fclose(f);'
    host.write_text(
        "#include <cstdio>\n"
        + host.read_text().replace("context->SetBlockDim", saving + "context->SetBlockDim")
    )
    call = foothill.load("project", flags=["-Werror"]).OddNames
    assert str(inspect.signature(call)) == (
        f"(float, workspace, state, mode=None, default={-(2**63)}, weights=None, lambda_=<allocated>)"
    )
    x = np.zeros((2, 3), np.int8)
    result = call(x, x, x)
    assert (result.shape, result.dtype.name, Path("mode").read_text()) == ((2, 3), "bfloat16", text)


def test_outputs_are_allocated_as_far_as_the_inference_goes(shell, write):
    operator = {
        "op": "Split3",
        "input_desc": [
            {"name": "xs", "param_type": "dynamic", "type": "fp32"},
            {"name": "w", "type": ["int32", "int64"]},
        ],
        "output_desc": [
            {"name": "alike", "type": ["int32", "int64"]},
            {"name": "other", "type": ["fp16", "fp32"]},
            {"name": "unset", "type": "bool"},
        ],
    }
    write("op 描述.json", json.dumps(operator))
    shell(GENERATE + "project")
    host = Path("project/op_host/split3.cpp")
    host.write_text(host.read_text().replace("index != 3", "index != 2"))
    call = foothill.load("project", flags=["-O0"]).Split3
    x, w, flags = np.float32(0).reshape(()), np.zeros(1, np.int64), np.zeros(1, bool)
    alike, other, given = call([x, x], w, unset=flags)
    assert (alike.shape, alike.dtype, other.dtype) == ((), np.int64, np.float32) and given is flags
    with pytest.raises(foothill.Error, match="infers no shape for the output unset, so it must be passed"):
        call([x], w)


def test_nothing_is_overwritten(shell, write):
    write("op 描述.json", json.dumps([OPERATOR, {**OPERATOR, "op": "Second"}]))
    write("mine/op_kernel/second.cpp", "mine")
    assert 'op_kernel/second.cpp" exists already' in shell(GENERATE + "mine", succeeds=False)
    assert "is no folder that you can write in" in shell(
        GENERATE + "mine/op_kernel/second.cpp", succeeds=False
    )
    assert "has no op_host/" in shell(GENERATE + "mine -m 1", succeeds=False)
    assert files_in("mine") == {"op_kernel/second.cpp": b"mine"}

    shell(GENERATE + "project -op Second")
    write("project/build.sh", "mine")
    shell(GENERATE + "project -op=MixCustom -m 1")
    assert Path("project/build.sh").read_text() == "mine" and Path("project/op_host/mix_custom.cpp").exists()
    assert "it has MixCustom, Second" in shell(GENERATE + "other -op Third", succeeds=False)


def test_chips(shell, write):
    write("op.json", json.dumps(OPERATOR))
    shell(
        "msopgen gen -i op.json -c 'ai_core-ascend310p, ai_core-Ascend910_9391,"
        "ai_core-Ascend910A,ai_core-Ascend310P1'"
    )
    presets = json.loads(Path("CMakePresets.json").read_text())["configurePresets"][0]["cacheVariables"]
    assert presets["ASCEND_COMPUTE_UNIT"]["value"] == "ascend310p;ascend910_93;ascend910"
    assert "warning" not in shell("msopgen gen -i op.json -c ai_core-Ascend310B4 -out a")
    assert "does not simulate ascend950" in shell("msopgen gen -i op.json -c ai_core-Ascend950 -out b")
    assert '-c has "ai_core-"' in shell("msopgen gen -i op.json -c ai_core- -out c", succeeds=False)

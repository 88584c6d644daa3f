"""What a device's compiler refuses, each beside the nearest code that it takes; and the chip of a build."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

PROGRAM = """#include <cstdio>
#include <vector>
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
constexpr uint32_t kCount = 64;
int OnHost(int n) { return static_cast<int>(static_cast<float>(static_cast<unsigned>(n)) * 0.5); }
constexpr int Constant(int n) { return n; }
__aicore__ inline int OnDevice(int n) { return n; }
template <class T>
class Tile {
 public:
  __aicore__ inline Tile(TBuf<>& buffer) : tensor{buffer.Get<T>()}, size{0} {}
  __aicore__ inline void Scatter(LocalTensor<T>, LocalTensor<T>) {}
  __aicore__ inline float Unused(uint32_t n) { return static_cast<float>(n); }
  __aicore__ inline float First() {
    if constexpr (std::is_same_v<T, bfloat16_t>) return ToFloat(tensor.GetValue(0));
    else return (float)tensor.GetValue(0);
  }
  LocalTensor<T> tensor;
  uint32_t size;
};
template <class OnDevice>
struct NamedLikeAFunction {};
extern "C" __global__ __aicore__ void kernel(GM_ADDR memory, uint32_t n) {
  TPipe pipe;
  TBuf<> a, b;
  pipe.InitBuffer(a, 1024);
  pipe.InitBuffer(b, 1024);
  GlobalTensor<float> out;
  out.SetGlobalBuffer((__gm__ float*)memory);
  LocalTensor<half> h = a.Get<half>();
  LocalTensor<float> f = a.Get<float>();
  Duplicate(f, 0.0f, OnDevice(n) + 249);
  Duplicate(b.Get<float>(), 0.0f, 256);
  PipeBarrier<PIPE_ALL>();
LINES
}
int main() {
  aclInit(nullptr);
  aclrtSetDevice(0);
  void* memory;
  aclrtMalloc(&memory, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
  kernel<<<1, nullptr, nullptr>>>((uint8_t*)memory, 7);
  std::printf("%s\\n", aclrtGetSocName());
  return aclrtSynchronizeStream(nullptr);
}
"""
FIRST_LINE = PROGRAM.splitlines().index("LINES") + 1
PAIR = "no instruction converts"


def cast(to, source, mode):
    return f"Cast(b.Get<{to}>(), a.Get<{source}>(), RoundMode::CAST_{mode}, 64)"


def compare(dtype, mode, count=64):
    return f"Compare(b.Get<uint8_t>(), a.Get<{dtype}>(), a.Get<{dtype}>(), CMPMODE::{mode}, {count})"


# A statement, a part of its warning, and the nearest statement that draws none.
ON_A2 = [
    (
        "h.SetValue(0, h.GetValue(1) + h.GetValue(2))",
        "arithmetic fails",
        "h.SetValue(0, half(float(h.GetValue(1)) + float(h.GetValue(2))))",
    ),
    ("half x = h.GetValue(0); x *= 2", "16-bit floats", "f.SetValue(0, h.GetValue(0) * 2.0f)"),
    (
        "f.SetValue(0, static_cast<float>(n))",
        "cast fails",
        "f.SetValue(0, static_cast<float>(static_cast<int32_t>(n)))",
    ),
    (
        "f.SetValue(0, (float)Tile<half>(a).size / 2)",
        None,
        "f.SetValue(0, static_cast<float>(kCount) + (float)sizeof(n))",
    ),
    ("Tile<half> t(a); f.SetValue(0, (float)t.size / 2)", "unsigned", "f.SetValue(0, 1.0f / n)"),
    (
        "f.SetValue(0, float(uint64_t{n} + 1))",
        None,
        "f.SetValue(0, Tile<half>(a).First() + Tile<bfloat16_t>(a).First())",
    ),
    ("n = uint32_t(f.GetValue(0))", "unsigned", "n = int32_t(f.GetValue(0))"),
    (
        "f.SetValue(0, (float)a.Get<bfloat16_t>().GetValue(0))",
        None,
        "f.SetValue(0, ToFloat(a.Get<bfloat16_t>().GetValue(0)))",
    ),
    ("bfloat16_t x = 1; f.SetValue(0, (float)x)", "ToFloat", "h.SetValue(0, (half)0.5)"),
    ("float x = a.Get<bfloat16_t>().GetValue(0)", "ToFloat", "Muls(f, f, 0.1, 64)"),
    (
        "double x = f.GetValue(0); f.SetValue(0, x / 3)",
        "no double",
        "float x = f.GetValue(0); f.SetValue(0, x / 3)",
    ),
    ("f.SetValue(0, f.GetValue(0) * 0.1)", "no double", "f.SetValue(0, f.GetValue(0) * 0.1f)"),
    ("n = OnHost(n)", "function is OnHost", "n = OnDevice(n) + Constant(n)"),
    ("std::vector<int> x(n)", "heap", 'printf("%f", f.GetValue(0))'),
    (cast("int8_t", "float", "RINT"), PAIR, cast("int8_t", "half", "RINT")),
    (cast("int32_t", "float", "NONE"), "needs a rounding mode", cast("int32_t", "float", "TRUNC")),
    (cast("float", "half", "RINT"), "has no rounding mode", cast("float", "half", "NONE")),
    (compare("int32_t", "LT"), "only be compared with EQ", compare("int32_t", "EQ")),
    ("Abs(b.Get<int32_t>(), a.Get<int32_t>(), 64)", "int32", cast("half", "int4b_t", "NONE")),
    (
        "Scatter(b.Get<float>(), f, a.Get<uint32_t>(), 0, 1)",
        "does not have it",
        "Tile<float>(a).Scatter(f, f)",
    ),
    ("Rsqrt(f, f, 64)", "is less exact", "Sqrt(f, f, 64)"),
    ("Reciprocal(f, f, 64)", "is less exact", "DataCopyPad(out, f, {1, 12, 0, 0, 0})"),
]
ON_OLDER_CHIPS = [
    (cast("half", "int4b_t", "NONE"), "Cast fails", cast("half", "int8_t", "NONE")),
    ("DataCopyPad(out, f, {1, 12, 0, 0, 0})", "does not have it", "DataCopy(out, f, 8)"),
    (cast("float", "bfloat16_t", "NONE"), "bfloat16", cast("float", "half", "NONE")),
]


def build(statements, *options, **settings):
    Path("核 kernel.cpp").write_text(
        PROGRAM.replace("LINES", "\n".join(f"  {{ {each}; }}" for each in statements))
    )
    command = ["foothill", "cc", "核 kernel.cpp", "-o", "app", *options]
    return subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)


def run(*launcher, **settings):
    return subprocess.run([*launcher, "./app"], env=os.environ | settings, capture_output=True, text=True)


def findings(*options):
    result = run("foothill", "check", "--json", "findings.json", *options, "--")
    return result.stdout.strip(), json.loads(Path("findings.json").read_text())["findings"]


@pytest.mark.parametrize(
    ("rows", "chip", "compiler"),
    [
        (ON_A2, "910B3", "g++"),
        (ON_A2, "910B3", "clang++"),
        (ON_OLDER_CHIPS, "310P3", "g++"),
        (ON_OLDER_CHIPS, "910A", "g++"),
    ],
)
def test_the_compiler_warns(rows, chip, compiler):
    statements = [each for failing, _, nearest in rows for each in (failing, nearest)]
    result = build(statements, "-fsyntax-only", f"--chip={chip}", FOOTHILL_CXX=compiler)
    assert result.returncode == 0, result.stderr
    warnings = {}
    for line, text in re.findall(
        r"^核 kernel\.cpp:(\d+): warning: (.*\[device-rules\](?:\n    .*)*)", result.stderr, re.M
    ):
        statement = int(line) - FIRST_LINE
        warnings[statement] = warnings.get(statement, "") + text
    assert [statements[each] for each in warnings] == statements[::2]
    for index, (_, cause, _) in enumerate(rows):
        assert (cause or "scalar cast") in warnings[2 * index] and f"Ascend{chip}" in warnings[2 * index]


def test_an_option_makes_them_errors():
    result = build([ON_A2[0][0], "Rsqrt(f, f, 64)"], "--device-rules=error")
    assert result.returncode == 1 and not Path("app").exists()
    assert re.findall(r": (\w+): .*device-rules", result.stderr) == ["error", "warning"]
    assert "must be warn, error or off" in build([], "--device-rules=all").stderr


def test_werror_does_not_and_they_can_be_turned_off():
    result = build([ON_A2[0][0]], "-fsyntax-only", "-Werror")
    assert result.returncode == 0 and "[device-rules]" in result.stderr
    assert build([ON_A2[0][0]], "-fsyntax-only", "--device-rules=off").stderr == ""


def test_code_for_the_cpu_mode_alone_is_left_out():
    guarded = "\n#ifdef ASCENDC_CPU_DEBUG\nn = OnHost(n);\n#endif\n"
    assert build([guarded], "-fsyntax-only", "-DASCENDC_CPU_DEBUG").stderr == ""
    result = build(
        ["\n#ifndef ASCENDC_CPU_DEBUG\nundeclared();\n#endif\n"], "-fsyntax-only", "-DASCENDC_CPU_DEBUG"
    )
    assert result.returncode == 0 and "are not applied" in result.stderr and "undeclared" in result.stderr


def test_the_checker_sees_modes_and_counts():
    mode = "Cast(b.Get<int32_t>(), f, n > 0 ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, 64)"
    statements = [
        compare("float", "LT", 40),
        compare("float", "LT", 64),
        mode,
        cast("half", "int4b_t", "NONE"),
    ]
    assert build(statements).stderr == ""
    _, found = findings()
    assert [(each["stack"][0]["line"] - FIRST_LINE, each["severity"]) for each in found] == [
        (0, "warning"),
        (2, "warning"),
    ]
    assert "a multiple of 256 bytes" in found[0]["message"] and "needs a rounding mode" in found[1]["message"]
    _, found = findings("--chip=910B3,310P3", "--disable=may-fail-on-device")
    assert [each["message"].split(":")[0] for each in found] == ["Cast fails on Ascend310P3"]


@pytest.mark.parametrize(
    ("options", "settings", "built_for"),
    [
        (["--chip", "Ascend310P1"], {}, "Ascend310P1"),
        ([], {"FOOTHILL_SOC": "Ascend310P1"}, "Ascend310P1"),
        (["--npu-arch=dav-2002"], {}, "Atlas inference"),
    ],
)
def test_a_program_is_judged_as_the_chip_that_it_was_built_for(options, settings, built_for):
    build([ON_OLDER_CHIPS[1][0]], "--device-rules=off", *options, **settings)
    plain = run()
    assert plain.stdout == "Ascend910B3\n"
    assert f"built for {built_for}, but the simulated chip is Ascend910B3" in plain.stderr
    assert run(FOOTHILL_SOC="Ascend310P1").stderr == ""
    assert (run(FOOTHILL_SOC="Ascend310P3").stderr == "") == (built_for == "Atlas inference")
    chip, (finding,) = findings()
    assert chip.startswith("Ascend310P") and finding["message"].startswith(f"DataCopyPad may fail on {chip}")


def test_a_build_that_names_no_chip_runs_as_any():
    build([], "--device-rules=off")
    for chip in (
        "Ascend910B2C",
        "Ascend910B4-1",
        "Ascend910_9362",
        "Ascend910_9382",
        "Ascend310B1",
        "Ascend910ProA",
    ):
        result = run(FOOTHILL_SOC=chip)
        assert (result.returncode, result.stdout, result.stderr) == (0, chip + "\n", "")


def test_a_chip_and_another_architecture_are_refused():
    assert "another's" in build([], "--chip=310P3", "--npu-arch=dav-2201").stderr


@pytest.mark.parametrize(
    ("name", "warning"),
    [("Ascend310B4", None), ("nonsense", "by default Ascend910B3"), ("Ascend310P9", "built for ascend310p")],
)
def test_cmake_passes_the_chip_on_and_warns_of_an_unknown_one(name, warning):
    prefix = subprocess.check_output(["foothill", "env", "--prefix"], text=True).strip()
    Path("chip.cmake").write_text(
        f'include("{prefix}/share/cmake/Foothill/Toolkit.cmake")\nset(SOC_VERSION {name})\n'
        'foothill_compiler_environment(environment)\nmessage(STATUS "${environment}")\n'
    )
    result = subprocess.run(["cmake", "-P", "chip.cmake"], capture_output=True, text=True, check=True)
    assert warning in " ".join(result.stderr.split()) if warning else result.stderr == ""
    assert ("FOOTHILL_SOC=ascend310b4" in result.stdout) == (warning is None)


def test_a_package_is_built_for_its_own_chip_and_warns_once():
    """The starter's kernel is compiled once for each of its dtypes."""
    subprocess.run(["foothill", "new", "old_op"], check=True, capture_output=True)
    host, kernel = Path("old_op/op_host/old_op.cpp"), Path("old_op/op_kernel/old_op.cpp")
    host.write_text(re.sub(r'AddConfig\("\w+"\)', 'AddConfig("ascend310p")', host.read_text()))
    kernel.write_text(kernel.read_text().replace("AscendC::Add(", "AscendC::SetPadValue(0); AscendC::Add("))
    command = ["foothill", "build", "old_op", "-o", "out", "-q", "--flags=-O0"]
    result = subprocess.run(command, capture_output=True, text=True)
    warnings = re.findall(r".*\[device-rules\]", result.stderr)
    assert result.returncode == 0 and len(warnings) == len(set(warnings))
    assert any(kernel.name in each and "SetPadValue may fail on Ascend310P3" in each for each in warnings)
    Path("app.cpp").write_text(
        '#include <cstdio>\n#include "acl/acl.h"\nint main() { std::puts(aclrtGetSocName()); }\n'
    )
    linking = ["-Wl,--no-as-needed", "-Lout/op_api/lib", "-lcust_opapi", "-Wl,-rpath,$ORIGIN/out/op_api/lib"]
    subprocess.run(["foothill", "cc", "app.cpp", *linking, "-o", "app"], check=True)
    assert (run().stdout, findings()[0]) == ("Ascend910B3\n", "Ascend310P3")
    assert subprocess.run([*command, "--device-rules=error"], capture_output=True).returncode == 1

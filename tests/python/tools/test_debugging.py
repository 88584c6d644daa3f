"""What a kernel author's editor, debugger and test runs show."""

import json
import re
import shutil
import struct
import sys
from pathlib import Path

import numpy as np

PRINTERS = 'gdb -batch -nx -x "$ASCEND_HOME_PATH/share/foothill/gdb_printers.py"'


def test_gdb_prints_tensors_and_queues(shell, write):
    write(
        "kernel.cpp",
        """#include "tikicpulib.h"
using namespace AscendC;
void Here(const LocalTensor<half>& given) {}
template <class T> __global__ __aicore__ void kernel(GM_ADDR x) {
  TPipe pipe;
  TQue<TPosition::VECIN, 2> queue, unused;
  TBuf<> buffer;
  pipe.InitBuffer(queue, 2, 32);
  pipe.InitBuffer(buffer, 64);
  LocalTensor<T> tile = queue.AllocTensor<T>(), nothing;
  for (int i = 0; i < 16; ++i) tile.SetValue(i, i - 0.5);
  queue.EnQue(tile);
  LocalTensor<T> last = tile[14];
  auto packed = tile[15].template ReinterpretCast<int4b_t>();
  GlobalTensor<bfloat16_t> global;
  global.SetGlobalBuffer((bfloat16_t*)x, 2);
  global.SetValue(0, 3);
  global.SetValue(1, -0.25);
  Here(last);
  *(volatile char*)nullptr = global.GetValue(1);
}
int main() { ICPU_RUN_KF(kernel<half>, 1, (uint8_t*)GmAlloc(4)); }
""",
    )
    commands = [
        "break Here",
        "run",
        "p given",
        "up",
        *(f"p {name}" for name in ("packed", "nothing", "global")),
    ]
    commands += ["p queue", "p unused", "p buffer", "whatis tile"]
    output = shell(
        f"foothill cc -g kernel.cpp; {PRINTERS} " + " ".join(f"-ex '{each}'" for each in commands) + " a.out"
    )
    assert re.findall(r"^(?:\$\d+|type) = (.*)", re.sub("0x[0-9a-f]+", "P", output), re.MULTILINE) == [
        "LocalTensor<half> of 2 in VECIN at 28 = {13.5, 14.5}",
        "LocalTensor<int4b_t> of 4 in VECIN at 30 = {0, 4, -5, 4}",
        "LocalTensor<half> with no memory",
        "GlobalTensor<bfloat16_t> of 2 at P = {3, -0.25}",
        "TQue<VECIN> with 2 buffers of 32 bytes: 1 allocated, 1 queued",
        "TQue<VECIN> before InitBuffer",
        "TBuf<VECCALC> of 64 bytes",
        "AscendC::LocalTensor<half>",
    ]

    # Reports have the same names, and a suppression may have either spelling.
    assert "kernel.cpp:20 in void kernel<half>(unsigned char*)" in shell("./a.out", succeeds=False)
    for pattern, is_reported in [("*<half>*", False), ("*ShortFloat*", False), ("*<float>*", True)]:
        write("suppressions", f"*:{pattern}")
        shell("foothill check --suppressions suppressions --json found -- ./a.out", succeeds=False)
        assert bool(json.loads(Path("found").read_text())["findings"]) == is_reported


def test_gdb_decodes_every_narrow_float(shell, write, checkout):
    """The table comes from other libraries."""
    expected = {}
    for line in (checkout / "tests/opbase/narrow_float_table.txt").read_text().splitlines():
        name, kind, *numbers = line.split()
        if kind == "decode":
            count, code, code_step, bits, step = (int(number, 16) for number in numbers)
            for index in range(0, count, 1 + count // 256):
                value = struct.unpack("f", struct.pack("I", (bits + index * step) % 2**32))[0]
                expected.setdefault(name, {})[code + index * code_step] = value
    arrays = (
        f"op::{name} all_{name}[] = {{{', '.join(f'op::{name}::FromBits({code})' for code in codes)}}};\n"
        for name, codes in expected.items()
    )
    write("numbers.cpp", '#include "opdev/number_types.h"\n' + "".join(arrays))
    prints = " ".join(f"-ex 'p -elements 0 -repeats 0 -- all_{name}'" for name in expected)
    lines = shell(f"foothill cc -g -shared numbers.cpp; {PRINTERS} {prints} a.out").splitlines()
    assert len(expected) >= 10
    for values, line in zip(expected.values(), lines, strict=True):
        printed = np.float32(line[line.index("{") + 1 : -1].split(","))
        np.testing.assert_array_equal(printed, np.float32(list(values.values())))


def test_a_new_project_opens_in_clangd_before_and_after_a_build(shell):
    def errors():
        # It also tries its refactorings, whose failures are no errors in the file.
        log = shell("for file in my_op/*/*.cpp; do clangd --check=$file --check-lines=1 || true; done")
        assert log.count("All checks completed") == 4
        return re.findall(r"^E\[.*\] \[.*", log, re.MULTILINE)

    shell("foothill new my_op")
    assert errors() == []
    header = Path("my_op/op_host/my_op_tiling.h")
    header.write_text(
        header.read_text().replace("END_TILING", "TILING_DATA_FIELD_DEF(float, beta);\nEND_TILING")
    )
    kernel = Path("my_op/op_kernel/my_op.cpp")
    kernel.write_text(kernel.read_text().replace("data.alpha", "data.beta"))
    assert "beta" in errors()[0]
    shell("foothill build my_op -o elsewhere --flags=-O0")
    assert errors() == []


def test_foothill_test_filters_checks_and_tells_what_differs(shell):
    test = "foothill test my_op -o out -q --flags=-O0 "
    output = shell("foothill new my_op;" + test + "--strict")
    assert "5 of 5 tests passed" in output
    assert shell(re.findall("built as (.*)", output)[0]) == "MyOp: 6 12 18 24\n"
    output = shell(test + "--filter Kernel")
    assert "2 of 2 tests passed\n1 of 1 programs passed" in output and "example" not in output
    assert shell(test + "-k examples/").endswith("MyOp: 6 12 18 24\n1 of 1 programs passed\n")
    assert "\n  KernelMatchesTheGoldenData" in shell(test + "-k Absent", succeeds=False)

    example = Path("my_op/examples/my_op_example.cpp")
    example.write_text(example.read_text().replace("Check(aclrtSynchronizeStream(stream));", ""))
    assert "[missing-sync]" in shell(test + "-k examples/ --check", succeeds=False)


def test_the_trace_says_which_processor_ran(shell, write, checkout):
    shutil.copytree(checkout / "examples/ones_like_op", "ones")
    write(
        "app.py",
        "import foothill, numpy as np\n"
        "for dtype in 'fdd': foothill.load('out').InplaceOne(np.zeros(8, dtype))\n"
        "foothill.aclnn.InplaceZero(np.zeros(8))\n",
    )
    output = shell(f"foothill build ones -o out --flags=-O0; foothill trace -o t -- {sys.executable} app.py")
    assert sorted(re.findall(r"^(aclnn\w+) +(\d+) .* (AI \w+|-)$", output, re.MULTILINE)) == [
        ("aclnnInplaceOne", "1", "AI Core"),
        ("aclnnInplaceOne", "2", "AI CPU"),
        ("aclnnInplaceZero", "1", "-"),
    ]


def test_expectations_print_the_index_and_both_values(shell, write):
    write(
        "t.cpp",
        """#include "foothill/testing/test_main.h"
#include "opdev/fp16_t.h"
using Floats = std::vector<float>; using Odd = std::integral_constant<int, 16777217>;
const std::vector<op::fp16_t> halves = {1, 2.5, NAN, INFINITY};
FOOTHILL_TEST(Passes) {
  FOOTHILL_EXPECT_EQ(halves, Floats{1, 2.5, NAN, INFINITY});
  FOOTHILL_EXPECT_NEAR(101, 100.0, 0.005, 0.5); FOOTHILL_EXPECT_EQ(std::string("ab"), "ab");
}
FOOTHILL_TEST(A) { FOOTHILL_EXPECT_NEAR(halves, Floats{1.001, 2, 3, 4}, 0.01, 0); }
FOOTHILL_TEST(B) { FOOTHILL_EXPECT_EQ(halves, Floats{1}); }
FOOTHILL_TEST(C) { FOOTHILL_EXPECT_EQ(UINT64_C(1) << 60, (UINT64_C(1) << 60) + 1); }
FOOTHILL_TEST(D) { FOOTHILL_EXPECT_NEAR(1e30, INFINITY, 1, 1); }
FOOTHILL_TEST(E) { FOOTHILL_EXPECT_EQ(Odd(), 16777216); }
""",
    )
    assert shell("foothill cc -Wall -Wextra -Werror t.cpp; ./a.out", succeeds=False).splitlines() == [
        "FAILED A: t.cpp:9: halves[1] is 2.5, but should be 2; 3 of 4 elements differ "
        "(tolerance: relative 0.01, absolute 0)",
        "FAILED B: t.cpp:10: halves has 4 elements, but should have 1",
        f"FAILED C: t.cpp:11: UINT64_C(1) << 60 is {2**60}, but should be {2**60 + 1}",
        "FAILED D: t.cpp:12: 1e30 is 1e+30, but should be inf (tolerance: relative 1, absolute 1)",
        "FAILED E: t.cpp:13: Odd() is 16777217, but should be 16777216",
        "1 of 6 tests passed",
    ]

"""Checking, on arrays from Python."""

import json
import os
import subprocess
import sys

KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void twice(GM_ADDR x, uint32_t count, bool waits) {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 256);
  GlobalTensor<float> global;
  global.SetGlobalBuffer((__gm__ float*)x);
  DataCopy(buffer.Get<float>(), global, count);
  if (waits) PipeBarrier<PIPE_ALL>();
  Muls(buffer.Get<float>(), buffer.Get<float>(), 2, 64);
  PipeBarrier<PIPE_ALL>();
  DataCopy(global, buffer.Get<float>(), 64);
}
"""

SCRIPT = """import sys, foothill, numpy as np
for x in (np.ones(64, np.float32), foothill.to_device(np.ones(64, np.float32))):
    foothill.compile("k.cpp").twice[1](x, int(sys.argv[1]), sys.argv[2] == "waits")
    foothill.aclnn.Add(x, x, 1.0, x)
    assert x[0] == 4
"""


def test_a_process_fails_on_an_error_and_is_otherwise_silent(folder):
    (folder / "k.cpp").write_text(KERNEL)

    def run(*arguments):
        command = [sys.executable, "-c", SCRIPT, *arguments]
        result = subprocess.run(
            command, env={**os.environ, "FOOTHILL_CHECK": "1"}, capture_output=True, text=True
        )
        return result.returncode, result.stderr

    assert run("64", "waits") == (0, "")
    status, report = run("64", "hurries")
    assert status == 1
    assert "k.cpp:11: error: Muls reads" in report
    status, report = run("32", "waits")
    assert status == 1
    assert "k.cpp:13: error: DataCopy leaves undefined values" in report


def checked(script):
    command = [sys.executable, "-m", "foothill", "check", "--strict", "--", sys.executable, "-c", script]
    result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode, result.stderr


def test_an_operator_with_a_workspace_is_clean(folder):
    subprocess.run(["foothill", "new", "my_op"], check=True)
    script = """import foothill, numpy as np
x, out = np.ones((8, 8), np.float32), np.zeros((8, 8), np.float32)
foothill.load("my_op").MyOp(x.T, x, 2.0, out)
assert (out == 3).all()
"""
    assert checked(script) == (0, "foothill check: 0 errors and 0 warnings\n")


def test_cache_lines_count_from_the_start_of_an_array(folder):
    (folder / "k.cpp").write_text("""#include "kernel_operator.h"
extern "C" __global__ __aicore__ void fill(GM_ADDR y, int32_t share) {
  AscendC::GlobalTensor<float> to;
  to.SetGlobalBuffer((__gm__ float*)y + share * AscendC::GetBlockIdx());
  for (int at = 0; at < share; ++at) to.SetValue(at, 1);
}
""")
    script = """import foothill, numpy as np
room, kernels = np.zeros(128, np.float32), foothill.compile("k.cpp")
for start in range(16):
    kernels.fill[2](room[start:][:64], {})
"""
    assert checked(script.format(32)) == (0, "foothill check: 0 errors and 0 warnings\n")
    assert "[shared-cache-line]" in checked(script.format(24))[1]


def test_findings_name_the_lines_of_python_and_suppressions_match_them(folder):
    (folder / "k.cpp").write_text(KERNEL)
    (folder / "测试 a.py").write_text("""import contextlib, foothill, numpy as np
x = np.ones(64, np.float32)
def misfit():
    with contextlib.suppress(foothill.Error):
        foothill.aclnn.Add(x, x[:3], 1.0, x)
for _ in range(3):
    misfit()
with contextlib.suppress(foothill.Error):
    foothill.aclnn.Add(x, x[:3], 1.0, x)
foothill.compile("k.cpp").twice[1](x, 64, False)
""")

    def findings(suppressions):
        (folder / "known").write_text(suppressions)
        options = ["--json", "out.json", "--suppressions", "known"]
        subprocess.run(["foothill", "check", *options, "--", sys.executable, "测试 a.py"], check=False)
        return json.loads((folder / "out.json").read_text())["findings"]

    def lines(remark):
        return [(os.path.basename(each["file"]), each["line"], each["function"]) for each in remark["stack"]]

    in_function, outside, race, *_ = findings("")
    assert lines(in_function) == [("测试 a.py", 5, "misfit"), ("测试 a.py", 7, "<module>")]
    assert in_function["count"] == 3
    assert lines(outside) == [("测试 a.py", 9, "<module>")]
    assert lines(race["notes"][-1]) == [("测试 a.py", 10, "<module>")]
    assert [lines(each) for each in findings("failed-call: misfit\npipe-race: k.cpp")] == [lines(outside)]

"""Checking, on arrays from Python."""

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

import subprocess

import pytest

# Without `waits`, Muls reads the buffer while the copy may still be filling it.
RACY_KERNEL = """#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void twice(GM_ADDR x, bool waits) {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 256);
  GlobalTensor<float> global;
  global.SetGlobalBuffer((__gm__ float*)x);
  DataCopy(buffer.Get<float>(), global, 64);
  if (waits) PipeBarrier<PIPE_ALL>();
  Muls(buffer.Get<float>(), buffer.Get<float>(), 2, 64);
  PipeBarrier<PIPE_ALL>();
  DataCopy(global, buffer.Get<float>(), 64);
}
"""

MISTAKES = """import contextlib, pathlib, foothill, numpy as np
kernel = foothill.compile(pathlib.Path(__file__).with_name("k.cpp")).twice[1]
def twice(waits):
    kernel(np.ones(64, np.float32), waits)
def warn():
    with contextlib.suppress(foothill.Error):
        foothill.aclnn.Add(np.ones(2, np.float32), np.ones(3, np.float32), 1.0, np.ones(2, np.float32))
"""


@pytest.fixture
def project(folder):
    """A git checkout. Its module `mistakes` makes an error with twice(False), and a warning with warn()."""
    subprocess.run(["git", "init", "--quiet"], check=True)
    (folder / "k.cpp").write_text(RACY_KERNEL)
    (folder / "mistakes.py").write_text(MISTAKES)
    return folder

"""The wheel's release thread wakes seldom, and no thread is left bound to a CPU."""

import os
import re
import time
from pathlib import Path

import torch

x = torch.ones(256, 256, device="npu")
for _ in range(64):
    assert (x @ x)[0, 0].item() == 256

threads = list(Path("/proc/self/task").iterdir())
(release,) = (each for each in threads if (each / "comm").read_text() == "release_thread\n")


def wakes():
    return int(re.findall(r"^voluntary_ctxt_switches:\s+(\d+)", (release / "status").read_text(), re.M)[0])


start, before = time.monotonic(), wakes()
time.sleep(0.3)
rate = (wakes() - before) / (time.monotonic() - start)
assert rate < 3000, f"{rate} times a second"  # on its own it is five times that
assert all(os.sched_getaffinity(int(each.name)) == os.sched_getaffinity(0) for each in threads)
print("done")

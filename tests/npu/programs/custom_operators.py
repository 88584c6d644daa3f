"""PACKAGE is a build of examples/ones_like_op, which has an aclnnInplaceOne of its own."""

import os
from pathlib import Path

import torch

import foothill

assert torch.ones(20, 300, device="npu").sum().item() == 6000
assert "libcust_opapi.so" in Path("/proc/self/maps").read_text()

x = torch.randn(1000)
with torch.npu.stream(torch.npu.Stream()):
    a, b = x.npu().exp(), torch.empty(1000, device="npu")
    foothill.load(os.environ["PACKAGE"]).InplaceOne(a[::2])
    foothill.compile(Path(__file__).parents[3] / "examples" / "add.cpp").add_custom[4](a, a * 2, b, 1000)
    foothill.aclnn.InplaceMuls(b, 5)
    torch.testing.assert_close(b.cpu(), 15 * x.exp().index_fill(0, torch.arange(0, 1000, 2), 1))
print("done")

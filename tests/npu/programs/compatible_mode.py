"""Run with TORCH_NPU_USE_COMPATIBLE_IMPL=1, under which torch_npu calls other functions."""

import torch
import torch.nn.functional as F

x = torch.linspace(-4, 4, 24).view(3, 8)
for function in (F.gelu, lambda x: F.layer_norm(x, [8])):
    torch.testing.assert_close(function(x.pin_memory().npu(non_blocking=True)).cpu(), function(x))
assert torch.rand(3, device="npu").max() < 1
print("done")

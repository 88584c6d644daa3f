"""On a chip outside Atlas A2, torch_npu starts in another way, and needs the manual's two settings."""

import torch
import torch_npu

torch_npu.npu.set_compile_mode(jit_compile=False)
torch.npu.config.allow_internal_format = False

torch.manual_seed(0)
layers = torch.nn.Conv2d(3, 8, 3), torch.nn.ReLU(), torch.nn.Flatten(), torch.nn.Linear(288, 4)
model, x = torch.nn.Sequential(*layers).half(), torch.randn(1, 3, 8, 8).half()
expected = model(x)
torch.testing.assert_close(model.npu()(x.npu()).cpu(), expected)
print(torch.npu.get_device_name())

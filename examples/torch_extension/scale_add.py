"""Makes the kernel of scale_add.cpp a PyTorch operator, torch.ops.example.scale_add, with its gradient."""

import ctypes
import subprocess
from pathlib import Path

import torch
import torch_npu


def build(folder: Path) -> Path:
    """Returns the path of the library."""
    chip = f"-DSOC_VERSION={torch_npu.npu.get_device_name()}"
    subprocess.run(["cmake", "-S", Path(__file__).parent, "-B", folder, chip], check=True)
    subprocess.run(["cmake", "--build", folder], check=True)
    return next(folder.rglob("libscale_add.so"))


def register(library: Path) -> None:
    launch = ctypes.CDLL(str(library)).launch_scale_add
    launch.argtypes = [*[ctypes.c_void_p] * 4, ctypes.c_float, ctypes.c_uint64]
    launch.restype = None

    @torch.library.custom_op("example::scale_add", mutates_args=(), device_types="npu")
    def scale_add(x: torch.Tensor, y: torch.Tensor, alpha: float) -> torch.Tensor:
        if (x.dtype, y.dtype) != (torch.float32, torch.float32) or (x.shape, x.device) != (y.shape, y.device):
            raise ValueError("x and y must be float32, with the same shape and device")
        x, y = x.contiguous(), y.contiguous()
        z = torch.empty_like(x)
        with torch.npu.device(x.device):
            # Ask for npu_stream just before each launch: that empties torch_npu's task queue, so the kernel
            # comes after the operators that make its inputs.
            stream = torch.npu.current_stream().npu_stream
            launch(stream, x.data_ptr(), y.data_ptr(), z.data_ptr(), alpha, z.numel())
        return z

    def keep_alpha(ctx: torch.autograd.function.FunctionCtx, inputs: tuple, output: torch.Tensor) -> None:
        ctx.alpha = inputs[2]

    scale_add.register_autograd(lambda ctx, grad: (ctx.alpha * grad, grad, None), setup_context=keep_alpha)

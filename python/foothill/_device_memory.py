"""Arrays in the simulated device's memory."""

import ctypes
import importlib
import math
import sys
import weakref
from typing import Any, TypeVar

from foothill import _native

Array = TypeVar("Array")


def _allocate(size: int) -> "ctypes.Array[ctypes.c_ubyte]":
    address = _native.allocate(max(size, 1))
    memory = (ctypes.c_ubyte * max(size, 1)).from_address(address)
    freeing: Any = weakref.finalize(memory, _native.free, address)
    freeing.atexit = False  # the array may be in use until the very end
    return memory


def _torch_empty(torch: Any, shape: tuple[int, ...], dtype: Any) -> Any:
    size = math.prod(shape) * dtype.itemsize
    return torch.frombuffer(_allocate(size), dtype=torch.uint8)[:size].view(dtype).view(shape)


def _numpy_empty(numpy: Any, shape: tuple[int, ...], dtype: Any) -> Any:
    count = math.prod(shape)
    return numpy.frombuffer(_allocate(count * dtype.itemsize), dtype, count).reshape(shape)


def empty_like_inputs(shape: tuple[int, ...], dtype: str, arguments: list[Any]) -> Any:
    """A PyTorch tensor if any argument is one, on npu if any is there; else a NumPy array."""
    torch = sys.modules.get("torch")
    members = [
        each for value in arguments for each in (value if isinstance(value, list | tuple) else [value])
    ]
    if torch is not None and (tensors := [each for each in members if isinstance(each, torch.Tensor)]):
        for tensor in tensors:
            if tensor.device.type != "cpu":
                return torch.empty(shape, dtype=getattr(torch, dtype), device=tensor.device)
        return _torch_empty(torch, shape, getattr(torch, dtype))
    numpy = importlib.import_module("numpy")
    is_extra = not hasattr(numpy, dtype) and dtype != "bool"
    element = getattr(importlib.import_module("ml_dtypes"), dtype) if is_extra else dtype
    return _numpy_empty(numpy, shape, numpy.dtype(element))


def _check_storage(tensor: Any) -> None:
    """PyTorch copies from a storage that was freed or shrunk without looking."""
    reach = sum((extent - 1) * stride for extent, stride in zip(tensor.shape, tensor.stride(), strict=True))
    needed = (tensor.storage_offset() + reach + 1) * tensor.element_size()
    size = tensor.untyped_storage().nbytes()
    if tensor.numel() > 0 and needed > size:
        raise ValueError(f"array needs {needed} bytes of storage, but its storage has {size}")


def to_device(array: Array) -> Array:
    """A contiguous copy of a NumPy array or PyTorch tensor, in device memory.

    Any array can be passed as it is, but a kernel must then stay within its very bytes. This memory has a
    device's padding too, which kernels that copy whole blocks count on.
    """
    source: Any = array
    torch, numpy = sys.modules.get("torch"), sys.modules.get("numpy")
    if torch is not None and isinstance(source, torch.Tensor):
        _check_storage(source)
        copy = _torch_empty(torch, source.shape, source.dtype)
        copy.copy_(source.detach())
    elif numpy is not None and isinstance(source, numpy.ndarray):
        copy = _numpy_empty(numpy, source.shape, source.dtype)
        copy[...] = source
    else:
        raise TypeError(f"to_device takes a NumPy array or a PyTorch tensor, not {type(source).__name__}")
    result: Array = copy
    return result

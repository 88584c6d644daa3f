"""Arrays in the simulated device's memory."""

import ctypes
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
        size = source.numel() * source.element_size()
        copy = (
            torch.frombuffer(_allocate(size), dtype=torch.uint8)[:size].view(source.dtype).view(source.shape)
        )
        copy.copy_(source.detach())
    elif numpy is not None and isinstance(source, numpy.ndarray):
        copy = numpy.frombuffer(_allocate(source.nbytes), source.dtype, source.size).reshape(source.shape)
        copy[...] = source
    else:
        raise TypeError(f"to_device takes a NumPy array or a PyTorch tensor, not {type(source).__name__}")
    result: Array = copy
    return result

"""The entries of PyTorch's OpInfo database, and their samples on the CPU and on npu."""

import zlib

import torch
from torch.testing._internal import common_methods_invocations as database
from torch.utils._pytree import tree_map

DTYPES = ("float32", "float16", "bfloat16", "int64", "bool")
ENTRIES = {entry.full_name: entry for entry in database.op_db}

# The database hides the use of random numbers behind a fixed seed, but a comparison must know of it.
database.wrapper_set_seed = lambda function, *arguments, **named: function(*arguments, **named)


def aspects(name, dtype):
    """What PyTorch's CPU device can be compared with."""
    entry, dtype = ENTRIES[name], getattr(torch, dtype)
    if dtype not in entry.supported_dtypes("cpu"):
        return []
    has_gradients = entry.supports_autograd and dtype in entry.supported_backward_dtypes("cpu")
    return ["values", "gradients"] if has_gradients and dtype.is_floating_point else ["values"]


def samples(name, dtype, requires_grad):
    torch.manual_seed(zlib.crc32(name.encode()))
    return ENTRIES[name].sample_inputs("cpu", dtype, requires_grad=requires_grad, set_seed=False)


def moved(tensor, device, dtype):
    """A new leaf with the same strides, over a copy of the whole storage."""
    source = tensor.detach().resolve_conj().resolve_neg()
    if source.layout != torch.strided or source.untyped_storage().nbytes() == 0:
        copy = source.to(device, dtype, copy=True)
    else:
        storage = source.new_empty(0).set_(source.untyped_storage())
        is_whole = source.is_contiguous() and source.numel() == storage.numel()
        copy = (source if is_whole else storage).to(device, dtype, copy=True)
        copy = copy if is_whole else copy.as_strided(source.shape, source.stride(), source.storage_offset())
    return copy.detach().requires_grad_(tensor.requires_grad)


def arguments_on(name, sample, device, widen=None):
    """The sample's positional and named arguments. The dtype `widen` becomes float64."""

    def move(value):
        if isinstance(value, torch.Tensor):
            return moved(value, device, torch.float64 if value.dtype == widen else value.dtype)
        if isinstance(value, torch.dtype) and value == widen:
            return torch.float64
        return device if isinstance(value, str | torch.device) and str(value) == "cpu" else value

    def is_leaf(value):
        return isinstance(value, torch.Size)

    positional, named = tree_map(move, ([sample.input, *sample.args], sample.kwargs), is_leaf=is_leaf)
    if name == "tensor_split":  # PyTorch wants its positions on the CPU
        positional[1:] = sample.args
    return positional, named

"""Reductions, normalisations and sorts."""

from collections.abc import Iterator
from functools import partial

import torch

import foothill
from contest import DTYPES, Case, Contest, looped
from native import Native

EPSILON = 1e-5
# Shapes, with the axes to reduce.
REDUCTIONS = [([4000, 4000], [0]), ([4000, 4000], [1]), ([1_000_000, 3], [1])]
AWKWARD_SUMS = [([1_000_000, 3], [0]), ([32, 64, 56, 56], [0, 2, 3]), ([20011, 100], [1]), ([4_000_037], [0])]


def reduction(name: str, shape: list[int], dims: list[int], native: Native) -> Contest:
    x = native.random(shape, torch.float32)
    out = x.argmax(dims[0]) if name == "argmax" else x.sum(dims)
    if name == "sum":
        ours = partial(foothill.aclnn.ReduceSum, x, dims, False, x.dtype, out)
    elif name == "amax":
        ours = partial(foothill.aclnn.Amax, x, dims, False, out)
    else:
        ours = partial(foothill.aclnn.ArgMax, x, dims[0], False, out)
    peer = partial(getattr(torch, name), x, dims[0] if name == "argmax" else dims, out=out)
    return Contest(out, looped(ours), {"PyTorch": [looped(peer)]})


def softmax(shape: list[int], dim: int, dtype: torch.dtype, native: Native) -> Contest:
    x, out = native.random(shape, dtype), native.random(shape, dtype)
    peer = partial(torch.softmax, x, dim, out=out)
    return Contest(out, looped(partial(foothill.aclnn.Softmax, x, dim, out)), {"PyTorch": [looped(peer)]})


def normalization(name: str, shape: list[int], dtype: torch.dtype, native: Native) -> Contest:
    x, out = native.random(shape, dtype), native.random(shape, dtype)
    layer = shape[-1:]
    weight, bias = native.random(layer, dtype), native.random(layer, dtype)
    mean, rstd = (native.random(shape[:-1], torch.float32) for _ in range(2))
    if name == "layer norm":
        ours = partial(foothill.aclnn.LayerNorm, x, layer, weight, bias, EPSILON, out, mean, rstd)
        peer = partial(torch.layer_norm, x, layer, weight, bias, EPSILON)
    else:
        ours = partial(foothill.aclnn.RmsNorm, x, weight, EPSILON, out, rstd)
        peer = partial(torch.rms_norm, x, layer, weight, EPSILON)
    # PyTorch cannot be given an output. The first way is checked, and the second, with no copy, is quicker.
    return Contest(out, looped(ours), {"PyTorch": [looped(lambda: out.copy_(peer())), looped(peer)]})


def argsort(shape: list[int], native: Native) -> Contest:
    x, values = native.random(shape, torch.float32), native.random(shape, torch.float32)
    out = torch.empty(shape, dtype=torch.int64)
    peer = partial(torch.sort, x, dim=-1, out=(values, out))
    ways = [looped(partial(peer, stable=True)), looped(partial(peer, stable=False))]
    return Contest(out, looped(partial(foothill.aclnn.Argsort, x, -1, False, out)), {"PyTorch": ways})


def size(shape: list[int]) -> str:
    return "x".join(map(str, shape))


def reduction_cases() -> Iterator[Case]:
    for name in ("sum", "amax", "argmax"):
        for shape, dims in REDUCTIONS:
            yield Case("reduce", f"{name} {size(shape)} over {dims}", partial(reduction, name, shape, dims))
    for shape, dims in AWKWARD_SUMS:
        yield Case("awkward", f"sum {size(shape)} over {dims}", partial(reduction, "sum", shape, dims))
    for label in ("fp32", "fp16"):
        for shape in ([4096, 1024], [8, 50257]):
            yield Case("norm", f"softmax {size(shape)} {label}", partial(softmax, shape, -1, DTYPES[label]))
            for name in ("layer norm", "RMS norm"):
                yield Case(
                    "norm",
                    f"{name} {size(shape)} {label}",
                    partial(normalization, name, shape, DTYPES[label]),
                )
    for shape, dim in (([1024, 4096], 0), ([100_000, 10], 1)):
        yield Case(
            "awkward", f"softmax {size(shape)} over {dim}", partial(softmax, shape, dim, torch.float32)
        )
    yield Case("sort", "argsort 256x4096", partial(argsort, [256, 4096]))
    for shape in ([1_000_003], [20011, 50]):
        yield Case("awkward", f"argsort {size(shape)}", partial(argsort, shape))

"""Reductions and normalisations."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy
import torch

import foothill
from contest import DTYPES, Case, Contest, Returning, by_numpy, looped, size
from native import Native

EPSILON = 1e-5
# Shapes, with the axes to reduce.
REDUCTIONS = [([4000, 4000], [0]), ([4000, 4000], [1]), ([1_000_000, 3], [1])]
AWKWARD_SUMS = [([1_000_000, 3], [0]), ([32, 64, 56, 56], [0, 2, 3]), ([20011, 100], [1]), ([4_000_037], [0])]


def reduction(name: str, shape: list[int], dims: list[int], native: Native) -> Contest:
    x = native.random(shape, torch.float32)
    if name == "sum":  # small whole numbers, so that every order of summing gives the same result
        x.mul_(16).round_()
    out = x.argmax(dims[0]) if name == "argmax" else x.sum(dims)
    if name == "sum":
        ours = partial(foothill.aclnn.ReduceSum, x, dims, False, x.dtype, out)
    elif name == "amax":
        ours = partial(foothill.aclnn.Amax, x, dims, False, out)
    else:
        ours = partial(foothill.aclnn.ArgMax, x, dims[0], False, out)
    axes = dims[0] if name == "argmax" else tuple(dims)
    peers = {
        "PyTorch": [looped(partial(getattr(torch, name), x, axes, out=out))],
        "NumPy": by_numpy(partial(getattr(numpy, name), axis=axes), out, x),
        "oneDNN": native.onednn.reduction(name, x, dims, out),
    }
    return Contest(out, looped(ours), peers, [x])


def softmax(shape: list[int], dim: int, dtype: torch.dtype, native: Native) -> Contest:
    x, out = native.random(shape, dtype), native.random(shape, dtype)
    peers = {
        "PyTorch": [looped(partial(torch.softmax, x, dim, out=out))],
        "oneDNN": native.onednn.softmax(x, dim, out),
    }
    return Contest(out, looped(partial(foothill.aclnn.Softmax, x, dim, out)), peers, [x])


def normalization(name: str, shape: list[int], dtype: torch.dtype, native: Native) -> Contest:
    x, out = native.random(shape, dtype), native.random(shape, dtype)
    layer = shape[-1:]
    weight, bias = native.random(layer, dtype), native.random(layer, dtype)
    mean, rstd = (native.random(shape[:-1], torch.float32) for _ in range(2))
    peers = {}
    if name == "layer norm":
        ours = partial(foothill.aclnn.LayerNorm, x, layer, weight, bias, EPSILON, out, mean, rstd)
        peer = partial(torch.layer_norm, x, layer, weight, bias, EPSILON)
        peers["oneDNN"] = native.onednn.layer_norm(x, weight.float(), bias.float(), EPSILON, out)
    else:
        ours = partial(foothill.aclnn.RmsNorm, x, weight, EPSILON, out, rstd)
        peer = partial(torch.rms_norm, x, layer, weight, EPSILON)
        peers["oneDNN"] = native.onednn.rms_norm(x, weight.float(), EPSILON, out)
    peers["PyTorch"] = [Returning(peer)]
    return Contest(out, looped(ours), peers, [x])


def cases() -> Iterator[Case]:
    for name, (shape, dims) in [
        *product(("sum", "amax", "argmax"), REDUCTIONS),
        *product(["sum"], AWKWARD_SUMS),
    ]:
        prepare = partial(reduction, name, shape, dims)
        yield Case("Reduce", f"{name} {size(shape)} over {dims}", prepare, (shape, dims) in REDUCTIONS)
    for label, shape in product(("fp32", "fp16"), ([4096, 1024], [8, 50257])):
        yield Case("Norm", f"softmax {size(shape)} {label}", partial(softmax, shape, -1, DTYPES[label]))
        for name in ("layer norm", "RMS norm"):
            prepare = partial(normalization, name, shape, DTYPES[label])
            yield Case("Norm", f"{name} {size(shape)} {label}", prepare)
    for shape, dim in (([1024, 4096], 0), ([100_000, 10], 1)):
        prepare = partial(softmax, shape, dim, torch.float32)
        yield Case("Norm", f"softmax {size(shape)} over {dim}", prepare, False)

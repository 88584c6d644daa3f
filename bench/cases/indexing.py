"""Gathers and sorts."""

from collections.abc import Iterator
from functools import partial

import numpy
import torch

import foothill
from contest import Case, Contest, Returning, by_numpy, looped, size
from native import Native, Repeat

# The source's shape, the axis, and how many indices there are. Here and below, the first is a core case.
SELECTIONS = [
    ([50257, 768], 0, 4096),
    ([100003, 3], 0, 500000),
    ([100003, 24], 0, 100000),
    ([256, 4096], 1, 4096),
    ([20011, 37], 1, 19),
]
SORTS = [[256, 4096], [1_000_003], [20011, 50]]


def index_select(shape: list[int], dim: int, count: int, native: Native) -> Contest:
    x, index = native.random(shape, torch.float32), torch.randint(shape[dim], [count])
    out = native.random([*shape[:dim], count, *shape[dim + 1 :]], torch.float32)
    peers: dict[str, list[Repeat]] = {
        "PyTorch": [looped(partial(torch.index_select, x, dim, index, out=out))],
        # In its default mode NumPy goes through a buffer.
        "NumPy": by_numpy(partial(numpy.take, axis=dim, mode="clip"), out, x, index),
    }
    ours = partial(foothill.aclnn.IndexSelect, x, dim, index, out)
    return Contest(out, looped(ours), peers, [min(x, out, key=torch.numel), index])


def argsort(shape: list[int], native: Native) -> Contest:
    # No two are equal, so that a sort need not be stable to give the same order.
    x, values = native.random(shape, torch.float32), native.random(shape, torch.float32)
    x.view(-1).copy_(torch.randperm(x.numel())).div_(x.numel()).sub_(0.5)
    out = torch.empty(shape, dtype=torch.int64)
    in_torch = partial(torch.sort, x, dim=-1, out=(values, out))
    in_numpy = partial(numpy.argsort, x.numpy())
    peers: dict[str, list[Repeat]] = {
        "PyTorch": [looped(partial(in_torch, stable=stable)) for stable in (True, False)],
        "NumPy": [Returning(lambda: torch.from_numpy(in_numpy()))],
    }
    return Contest(out, looped(partial(foothill.aclnn.Argsort, x, -1, False, out)), peers, [x])


def cases() -> Iterator[Case]:
    for number, (shape, dim, count) in enumerate(SELECTIONS):
        name = f"index select {count} along axis {dim} of {size(shape)}"
        yield Case("Index", name, partial(index_select, shape, dim, count), number == 0)
    for number, shape in enumerate(SORTS):
        yield Case("Index", f"argsort {size(shape)}", partial(argsort, shape), number == 0)

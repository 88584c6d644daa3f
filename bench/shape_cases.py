"""Operators that index, pool and rearrange, beside PyTorch's."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from torch.nn import functional

import foothill
from contest import Case, Contest, looped
from native import Native


def contest(name: str, arguments: list[object], out: torch.Tensor, peer: Callable[[], object]) -> Contest:
    ours = partial(getattr(foothill.aclnn, name), *arguments, out)
    return Contest(out, looped(ours), {"PyTorch": [looped(peer)]})


def index_select(shape: list[int], dim: int, count: int, _: Native) -> Contest:
    x, index = torch.rand(shape), torch.randint(shape[dim], [count])
    out = x.index_select(dim, index)
    return contest("IndexSelect", [x, dim, index], out, partial(torch.index_select, x, dim, index, out=out))


def max_pool(shape: list[int], kernel: int, stride: int, pad: int, _: Native) -> Contest:
    x = torch.rand(shape)
    out = functional.max_pool2d(x, kernel, stride, pad)
    # PyTorch finds the indices whether they are wanted or not. This form at least allocates nothing.
    outputs = {"out": out, "indices": torch.empty_like(out, dtype=torch.int64)}
    peer = partial(torch.ops.aten.max_pool2d_with_indices.out, x, [kernel], [stride], [pad], **outputs)
    return contest("MaxPool", [x, [kernel], [stride], 0, [pad], [1], 0], out, peer)


def average_pool(shape: list[int], kernel: int, stride: int, pad: int, _: Native) -> Contest:
    x = torch.rand(shape)
    out = functional.avg_pool2d(x, kernel, stride, pad)
    peer = partial(torch.ops.aten.avg_pool2d.out, x, [kernel], [stride], [pad], out=out)
    return contest("AvgPool2d", [x, [kernel], [stride], [pad], False, True, 0, 0], out, peer)


def shape_cases() -> Iterator[Case]:
    for shape, dim, count in (
        ([50257, 768], 0, 4096),
        ([100003, 3], 0, 500000),
        ([100003, 24], 0, 100000),
        ([256, 4096], 1, 4096),
        ([20011, 37], 1, 19),
    ):
        name = f"index select {count} along axis {dim} of {'x'.join(map(str, shape))}"
        yield Case("index select", name, partial(index_select, shape, dim, count))
    for shape, kernel, stride, pad in (
        ([8, 64, 112, 112], 3, 2, 1),
        ([8, 128, 56, 56], 2, 2, 0),
        ([8, 192, 17, 17], 3, 1, 1),
        ([8, 2048, 7, 7], 7, 1, 0),
    ):
        for label, pool in (("max", max_pool), ("average", average_pool)):
            name = f"{label} pool {'x'.join(map(str, shape))} by {kernel}, stride {stride}"
            yield Case("pooling", name, partial(pool, shape, kernel, stride, pad))

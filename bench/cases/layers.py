"""Convolution, pooling and attention."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from torch.nn import functional

import foothill
from contest import Case, Contest, Returning, looped, size
from native import Native, Repeat

# Input, weight, stride, padding and groups. Here and below, the first two are core cases.
CONVOLUTIONS = [
    ([1, 64, 56, 56], [64, 64, 3, 3], 1, 1, 1),
    ([8, 3, 224, 224], [64, 3, 7, 7], 2, 3, 1),
    ([4, 256, 14, 14], [256, 256, 3, 3], 1, 1, 1),
    ([3, 37, 23, 41], [50, 37, 5, 3], 1, 2, 1),
    ([2, 96, 29, 31], [100, 96, 1, 1], 1, 0, 1),
    ([1, 96, 56, 56], [96, 1, 3, 3], 1, 1, 96),
]
# Query heads, key heads, queries, keys and head size.
ATTENTIONS = [(12, 12, 512, 512, 64), (12, 12, 1, 2048, 64), (16, 4, 35, 1001, 80)]
# Input, window, stride and padding.
POOLS = [
    ([8, 64, 112, 112], 3, 2, 1),
    ([8, 128, 56, 56], 2, 2, 0),
    ([8, 192, 17, 17], 3, 1, 1),
    ([8, 2048, 7, 7], 7, 1, 0),
]
NO_TOKEN_LIMIT = 65535


def convolution(
    shape: list[int], filters: list[int], stride: int, padding: int, groups: int, native: Native
) -> Contest:
    x, weight, bias = (native.random(each, torch.float32) for each in (shape, filters, filters[:1]))
    peer = partial(functional.conv2d, x, weight, bias, stride, padding, 1, groups)
    out = native.random(peer().shape, torch.float32)
    ours = partial(foothill.aclnn.Convolution, x, weight, bias, stride, padding, 1, False, 0, groups, out, 0)
    peers: dict[str, list[Repeat]] = {
        "PyTorch": [Returning(peer)],
        "oneDNN": native.onednn.convolution(x, weight, bias, stride, padding, groups, out),
    }
    return Contest(out, looped(ours), peers, [x, weight], 2 * out.numel() * weight[0].numel())


def attention(heads: int, key_heads: int, queries: int, keys: int, width: int, native: Native) -> Contest:
    query, out = (native.random([1, heads, queries, width], torch.float16) for _ in range(2))
    key, value = (native.random([1, key_heads, keys, width], torch.float16) for _ in range(2))
    arguments: list[Any] = [query, [key], [value], *[None] * 21, heads, width**-0.5]
    arguments += [NO_TOKEN_LIMIT, NO_TOKEN_LIMIT, "BNSD", key_heads, 0, 0, 0, 0, False, 0, 0, out, None]
    attend = partial(functional.scaled_dot_product_attention, enable_gqa=heads != key_heads)
    ways = [
        lambda: attend(query.float(), key.float(), value.float()).half(),
        lambda: attend(query, key, value),
    ]
    ours = looped(partial(foothill.aclnn.FusedInferAttentionScoreV2, *arguments))
    peers: dict[str, list[Repeat]] = {
        "PyTorch": [Returning(way) for way in ways],
        "oneDNN": native.onednn.attention(query * width**-0.5, key, value, out),
    }
    return Contest(out, ours, peers, [query, key, value], 4 * out.numel() * keys)


def max_pool(shape: list[int], window: int, stride: int, pad: int, native: Native) -> Contest:
    x = native.random(shape, torch.float32)
    out = native.random(functional.max_pool2d(x, window, stride, pad).shape, torch.float32)
    # PyTorch finds the indices whether they are wanted or not. This form at least allocates nothing.
    outputs = {"out": out, "indices": torch.empty_like(out, dtype=torch.int64)}
    peer = partial(torch.ops.aten.max_pool2d_with_indices.out, x, [window], [stride], [pad], **outputs)
    ours = partial(foothill.aclnn.MaxPool, x, [window], [stride], 0, [pad], [1], 0, out)
    peers = {"PyTorch": [looped(peer)], "oneDNN": native.onednn.pooling("max", x, window, stride, pad, out)}
    return Contest(out, looped(ours), peers, [x])


def average_pool(shape: list[int], window: int, stride: int, pad: int, native: Native) -> Contest:
    x = native.random(shape, torch.float32)
    out = native.random(functional.avg_pool2d(x, window, stride, pad).shape, torch.float32)
    peer = partial(torch.ops.aten.avg_pool2d.out, x, [window], [stride], [pad], out=out)
    ours = partial(foothill.aclnn.AvgPool2d, x, [window], [stride], [pad], False, True, 0, 0, out)
    peers: dict[str, list[Repeat]] = {
        "PyTorch": [looped(peer)],
        "oneDNN": native.onednn.pooling("average", x, window, stride, pad, out),
    }
    return Contest(out, looped(ours), peers, [x])


def cases() -> Iterator[Case]:
    for number, (shape, filters, stride, padding, groups) in enumerate(CONVOLUTIONS):
        name = f"convolution {size(shape)} by {size(filters)}, stride {stride}"
        prepare = partial(convolution, shape, filters, stride, padding, groups)
        yield Case("Convolution", name, prepare, number < 2)
    for number, sizes in enumerate(ATTENTIONS):
        name = "attention {} heads on {}, {} queries, {} keys of {} fp16".format(*sizes)
        yield Case("Attention", name, partial(attention, *sizes), number < 2)
    for shape, window, stride, pad in POOLS:
        for label, pool in (("max", max_pool), ("average", average_pool)):
            name = f"{label} pool {size(shape)} by {window}, stride {stride}"
            yield Case("Pooling", name, partial(pool, shape, window, stride, pad), False)

"""Convolution, attention, and the products of a language model."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import torch
from torch.nn import functional

import foothill
from contest import DTYPES, MI, Case, Contest, looped
from native import Native, Repeat

# Input, weight, stride, padding and groups.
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
# M, N, K.
QUANTIZED_PRODUCTS = [(1, 4096, 4096), (64, 1536, 576)]
# M, N, K, and whether the weights are stored as [N, K].
LAYER_PRODUCTS = [
    (1, 2304, 768, True),
    (1, 768, 3072, True),
    (1, 50257, 768, True),
    (1, 30011, 67, True),
    (1, 333, 11008, True),
    (3, 1001, 777, True),
    (1, 1001, 777, False),
]
# More than a last-level cache holds.
MODEL_BYTES = 256 * MI
NO_TOKEN_LIMIT = 65535


def keeping_last(call: Callable[[], torch.Tensor], out: torch.Tensor) -> Repeat:
    """For a peer that has no `out` argument. Only its last result is copied there."""

    def repeat(repeats: int) -> None:
        for _ in range(repeats - 1):
            call()
        out.copy_(call())

    return repeat


def convolution(
    shape: list[int], filters: list[int], stride: int, padding: int, groups: int, native: Native
) -> Contest:
    x, weight, bias = (native.random(each, torch.float32) for each in (shape, filters, filters[:1]))
    peer = partial(functional.conv2d, x, weight, bias, stride, padding, 1, groups)
    out = native.random(peer().shape, torch.float32)
    ours = partial(foothill.aclnn.Convolution, x, weight, bias, stride, padding, 1, False, 0, groups, out, 0)
    return Contest(out, looped(ours), {"PyTorch": [keeping_last(peer, out)]})


def attention(heads: int, key_heads: int, queries: int, keys: int, size: int, native: Native) -> Contest:
    query, out = (native.random([1, heads, queries, size], torch.float16) for _ in range(2))
    key, value = (native.random([1, key_heads, keys, size], torch.float16) for _ in range(2))
    arguments: list[Any] = [query, [key], [value], *[None] * 21, heads, size**-0.5]
    arguments += [NO_TOKEN_LIMIT, NO_TOKEN_LIMIT, "BNSD", key_heads, 0, 0, 0, 0, False, 0, 0, out, None]
    attend = partial(functional.scaled_dot_product_attention, enable_gqa=heads != key_heads)
    peers = [
        lambda: attend(query.float(), key.float(), value.float()).half(),
        lambda: attend(query, key, value),
    ]
    ours = looped(partial(foothill.aclnn.FusedInferAttentionScoreV2, *arguments))
    return Contest(out, ours, {"PyTorch": [keeping_last(peer, out) for peer in peers]})


def quantized_product(m: int, n: int, k: int, native: Native) -> Contest:
    """One scale for each column, which is all that PyTorch's int8 product takes."""
    x, out = native.random([m, k], torch.float16), native.random([m, n], torch.float16)
    scale = native.random([n], torch.float16).div_(128)
    weight = torch.randint(-128, 128, (n, k), dtype=torch.int8)
    ours = partial(
        foothill.aclnn.WeightQuantBatchMatmulV2, x, weight.T, scale, None, None, None, None, 0, out
    )
    peers = [
        lambda: (x.float() @ weight.float().T * scale).half(),
        lambda: torch.ops.aten._weight_int8pack_mm(x, weight, scale),
    ]
    return Contest(out, looped(ours), {"PyTorch": [keeping_last(peer, out) for peer in peers]})


def layer_products(dtype: torch.dtype, m: int, n: int, k: int, transposed: bool, native: Native) -> Contest:
    """As when a model generates text: each product has its own weights, so they come from memory."""
    layers = -(-MODEL_BYTES // (n * k * dtype.itemsize))
    x, out = native.random([m, k], dtype), native.random([layers, m, n], dtype)
    weights = native.random([layers, n, k], dtype).mT if transposed else native.random([layers, k, n], dtype)
    pairs = list(zip(weights, out, strict=True))
    products = [native.operator("Mm", x, weight, row, 0) for weight, row in pairs]
    peer = looped(lambda: [torch.mm(x, weight, out=row) for weight, row in pairs])
    return Contest(out, looped(lambda: [product(1) for product in products]), {"PyTorch": [peer]})


def cube_cases() -> Iterator[Case]:
    for shape, filters, stride, padding, groups in CONVOLUTIONS:
        name = f"convolution {'x'.join(map(str, shape))} by {'x'.join(map(str, filters))}, stride {stride}"
        yield Case("convolution", name, partial(convolution, shape, filters, stride, padding, groups))
    for sizes in ATTENTIONS:
        name = "attention {} heads on {}, {} queries, {} keys of {} fp16".format(*sizes)
        yield Case("attention", name, partial(attention, *sizes))
    for m, n, k in QUANTIZED_PRODUCTS:
        yield Case("int8 weights", f"int8 weights {m},{n},{k} fp16", partial(quantized_product, m, n, k))
    for label in ("fp32", "fp16"):
        for m, n, k, transposed in LAYER_PRODUCTS:
            name = f"layers {m},{n},{k}{' T' if transposed else ''} {label}"
            yield Case(f"layers {label}", name, partial(layer_products, DTYPES[label], m, n, k, transposed))

"""What else a model calls through torch_npu: subscripts, counting, batch norm and attention."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from torch.nn import functional

import foothill
from cases.training import batch_norm
from contest import Case, Contest, Returning, looped, size
from native import Native

# The shape of self, and how many of its axes are indexed. The indices pick every place, in a random order.
SUBSCRIPTS = [([2048, 1024], 1), ([701, 703], 2), ([40, 257, 24], 2)]
IMAGES = [[8, 64, 56, 56], [8, 2048, 7, 7], [3, 37, 23, 41]]
# Query heads, key heads, positions and head size.
CAUSAL = [(12, 12, 1024, 64), (9, 3, 333, 64)]
NO_LIMIT = 2**31 - 1


def subscript(shape: list[int], axes: int, writes: bool, native: Native) -> Contest:
    x = native.random(shape, torch.float32)
    indices = list(torch.unravel_index(torch.randperm(x.shape[:axes].numel()), shape[:axes]))
    values = native.random([len(indices[0]), *shape[axes:]], torch.float32)
    if writes:
        ours = partial(foothill.aclnn.IndexPutImpl, x, indices, values, False, False)
        peer = partial(x.index_put_, indices, values)
    else:
        ours = partial(foothill.aclnn.Index, x, indices, values)
        peer = partial(torch.ops.aten.index.Tensor_out, x, indices, out=values)
    out, source = (x, values) if writes else (values, x)
    return Contest(out, looped(ours), {"PyTorch": [looped(peer)]}, [source, *indices])


def unique(count: int, distinct: int, _: Native) -> Contest:
    x = torch.randint(distinct, [count])
    values, inverse, counts = torch.empty(3, count, dtype=torch.int64)
    ours = partial(foothill.aclnn.Unique2, x, True, True, True, values, inverse, counts)
    peer = Returning(lambda: torch.unique(x, return_inverse=True, return_counts=True)[1])
    return Contest(inverse, looped(ours), {"PyTorch": [peer]}, [x])


def histogram(count: int, bins: int, native: Native) -> Contest:
    x, out = native.random([count], torch.float32), torch.empty(bins)
    peer = looped(partial(torch.histc, x, bins, -1, 1, out=out))
    return Contest(out, looped(partial(foothill.aclnn.Histc, x, bins, -1, 1, out)), {"PyTorch": [peer]}, [x])


def causal(heads: int, key_heads: int, positions: int, width: int, native: Native) -> Contest:
    query, out = (native.random([1, heads, positions, width], torch.float32) for _ in range(2))
    key, value = (native.random([1, key_heads, positions, width], torch.float32) for _ in range(2))
    mask = torch.ones(2048, 2048, dtype=torch.bool).triu(1)
    arguments: list[Any] = [
        query,
        key,
        value,
        None,
        None,
        None,
        mask,
        None,
        width**-0.5,
        1,
        NO_LIMIT,
        0,
        heads,
    ]
    arguments += ["BNSD", 0, 2, *torch.empty(2, 1, heads, positions, 8), None, out]
    peer = partial(
        functional.scaled_dot_product_attention, query, key, value, is_causal=True, enable_gqa=True
    )
    ours = looped(partial(foothill.aclnn.FlashAttentionScore, *arguments))
    return Contest(
        out, ours, {"PyTorch": [Returning(peer)]}, [query, key, value], 2 * out.numel() * positions
    )


def paged(sequences: int, pages: int, native: Native) -> Contest:
    """One new token for each sequence. PyTorch has no pages, and is given the keys in order."""
    heads, key_heads, width, page = 16, 4, 128, 128
    query, out = (native.random([sequences, heads, width], torch.float16) for _ in range(2))
    caches = [native.random([sequences * pages, page, key_heads * width], torch.float16) for _ in range(2)]
    table = torch.randperm(sequences * pages).view(sequences, pages)
    arguments: list[Any] = [query, caches[:1], caches[1:], None, None, list(range(1, sequences + 1))]
    arguments += [[pages * page] * sequences, *[None] * 7, table.int(), *[None] * 12, heads, width**-0.5]
    arguments += [NO_LIMIT, NO_LIMIT, "TND", key_heads, 0, 0, page, 0, False, 0, 0, out, None]
    key, value = (
        each[table].view(sequences, -1, key_heads, width).transpose(1, 2).contiguous() for each in caches
    )
    grouped = query.view(sequences, key_heads, -1, width)
    peer = Returning(lambda: functional.scaled_dot_product_attention(grouped, key, value).view(out.shape))
    ours = looped(partial(foothill.aclnn.FusedInferAttentionScoreV3, *arguments))
    return Contest(out, ours, {"PyTorch": [peer]}, caches, 4 * out.numel() * pages * page)


def cases() -> Iterator[Case]:
    named = {
        f"{verb} on {axes} axes of {size(shape)}": partial(subscript, shape, axes, writes)
        for shape, axes in SUBSCRIPTS
        for verb, writes in (("index", False), ("index put", True))
    }
    named |= {f"unique, {each} values among 300007": partial(unique, 300_007, each) for each in (64, 50_000)}
    named |= {"histogram of 1000003 in 100 bins": partial(histogram, 1_000_003, 100)}
    named |= {f"batch norm {size(shape)}": partial(batch_norm, shape, False) for shape in IMAGES}
    for sizes in CAUSAL:
        named["causal attention {} heads on {}, {} positions of {}".format(*sizes)] = partial(causal, *sizes)
    named |= {"paged attention, 16 sequences of 1024 fp16": partial(paged, 16, 8)}
    return (Case("Inference", name, prepare, False) for name, prepare in named.items())

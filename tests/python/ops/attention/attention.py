"""Fused attention."""

import math

import torch

from ops.core.entry import OUT, Entry

NO_LIMIT = 65535
# Batches, query heads, key heads, queries, keys, and the sizes of a key and of a value.
CASES = [
    (2, 2, 2, 3, 5, 8, 8),
    (1, 1, 1, 1, 1, 1, 1),
    (2, 4, 1, 1, 531, 64, 64),
    (1, 6, 2, 7, 257, 40, 24),
    (1, 2, 1, 141, 70, 16, 16),
    (1, 1, 1, 9, 130, 576, 512),
]
EMPTY_CASES = [(0, 2, 2, 3, 5, 8, 8), (1, 2, 2, 0, 5, 8, 8), (1, 2, 2, 3, 0, 8, 8), (1, 2, 2, 9, 0, 8, 8)]


def in_layout(tensor, layout):
    """From [batch, head, position, feature]."""
    if layout == "BNSD":
        return tensor
    return tensor.transpose(1, 2).contiguous().flatten(2, 3 if layout == "BSH" else 2)


def by_heads(tensor, layout, heads):
    if layout == "BSH":
        tensor = tensor.unflatten(2, (heads, tensor.shape[2] // heads))
    return tensor if layout == "BNSD" else tensor.transpose(1, 2)


def arguments(query, key, value, heads, key_heads, layout, out=OUT, **options):
    given = {"bias": None, "mask": None, "lengths": None, "table": None, "scale": 0.25} | options
    return (
        *(query, [key], [value], given["bias"], given["mask"], given["lengths"]),
        *(*[None] * 8, given["table"], *[None] * 9),
        *(heads, given["scale"], NO_LIMIT, given.get("next_tokens", NO_LIMIT), layout, key_heads),
        *(given.get("sparse_mode", 0), 0, 0, 0, given.get("lse", False), 0, 0, out, None),
    )


def samples(make):
    for index, (b, heads, key_heads, m, n, depth, width) in enumerate(
        EMPTY_CASES if make.is_empty else CASES
    ):
        # Rising, so that later blocks raise the peak. Some queries see no key, or only the last.
        bias = make(1, 1, m, n) + torch.linspace(0, 6, n).to(make.dtype)
        bias[torch.rand(bias.shape) < 0.3] = -math.inf
        bias[..., 1::4, :] = -math.inf
        bias[..., 2::4, : n - 1] = -math.inf
        variants = [
            {},
            {"bias": bias.expand(b, heads, m, n)},
            {"mask": torch.rand(b, m, n) < 0.5},
            {"bias": make(b, heads, m + 1, n + 3), "mask": (torch.rand(m, n) < 0.5).to(torch.uint8)},
        ]
        for turn, options in enumerate(variants):
            layout = ("BSND", "BNSD", "BSH")[(index + turn) % 3]
            shapes = (b, heads, m, depth), (b, key_heads, n, depth), (b, key_heads, n, width)
            tensors = [in_layout(make(*shape, low=-1, high=1), layout) for shape in shapes]
            yield arguments(*tensors, heads, key_heads, layout, scale=depth**-0.5, **options)


def reference(query, key, value, bias, mask, *rest):
    heads, scale, _, _, layout, key_heads = rest[19:25]
    key, value = (
        by_heads(each[0], layout, key_heads).repeat_interleave(heads // key_heads, 1) for each in (key, value)
    )
    scores = scale * (by_heads(query, layout, heads) @ key.mT)
    if bias is not None:
        scores += bias[..., : scores.shape[2], : scores.shape[3]]
    if mask is not None:
        scores = scores.masked_fill(mask.bool().unsqueeze(-3), -math.inf)
    weights = scores.softmax(-1).masked_fill((scores == -math.inf).all(-1, keepdim=True), 0)
    return in_layout(weights @ value, layout)


def bad(make):
    def call(heads=4, key_heads=2, layout="BNSD", key=(1, 2, 5, 8), **options):
        tensors = make(1, 4, 3, 8), make(*key), make(1, 2, 5, 8)
        return arguments(*tensors, heads, key_heads, layout, make(1, 4, 3, 8), **options)

    return [
        (call(layout="TND"), 'inputLayout is "TND"'),
        (call(layout="BSND"), "has 3 heads"),
        (call(key_heads=3), "positive multiple"),
        (call(heads=0, key_heads=0), "positive multiple"),
        (call(key=(1, 2, 5, 4)), "must have [1, 2, 5, 8]"),
        (call(key=(1, 2, 6, 8)), "must have [1, 2, 6, 8]"),
        (call(bias=make(1, 4, 3, 4)), "does not broadcast"),
        (call(mask=make(3, 5)), "attenMask has dtype"),
        (call(lengths=[3]), "actualSeqLengths is given"),
        (call(table=make(1, 1, dtype=torch.int32)), "blockTable is given"),
        (call(next_tokens=0), "nextTokens is 0"),
        (call(sparse_mode=3), "sparseMode is 3"),
        (call(lse=True), "softmaxLseFlag"),
    ]


ENTRIES = [
    Entry(
        "FusedInferAttentionScoreV2",
        samples,
        reference,
        bad,
        no_huge_values="whether a sum of huge terms overflows depends on their order",
    )
]

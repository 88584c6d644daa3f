"""Fused attention, against the whole matrix of scores."""

import itertools
import math

import torch

from foothill import aclnn
from ops.core.entry import OUT, Entry, Out
from ops.random.random import mask_for, unpacked

NO_LIMIT = 2**31 - 1
SUMS_OVERFLOW = "whether a sum of huge terms overflows depends on their order"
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
# Stands for the lower triangle that sparseMode 2, 3 and 4 take, which is not read.
FIXED_MASK = torch.zeros(1, dtype=torch.bool).expand(2048, 2048)


def axes_of(layout):
    letters = layout.replace("H", "ND").replace("T", "S")
    return letters if "B" in letters else f"B{letters}"


def in_layout(tensor, layout):
    """From [batch, head, position, feature]."""
    tensor = torch.einsum(f"BNSD->{axes_of(layout)}", tensor).contiguous()
    return tensor.flatten(-2) if "H" in layout else tensor if "B" in layout else tensor[0]


def by_heads(tensor, layout, heads):
    tensor = tensor.unflatten(-1, (heads, tensor.shape[-1] // heads)) if "H" in layout else tensor
    return torch.einsum(f"{axes_of(layout)}->BNSD", tensor if "B" in layout else tensor[None])


def call(operator, **given):
    """Arguments in order, from those that are given by name. The rest are null or 0."""
    defaults = {"preTokens": NO_LIMIT, "nextTokens": NO_LIMIT, "scaleValue": 0.25, "keepProb": 1}
    parameters = operator.prototype.parameters
    assert set(given) <= {each.name for each in parameters}
    return [(defaults | given).get(each.name, None if each.kind.endswith("*") else 0) for each in parameters]


def by_name(operator, reference):
    """A reference gets no outputs, and these come last."""
    names = [each.name for each in operator.prototype.parameters]
    return lambda *values: reference(**dict(zip(names, values, strict=False)))


def hidden_keys(queries, keys, mask, mode, before, after):
    if mask is None:
        return torch.zeros(queries, keys, dtype=torch.bool)
    ahead = torch.arange(keys) - torch.arange(queries)[:, None] - (keys - queries if mode in (3, 4) else 0)
    band = (ahead > 0) if mode in (2, 3) else (ahead < -before) | (ahead > after) if mode in (0, 4) else False
    return band if mode in (2, 3, 4) else mask[..., :queries, :keys].bool() | band


def scores_and_weights(query, key, scale, bias, hidden):
    scores = scale * (query @ key.repeat_interleave(query.shape[1] // key.shape[1], 1).mT) + bias
    scores = scores.masked_fill(hidden, -math.inf)
    is_blind = (scores == -math.inf).all(-1, keepdim=True)
    return scores, scores.masked_fill(is_blind, 0).softmax(-1).masked_fill(is_blind, 0)


def weighted(weights, value):
    return weights @ value.repeat_interleave(weights.shape[1] // value.shape[1], 1)


def inputs(make, case, layout):
    b, heads, key_heads, m, n, depth, width = case
    shapes = (b, heads, m, depth), (b, key_heads, n, depth), (b, key_heads, n, width)
    return [in_layout(make(*shape, low=-1, high=1), layout) for shape in shapes]


def masks(b, m, n):
    """Options by name, each with a mask."""
    return [
        {"attenMask": torch.rand(b, 1, m, n) < 0.5},
        {"attenMask": (torch.rand(m, n) < 0.5).to(torch.uint8), "sparseMode": 1, "nextTokens": 0},
        {"attenMask": torch.rand(1, 1, m, n) < 0.2, "preTokens": 40, "nextTokens": -1},
    ]


def bands():
    modes = [{"sparseMode": 2}, {"sparseMode": 3}, {"sparseMode": 4, "preTokens": 50, "nextTokens": 3}]
    return [{"attenMask": FIXED_MASK, **each} for each in modes]


def inference_samples(operator):
    def samples(make):
        layouts = itertools.cycle(["BSND", "BNSD", "BSH", "BNSD_BSND", "BSH_NBSD"])
        for case in EMPTY_CASES if make.is_empty else CASES:
            b, heads, key_heads, m, n, depth, _ = case
            # Rising, so that later blocks raise the peak. Some queries see no key, or only the last.
            bias = make(1, 1, m, n) + torch.linspace(0, 6, n).to(make.dtype)
            bias[torch.rand(bias.shape) < 0.3] = -math.inf
            bias[..., 1::4, :] = -math.inf
            bias[..., 2::4, : n - 1] = -math.inf
            variants = [
                {},
                {"pseShift": bias.expand(b, heads, m, n)},
                {"pseShift": make(b, heads, m + 1, n + 3), "attenMask": torch.rand(b, m, n) < 0.5},
                *masks(b, m, n)[1:],
            ]
            for options, layout in zip(variants, layouts, strict=False):
                query, key, value = inputs(make, case, layout.split("_")[0])
                if "preTokens" in options:  # a value outside the band may not be read, even if it is NaN
                    value = value.nan_to_num(0, 0, 0)
                tensors = {"query": query, "key": [key], "value": [value], "attentionOut": OUT}
                sizes = {"numHeads": heads, "numKeyValueHeads": key_heads, "scaleValue": depth**-0.5}
                yield call(operator, **tensors, **sizes, inputLayout=layout, **options)

    return samples


def inference(**given):
    """For whole batches. test_attention.py has sequences of different lengths."""
    layouts, mask = given["inputLayout"].split("_"), given["attenMask"]
    query = by_heads(given["query"], layouts[0], given["numHeads"])
    key, value = (
        by_heads(given[name][0], layouts[0], given["numKeyValueHeads"]) for name in ("key", "value")
    )
    m, n = query.shape[2], key.shape[2]
    mask = mask[:, None] if mask is not None and mask.dim() == 3 else mask
    hidden = hidden_keys(
        m, n, mask, 1 if m == 1 else given["sparseMode"], given["preTokens"], given["nextTokens"]
    )
    bias = 0 if given["pseShift"] is None else given["pseShift"][..., :m, :n]
    return in_layout(
        weighted(scores_and_weights(query, key, given["scaleValue"], bias, hidden)[1], value), layouts[-1]
    )


def bad_inference(operator):
    def bad(make):
        def wrong(key=(1, 2, 5, 8), **options):
            tensors = {"query": make(1, 4, 3, 8), "key": [make(*key)], "value": [make(1, 2, 5, 8)]}
            usual = {
                "numHeads": 4,
                "numKeyValueHeads": 2,
                "inputLayout": "BNSD",
                "attentionOut": make(1, 4, 3, 8),
            }
            return call(operator, **tensors | usual | options)

        def paged(*pages, **options):
            table = torch.tensor([pages], dtype=torch.int32)
            return wrong(**{"blockTable": table, "blockSize": 5, "actualSeqLengthsKv": [5]} | options)

        def packed(queries, keys):
            tensors = {"query": make(3, 4, 8), "value": [make(5, 2, 8)], "attentionOut": make(3, 4, 8)}
            return wrong(
                (5, 2, 8), **tensors, inputLayout="TND", actualSeqLengths=queries, actualSeqLengthsKv=keys
            )

        return [
            (wrong(inputLayout="SBH"), 'inputLayout is "SBH"'),
            (wrong(inputLayout="BSND"), "has 3 heads"),
            (wrong(numKeyValueHeads=3), "positive multiple"),
            (wrong(numHeads=0, numKeyValueHeads=0), "positive multiple"),
            (wrong((1, 2, 5, 4)), "must have [1, 2, 5, 8]"),
            (wrong((1, 2, 6, 8)), "must have [1, 2, 6, 8]"),
            (wrong(pseShift=make(1, 4, 3, 4)), "does not broadcast"),
            (wrong(attenMask=make(3, 5)), "attenMask has dtype"),
            (wrong(attenMask=FIXED_MASK[:3, :5], sparseMode=3), "must have shape [2048, 2048]"),
            (wrong(sparseMode=5), "sparseMode is 5"),
            (wrong(quantScale2=make(1)), "quantScale2 is given"),
            (wrong(actualSeqLengths=[4]), "actualSeqLengths[0] is 4, but must be from 0 to 3"),
            (wrong(softmaxLseFlag=True, softmaxLse=torch.zeros(1, 4, 2, 1)), "must have [1, 4, 3, 1]"),
            (paged(1), "blockTable[0, 0] is 1, which is out of the range [0, 1)"),
            (paged(0, -1, actualSeqLengthsKv=[6]), "blockTable[0, 1] is -1"),
            (paged(0, actualSeqLengthsKv=[6]), "must be from 0 to 5"),
            (paged(0, actualSeqLengthsKv=None), "must be given with blockTable"),
            (paged(0, blockSize=4), "blockSize is 4"),
            (packed([2, 1], [1, 5]), "actualSeqLengths[1] is 1"),
            (packed([1, 3], [1, 6]), "must be from 1 to 5"),
            (packed([3], [1, 5]), "one for each sequence"),
        ]

    return bad


def flash_samples(make, cases=CASES[:5]):
    layouts = itertools.cycle(["BNSD", "BSND", "BSH", "SBH"])
    outputs = {"softmaxMaxOut": Out(torch.float32), "softmaxSumOut": Out(torch.float32), "attentionOut": OUT}
    for case in EMPTY_CASES if make.is_empty else cases:
        b, heads, _, m, n, depth, _ = case
        dropout = {"dropMask": mask_for((b, heads, m, n)), "keepProb": 0.7}
        variants = [
            {"sparseMode": 2},
            {"realShift": make(1, heads, m, n)},
            dropout,
            dropout | masks(b, m, n)[2],
        ]
        for options, layout in zip([*variants, masks(b, m, n)[0]], layouts, strict=False):
            tensors = dict(zip(["query", "key", "value"], inputs(make, case, layout), strict=True))
            sizes = {"headNum": heads, "scaleValue": depth**-0.5, "inputLayout": layout}
            yield call(aclnn.FlashAttentionScore, **tensors, **sizes, **outputs, **options)


def flash(**given):
    layout, scale = given["inputLayout"], given["scaleValue"]
    query = by_heads(given["query"], layout, given["headNum"])
    key, value = (
        by_heads(given[name], layout, given["key"].shape[-1] // query.shape[3]) for name in ("key", "value")
    )
    rule = (given[name] for name in ("attenMask", "sparseMode", "preTokens", "nextTokens"))
    bias = 0 if given["realShift"] is None else scale * given["realShift"]
    scores, weights = scores_and_weights(
        query, key, scale, bias, hidden_keys(query.shape[2], key.shape[2], *rule)
    )
    if given["keepProb"] < 1:
        kept = given["kept"] if "kept" in given else unpacked(given["dropMask"], weights.shape)
        weights = weights * kept / given["keepProb"]
    peaks = torch.nn.functional.pad(scores, (0, 1), value=-math.inf).amax(-1, keepdim=True)
    totals = (scores - peaks.clamp(min=-1e38)).exp().sum(-1, keepdim=True)
    return *(each.expand(*each.shape[:3], 8) for each in (peaks, totals)), in_layout(
        weighted(weights, value), layout
    )


def bad_flash(make):
    def wrong(**options):
        tensors = {"query": make(1, 4, 3, 8), "key": make(1, 2, 5, 8), "value": make(1, 2, 5, 8)}
        outputs = {name: torch.zeros(1, 4, 3, 8) for name in ("softmaxMaxOut", "softmaxSumOut")}
        usual = {"headNum": 4, "inputLayout": "BNSD", "attentionOut": make(1, 4, 3, 8)}
        return call(aclnn.FlashAttentionScore, **tensors | outputs | usual | options)

    return [
        (wrong(inputLayout="TND"), 'inputLayout is "TND"'),
        (wrong(headNum=0), "headNum is 0"),
        (wrong(key=make(1, 3, 5, 8)), "must divide headNum"),
        (wrong(keepProb=1.5), "keepProb is 1.5"),
        (wrong(keepProb=0.5, dropMask=mask_for([1])[:7]), "takes 8 bytes"),
        (wrong(paddingMask=make(1)), "paddingMask is given"),
        (wrong(softmaxSumOut=torch.zeros(1, 4, 3, 1)), "softmaxSumOut has shape"),
        (wrong(softmaxOut=make(1)), "must be empty"),
        (wrong(sparseMode=6), "sparseMode is 6"),
    ]


ENTRIES = [
    *(
        Entry(
            name,
            inference_samples(operator),
            by_name(operator, inference),
            bad_inference(operator),
            no_huge_values=SUMS_OVERFLOW,
        )
        for name in ("FusedInferAttentionScoreV2", "FusedInferAttentionScoreV3")
        for operator in [getattr(aclnn, name)]
    ),
    Entry(
        "FlashAttentionScore",
        flash_samples,
        by_name(aclnn.FlashAttentionScore, flash),
        bad_flash,
        no_special_values="a row's peak may miss a NaN; FusedInferAttentionScoreV2 has the same loop",
    ),
]

"""Bands, sequences of different lengths, and pages."""

import itertools
import math

import pytest
import torch

from foothill import aclnn
from ops.attention import attention
from ops.attention.attention import bands, call, hidden_keys, in_layout, scores_and_weights, weighted
from ops.attention.training import named
from ops.core.entry import Make

HEADS, KEY_HEADS, SIZE = 4, 2, 24
# Of each sequence, its queries and its keys.
LENGTHS = [(1, 300), (150, 150), (0, 7), (5, 2), (2, 0), (37, 530)]
each_band = pytest.mark.parametrize("band", [{}, *bands()], ids=lambda band: str(band.get("sparseMode")))


@each_band
@pytest.mark.parametrize(("queries", "keys"), [(600, 600), (13, 700), (290, 41), (2, 300)])
def test_flash_attention_under_a_band(band, queries, keys):
    case = (1, HEADS, KEY_HEADS, queries, keys, SIZE, SIZE)
    tensors = dict(
        zip(["query", "key", "value"], attention.inputs(Make(torch.float32), case, "BNSD"), strict=True)
    )
    peaks, totals = torch.empty(2, 1, HEADS, queries, 8)
    out = torch.empty_like(tensors["query"])
    outputs = {"softmaxMaxOut": peaks, "softmaxSumOut": totals, "attentionOut": out}
    arguments = call(
        aclnn.FlashAttentionScore, **tensors, **outputs, **band, headNum=HEADS, inputLayout="BNSD"
    )
    aclnn.FlashAttentionScore(*arguments)
    wanted = attention.by_name(aclnn.FlashAttentionScore, attention.flash)(*arguments)
    torch.testing.assert_close((peaks, totals, out), wanted)


@pytest.mark.parametrize(
    ("queries", "keys", "options"),
    [
        *((600, 600, band) for band in bands()[::2]),
        (13, 700, bands()[1]),
        (290, 41, bands()[1]),
        (590, 200, {"realShift": (1, 1, 1, 200)}),
        (150, 200, {"realShift": (2, 150, 1)}),
    ],
)
def test_gradients_over_several_bands_and_blocks(queries, keys, options):
    """The two batches share their keys."""
    shapes = {"query": (2, 2, queries, SIZE), "key": (1, 1, keys, SIZE), "value": (1, 1, keys, SIZE)}
    shapes |= {name: shape for name, shape in options.items() if name == "realShift"}
    tensors = {name: torch.rand(shape) * 2 - 1 for name, shape in shapes.items()}
    given = options | tensors | {"headNum": 2, "inputLayout": "BNSD"}
    peaks, totals = torch.empty(2, 2, 2, queries, 8)
    out, dy = torch.randn(2, *shapes["query"])
    arguments = call(
        aclnn.FlashAttentionScore, **given, softmaxMaxOut=peaks, softmaxSumOut=totals, attentionOut=out
    )
    aclnn.FlashAttentionScore(*arguments)
    exact = {name: each.double().requires_grad_() for name, each in tensors.items()}
    by_heads = {name: each[:, None] if each.dim() == 3 else each for name, each in exact.items()}
    result = attention.flash(**named(aclnn.FlashAttentionScore, arguments) | by_heads)[2]
    wanted = torch.autograd.grad(result, list(exact.values()), dy.double())
    gradients = dict(
        zip(["dqOut", "dkOut", "dvOut", "dpseOut"], map(torch.empty, shapes.values()), strict=False)
    )
    saved = {
        "pseShift": given.pop("realShift", None),
        "softmaxMax": peaks,
        "softmaxSum": totals,
        "attentionIn": out,
    }
    aclnn.FlashAttentionScoreGrad(*call(aclnn.FlashAttentionScoreGrad, **given, **saved, **gradients, dy=dy))
    torch.testing.assert_close(list(gradients.values()), [each.float() for each in wanted])


def paged(sequences, size, layout):
    """The pages are in any order, and what no sequence has is NaN."""
    counts = [-(-each[0].shape[2] // size) for each in sequences]
    order = iter(torch.randperm(sum(counts) + 2).tolist())
    caches = torch.full([2, sum(counts) + 2, KEY_HEADS, size, SIZE], math.nan).half()
    table = torch.full([len(sequences), max(counts) + 1], -1, dtype=torch.int32)
    for number, both in enumerate(sequences):
        for page, part in enumerate(torch.cat(both).split(size, 2)[: counts[number]]):
            table[number, page] = next(order)
            caches[:, table[number, page], :, : part.shape[2]] = part
    key, value = (in_layout(cache, layout) for cache in caches)
    return {"key": [key], "value": [value], "blockTable": table, "blockSize": size}


def joined(tensors, layout, filler):
    if "T" in layout:
        return in_layout(torch.cat(tensors, 2), layout)
    longest = max(each.shape[2] for each in tensors)
    pad = torch.nn.functional.pad
    return in_layout(
        torch.cat([pad(each, (0, 0, 0, longest - each.shape[2]), value=filler) for each in tensors]), layout
    )


@each_band
@pytest.mark.parametrize("pages", [None, (16, "BSH"), (384, "BNSD")], ids=str)
@pytest.mark.parametrize("layout", ["TND", "NTD_TND", "BNSD", "BSH"])
def test_sequences_of_different_lengths(layout, pages, band):
    given, returned = layout.split("_")[0], layout.split("_")[-1]
    queries = [torch.randn(1, HEADS, m, SIZE).half() for m, _ in LENGTHS]
    pairs = [torch.randn(2, 1, KEY_HEADS, n, SIZE).half().unbind() for _, n in LENGTHS]
    wanted, log_totals = [], []
    for query, (key, value), lengths in zip(queries, pairs, LENGTHS, strict=True):
        rule = (band.get(name) for name in ("attenMask", "sparseMode", "preTokens", "nextTokens"))
        scores, weights = scores_and_weights(
            query.float(), key.float(), 0.25, 0, hidden_keys(*lengths, *rule)
        )
        wanted.append(weighted(weights, value.float()).half())
        log_totals.append(scores.logsumexp(-1, keepdim=True))
    wanted = joined(wanted, returned, 0), joined(log_totals, "TND" if "T" in layout else "BNSD", -math.inf)
    key, value = (joined(each, given, math.nan) for each in zip(*pairs, strict=True))
    count = itertools.accumulate if "T" in layout else iter
    query_lengths, key_lengths = zip(*LENGTHS, strict=True)
    results = tuple(torch.full_like(each, math.nan) for each in wanted)
    aclnn.FusedInferAttentionScoreV3(
        *call(
            aclnn.FusedInferAttentionScoreV3,
            query=joined(queries, given, math.nan),
            **paged(pairs, *pages) if pages else {"key": [key], "value": [value]},
            actualSeqLengths=list(count(query_lengths)),
            actualSeqLengthsKv=list(key_lengths if pages else count(key_lengths)),
            **band,
            numHeads=HEADS,
            numKeyValueHeads=KEY_HEADS,
            inputLayout=layout,
            softmaxLseFlag=True,
            attentionOut=results[0],
            softmaxLse=results[1],
        )
    )
    torch.testing.assert_close(results, wanted)


def test_with_one_query_a_mask_of_rank_2_has_a_row_for_each_batch():
    query, key, value = attention.inputs(Make(torch.float16), (3, 1, 1, 1, 3, 8, 8), "BNSD")
    out = torch.empty_like(query)
    tensors = {"query": query, "key": [key], "value": [value], "attenMask": ~torch.eye(3, dtype=torch.bool)}
    operator = aclnn.FusedInferAttentionScoreV3
    operator(*call(operator, **tensors, numHeads=1, inputLayout="BNSD", attentionOut=out))
    assert torch.equal(out[:, 0, 0], value[range(3), 0, range(3)])

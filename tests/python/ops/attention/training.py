"""Attention on packed sequences, and the gradients, against autograd through the whole matrix of scores."""

import itertools
import math

import torch

from foothill import aclnn
from ops.attention.attention import CASES, FIXED_MASK, bands, by_name, call, flash, flash_samples
from ops.core.backward import error_bound
from ops.core.entry import OUT, Entry, Out
from ops.random.random import mask_for, unpacked

STATISTICS = {"softmaxMaxOut": Out(torch.float32), "softmaxSumOut": Out(torch.float32)}
NO_SPECIAL_VALUES = "a row's peak may miss a NaN"


def named(operator, arguments):
    return dict(zip([each.name for each in operator.prototype.parameters], arguments, strict=True))


def packed_samples(operator):
    """Two rows of queries and one of keys belong to no sequence, and the last sequence is left out."""
    layout = {"softmaxLayout": "same_as_input"} if operator is aclnn.FlashAttentionVarLenScoreV4 else {}

    def samples(make):
        queries, keys = ([0], [0]) if make.is_empty else ([3, 0, 21, 2], [5, 4, 37, 0])
        ends = {
            name: [*itertools.accumulate(lengths), 0]
            for name, lengths in (("actualSeqQLen", queries), ("actualSeqKvLen", keys))
        }
        dropout = {
            "dropMask": mask_for([4 * sum(map(math.prod, zip(queries, keys, strict=True)))]),
            "keepProb": 0.6,
        }
        spare = 0 if make.is_empty else 2
        shapes = {
            "query": (sum(queries) + spare, 4, 8),
            "key": (sum(keys) + 1, 2, 8),
            "value": (sum(keys) + 1, 2, 5),
        }
        for options in ({"attenMask": torch.rand(21, 37) < 0.3}, dropout | bands()[1]):
            tensors = {name: make(shape, low=-1, high=1) for name, shape in shapes.items()}
            usual = {"headNum": 4, "inputLayout": "TND", "attentionOut": OUT}
            yield call(operator, **tensors, **ends, **usual, **STATISTICS, **layout, **options)

    return samples


def packed(**given):
    query, value = given["query"], given["value"]
    peaks, totals = (torch.full((*query.shape[:2], 8), each) for each in (-math.inf, 0.0))
    out = query.new_zeros(*query.shape[:2], value.shape[2])
    ends, first_bit = list(zip(given["actualSeqQLen"], given["actualSeqKvLen"], strict=True))[:-1], 0
    for (q0, k0), (q1, k1) in itertools.pairwise([(0, 0), *ends]):
        own = {"query": query[None, q0:q1], "key": given["key"][None, k0:k1], "value": value[None, k0:k1]}
        if given["keepProb"] < 1:
            shape = 1, query.shape[1], q1 - q0, k1 - k0
            own["kept"] = unpacked(given["dropMask"], [first_bit + math.prod(shape)])[first_bit:].view(shape)
            first_bit += math.prod(shape)
        *statistics, out[q0:q1] = (each[0] for each in flash(**given | own | {"inputLayout": "BSND"}))
        for whole, part in zip((peaks, totals), statistics, strict=True):
            whole[q0:q1] = (
                part.transpose(0, 1) if given.get("softmaxLayout") else part.reshape(whole[q0:q1].shape)
            )
    return peaks, totals, out


def bad_packed(operator, more):
    def bad(make):
        def wrong(**options):
            given = {"query": make(3, 4, 8), "key": make(5, 2, 8), "value": make(5, 2, 8), "headNum": 4}
            given |= {"actualSeqQLen": [1, 3], "actualSeqKvLen": [2, 5], "inputLayout": "TND"}
            given |= {"softmaxLayout": ""} if "V4" in operator.prototype.name else {}
            return call(operator, **given | more(make, given) | options)

        return [
            (wrong(inputLayout="BSH"), "must be TND"),
            (wrong(actualSeqQLen=[2, 1]), "actualSeqQLen[1] is 1"),
            (wrong(actualSeqKvLen=[2, 6]), "must be from 2 to 5"),
            (wrong(actualSeqQLen=[3]), "one for each sequence"),
            (wrong(attenMask=FIXED_MASK[:1, :2]), "does not broadcast"),
            (wrong(keepProb=0.5, dropMask=mask_for([1])[:3]), "takes 4 bytes"),
        ]

    return bad


def results(make, given):
    shape = given["query"].shape
    return {name: torch.zeros(*shape[:-1], 8) for name in STATISTICS} | {"attentionOut": make(shape)}


def saved_and_gradients(make, given):
    peaks, totals, out = results(make, given).values()
    gradients = {f"d{name[0]}Out": make(given[name].shape) for name in ("query", "key", "value")}
    return {"dy": make(out.shape), "softmaxMax": peaks, "softmaxSum": totals, "attentionIn": out, **gradients}


def bad_gradients(make):
    def wrong(**options):
        given = {"query": make(1, 4, 3, 8), "key": make(1, 2, 5, 8), "value": make(1, 2, 5, 8)}
        given |= saved_and_gradients(make, given) | {"headNum": 4, "inputLayout": "BNSD"}
        return call(aclnn.FlashAttentionScoreGrad, **given | options)

    return [
        (wrong(dy=make(1, 4, 2, 8)), "dy has shape"),
        (wrong(dkOut=make(1, 4, 5, 8)), "dkOut has shape"),
        (wrong(softmaxMax=torch.zeros(1, 4, 3, 1)), "softmaxMax has shape"),
        (wrong(dpseOut=make(3, 5)), "pseShift is null"),
        (wrong(pseShift=make(3, 5), dpseOut=make(1, 5)), "dpseOut has shape"),
    ]


def gradient_entry(name, forward, forward_samples, reference, bad):
    def samples(make):
        for sample in forward_samples(make):
            given = {key: value for key, value in named(forward, sample).items() if not key.endswith("Out")}
            sources = {"dqOut": "query", "dkOut": "key", "dvOut": "value"}
            sources |= {} if given["realShift"] is None else {"dpseOut": "realShift"}
            exact = {each: given[each].double().requires_grad_() for each in sources.values()}
            peaks, totals, out = reference(**given | exact)
            dy = make(out.shape, low=-1, high=1)
            gradients = torch.autograd.grad(out, list(exact.values()), dy.double(), materialize_grads=True)
            out = out.detach().to(make.dtype)
            outputs = {
                key: Out(known=each, bound=error_bound(each, dy, [out], [out]))
                for key, each in zip(sources, gradients, strict=True)
            }
            saved = {"softmaxMax": peaks.detach().float(), "softmaxSum": totals.detach().float()}
            saved |= {"dy": dy, "attentionIn": out, "pseShift": given.pop("realShift")}
            yield call(getattr(aclnn, name), **given, **saved, **outputs)

    return Entry(name, samples, None, bad, no_special_values=NO_SPECIAL_VALUES)


ENTRIES = [
    gradient_entry(
        "FlashAttentionScoreGrad",
        aclnn.FlashAttentionScore,
        lambda make: flash_samples(make, [CASES[0], (1, 4, 2, 15, 201, 20, 24)]),
        flash,
        bad_gradients,
    )
]
for suffix in ("", "V4"):
    forward, backward = f"FlashAttentionVarLenScore{suffix}", f"FlashAttentionUnpaddingScoreGrad{suffix}"
    operator = getattr(aclnn, forward)
    samples = packed_samples(operator)
    ENTRIES += [
        Entry(
            forward,
            samples,
            by_name(operator, packed),
            bad_packed(operator, results),
            no_special_values=NO_SPECIAL_VALUES,
        ),
        gradient_entry(
            backward, operator, samples, packed, bad_packed(getattr(aclnn, backward), saved_and_gradients)
        ),
    ]

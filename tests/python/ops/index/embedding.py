"""Embedding layers beyond the plain lookup, and one-hot rows."""

import math

import torch
from torch.nn import functional

from ops.core.entry import OUT, Entry, Out
from ops.index.indexing import ORDER_OF_SUMS, exact, indices, out_of_range


def gradient_samples(make):
    for shape in make.shapes[:4]:
        for rows, cols, padding, averages in [(3, 5, -1, False), (50, 33, 2, True)]:
            yield exact(make, *shape, cols), indices(rows, *shape), rows, padding, averages, OUT


def gradient(grad, index, rows, padding, averages):
    weight = torch.zeros(rows, grad.shape[-1], dtype=torch.float64, requires_grad=True)
    looked_up = functional.embedding(
        index, weight, None if padding < 0 else padding, scale_grad_by_freq=averages
    )
    return torch.autograd.grad(looked_up, weight, grad.double())[0].to(grad.dtype)


def bag_samples(make):
    count = 0 if make.is_empty else 20
    offsets = torch.tensor([0, 0, 1, 8, 8, 17]).clamp(max=count)
    ends = torch.cat([offsets, torch.tensor([count])]).int()
    outputs = OUT, Out(torch.int64), Out(torch.int32), Out(torch.int64)
    for mode, last, padding, weights in [
        (0, False, -1, exact(make, count)),
        (1, True, 2, None),
        (2, False, 3, None),
    ]:
        table = exact(make, 5, 35)
        yield (
            table,
            indices(5, count),
            ends if last else offsets,
            False,
            mode,
            False,
            weights,
            last,
            padding,
            *outputs,
        )


def bags(table, index, offsets, _, mode, __, weights, has_last, padding):
    """PyTorch gives the values. What else it gives differs between its paths."""
    index, offsets = index.long(), offsets.long()[: -1 if has_last else None]
    values, _, _, winners = torch.embedding_bag(
        table.requires_grad_(),
        index,
        offsets,
        False,
        mode,
        False,
        weights,
        False,
        padding if padding >= 0 else None,
    )
    bag = torch.bucketize(torch.arange(len(index)), offsets, right=True) - 1
    sizes = bag[index != padding].bincount(minlength=len(offsets))
    return values.detach(), bag, sizes, winners.clamp(min=0) * (sizes > 0)[:, None] if mode == 2 else sizes


def bad_bags(make):
    def call(index=None, offsets=(0, 1), mode=0, weights=None, last=False):
        index = indices(3, 2) if index is None else index
        offsets = torch.tensor(offsets, dtype=torch.int64)
        outputs = make(2, 4), *(indices(1, 2) for _ in range(3))
        return make(3, 4), index, offsets, False, mode, False, weights, last, -1, *outputs

    return [
        *out_of_range(call),
        *((call(offsets=offsets), "offsets must start at 0") for offsets in [(1, 1), (0, -1), (0, 3)]),
        (call(mode=3), "mode is 3"),
        (call(mode=2), "maxIndices has shape [2]"),
        (call(mode=1, weights=make(2)), "mode must be 0"),
        (call(weights=make(3)), "perSampleWeights has shape [3]"),
        (call(offsets=(), last=True), "offsets is empty"),
    ]


def one_hot_samples(make):
    for number, shape in enumerate(make.shapes[:4]):
        labels = indices(7, *shape) - 1
        yield labels, 5, make(1), make(1), -1 if number % 2 else 0, OUT


def one_hot(labels, count, on, off, axis):
    """A label that is no class gets the spare last one."""
    labels = labels.long().where((labels >= 0) & (labels < count), count)
    return torch.where(functional.one_hot(labels, count + 1)[..., :count].bool(), on, off).movedim(-1, axis)


ENTRIES = [
    Entry(
        "EmbeddingDenseBackward",
        gradient_samples,
        gradient,
        lambda make: [
            *out_of_range(lambda index: (make(2, 4), index, 3, -1, False, make(3, 4))),
            ((make(3, 4), indices(3, 2), 3, -1, False, make(3, 4)), "a row for each element"),
            ((make(2, 4), indices(3, 2), -3, -1, False, make(3, 4)), "numWeights is -3"),
        ],
        no_huge_values=ORDER_OF_SUMS,
    ),
    Entry("EmbeddingBag", bag_samples, bags, bad_bags, no_huge_values=ORDER_OF_SUMS),
    Entry(
        "RenormedEmbedding",
        lambda make: (
            (make(7, cols), indices(14, 0 if make.is_empty else 9) - 7, 4.0, order, OUT)
            for cols, order in [(3, 2.0), (40, 1.0), (5, 3.5), (2, math.inf)]
        ),
        lambda table, index, limit, order: torch.embedding_renorm_(table, index % 7, limit, order),
        lambda make: [
            ((make(3, 4), torch.tensor([0, 3]), 0.1, 2.0), "index 3 is out of the range [-3, 3)"),
            ((make(3), indices(3, 2), 1.0, 2.0), "must have rank 2"),
            ((make(3, 4), indices(3, 2), math.nan, 2.0), "NaN"),
        ],
        in_place_name="EmbeddingRenorm",
        no_huge_values="whether a norm overflows depends on the precision of its sum",
    ),
    Entry(
        "OneHot",
        one_hot_samples,
        one_hot,
        lambda make: [
            ((make(2), 3, make(1), make(1), -1, make(2, 3)), "self has dtype float32"),
            ((indices(3, 2), -1, make(1), make(1), -1, make(2, 3)), "numClasses is -1"),
            ((indices(3, 2), 3, make(2), make(1), -1, make(2, 3)), "onValue has shape [2]"),
            ((indices(3, 2), 3, make(1), make(1), 2, make(2, 3)), "no axis"),
        ],
    ),
]

"""Operators that count values."""

import math

import torch

from ops.core.entry import OUT, Entry, Out
from ops.core.runner import padded
from ops.reduce.reduce import positions

POSITIONS = Out(torch.int64)


def unique(x, _, has_inverse, has_counts):
    """By a stable sort, since torch.unique gives the NaNs their places in no stated order."""
    ordered, order = x.flatten().sort(stable=True)
    is_new = torch.cat([torch.ones(min(x.numel(), 1), dtype=torch.bool), ordered[1:] != ordered[:-1]])
    inverse = torch.empty_like(order).scatter_(0, order, is_new.cumsum(0) - 1)
    none = order[:0]
    return (
        padded(ordered[is_new], x.numel()),
        inverse.view(x.shape) if has_inverse else none,
        padded(inverse.bincount(), x.numel()) if has_counts else none,
    )


def unique_samples(make):
    for shape in make.shapes:
        x = make(shape)
        x = (4 * x).round() if make.is_float else x
        for flags in [(True, True, True), (False, False, False), (True, True, False), (False, False, True)]:
            yield x, *flags, OUT, POSITIONS, POSITIONS


def histogram_samples(make):
    for shape in make.shapes:
        x = make(shape)
        yield x, 8, -4, 4, Out(make.dtype)
        yield x, 7, -0.5, 3, Out(torch.int64)
        if x.double().abs().le(4).all():
            yield x, 4, 0, 0, Out(torch.int64)


def histogram(x, bins, low, high):
    if x.numel() == 0:
        return x.new_zeros(bins)
    counts = torch.histc(x if x.is_floating_point() else x.double(), bins, low, high)
    return counts if x.is_floating_point() else counts.long()


def few_values(make, shape):
    """Most of them are equal."""
    return (
        make(shape).where(torch.rand(shape) < 0.3, make(())) if make.is_float else make(shape, low=0, high=1)
    )


def slices_samples(make):
    if make.is_empty:
        return [(make(0), 0), (make(2, 0, 3), 1)]
    return [(few_values(make, shape), dim) for shape, dim in [((1,), 0), ((30, 2), 0), ((2, 25, 1), -2)]]


def slice_groups(x, dim, sorts):
    """In Python, since PyTorch gives slices with a NaN their places in no stated order."""
    rows = [each.flatten().tolist() for each in x.unbind(dim)]
    order = range(len(rows))
    if sorts:
        order = sorted(
            order, key=lambda at: [(True, 0) if math.isnan(each) else (False, each) for each in rows[at]]
        )
    firsts, inverse = [], torch.zeros(len(rows), dtype=torch.int64)
    for at in order:
        if not firsts or any(a != b for a, b in zip(rows[firsts[-1]], rows[at], strict=True)):
            firsts.append(at)
        inverse[at] = len(firsts) - 1
    values = x.index_select(dim, torch.tensor(firsts, dtype=torch.int64))
    return padded(values, *x.shape), inverse, padded(inverse.bincount(), len(rows))


def consecutive_samples(make):
    for x, dim in slices_samples(make):
        yield x, True, True, dim, OUT, POSITIONS, POSITIONS
        yield x, dim == 0, dim != 0, 1000, OUT, POSITIONS, POSITIONS


def consecutive(x, has_inverse, has_counts, dim):
    if dim != 1000:
        return slice_groups(x, dim, False)
    values, inverse, counts = slice_groups(x.flatten(), 0, False)
    return values, inverse.view(x.shape) if has_inverse else inverse[:0], counts if has_counts else counts[:0]


def bincount_samples(make):
    x = make(0 if make.is_empty else 50, low=0, high=9, dtype=make.dtype)
    yield x, None, 0, POSITIONS
    yield x, torch.rand(x.shape, dtype=torch.float64), 12, Out(torch.float64)


ENTRIES = [
    Entry(
        "Unique2",
        unique_samples,
        unique,
        lambda make: [
            (
                (make(2, 3), True, False, False, make(5), positions(make(0)), positions(make(0))),
                "must have room",
            ),
            (
                (make(3), True, True, False, make(3), positions(make(2)), positions(make(0))),
                "inverseOut has shape",
            ),
            (
                (make(3), True, False, True, make(3), positions(make(3)), positions(make(2))),
                "countsOut [2] must",
            ),
        ],
    ),
    Entry(
        "Histc",
        histogram_samples,
        histogram,
        lambda make: [
            ((make(3), 0, 0, 1, make(0)), "bins is 0"),
            ((make(3), 2, 1, 0, make(2)), "in that order"),
            ((make(3), 2, 0, math.inf, make(2)), "must be finite"),
            ((torch.tensor([0, math.nan]), 2, 0, 0, make(2)), "is not finite"),
        ],
    ),
    Entry(
        "Unique",
        lambda make: (
            (few_values(make, shape), True, len(shape) != 1, OUT, POSITIONS) for shape in make.shapes[:4]
        ),
        lambda *arguments: unique(*arguments, False)[:2],
        lambda make: [((make(2, 3), True, False, make(5), positions(make(0))), "must have room")],
    ),
    Entry(
        "UniqueDim",
        lambda make: ((x, True, True, dim, OUT, POSITIONS, POSITIONS) for x, dim in slices_samples(make)),
        lambda x, _, __, dim: slice_groups(x, dim, True),
        lambda make: [
            ((make(shape), True, True, dim, make(room), positions(make(2)), positions(make(2))), cause)
            for shape, dim, room, cause in [
                ((2, 3), 2, (2, 3), "no axis"),
                ((2, 3), 0, (1, 3), "must have room"),
                ((2, 0), 0, (2, 0), "empty slices"),
                ((2, 3), 1, (2, 3), "inverseOut has shape [2]"),
            ]
        ],
    ),
    Entry(
        "UniqueConsecutive",
        consecutive_samples,
        consecutive,
        lambda make: [
            ((make(3), False, True, dim, make(3), positions(make(0)), positions(make(2))), cause)
            for dim, cause in [(999, "no axis"), (1000, "countsOut [2] must")]
        ],
    ),
    Entry(
        "Bincount",
        bincount_samples,
        torch.bincount,
        lambda make: [
            ((torch.tensor([0, 3]), None, 0, positions(make(3))), "index 3 is out of the range [0, 3)"),
            ((torch.tensor([0, -1]), None, 0, positions(make(3))), "index -1 is out of the range"),
            ((torch.tensor([0]), None, 4, positions(make(3))), "minlength is 4"),
            ((torch.tensor([0]), torch.ones(2), 0, torch.ones(1)), "weights has shape [2]"),
            ((torch.tensor([0]), torch.ones(1), 0, positions(make(1))), "cannot hold the result"),
        ],
    ),
]

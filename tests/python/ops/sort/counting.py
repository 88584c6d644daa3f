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
]

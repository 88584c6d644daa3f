"""Sorts, and selections by rank."""

import random

import torch

from ops.core.entry import OUT, Entry, Out
from ops.reduce.reduce import bad_axes, each_axis, over_all, positions, value_and_position


def median(function):
    """PyTorch has no median of bools."""

    def reference(x, *rest):
        results = function(x.to(torch.uint8) if x.dtype == torch.bool else x, *rest)
        return (results[0].to(x.dtype), results[1]) if rest else results.to(x.dtype)

    return reference


def nan_median(x, dim, keep):
    """torch.nanmedian gives a row of NaN any position. Here it is the first."""
    values, places = median(torch.nanmedian)(x, dim, keep)
    return values, places.masked_fill(values.isnan(), 0)


def kth_value(x, k, dim, keep):
    """torch.kthvalue breaks ties in no stated order."""
    chosen = [each.narrow(dim, k - 1, 1) if x.dim() else each for each in stable_sort(x, dim, False)]
    return [each if keep else each.squeeze(dim) for each in chosen]


def stable_sort(x, dim, descending):
    return torch.sort(x, stable=True, dim=dim, descending=descending)


def topk_samples(make):
    for x, dim in each_axis(make):
        extent = x.shape[dim] if x.dim() else 1
        for k in sorted({min(2, extent), extent}):
            yield x, k, dim, k % 2 == 0, True, OUT, OUT


def kth_samples(make):
    for x, dim in each_axis(make):
        extent = x.shape[dim] if x.dim() else 1
        if extent:
            yield x, random.randint(1, extent), dim, dim < 0, OUT, OUT


ENTRIES = [
    over_all("Median", median(torch.median)),
    value_and_position("MedianDim", median(torch.median)),
    Entry(
        "Argsort",
        lambda make: (
            (x, dim, descending, Out(torch.int32 if descending else torch.int64))
            for x, dim in each_axis(make)
            for descending in (False, True)
        ),
        lambda x, dim, descending: stable_sort(x, dim, descending).indices,
        lambda make: bad_axes(make, lambda x, dim, out: (x, dim, False, positions(out))),
    ),
    Entry(
        "Sort",
        lambda make: (
            (x, True, dim, descending, OUT, OUT) for x, dim in each_axis(make) for descending in (False, True)
        ),
        lambda x, _, dim, descending: stable_sort(x, dim, descending),
        lambda make: bad_axes(make, lambda x, dim, out: (x, True, dim, False, out, positions(out))),
    ),
    Entry(
        "Topk",
        topk_samples,
        # torch.topk breaks ties in no stated order.
        lambda x, k, dim, largest, _: [
            each.narrow(dim, 0, k) if x.dim() else each for each in stable_sort(x, dim, largest)
        ],
        lambda make: [
            *bad_axes(make, lambda x, dim, out: (x, 1, dim, True, True, out, positions(out))),
            *(
                ((make(3), k, 0, True, True, make(3), positions(make(3))), f"k is {k}")
                for k in (-1, 4, 2**62)
            ),
        ],
    ),
    Entry(
        "NanMedian",
        lambda make: ((make(shape), OUT) for shape in make.shapes if make.is_float or not make.is_empty),
        median(torch.nanmedian),
        lambda make: [((make(0, dtype=torch.int32), make((), dtype=torch.int32)), "is empty")],
    ),
    value_and_position("NanMedianDim", nan_median),
    Entry(
        "Kthvalue",
        kth_samples,
        kth_value,
        lambda make: [
            *bad_axes(make, lambda x, dim, out: (x, 1, dim, False, out, positions(out))),
            *(((make(3), k, 0, False, make(()), positions(make(()))), f"k is {k}") for k in (0, 4)),
        ],
    ),
]

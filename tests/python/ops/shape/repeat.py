"""Operators that repeat slices by a tensor of counts or take windows, and their gradients."""

import torch

from ops.core.entry import OUT, Entry
from ops.index.indexing import ORDER_OF_SUMS, exact, few_tables, indices, resized


def counted(make):
    """A shape, an axis, the counts for it and their sum."""
    for shape, dim, extent, _ in few_tables(make):
        if shape:
            counts = indices(4, extent)
            yield shape, dim, counts, int(counts.sum())
    yield (4, 2), 0, torch.tensor([3]), 12


def flat_samples(make):
    for x in map(make, make.shapes[:4]):
        counts = indices(3, x.numel()) + 1
        yield x, counts, int(counts.sum()), OUT


def position_samples(make):
    counts = make(0 if make.is_empty else 20, low=0, high=3, dtype=make.dtype)
    yield counts, int(counts.sum()), OUT


def bad_counts(call):
    """`call` takes counts of shape [2] that should add up to 3."""
    for counts, cause in [([4, -1], "more than 3"), ([-1, 4], "negative value -1"), ([1, 1], "adds up to 2")]:
        yield call(torch.tensor(counts)), cause
    yield call(torch.tensor([2**63 - 1] * 2)), "more than 3"


def gradient_of(forward, shape, grad):
    """Of a linear function."""
    x = torch.zeros(shape, dtype=torch.float64, requires_grad=True)
    return torch.autograd.grad(forward(x), x, grad.double())[0].to(grad.dtype)


def unfold_samples(make):
    windows = [((), 0, 1, 1), ((9,), 0, 3, 1), ((11, 2), 0, 2, 4), ((2, 7, 3), -2, 4, 2)]
    for shape, dim, size, step in [((0, 3), 1, 2, 1), ((3,), 0, 0, 1)] if make.is_empty else windows:
        yield exact(make, torch.empty(shape).unfold(dim, size, step).shape), list(shape), dim, size, step, OUT


def unfold_gradient(grad, shape, dim, size, step):
    covered = torch.arange(torch.Size(shape).numel()).view(shape).unfold(dim, size, step)
    return grad.new_zeros(shape).put(covered, grad, accumulate=True)


ENTRIES = [
    Entry(
        "RepeatInterleaveInt",
        lambda make: ((x, 3, 3 * x.numel(), OUT) for x in map(make, make.shapes[:4])),
        lambda x, repeats, _: x.repeat_interleave(repeats),
        lambda make: [
            ((make(2), -1, 0, make(0)), "repeats is -1"),
            ((make(2), 2, 3, make(3)), "outputSize is 3"),
        ],
    ),
    Entry(
        "RepeatInterleave",
        flat_samples,
        lambda x, counts, _: x.repeat_interleave(counts),
        lambda make: bad_counts(lambda counts: (make(2, 1), counts, 3, make(3))),
    ),
    Entry(
        "RepeatInterleaveWithDim",
        lambda make: ((make(shape), counts, dim, total, OUT) for shape, dim, counts, total in counted(make)),
        lambda x, counts, dim, _: x.repeat_interleave(counts, dim),
        lambda make: [
            *bad_counts(lambda counts: (make(2, 4), counts, 0, 3, make(3, 4))),
            ((make(3), torch.tensor([1, 2]), 0, 3, make(3)), "does not broadcast"),
        ],
    ),
    Entry(
        "RepeatInterleaveTensor",
        position_samples,
        lambda counts, _: torch.repeat_interleave(counts),
        lambda make: bad_counts(lambda counts: (counts, 3, make(3))),
    ),
    Entry(
        "RepeatInterleaveGrad",
        lambda make: (
            (exact(make, resized(shape, dim, total)), counts, dim, OUT)
            for shape, dim, counts, total in counted(make)
            if len(counts) == shape[dim]
        ),
        lambda grad, counts, dim: gradient_of(
            lambda x: x.repeat_interleave(counts.long(), dim), resized(grad.shape, dim, len(counts)), grad
        ),
        lambda make: bad_counts(lambda counts: (make(3, 4), counts, 0, make(2, 4))),
        no_huge_values=ORDER_OF_SUMS,
    ),
    Entry(
        "UnfoldGrad",
        unfold_samples,
        unfold_gradient,
        lambda make: [
            ((make(2, 2), [4], 0, 2, 1, make(3)), "inputSizes is [4]"),
            ((make(2, 2), [3], 0, 2, 0, make(3)), "step is 0"),
            ((make(2, 2), [3], 0, 4, 1, make(3)), "size is 4"),
            ((make(1, 2), [3], 0, 2, 1, make(3)), "the windows have shape [2, 2]"),
        ],
        no_huge_values=ORDER_OF_SUMS,
    ),
]

"""Softmaxes, against their formulas in float64."""

import torch

from ops.core.backward import backward_of
from ops.core.entry import OUT, Entry
from ops.reduce.reduce import SUMS_OVERFLOW, bad_axes, each_axis, exactly


def softmax(name, function):
    return Entry(
        name,
        lambda make: ((x, dim, OUT) for x, dim in each_axis(make, low=-20, high=20)),
        exactly(function),
        lambda make: bad_axes(make, lambda x, dim, out: (x, dim, out)),
    )


def cross_entropy(logits, labels):
    return -(labels * logits.log_softmax(1)).sum(1), logits.softmax(1) - labels


SOFTMAX = softmax("Softmax", torch.softmax)

ENTRIES = [
    SOFTMAX,
    backward_of(
        SOFTMAX,
        lambda grad, x, dim, y: (grad, y, dim, OUT),
        lambda make: [
            *bad_axes(make, lambda y, dim, out: (y, y, dim, out)),
            ((make(4), make(3, 4), 1, make(3, 4)), "gradOutput has shape [4]"),
        ],
    ),
    softmax("LogSoftmax", torch.log_softmax),
    Entry(
        "LogSoftmaxBackward",
        lambda make: (
            (make(shape, low=-1, high=1), make(shape).log_softmax(dim), dim, OUT)
            for shape, dim in (
                [((0, 40), 1), ((2, 0), 1)]
                if make.is_empty
                else [((3, 5), 1), ((), 0), ((3, 131), -1), ((37, 5), 0)]
            )
        ),
        exactly(lambda grad, y, dim: torch._log_softmax_backward_data(grad, y.double(), dim, torch.float64)),
        lambda make: [
            *bad_axes(make, lambda y, dim, out: (y, y, dim, out)),
            ((make(4), make(3, 4), 1, make(3, 4)), "gradOutput has shape [4]"),
        ],
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "SoftmaxCrossEntropyWithLogits",
        lambda make: (
            (make(shape), make(shape, low=0, high=1), OUT, OUT)
            for shape in ([(0, 3), (3, 0)] if make.is_empty else [(3, 5), (1, 1), (67, 131)])
        ),
        exactly(cross_entropy),
        lambda make: [
            ((make(3), make(3), make(1), make(3)), "must have rank 2"),
            ((make(2, 3), make(2, 4), make(2), make(2, 3)), "labels has shape [2, 4]"),
        ],
        no_huge_values=SUMS_OVERFLOW,
    ),
]

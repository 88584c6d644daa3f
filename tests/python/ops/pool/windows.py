"""Pooling and unfolding on two axes, without positions."""

import itertools
from dataclasses import replace

import torch
from torch.nn import functional

from ops.core.backward import backward_of
from ops.core.entry import OUT, Entry

# Kernel, stride, padding, dilation.
WINDOWS = [
    ([3, 3], [1, 1], [1, 1], [1, 1]),
    ([2, 2], [2, 2], [0, 0], [1, 1]),
    ([3, 5], [2, 2], [1, 2], [2, 1]),
    ([1, 3], [3, 4], [0, 1], [1, 2]),
    ([5, 2], [1, 1], [0, 1], [1, 3]),
    ([1, 1], [2, 1], [0, 0], [1, 1]),
]


def windows(make):
    for shape in [(0, 2, 5, 6)] if make.is_empty else [(2, 3, 9, 41), (2, 5, 6), (1, 2, 12, 13)]:
        for window in WINDOWS:
            yield make(shape), *window


def average_samples(make):
    for x, kernel, stride, padding, _ in windows(make):
        for options in [(False, True, 0), (True, True, 0), (True, False, 0), (False, False, -3)]:
            yield x, kernel, stride, padding, *options, 0, OUT
    yield make(1, 6, 6), [3], [], [0], False, True, 0, 1, OUT


def maximum_samples(make):
    for x, kernel, stride, padding, dilation in windows(make):
        for ceil in (0, 1):
            yield x, kernel, stride, 0, padding, dilation, ceil, OUT
    yield make(1, 6, 6), [3], [], 0, [1, 1, 1, 1], [1], 0, OUT


def column_samples(make):
    for kernel, stride, padding, dilation in WINDOWS[:4]:
        window = kernel, dilation, padding, stride
        image = torch.empty([0, 2, 5, 9] if make.is_empty else [2, 2, 5, 9][stride[0] % 2 :])
        yield make(functional.unfold(image, *window).shape), [5, 9], *window, OUT


def maximum_with_mask(x, kernel, stride, padding, dilation, ceil):
    y = functional.max_pool2d(x, kernel, stride, padding, dilation, ceil)
    row = 32 * (-(-y.shape[-2] * y.shape[-1] // 16) + 1)
    return y, torch.zeros(*y.shape[:-2], kernel[0] * kernel[1], row, dtype=torch.int8)


def moved(x, move):
    """For any dtype: `move` gets the numbers of the elements, from 1, and 0 stands for padding."""
    numbers = move(torch.arange(1.0, x.numel() + 1).view(x.shape)).long()
    return torch.cat([x.new_zeros(1), x.flatten()])[numbers]


AVERAGE = Entry(
    "AvgPool2d",
    average_samples,
    lambda x, kernel, stride, padding, ceil, counts, divisor, _: functional.avg_pool2d(
        x, kernel, stride, padding, ceil, counts, divisor or None
    ),
    lambda make: [
        ((make(1, 2, 2), [1], [1], [1], False, True, 0, 0, make(1, 4, 4)), "at most half"),
        ((make(1, 2, 2), [1], [1], [0], False, True, 0, 2, make(1, 2, 2)), "cubeMathType is 2"),
        ((make(1, 0, 2), [2], [1], [1], False, True, 0, 0, make(1, 1, 3)), "height or width of 0"),
    ],
    no_huge_values="Whether a sum overflows depends on the order of its terms.",
)

MAXIMUM_WITH_MASK = Entry(
    "MaxPool2dWithMask",
    lambda make: ((*window, turn % 2 == 0, OUT, OUT) for turn, window in enumerate(windows(make))),
    maximum_with_mask,
    lambda make: [
        ((make(1, 2, 2), [2], [], [0], [1], False, make(1, 1, 1), make(1, 4, 64)), "indices has dtype"),
        (
            (make(1, 2, 2), [2], [], [0], [1], False, make(1, 1, 1), make(1, 1, 1, dtype=torch.int8)),
            "a device's mask has shape [1, 4, 64]",
        ),
    ],
)


def with_every(step, entry):
    """With fewer samples, since autograd is slow."""
    return replace(entry, samples=lambda make: itertools.islice(entry.samples(make), 0, None, step))


ENTRIES = [
    Entry(
        "Im2col",
        lambda make: (
            (x, kernel, dilation, [2 * each for each in padding], stride, OUT)
            for x, kernel, stride, padding, dilation in windows(make)
        ),
        lambda x, *window: moved(x, lambda numbers: functional.unfold(numbers, *window)),
        lambda make: [
            ((make(1, 2, 2), [3, 1], [1, 1], [0, 0], [1, 1], make(3, 2)), "padded height"),
            ((make(1, 2, 2), [1, 1], [1, 1], [0, 0], [0, 1], make(1, 4)), "stride is [0, 1]"),
            ((make(1, 2, 2), [1, 1], [2**62, 1], [0, 0], [1, 1], make(1, 4)), "dilation is"),
            ((make(2, 2), [1, 1], [1, 1], [0, 0], [1, 1], make(1, 4)), "rank from 3 to 4"),
        ],
    ),
    Entry(
        "Im2colBackward",
        column_samples,
        functional.fold,
        lambda make: [
            ((make(4, 2), [2, 2], [2], [1], [0], [1], make(1, 2, 2)), "the windows of out have shape [4, 1]"),
            ((make(4, 1), [2, 3], [2], [1], [0], [1], make(1, 2, 2)), "the result has shape [1, 2, 3]"),
            ((make(4, 1), [2], [2], [1], [0], [1], make(1, 2, 2)), "inputSize has 1 values"),
        ],
        no_huge_values="Whether a sum overflows depends on the order of its terms.",
    ),
    AVERAGE,
    Entry(
        "MaxPool",
        maximum_samples,
        lambda x, kernel, stride, _, padding, dilation, ceil: functional.max_pool2d(
            x, kernel, stride, padding[:2], dilation, bool(ceil)
        ),
        lambda make: [
            ((make(1, 2, 2), [1], [1], 1, [0], [1], 0, make(1, 2, 2)), "autoPad is 1"),
            ((make(1, 2, 2), [1], [1], 0, [0], [1], 2, make(1, 2, 2)), "ceilMode is 2"),
            ((make(1, 2, 2), [2], [1], 0, [0, 1, 0, 1], [1], 0, make(1, 2, 2)), "must be equal"),
            ((make(1, 2, 2), [1, 1, 1], [1], 0, [0], [1], 0, make(1, 2, 2)), "must have 1 or 2"),
        ],
    ),
    MAXIMUM_WITH_MASK,
    backward_of(
        with_every(11, AVERAGE),
        lambda grad, *arguments: (grad, *arguments[:-1], OUT),
        lambda make: [
            (
                (make(1, 2, 2), make(1, 2, 2), [2], [], [0], False, True, 0, 0, make(1, 2, 2)),
                "forward result has",
            ),
            (
                (make(1, 1, 1), make(1, 2, 2), [2], [], [0], False, True, 0, 2, make(1, 2, 2)),
                "cubeMathType is 2",
            ),
        ],
    ),
    backward_of(
        with_every(4, MAXIMUM_WITH_MASK),
        lambda grad, x, *rest: (grad, x, rest[-1].clone(), *rest[:-2], OUT),
        lambda make: [
            (
                (
                    make(1, 1, 1),
                    make(1, 2, 2),
                    make(1, 1, 1, dtype=torch.int8),
                    [2],
                    [],
                    [0],
                    [1],
                    False,
                    make(1, 2, 2),
                ),
                "a device's mask has shape [1, 4, 64]",
            )
        ],
    ),
]

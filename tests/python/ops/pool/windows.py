"""Pooling, unfolding and resizing."""

import torch
from torch.nn import functional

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


def maximum_with_mask(x, kernel, stride, padding, dilation, ceil):
    y = functional.max_pool2d(x, kernel, stride, padding, dilation, ceil)
    row = 32 * (-(-y.shape[-2] * y.shape[-1] // 16) + 1)
    return y, torch.zeros(*y.shape[:-2], kernel[0] * kernel[1], row, dtype=torch.int8)


def moved(x, move):
    """For any dtype: `move` gets the numbers of the elements, from 1, and 0 stands for padding."""
    numbers = move(torch.arange(1.0, x.numel() + 1).view(x.shape)).long()
    return torch.cat([x.new_zeros(1), x.flatten()])[numbers]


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
    ),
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
    Entry(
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
    ),
    Entry(
        "UpsampleNearest2d",
        lambda make: (
            (make(0 if make.is_empty else 2, 3, 7, 10), size, OUT)
            for size in ([14, 20], [7, 10], [3, 47], [23, 1], [21, 30])
        ),
        lambda x, size: moved(x, lambda numbers: functional.interpolate(numbers, size)),
        lambda make: [
            ((make(1, 1, 2, 2), [0, 2], make(1, 1, 0, 2)), "outputSize is [0, 2]"),
            ((make(1, 1, 2, 2), [2], make(1, 1, 2, 2)), "must have 2"),
        ],
    ),
    Entry(
        "UpsampleNearest2dV2",
        lambda make: (
            (make(0 if make.is_empty else 2, 3, 7, 10), size, *scales, OUT)
            for size, scales in [([5, 11], (0.75, 1.125)), ([16, 20], (2.375, 2.0625)), ([3, 47], (-1, -1))]
        ),
        lambda x, size, *scales: moved(
            x, lambda numbers: torch._C._nn.upsample_nearest2d(numbers, size, *scales)
        ),
        lambda make: [((make(1, 1, 2, 2), [0, 2], 1, 1, make(1, 1, 0, 2)), "outputSize is [0, 2]")],
    ),
    Entry(
        "UpsampleBilinear2d",
        lambda make: (
            (make(0 if make.is_empty else 2, 3, 7, 10, low=-1, high=1), size, aligns, *scales, OUT)
            for size, scales in [
                ([14, 20], (0, 0)),
                ([7, 47], (0, 0)),
                ([3, 1], (0, 0)),
                ([10, 17], (1.5, 1.75)),
            ]
            for aligns in (False, True)
        ),
        lambda x, size, aligns, *scales: torch.ops.aten.upsample_bilinear2d(
            x, size, aligns, *(scale or None for scale in scales)
        ),
        lambda make: [((make(1, 2, 2), [2, 2], False, 0, 0, make(1, 2, 2)), "must have rank 4")],
        no_special_values="whether an infinity meets a weight of exactly 0 depends on rounding",
    ),
]

"""Padding that repeats elements."""

import torch
from torch.nn import functional

from ops.core.entry import OUT, Entry


def reflection_samples(make):
    for shape in [(0, 2, 9)] if make.is_empty else [(3, 9), (2, 3, 70)]:
        for padding in [(2, 3), (8, 0), (0, 8), (-2, 5), (2, -2), (0, 0)]:
            yield make(shape), list(padding), OUT


ENTRIES = [
    Entry(
        "ReflectionPad1d",
        reflection_samples,
        lambda x, padding: x[
            ..., functional.pad(torch.arange(0.0, x.shape[-1])[None], padding, "reflect")[0].long()
        ],
        lambda make: [
            ((make(1, 3), [3, 0], make(1, 6)), "less than the last extent"),
            ((make(1, 3), [-2, -1], make(1, 0)), "leaves nothing"),
            ((make(1, 3), [1], make(1, 4)), "must have 2"),
        ],
    ),
]

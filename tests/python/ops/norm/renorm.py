"""Renorm, against PyTorch in float64."""

import math

import torch

from ops.core.entry import OUT, Entry
from ops.reduce.reduce import exactly

ENTRIES = [
    Entry(
        "Renorm",
        lambda make: (
            (make(shape), *options, OUT)
            for shape, *options in (
                [((0, 3), 2.0, 0, 1.0), ((0, 3), 2.0, 1, 1.0)]
                if make.is_empty
                else [
                    ((9, 11), 2.0, 0, 7.5),
                    ((3, 5, 4), 1, 1, 24),
                    ((4, 5), math.inf, -1, 3.0),
                    ((4, 5), 0.5, 0, 0.0),
                ]
            )
        ),
        exactly(torch.renorm),
        lambda make: [
            ((make(3), 2.0, 0, 1.0, make(3)), "must have a rank from 2"),
            ((make(2, 3), 0.0, 0, 1.0, make(2, 3)), "p is 0"),
            ((make(2, 3), 2.0, 2, 1.0, make(2, 3)), "dim is 2"),
            ((make(2, 3), 2.0, 0, -1.0, make(2, 3)), "maxNorm is -1"),
        ],
        no_huge_values="a norm may overflow float32, and not the reference's float64",
    ),
]

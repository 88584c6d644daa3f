"""Renorm, against PyTorch in float64."""

import math

import torch

from ops.core.entry import OUT, Entry
from ops.reduce.reduce import exactly


def renorm(x, p, dim, limit):
    """PyTorch has no p of 0, which counts the elements that are not 0."""
    if p != 0:
        return torch.renorm(x, p, dim, limit)
    counts = (x != 0).sum(1 - dim, keepdim=True).to(x.dtype)
    return x * torch.where(counts > limit, limit / (counts + 1e-7), 1)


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
                    ((4, 5), 0, 0, 2.0),
                ]
            )
        ),
        exactly(renorm),
        lambda make: [
            ((make(3), 2.0, 0, 1.0, make(3)), "must have a rank from 2"),
            ((make(2, 3), -1.0, 0, 1.0, make(2, 3)), "p is -1"),
            ((make(2, 3), 2.0, 2, 1.0, make(2, 3)), "dim is 2"),
            ((make(2, 3), 2.0, 0, -1.0, make(2, 3)), "maxNorm is -1"),
        ],
        no_huge_values="a norm may overflow float32, and not the reference's float64",
    ),
]

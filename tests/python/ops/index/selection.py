"""Operators whose result has a size that depends on the data."""

import torch

from ops.core.entry import OUT, Entry, Out
from ops.core.runner import padded, widened

DENSITIES = (0, 0.03, 0.5, 1)


def masks(make, dtype=torch.bool):
    return [(torch.rand(shape) < density).to(dtype) for shape in make.shapes for density in DENSITIES]


def nonzero_samples(make):
    for index, mask in enumerate(masks(make)):
        x = widened(make(mask.shape))
        yield (
            torch.where(mask, x, torch.zeros_like(x)).to(make.dtype),
            Out((torch.int64, torch.int32)[index % 3 == 2]),
        )


def masked_select(x, mask):
    return padded(x.masked_select(mask != 0), torch.broadcast_shapes(x.shape, mask.shape).numel())


def positions(*shape):
    return torch.zeros(shape, dtype=torch.int64)


ENTRIES = [
    Entry(
        "Nonzero",
        nonzero_samples,
        lambda x: padded(x.nonzero(), x.numel()),
        lambda make: [
            (
                (make(2, 3), positions(5, 2)),
                "out [5, 2] must have room for the largest result, of shape [6, 2]",
            ),
            ((make(2, 3), positions(6, 3)), "must have room"),
            ((make(2, 3), make(6, 2)), "out has dtype float32"),
        ],
    ),
    Entry(
        "NonzeroV2",
        nonzero_samples,
        lambda x: padded(x.nonzero().T, x.dim(), x.numel()),
        lambda make: [
            (
                (make(2, 3), positions(2, 5)),
                "out [2, 5] must have room for the largest result, of shape [2, 6]",
            ),
            ((make(2, 3), positions(3, 6)), "must have room"),
        ],
    ),
    Entry(
        "MaskedSelect",
        lambda make: [
            *((make(mask.shape), mask, OUT) for mask in masks(make)),
            *((make(mask.shape), 2 * mask, OUT) for mask in masks(make, torch.uint8)[2::4]),
        ],
        masked_select,
        lambda make: [
            ((make(3), torch.ones(2, 1, dtype=torch.bool), make(5)), "the largest result, of shape [6]"),
            ((make(3), torch.ones(2, dtype=torch.bool), make(6)), "do not broadcast"),
            ((make(3), make(3), make(3)), "mask has dtype float32"),
            ((make(3), torch.ones(3, dtype=torch.bool), positions(3)), "out has dtype int64"),
        ],
        broadcasts=(0, 1),
    ),
]

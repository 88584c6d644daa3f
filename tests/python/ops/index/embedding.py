"""Embedding layers, but for the plain lookup."""

import torch
from torch.nn import functional

from ops.core.entry import OUT, Entry
from ops.index.indexing import indices, out_of_range


def exact(make, *shape):
    """Eighths, whose sums do not depend on their order."""
    return (8 * make(*shape)).round() / 8


def gradient_samples(make):
    for shape in make.shapes[:4]:
        for rows, cols, padding, averages in [(3, 5, -1, False), (50, 33, 2, True)]:
            yield exact(make, *shape, cols), indices(rows, *shape), rows, padding, averages, OUT


def gradient(grad, index, rows, padding, averages):
    weight = torch.zeros(rows, grad.shape[-1], dtype=torch.float64, requires_grad=True)
    looked_up = functional.embedding(
        index, weight, None if padding < 0 else padding, scale_grad_by_freq=averages
    )
    return torch.autograd.grad(looked_up, weight, grad.double())[0].to(grad.dtype)


ENTRIES = [
    Entry(
        "EmbeddingDenseBackward",
        gradient_samples,
        gradient,
        lambda make: [
            *out_of_range(lambda index: (make(2, 4), index, 3, -1, False, make(3, 4))),
            ((make(3, 4), indices(3, 2), 3, -1, False, make(3, 4)), "a row for each element"),
            ((make(2, 4), indices(3, 2), -3, -1, False, make(3, 4)), "numWeights is -3"),
        ],
        no_huge_values="whether a sum overflows depends on where its terms are rounded",
    ),
]

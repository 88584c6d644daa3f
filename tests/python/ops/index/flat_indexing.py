"""Operators that take the elements of a tensor in row-major order."""

import math

import torch

from ops.core.entry import OUT, Entry
from ops.index.indexing import ORDER_OF_SUMS, exact, indices


def indexed(make):
    for shape, picked in zip(make.shapes[:4], [(3,), (), (2, 5), (9,)], strict=False):
        count = math.prod(shape)
        yield make(shape), indices(2 * count, *(picked if count else [0])) - count


def put(x, index, source, accumulate):
    """The last of equal indices wins, which PyTorch does not promise."""
    flat = x.flatten()
    for position, value in zip(index.flatten().tolist(), source.flatten(), strict=True):
        flat[position] = flat[position] + value if accumulate else value
    return flat.view(x.shape)


def bad_positions(call):
    """`call` takes an index of shape [2] into 6 elements."""
    return [
        (call(torch.tensor([0, value])), f"index {value} is out of the range [-6, 6)") for value in (6, -7)
    ]


def mask_samples(make):
    for number, shape in enumerate(make.shapes[:4]):
        mask = make(shape[number // 2 :], dtype=torch.bool)
        yield make(shape), mask, make(2, math.prod(shape)), OUT


ENTRIES = [
    Entry(
        "Take",
        lambda make: ((x, index, OUT) for x, index in indexed(make)),
        lambda x, index: x.take(index.long()),
        lambda make: [
            *bad_positions(lambda index: (make(2, 3), index, make(2))),
            *bad_positions(lambda index: (make(2, 3).T, index, make(2))),
            ((make(0, 3), torch.tensor([0]), make(1)), "range [0, 0)"),
        ],
    ),
    Entry(
        "Put",
        lambda make: (
            (x, index, exact(make, index.shape[::-1]), index.dim() != 2 and not make.dtype.is_complex, OUT)
            for x, index in indexed(make)
        ),
        put,
        lambda make: [
            *bad_positions(lambda index: (make(2, 3).T, index, make(2), False)),
            ((make(3), torch.tensor([0]), make(2), False), "equally many"),
        ],
        no_huge_values=ORDER_OF_SUMS,
    ),
    Entry(
        "MaskedScatter",
        mask_samples,
        torch.masked_scatter,
        lambda make: [
            (
                (make(2, 3), torch.ones(3, dtype=torch.bool), make(5)),
                "picks 6 elements, but source has only 5",
            ),
            ((make(3), torch.ones(2, 3, dtype=torch.bool), make(6)), "does not broadcast"),
            ((make(3), make(3), make(3)), "mask has dtype float32"),
        ],
    ),
]

"""Operators that look for values among others."""

import torch

from ops.core.entry import OUT, Entry, Out
from ops.reduce.reduce import positions


def rising(make, *shape):
    return make(*shape).sort().values


def search_samples(make):
    length = 0 if make.is_empty else 13
    for number, shape in enumerate(make.shapes[:4]):
        yield rising(make, length), make(shape), False, number % 2 == 0, None, Out(torch.int64)
    sequences = make(2, 3, length)
    values = torch.cat([sequences, make(2, 3, 2)], -1)
    yield sequences, values, True, True, sequences.argsort(), Out(torch.int32)
    yield sequences.sort().values, values, False, False, None, Out(torch.int64)


def search(sequences, values, is_int32, right, sorter):
    """PyTorch searches no bools."""
    if sequences.dtype == torch.bool:
        sequences, values = sequences.byte(), torch.as_tensor(values).byte()
    return torch.searchsorted(sequences, values, out_int32=is_int32, right=right, sorter=sorter)


def with_number(make):
    """Tensors with a number that may be among their elements."""
    for number, shape in enumerate(make.shapes[:4]):
        x = make(shape)
        yield x, x.flatten()[-1].item() if x.numel() and number != 2 else make.number(0.5), number % 2 == 0


ENTRIES = [
    Entry(
        "SearchSorted",
        search_samples,
        search,
        lambda make: [
            ((make(()), make(2), False, False, None, positions(make(2))), "has rank 0"),
            ((make(2, 3), make(3, 3), False, False, None, positions(make(3, 3))), "last extent only"),
            ((make(3), make(2), True, False, None, positions(make(2))), "outInt32 is true"),
            ((make(3), make(2), False, False, torch.arange(2), positions(make(2))), "sorter has shape [2]"),
            ((make(3), make(2), False, False, torch.arange(1, 4), positions(make(2))), "index 3 is out"),
        ],
    ),
    Entry(
        "SearchSorteds",
        lambda make: (
            (x.flatten().sort().values, value, False, right, None, Out(torch.int64))
            for x, value, right in with_number(make)
        ),
        search,
        lambda make: [
            ((make(2, 3), 1, False, False, None, positions(make(()))), "must have rank 1"),
            ((make(3), 1j, False, False, None, positions(make(()))), "self has dtype complex"),
        ],
    ),
    Entry(
        "Bucketize",
        lambda make: (
            (make(shape), rising(make, 8), True, True, Out(torch.int32)) for shape in make.shapes[:4]
        ),
        lambda x, boundaries, is_int32, right: search(boundaries, x, is_int32, right, None),
        lambda make: [((make(2, 3), make(2, 3), False, False, positions(make(2, 3))), "must have rank 1")],
    ),
    Entry(
        "IsInTensorScalar",
        lambda make: ((x, value, False, invert, OUT) for x, value, invert in with_number(make)),
        lambda x, value, _, invert: (x == value) != invert,
        lambda make: [((make(3), 1, False, False, make(2, dtype=torch.bool)), "out has shape [2]")],
    ),
    Entry(
        "IsInScalarTensor",
        lambda make: ((value, x, False, invert, OUT) for x, value, invert in with_number(make)),
        lambda value, x, _, invert: (x == value).any() != invert,
        lambda make: [((1, make(3), False, False, make(())), "out has dtype float32")],
    ),
]

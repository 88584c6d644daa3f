"""The generic tests give SplitWithSize one piece. test_split.py has more."""

import math

import torch

from ops.core.entry import OUT, Entry


def chunk_samples(make):
    for shape in filter(None, make.shapes[:4]):
        yield [make(shape), make(7), make(4, 2)], 0, 4, OUT
        yield [make(shape), make(*shape[:-1], 9)], -1, 2, OUT


def chunk_cat(tensors, dim, count):
    pieces = []
    for tensor in tensors:
        axis = dim % tensor.dim()
        shape = list(tensor.shape)
        shape[axis] = -shape[axis] % count
        padded = torch.cat([tensor, tensor.new_zeros(shape)], axis)
        pieces.append(padded.reshape(*shape[:axis], count, math.prod(padded.shape[axis:]) // count))
    return torch.cat(pieces, -1)


ENTRIES = [
    Entry(
        "SplitWithSize",
        lambda make: ((make(shape), [shape[-1]], -1, OUT) for shape in filter(None, make.shapes[:4])),
        lambda x, sizes, dim: x.split(sizes, dim),
        lambda make: [
            ((make(3), [1, 2], 0, [make(1)]), "out has length 1"),
            ((make(3), [4, -1], 0, [make(4), make(0)]), "negative"),
            ((make(3), [1, 1], 0, [make(1), make(1)]), "adds up to 2"),
            ((make(3), [2**62] * 2, 0, [make(1), make(1)]), "overflow"),
            ((make(3), [1, 2], 0, [make(1), make(1)]), "out[1] has shape [1]"),
        ],
    ),
    Entry(
        "ChunkCat",
        chunk_samples,
        chunk_cat,
        lambda make: [
            (([], 0, 1, make(1, 0)), "empty list"),
            (([make(3)], 0, 0, make(0, 3)), "numChunks is 0"),
            (([make(2, 3), make(3, 3)], 1, 3, make(2, 3, 2)), "same extents before dim"),
            (([make(3)], 0, 2, make(2, 1)), "the result has shape [2, 2]"),
        ],
    ),
]

"""Triangular systems."""

import itertools

import torch

from ops.core.entry import OUT, Entry
from ops.gemm.matmul import unit


def solve_samples(make):
    shapes = [((2,), (2,), 5, 3), ((), (), 1, 1), ((2, 1), (3,), 13, 13), ((), (), 70, 300)]
    if make.is_empty:
        shapes = [((0,), (1,), 3, 2), ((), (), 0, 2), ((2,), (2,), 3, 0)]
    for b_batches, a_batches, n, k in shapes:
        for flags in itertools.product((False, True), repeat=3):
            a = unit(make, *a_batches, n, n) / max(n, 1) + 2 * torch.eye(n)
            yield unit(make, *b_batches, n, k), a, *flags, OUT, OUT


def solve(b, a, upper, transpose, unitriangular):
    x = torch.linalg.solve_triangular(
        a.mT if transpose else a, b, upper=upper != transpose, unitriangular=unitriangular
    )
    return x, a.expand(*x.shape[:-1], a.shape[-1])


ENTRIES = [
    Entry(
        "TriangularSolve",
        solve_samples,
        solve,
        lambda make: [
            ((make(3, 2), make(3, 4), True, False, False, make(3, 2), make(3, 4)), "must be square"),
            ((make(3), make(3, 3), True, False, False, make(3), make(3, 3)), "rank 2 or more"),
        ],
        no_special_values="libraries may skip terms with a factor of 0, which changes where NaN spreads",
    ),
]

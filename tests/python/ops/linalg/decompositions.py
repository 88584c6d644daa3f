"""Decompositions and the cross product. The references compute in float64."""

import math

import torch

from ops.core.entry import OUT, Entry
from ops.gemm.matmul import unit

SPREAD = "libraries may skip terms with a factor of 0, which changes where NaN spreads"
FAULTS = "such a matrix is among the bad inputs"


def squares(make):
    """They are far from singular, but need pivoting."""
    for *batch, n in [(0, 3), (2, 0)] if make.is_empty else [(2, 1, 5), (1,), (40,)]:
        yield (unit(make, *batch, n, n) / max(n, 1) + 2 * torch.eye(n, dtype=make.dtype)).roll(1, -1)


def rectangles(make):
    for shape in [(0, 3, 2), (2, 3, 0), (0, 3)] if make.is_empty else [(2, 5, 3), (4, 7), (1, 1), (55, 50)]:
        yield unit(make, *shape)


def in_float64(function):
    def reference(x, *others):
        results = function(x.double(), *others)
        return [each.to(x.dtype) for each in ([results] if isinstance(results, torch.Tensor) else results)]

    return reference


def cholesky_samples(make):
    """The other triangle is not read."""
    for a in squares(make):
        lower = (a @ a.mT).tril() + make(a.shape).triu(1)
        yield lower, False, OUT
        yield lower.mT, True, OUT


def cholesky(a, upper):
    lower = (a.mT if upper else a).tril()
    return torch.linalg.cholesky(lower + lower.tril(-1).mT, upper=upper)


def svd_samples(make):
    """Singular vectors are defined up to their signs, so test_decompositions.py has those."""
    for a in rectangles(make):
        yield a, True, False, OUT, OUT, OUT
        if make.is_empty:
            yield a, True, True, OUT, OUT, OUT


def svd(a, full, has_vectors):
    if not has_vectors:
        return torch.linalg.svdvals(a), a.new_empty(0), a.new_empty(0)
    u, s, vh = torch.linalg.svd(a, full)
    return s, u, vh.mT


def cross_samples(make):
    for left, right, dim in (
        [((0, 3), (1, 3), 1)] if make.is_empty else [((3,), (3,), 0), ((2, 3, 37), (1, 3, 37), -2)]
    ):
        yield make(left), make(right), dim, OUT


def with_flaw(value):
    """The second of three matrices has this in its last place."""
    matrices = torch.eye(2).repeat(3, 1, 1)
    matrices[1, 1, 1] = value
    return matrices


ENTRIES = [
    Entry(
        "LinalgCholesky",
        cholesky_samples,
        in_float64(cholesky),
        lambda make: [
            ((make(2, 3), False, make(2, 3)), "must be square"),
            *(
                ((with_flaw(value), False, make(3, 2, 2)), "matrix 1 of the batch is not positive-definite")
                for value in (0, -1, math.nan)
            ),
        ],
        no_special_values=FAULTS,
    ),
    Entry(
        "Inverse",
        lambda make: ((a, OUT) for a in squares(make)),
        in_float64(torch.linalg.inv),
        lambda make: [
            ((make(3), make(3)), "self [3] has rank 1"),
            ((with_flaw(0), make(3, 2, 2)), "matrix 1 of the batch is singular"),
            ((torch.ones(2, 2), make(2, 2)), "the matrix is singular"),
        ],
        no_special_values=SPREAD,
    ),
    Entry(
        "Slogdet",
        lambda make: ((a, OUT, OUT) for a in (*squares(make), with_flaw(0).to(make.dtype), make(6, 3, 3))),
        in_float64(torch.linalg.slogdet),
        lambda make: [((make(2, 3), make(()), make(())), "must be square")],
        no_special_values=SPREAD,
    ),
    Entry(
        "LinalgQr",
        lambda make: ((a, mode, OUT, OUT) for a in rectangles(make) for mode in range(3)),
        in_float64(lambda a, mode: torch.linalg.qr(a, ("reduced", "complete", "r")[mode])),
        lambda make: [
            ((make(3, 2), 3, make(3, 2), make(2, 2)), "mode is 3"),
            ((make(3, 2), 1, make(3, 2), make(3, 2)), "Q has shape [3, 2]"),
        ],
        no_special_values=SPREAD,
    ),
    Entry(
        "Svd",
        svd_samples,
        in_float64(svd),
        lambda make: [
            ((make(3, 2), True, True, make(2), make(3, 2), make(2, 2)), "u has shape [3, 2]"),
            *(
                ((with_flaw(value), True, True, make(3, 2), make(3, 2, 2), make(3, 2, 2)), "not finite")
                for value in (math.inf, math.nan)
            ),
        ],
        no_special_values=FAULTS,
    ),
    Entry(
        "LinalgCross",
        cross_samples,
        lambda a, b, dim: torch.linalg.cross(a, b, dim=dim),
        lambda make: [
            ((make(3, 2), make(3, 2), 1, make(3, 2)), "must have extent 3 on axis 1"),
            ((make(3, 2), make(3), 0, make(3, 2)), "must have rank 2"),
        ],
        no_huge_values="whether a difference of huge products overflows depends on whether it is fused",
    ),
]

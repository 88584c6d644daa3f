"""Distances between points, against norms of their differences in float64."""

import math

import torch

from ops.core.entry import OUT, Entry
from ops.loss.elementwise import OTHER_STEPS, gradient, in_float64

ORDERS = (2.0, 1.0, 0.0, math.inf, 3.0, 0.5)


def distances(a, b, p, _mode=0):
    return torch.linalg.vector_norm(a.unsqueeze(-2) - b.unsqueeze(-3), p, -1)


def point_sets(make):
    if make.is_empty:
        return [(make(0, 3), make(2, 3), 2.0), (make(2, 3), make(0, 3), 2.0), (make(2, 0), make(3, 0), 1.0)]
    shapes = [((3, 5), (43, 5)), ((2, 1, 3, 4), (3, 9, 4))]
    return [(*map(make, shapes[index % 2]), p) for index, p in enumerate(ORDERS)]


def backward_samples(make):
    for a, b, p in point_sets(make):
        # The operator reads the distances, so they keep more precision than a half type has.
        lengths = distances(a.double(), b.double(), p).to(torch.promote_types(a.dtype, torch.float32))
        whole = a.expand(*lengths.shape[:-1], a.shape[-1]).clone()
        yield make(lengths.shape, low=-1, high=1), whole, b, lengths, -1.0 if p == math.inf else p, OUT


def backward(grad, a, b, _lengths, p):
    return gradient(
        lambda x, y: torch.cdist(x, y, math.inf if p == -1 else p, "donot_use_mm_for_euclid_dist")
    )(grad, a, b)


def pairs(x, p):
    return distances(x, x, p)[tuple(torch.triu_indices(len(x), len(x), 1))]


ENTRIES = [
    Entry(
        "Cdist",
        lambda make: ((*given, 0, OUT) for given in point_sets(make)),
        in_float64(distances),
        lambda make: [
            ((make(2, 3), make(2, 4), 2.0, 0, make(2, 2)), "differ in length"),
            ((make(3), make(2, 3), 2.0, 0, make(2)), "must have a rank from 2"),
            ((make(2, 3), make(2, 3), -1.0, 0, make(2, 2)), "p is -1"),
            ((make(2, 3), make(2, 3), 2.0, 3, make(2, 2)), "computeMode is 3"),
        ],
        no_special_values="a norm of order 0 counts NaN as 1, where a distance is NaN",
    ),
    Entry(
        "CdistBackward",
        backward_samples,
        backward,
        lambda make: [
            ((make(2, 3), make(2, 3), make(4, 3), make(2, 4), 2.0, make(2, 3)), "grad has shape [2, 3]"),
            ((make(2, 4), make(2, 3), make(4, 3), make(2, 4), -2.0, make(2, 3)), "p is -2"),
        ],
        no_special_values=OTHER_STEPS,
    ),
    Entry(
        "Pdist",
        lambda make: (
            (make(shape), p, OUT)
            for shape, p in (
                [((0, 3), 2.0), ((3, 0), 2.0)]
                if make.is_empty
                else [((9, 5), 2.0), ((1, 3), 2.0), ((4, 7), 1.0), ((11, 2), math.inf), ((3, 2), 3.0)]
            )
        ),
        in_float64(pairs),
        lambda make: [
            ((make(3), 2.0, make(3)), "must have rank 2"),
            ((make(3, 2), math.nan, make(3)), "p is nan"),
            ((make(2**40, 0), 2.0, make(3)), "overflow"),
        ],
        no_huge_values="whether a power of a huge difference overflows depends on the steps taken",
    ),
]

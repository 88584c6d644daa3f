"""Matrix products. Their operands lie in [-1, 1], so that PyTorch's absolute tolerance covers a sum's rounding."""

import torch

from differential.entry import OUT, Entry

KEEP_DTYPE = 0
SUMS_OVERFLOW = "whether a sum of huge terms overflows depends on their order"


def sizes(make):
    """Batches, rows, columns and depth."""
    if make.is_empty:
        return [(0, 2, 3, 4), (2, 0, 3, 4), (2, 3, 0, 4), (2, 3, 4, 0)]
    return [(2, 3, 4, 5), (1, 1, 1, 1), (3, 8, 8, 8), (2, 1, 70, 33), (1, 67, 35, 50)]


def unit(make, *shape):
    return make(*shape, low=-1, high=1)


def baddbmm_samples(make):
    for b, m, n, k in sizes(make):
        for beta in (0.75, 0):
            yield unit(make, b, m, n), unit(make, b, m, k), unit(make, b, k, n), beta, -1.5, OUT, KEEP_DTYPE


def batch_samples(make):
    for b, m, n, k in sizes(make):
        yield unit(make, b, m, k), unit(make, b, k, n), OUT, KEEP_DTYPE
        yield unit(make, b, m, k), unit(make, 1, k, n), OUT, KEEP_DTYPE


ENTRIES = [
    Entry(
        "Baddbmm",
        baddbmm_samples,
        lambda x, a, b, beta, alpha, _: torch.baddbmm(x, a, b, beta=beta, alpha=alpha),
        lambda make: [
            ((make(2, 3, 4), make(2, 3, 5), make(1, 5, 4), 1, 1, make(2, 3, 4), 0), "different batch sizes"),
            ((make(2, 3, 4), make(1, 3, 5), make(1, 5, 4), 1, 1, make(1, 3, 4), 0), "does not broadcast"),
            ((make(1, 3, 4), make(1, 3, 5), make(1, 5, 4), 1, 1, make(1, 3, 4), 4), "cubeMathType is 4"),
        ],
        broadcasts=(0,),
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "BatchMatMul",
        batch_samples,
        lambda a, b, _: a @ b,
        lambda make: [((make(2, 3, 5), make(3, 5, 4), make(3, 3, 4), 0), "different batch sizes")],
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "Mm",
        lambda make: ((unit(make, m, k), unit(make, k, n), OUT, KEEP_DTYPE) for _, m, n, k in sizes(make)),
        lambda a, b, _: a @ b,
        lambda make: [((make(3, 5), make(4, 4), make(3, 4), 0), "inner sizes are 5 and 4")],
        no_huge_values=SUMS_OVERFLOW,
    ),
]

"""Operators that read or write at indices."""

import itertools
import random

import torch

from ops.core.entry import OUT, Entry

# Rows of every length in bytes that has code of its own.
TABLES = [(11, length) for length in (2, 3, 7, 13, 41, 300)]


ORDER_OF_SUMS = "whether a sum overflows depends on where its terms are rounded"


def exact(make, *shape):
    """Eighths, whose sums do not depend on their order."""
    return (8 * make(*shape)).round() / 8 if make.dtype.is_floating_point else make(*shape)


def indices(extent, *shape):
    return torch.randint(max(extent, 1), shape, dtype=random.choice([torch.int32, torch.int64]))


def tables(make):
    """Shapes with an axis to index, its extent, and a number of indices."""
    for shape in [*make.shapes, *([] if make.is_empty else TABLES)]:
        for dim in (0, -1):
            extent = shape[dim] if shape else 1
            yield shape, dim, extent, (random.choice([extent, 70]) if extent and shape else extent)


def few_tables(make):
    """For an operator whose loops another entry covers."""
    for shape, dim in zip(make.shapes[:4], itertools.cycle([-1, 0]), strict=False):
        extent = shape[dim] if shape else 1
        yield shape, dim, extent, (9 if extent and shape else extent)


def resized(shape, dim, extent):
    sizes = list(shape)
    if sizes:
        sizes[dim] = extent
    return sizes


def out_of_range(call):
    """`call` takes an index of shape [2] for an axis of extent 3, and gives the arguments."""
    for value, dtype in [(3, torch.int32), (-1, torch.int32), (2**32, torch.int64), (-(2**63), torch.int64)]:
        yield call(torch.tensor([0, value], dtype=dtype)), f"index {value} is out of the range [0, 3)"
    yield call(torch.zeros(2)), "has dtype"


def take(x, dim, index):
    x = torch.atleast_1d(x)
    return x[(*[slice(None)] * (dim % x.dim()), index.long())]


def gather_v2_samples(make):
    for shape, dim, extent, count in tables(make):
        yield make(shape), dim, indices(extent, count), OUT
        if extent and len(shape) < 8:
            yield make(shape), dim, indices(extent, 2, 3), OUT
            yield make(shape), dim, indices(extent), OUT


def element_indices(make):
    for shape, dim, extent, count in tables(make):
        yield shape, dim, indices(extent, *resized(shape, dim, count))
        yield shape, dim, indices(extent, *(size - size // 2 for size in shape))


def index_copy(x, dim, index, source):
    """The last of equal indices wins, which PyTorch does not promise."""
    for at, position in enumerate(index.tolist()):
        torch.atleast_1d(x).select(dim, position).copy_(torch.atleast_1d(source).select(dim, at))
    return x


def scatter_samples(make):
    for shape, dim, index in element_indices(make):
        source = make([size + 1 for size in index.shape], low=-1, high=1)
        yield make(shape), dim, index, source, random.randrange(3), OUT


def scatter(x, dim, index, source, reduce):
    if reduce == 0:
        return x.scatter(dim, index.long(), source)
    return x.scatter_reduce(dim, index.long(), source, "sum" if reduce == 1 else "prod")


def reduce_samples(make):
    for number, (shape, dim, extent, count) in enumerate(few_tables(make)):
        index = indices(extent, *resized(shape, dim, count))
        for reduce in range(1 + number % 2, 6, 2):
            yield make(shape), dim, index, exact(make, index.shape), reduce, random.random() < 0.5, OUT


def scatter_reduce(x, dim, index, source, reduce, include_self):
    """Integers are widened, since PyTorch wraps the sum of a mean and has no mean of bools."""
    wide = x.dtype if x.is_floating_point() else torch.int64
    name = ["sum", "prod", "amax", "amin", "mean"][reduce - 1]
    result = x.to(wide).scatter_reduce(dim, index.long(), source.to(wide), name, include_self=include_self)
    return result.to(x.dtype)


ENTRIES = [
    Entry(
        "IndexSelect",
        lambda make: (
            (make(shape), dim, indices(extent, count), OUT) for shape, dim, extent, count in tables(make)
        ),
        torch.index_select,
        lambda make: [
            *out_of_range(lambda index: (make(3, 4), 0, index, make(2, 4))),
            ((make(0, 4), 0, indices(1, 2), make(2, 4)), "range [0, 0)"),
            ((make(3), 0, indices(3, 2, 2), make(4)), "rank from 0 to 1"),
            ((make(3), 1, indices(3, 2), make(2)), "no axis"),
        ],
    ),
    Entry(
        "GatherV2",
        gather_v2_samples,
        take,
        lambda make: [
            *out_of_range(lambda index: (make(4, 3), 1, index, make(4, 2))),
            ((make([1] * 8), 0, indices(1, 1, 1), make(1)), "rank 9"),
        ],
    ),
    Entry(
        "Embedding",
        lambda make: (
            (make(table), indices(11, *shape), OUT) for shape in make.shapes[:4] for table in TABLES
        ),
        torch.embedding,
        lambda make: [
            *out_of_range(lambda index: (make(3, 4), index, make(2, 4))),
            ((make(3), indices(3, 2), make(2)), "must have rank 2"),
        ],
    ),
    Entry(
        "Gather",
        lambda make: ((make(shape), dim, index, OUT) for shape, dim, index in element_indices(make)),
        lambda x, dim, index: x.gather(dim, index.long()),
        lambda make: [
            *out_of_range(lambda index: (make(3), 0, index, make(2))),
            ((make(3, 2), 0, indices(3, 2), make(2)), "same rank"),
            ((make(3), 0, indices(3, 2).byte(), make(2)), "index has dtype uint8"),
            ((make(3, 2), 0, indices(3, 1, 3), make(1, 3)), "on axis 1"),
        ],
    ),
    Entry(
        "IndexCopy",
        lambda make: (
            (make(shape), dim, indices(extent, count), make(resized(shape, dim, count)), OUT)
            for shape, dim, extent, count in tables(make)
        ),
        index_copy,
        lambda make: [
            *out_of_range(lambda index: (make(3, 4), 0, index, make(2, 4), make(3, 4))),
            ((make(3, 4), 0, indices(3, 2), make(3, 4), make(3, 4)), "call for shape [2, 4]"),
        ],
    ),
    Entry(
        "IndexAdd",
        lambda make: (
            (
                make(shape),
                dim,
                indices(extent, count),
                make(resized(shape, dim, count), low=-1, high=1),
                make.number(alpha),
                OUT,
            )
            for shape, dim, extent, count in tables(make)
            for alpha in (1, 2)
        ),
        lambda x, dim, index, source, alpha: x.index_add(dim, index.long(), source, alpha=alpha),
        lambda make: [
            *out_of_range(lambda index: (make(3, 4), 0, index, make(2, 4), 1, make(3, 4))),
            ((make(3, 4), 0, indices(3, 2), make(3, 4), 2, make(3, 4)), "call for shape [2, 4]"),
        ],
        no_huge_values=ORDER_OF_SUMS,
    ),
    Entry(
        "IndexFillTensor",
        lambda make: (
            (make(shape), dim, (indices(2 * extent, count // 2) - extent).tolist(), make.number(1), OUT)
            for shape, dim, extent, count in tables(make)
        ),
        lambda x, dim, index, value: x.index_fill(dim, torch.tensor(index, dtype=torch.int64), value),
        lambda make: [((make(3), 0, [0, value], 1, make(3)), "range [-3, 3)") for value in (3, -4)],
    ),
    Entry(
        "Scatter",
        scatter_samples,
        scatter,
        lambda make: [
            *out_of_range(lambda index: (make(3), 0, index, make(2), 1, make(3))),
            ((make(3), 0, indices(3, 2), make(2), 3, make(3)), "reduce is 3"),
            ((make(3), 0, indices(3, 2), make(1), 0, make(3)), "longer than src"),
        ],
    ),
    Entry(
        "ScatterAdd",
        lambda make: ((*sample[:4], OUT) for sample in scatter_samples(make)),
        lambda *arguments: scatter(*arguments, 1),
        lambda make: out_of_range(lambda index: (make(3), 0, index, make(2), make(3))),
    ),
    Entry(
        "ScatterValue",
        lambda make: ((*sample[:3], make.number(1), *sample[4:]) for sample in scatter_samples(make)),
        lambda x, dim, index, value, reduce: scatter(x, dim, index, x.new_full(index.shape, value), reduce),
        lambda make: [
            *out_of_range(lambda index: (make(3), 0, index, 1, 1, make(3))),
            ((make(3, dtype=torch.int8), 0, indices(3, 2), 300, 0, make(3, dtype=torch.int8)), "300"),
        ],
    ),
    Entry(
        "ScatterReduce",
        reduce_samples,
        scatter_reduce,
        lambda make: [
            *out_of_range(lambda index: (make(3), 0, index, make(2), 3, False, make(3))),
            ((make(3), 0, indices(3, 2), make(2), 6, True, make(3)), "reduce is 6"),
        ],
        no_huge_values=ORDER_OF_SUMS,
    ),
    Entry(
        "IndexAddV2",
        lambda make: (
            (
                make(shape),
                dim,
                indices(extent, count),
                exact(make, resized(shape, dim, count)),
                make.number(2),
                0,
                OUT,
            )
            for shape, dim, extent, count in few_tables(make)
        ),
        lambda x, dim, index, source, alpha, _: x.index_add(dim, index.long(), source, alpha=alpha),
        lambda make: [((make(3), 0, indices(3, 2), make(2), 1, 1, make(3)), "mode is 1")],
        no_huge_values=ORDER_OF_SUMS,
    ),
    Entry(
        "IndexFill",
        lambda make: (
            (make(shape), dim, indices(2 * extent, count) - extent, make.number(1), OUT)
            for shape, dim, extent, count in few_tables(make)
        ),
        lambda x, dim, index, value: x.index_fill(dim, index.long(), value),
        lambda make: [
            *(((make(3), 0, torch.tensor([0, value]), 1, make(3)), "range [-3, 3)") for value in (3, -4)),
            ((make(3), 0, indices(3, 2, 2), 1, make(3)), "rank from 0 to 1"),
        ],
    ),
]

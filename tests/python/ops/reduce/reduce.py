"""Reductions and scans. References sum in float64, where the order of the terms hardly matters."""

import math

import torch

from ops.core.entry import OUT, Entry, Out

SUMS_OVERFLOW = "whether a sum or product of huge terms overflows depends on their order"


def axes_of(shape):
    rank = max(len(shape), 1)
    return sorted({-1, -rank, rank // 2 - rank})


def each_axis(make, needs_elements=False, **limits):
    for shape in make.shapes:
        for dim in axes_of(shape):
            if not (needs_elements and shape and shape[dim] == 0):
                yield make(shape, **limits), dim


def each_axis_set(make, needs_elements=False):
    for shape in make.shapes:
        several = [[0, -1], [1, 2]] if len(shape) > 2 else []
        for index, dims in enumerate([*([dim] for dim in axes_of(shape)), [], *several]):
            if not (needs_elements and shape and 0 in [shape[dim] for dim in dims or range(len(shape))]):
                yield make(shape), dims, index % 2 == 1


def all_of(x, dims):
    return dims or list(range(max(x.dim(), 1)))


def exactly(function):
    """The function on float64, with results in the input's dtype."""

    def reference(x, *rest):
        results = function(x.double(), *rest)
        return (
            results.to(x.dtype)
            if isinstance(results, torch.Tensor)
            else [each.to(x.dtype) for each in results]
        )

    return reference


def as_dtype(function):
    """For operators whose last argument is the dtype to which the input is converted."""

    def reference(x, *rest):
        dtype = rest[-1]
        wide = torch.float64 if dtype.is_floating_point else torch.int64
        return function(x.to(dtype).to(torch.complex128 if dtype.is_complex else wide), *rest[:-1])

    return reference


def result_dtypes(make, x):
    """The input's own, and for one shape some that widen it, narrow it, or are of another kind."""
    if make.dtype.is_complex:
        return [make.dtype, *([torch.complex128] if x.dim() == 3 else [])]
    others = [torch.float64, torch.bfloat16] if make.is_float else [torch.int64, torch.float16]
    return [make.dtype, *(others if x.dim() == 3 else [])]


def bad_axes(make, call):
    """`call` takes an input, a dim and an output."""
    return [
        (call(make(3, 4), 2, make(3)), "dim is 2"),
        (call(make(3, 4), -(2**63), make(3)), "which is no axis"),
        (call(make(3, 4), 1, make(5)), "has shape [5]"),
    ]


def bad_axis_sets(make, call):
    return [
        *bad_axes(make, lambda x, dim, out: call(x, [dim], out)),
        (call(make(3, 4), [1, -1], make(3)), "axis 1 twice"),
    ]


def positions(like):
    return torch.zeros(like.shape, dtype=torch.int64)


def total(name, function, floats_only=False):
    return Entry(
        name,
        lambda make: (
            (x, dims, keep, dtype, Out(dtype))
            for x, dims, keep in each_axis_set(make)
            for dtype in result_dtypes(make, x)
            if dtype.is_floating_point or not floats_only
        ),
        as_dtype(lambda x, dims, keep: function(x, all_of(x, dims), keep)),
        lambda make: [
            *bad_axis_sets(make, lambda x, dims, out: (x, dims, False, x.dtype, out)),
            ((make(3, 4), [1], False, torch.float16, make(3)), "dtype is float16"),
        ],
        no_huge_values=SUMS_OVERFLOW,
    )


def over_axes(name, function, needs_elements=False, out=OUT):
    return Entry(
        name,
        lambda make: ((*sample, out) for sample in each_axis_set(make, needs_elements)),
        lambda x, dims, keep: function(x, all_of(x, dims), keep),
        lambda make: [
            *bad_axis_sets(make, lambda x, dims, result: (x, dims, False, result)),
            *([((make(2, 0), [1], False, make(2)), "empty on axis 1")] if needs_elements else []),
        ],
    )


def over_all(name, function):
    return Entry(
        name,
        lambda make: ((make(shape), OUT) for shape in make.shapes if 0 not in shape),
        function,
        lambda make: [
            ((make(3, 4), make(2)), "has shape [2]"),
            ((make(2, 0, dtype=torch.int32), make((), dtype=torch.int32)), "empty on axis 1"),
        ],
    )


def position_of(name, function):
    return Entry(
        name,
        lambda make: (
            (x, dim, dim == -1, Out(dtype))
            for x, dim in each_axis(make, needs_elements=True)
            for dtype in (torch.int64, torch.int32)
        ),
        lambda x, dim, keep: function(x.int() if x.dtype == torch.bool else x, dim, keep),
        lambda make: [
            *bad_axes(make, lambda x, dim, out: (x, dim, False, positions(out))),
            ((make(2, 0), 1, False, positions(make(2))), "empty on axis 1"),
            (
                (make(1).expand(2**31 + 1), 0, False, torch.zeros((), dtype=torch.int32)),
                "cannot hold positions",
            ),
        ],
    )


def value_and_position(name, function):
    return Entry(
        name,
        lambda make: ((x, dim, dim == -1, OUT, OUT) for x, dim in each_axis(make, needs_elements=True)),
        function,
        lambda make: [
            *bad_axes(make, lambda x, dim, out: (x, dim, False, out, positions(out))),
            ((make(2, 0), 1, False, make(2), positions(make(2))), "empty on axis 1"),
            ((make(2, 3), 1, False, positions(make(2)), positions(make(2))), "cannot hold the result"),
        ],
    )


def spread(name, function, outputs):
    return Entry(
        name,
        lambda make: (
            (x, dims, 1 + len(dims) // 2 - keep, keep, *[OUT] * outputs)
            for x, dims, keep in each_axis_set(make)
        ),
        exactly(lambda x, dims, correction, keep: function(x, all_of(x, dims), correction, keep)[:outputs]),
        lambda make: bad_axis_sets(make, lambda x, dims, out: (x, dims, 1, False, *[out] * outputs)),
        no_huge_values=SUMS_OVERFLOW,
    )


def variance_and_mean(x, dims, correction, keep):
    count = math.prod(x.shape[dim] for dim in dims) if x.dim() else 1
    squares = (x - x.mean(dims, True)).square().sum(dims, keep)
    return squares / max(count - correction, 0), x.mean(dims, keep)


def deviation_and_mean(*arguments):
    variance, mean = variance_and_mean(*arguments)
    return variance.sqrt(), mean


def norm_samples(make):
    for order in (2, 1, 0, math.inf, -math.inf, 3, -1.5):
        for x, dims, keep in each_axis_set(make, needs_elements=order < 0 or math.isinf(order)):
            if order == 2 or len(dims) == 1:
                yield x, order, dims, keep


def bad_norms(make, *dtype):
    return [
        *bad_axis_sets(make, lambda x, dims, out: (x, 2, dims, False, *dtype, out)),
        ((make(2, 0), math.inf, [1], False, *dtype, make(2)), "empty on axis 1"),
        ((make(2, 3), math.nan, [1], False, *dtype, make(2)), "p is NaN"),
    ]


vector_norm = exactly(lambda x, p, dims, keep, *_: torch.linalg.vector_norm(x, p, all_of(x, dims), keep))


def factors(make):
    """Near enough to 1 that no partial product leaves the range of float64."""
    return {"low": 0.9, "high": 1.1} if make.is_float else {}


def product_dtypes(make, x):
    return [dtype for dtype in result_dtypes(make, x) if make.is_float or not dtype.is_floating_point]


def running_total(name, function, limits, dtypes):
    return Entry(
        name,
        lambda make: (
            (x, dim, dtype, Out(dtype))
            for x, dim in each_axis(make, **limits(make))
            for dtype in dtypes(make, x)
        ),
        as_dtype(function),
        lambda make: [
            *bad_axes(make, lambda x, dim, out: (x, dim, x.dtype, out)),
            ((make(3), 0, torch.int64, make(3)), "dtype is int64"),
        ],
        no_huge_values=SUMS_OVERFLOW,
    )


def running_extreme(name, function):
    return Entry(
        name,
        lambda make: ((x, dim, OUT, OUT) for x, dim in each_axis(make)),
        function,
        lambda make: bad_axes(make, lambda x, dim, out: (x, dim, out, positions(out))),
    )


ENTRIES = [
    total("ReduceSum", torch.sum),
    total("ReduceNansum", torch.nansum),
    total("Mean", torch.mean, floats_only=True),
    Entry(
        "Prod",
        lambda make: (
            (make(shape, **factors(make)), make.dtype, Out(make.dtype))
            for shape in make.shapes
            if math.prod(shape) < 100
        ),
        as_dtype(torch.prod),
        lambda make: [((make(3), torch.int64, make(())), "dtype is int64")],
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "ProdDim",
        lambda make: (
            (x, dim, dim == -1, dtype, Out(dtype))
            for x, dim in each_axis(make, **factors(make))
            for dtype in product_dtypes(make, x)
        ),
        as_dtype(torch.prod),
        lambda make: bad_axes(make, lambda x, dim, out: (x, dim, False, x.dtype, out)),
        no_special_values="whether tiny factors reach 0 before they meet an infinity depends on their order",
    ),
    over_axes("All", torch.all, out=Out(torch.bool)),
    over_axes("Any", torch.any, out=Out(torch.bool)),
    over_axes("Amax", torch.amax, needs_elements=True),
    over_axes("Amin", torch.amin, needs_elements=True),
    over_axes(
        "LogSumExp",
        lambda x, *rest: exactly(torch.logsumexp)(x if x.is_floating_point() else x.float(), *rest),
    ),
    over_all("Max", torch.max),
    over_all("Min", torch.min),
    position_of("ArgMax", torch.argmax),
    position_of("ArgMin", torch.argmin),
    value_and_position("MaxDim", torch.max),
    value_and_position("MinDim", torch.min),
    Entry(
        "Aminmax",
        lambda make: ((*sample, OUT, OUT) for sample in each_axis_set(make, needs_elements=True)),
        lambda x, dims, keep: (x.amin(dims, keep), x.amax(dims, keep)),
        lambda make: [
            *bad_axis_sets(make, lambda x, dims, out: (x, dims, False, out, out.clone())),
            ((make(2, 0), [1], False, make(2), make(2)), "empty on axis 1"),
        ],
    ),
    Entry(
        "AminmaxAll",
        lambda make: ((make(shape), OUT, OUT) for shape in make.shapes),
        lambda x: (x.min(), x.max()),
        lambda make: [((make(2, 0), make(()), make(())), "empty on axis 1")],
    ),
    Entry(
        "AminmaxDim",
        lambda make: (
            (make(shape), dim, dim == 0, OUT, OUT)
            for shape, dim in ([((2, 0, 3), 0)] if make.is_empty else [((9, 37), 0), ((3, 2, 5), -1)])
        ),
        lambda x, dim, keep: (x.amin(dim, keep), x.amax(dim, keep)),
        lambda make: bad_axes(make, lambda x, dim, out: (x, dim, False, out, out.clone())),
    ),
    spread("Std", deviation_and_mean, 1),
    spread("VarCorrection", variance_and_mean, 1),
    spread("VarMean", variance_and_mean, 2),
    spread("StdMeanCorrection", deviation_and_mean, 2),
    Entry(
        "Norm",
        lambda make: ((*sample, OUT) for sample in norm_samples(make)),
        vector_norm,
        bad_norms,
        no_huge_values=SUMS_OVERFLOW,
    ),
    Entry(
        "LinalgVectorNorm",
        lambda make: ((*sample, make.dtype, OUT) for sample in norm_samples(make)),
        vector_norm,
        lambda make: [
            *bad_norms(make, make.dtype),
            (
                (make(3), 2, [0], False, torch.float16, make((), dtype=torch.float16)),
                "cannot hold every value",
            ),
        ],
        no_huge_values=SUMS_OVERFLOW,
    ),
    running_total("Cumsum", torch.cumsum, lambda _: {}, result_dtypes),
    running_total("Cumprod", torch.cumprod, factors, product_dtypes),
    running_extreme("Cummax", torch.cummax),
    running_extreme("Cummin", torch.cummin),
]

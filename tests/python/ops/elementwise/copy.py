"""Fills, copies and casts."""

import torch

from ops.core.entry import OUT, Entry, Out


def rank_nine(make, *rest):
    yield (make([1] * 9), *rest), "rank 9"


def fill(name, value, *arguments):
    return Entry(
        name,
        lambda make: ((make(shape), *arguments, OUT) for shape in make.shapes),
        lambda x, *_: torch.full_like(x, value),
        lambda make: rank_nine(make, *arguments),
        fills=True,
    )


def cast_samples(make):
    for shape in make.shapes:
        for dtype in (
            torch.float32,
            torch.float16,
            torch.bfloat16,
            torch.int32,
            torch.bool,
            torch.complex128,
        ):
            if not make.dtype.is_complex or dtype.is_complex:
                yield make(shape), dtype, Out(dtype)


def cast(x, dtype):
    """PyTorch leaves floats outside an integer's range undefined, and Foothill saturates."""
    if x.is_floating_point() and dtype == torch.int32:
        x = x.double().nan_to_num(0).clamp(-(2**31), 2**31 - 1)
    return x.to(dtype)


def cat_samples(make):
    for shape in filter(None, make.shapes):
        for dim in {0, -1}:
            longer = list(shape)
            longer[dim] *= 2
            yield [make(shape), make(longer), make(shape)], dim, OUT
            yield [make(shape)], dim, OUT


ENTRIES = [
    Entry(
        "FillTensor",
        lambda make: ((make(shape), make(()), OUT) for shape in make.shapes[-2:]),
        lambda x, value: value.expand_as(x),
        lambda make: [((make(2), make(2)), "value has shape [2]")],
        fills=True,
    ),
    fill("One", 1),
    fill("Zero", 0),
    fill("FillScalar", 3, 3),
    Entry(
        "Copy",
        lambda make: ((make(shape), make(shape), OUT) for shape in make.shapes),
        lambda x, source: source.expand_as(x),
        lambda make: [((make(3), make(2, 3)), "does not broadcast")],
        broadcasts=(1,),
    ),
    Entry("Cast", cast_samples, cast, lambda make: [((make(3), torch.int8, make(3)), "but out has dtype")]),
    Entry(
        "Cat",
        cat_samples,
        torch.cat,
        lambda make: [
            (([], 0, make(0)), "empty list"),
            (([make(2)], 1, make(2)), "no axis"),
            (([make(2, 2), make(2, 3)], 0, make(4, 2)), "may differ on axis 0 only"),
        ],
    ),
    Entry(
        "Stack",
        lambda make: (
            ([make(shape) for _ in range(count)], dim, OUT)
            for shape in make.shapes
            if len(shape) < 8
            for count, dim in [(3, 0), (2, -1), (1, len(shape) // 2)]
        ),
        torch.stack,
        lambda make: [
            (([], 0, make(0)), "empty list"),
            (([make(2), make(3)], 0, make(2, 2)), "tensors[1] has shape [3]"),
            (([make(2)], 2, make(1, 2)), "no axis"),
            (([make(*[1] * 8)], 0, make(*[1] * 8)), "must have rank 9"),
        ],
    ),
]

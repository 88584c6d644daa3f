"""Operators that put elements in other places, and Arange."""

import math

import torch

from ops.core.entry import OUT, Entry, Out

HUGE = 2**63 - 1


def arange_samples(make):
    ranges = [(3, 3, 1)] if make.is_empty else [(0, 100, 1), (120, 5, -7), (1, 2, HUGE), (0, 70001, 1)]
    if make.is_float and not make.is_empty:
        ranges += [(0.5, 7.1, 0.3), (1, -2, -0.125)]
    if not make.is_empty:
        ranges += [(0, 4, 1.0), (9.0, 2.0, -3.0)]
    return ((*numbers, Out(make.dtype)) for numbers in ranges)


def arange(*numbers):
    if any(isinstance(number, float) for number in numbers):
        return torch.arange(*numbers, dtype=torch.float64)
    return torch.tensor(range(*numbers), dtype=torch.int64)


def permute_samples(make):
    for shape in make.shapes:
        yield make(shape), [-1 - axis for axis in range(len(shape))], OUT
        yield make(shape), torch.randperm(len(shape)).tolist(), OUT
    yield make(9, 9), [1, 0], OUT


def slice_samples(make):
    for shape in filter(None, make.shapes):
        for bounds in [(1, HUGE, 2), (-HUGE - 1, -1, 1), (0, HUGE, 1), (2, 1, 1), (-1, HUGE, HUGE)]:
            yield make(shape), -1, *bounds, OUT
        yield make(shape), 0, 1, 30, 3, OUT


def repeat_samples(make):
    for shape in make.shapes:
        for repeats in ([2] * len(shape), [1] * len(shape), [3, *[1] * len(shape)][:8], [0] * len(shape)):
            yield make(shape), repeats, OUT


def interleave_samples(make):
    for shape in filter(None, make.shapes):
        for repeats, dim in [(2, -1), (3, 0), (1, 0), (0, -1)]:
            yield make(shape), repeats, dim, repeats * shape[dim], OUT


def roll_samples(make):
    for shape in make.shapes:
        yield make(shape), [-5], [], OUT
        if shape:
            yield make(shape), [1], [-1], OUT
            yield make(shape), [2**61, -4, 2], [0, -1, 0], OUT


def pad_samples(make):
    for shape in make.shapes:
        yield make(shape), [1, 0] * len(shape), make.number(1.5), OUT
        if shape:
            yield make(shape), [2, 40], make.number(0), OUT
        if shape and shape[-1]:
            yield make(shape), [-1, 1], make.number(1), OUT
            yield make(shape), [3, -shape[-1]], make.number(1), OUT


def triangle(name, reference):
    return Entry(
        name,
        lambda make: (
            (make(shape), diagonal, OUT)
            for shape in make.shapes
            if len(shape) >= 2
            for diagonal in (0, 1, -2, 66, HUGE, -HUGE - 1)
        ),
        lambda x, diagonal: reference(x, max(min(diagonal, 1000), -1000)),
        lambda make: [((make(3), 0, make(3)), "must have a rank from 2")],
    )


def range_samples(make):
    ranges = [(3, 3, 1), (0, 99, 3), (120, 5, -7), *([(0.5, 2, 0.25)] if make.is_float else [])]
    return ((*numbers, Out(make.dtype)) for numbers in ranges)


def logspace_samples(make):
    for start, end, steps, base in [(0, 6, 7, 2.0), (2, -1, 4, 10.0), (1.5, 9, 1, 4.0), (0, 3, 9, 1.5)]:
        yield start, end, 0 if make.is_empty else steps, base, Out(make.dtype)


def matrices(make):
    return [
        make(shape) for shape in ([(0, 3), (3, 0)] if make.is_empty else [(4, 4), (1, 5), (14, 3), (8, 1)])
    ]


ENTRIES = [
    Entry(
        "Arange",
        arange_samples,
        arange,
        lambda make: [
            ((0, 3, 0, make(3)), "step is 0"),
            ((0, 3, -1, make(3)), "away from end"),
            ((0, math.inf, 1, make(3)), "end is not finite"),
            ((0, 4, 1, make(3)), "shape [4]"),
            ((-HUGE - 1, HUGE, 1, make(3)), "shape [18446744073709551615]"),
            ((0, 3, 1j, make(3)), "step has dtype complex"),
        ],
    ),
    Entry(
        "Linspace",
        lambda make: (
            (start, end, steps, Out(make.dtype))
            for start, end in [(2, 66), (96, 0.0), (3, 3), *([(-0.3, 1e3)] if make.is_float else [])]
            for steps in ([0] if make.is_empty else [1, 2, 5, 33, 4097])
        ),
        lambda start, end, steps: torch.linspace(start, end, steps, dtype=torch.float64),
        lambda make: [((0, 1, -1, make(0)), "steps is -1"), ((0, math.nan, 2, make(2)), "end is not finite")],
    ),
    Entry(
        "Eye",
        lambda make: (
            (n, m, Out(make.dtype))
            for n, m in ([(0, 3), (3, 0)] if make.is_empty else [(4, 4), (1, 5), (70, 3)])
        ),
        torch.eye,
        lambda make: [((-1, 2, make(0, 2)), "neither may be negative"), ((2, 3, make(3, 2)), "shape [2, 3]")],
    ),
    Entry(
        "Permute",
        permute_samples,
        torch.permute,
        lambda make: [
            ((make(2, 2), [0], make(2, 2)), "dims has 1 values"),
            ((make(2, 2), [0, -2], make(2, 2)), "axis 0 twice"),
            ((make(2, 2), [0, 2], make(2, 2)), "no axis"),
            ((make(2, 2), [0, 1], make(2, 2, dtype=torch.int8)), "must have that of self"),
        ],
    ),
    Entry(
        "Slice",
        slice_samples,
        lambda x, dim, start, end, step: x.movedim(dim, 0)[max(start, -999) : end : min(step, 999)].movedim(
            0, dim
        ),
        lambda make: [((make(3), 0, 0, 3, 0, make(3)), "must be positive")],
    ),
    Entry(
        "Repeat",
        repeat_samples,
        torch.Tensor.repeat,
        lambda make: [
            ((make(2, 2), [1], make(2, 2)), "repeats has 1 values"),
            ((make(2), [-1], make(2)), "negative"),
            ((make(2), [HUGE], make(2)), "overflow"),
        ],
    ),
    Entry(
        "RepeatInterleaveIntWithDim",
        interleave_samples,
        lambda x, repeats, dim, _: x.repeat_interleave(repeats, dim),
        lambda make: [
            ((make(2), -1, 0, 2, make(2)), "negative"),
            ((make(2), 2, 0, 5, make(4)), "outputSize is 5"),
            ((make(2), HUGE, 0, 2, make(2)), "overflow"),
        ],
    ),
    Entry(
        "Flip",
        lambda make: (
            (make(shape), dims, OUT)
            for shape in make.shapes
            for dims in ([-1], list(range(0, len(shape), 2)))
        ),
        torch.flip,
        lambda make: [((make(2), [0, -1], make(2)), "axis 0 twice"), ((make(2), [1], make(2)), "no axis")],
    ),
    Entry(
        "Roll",
        roll_samples,
        torch.roll,
        lambda make: [
            ((make(2), [1, 1], [0], make(2)), "shifts has 2"),
            ((make(2), [1], [1], make(2)), "no axis"),
        ],
    ),
    Entry(
        "ConstantPadNd",
        pad_samples,
        torch.constant_pad_nd,
        lambda make: [
            ((make(2), [1], 0, make(3)), "must have pairs"),
            ((make(2), [-3, 4], 0, make(3)), "cuts more"),
            ((make(2), [HUGE, HUGE], 0, make(0)), "overflow"),
        ],
    ),
    triangle("Tril", torch.tril),
    triangle("Triu", torch.triu),
    Entry(
        "Range",
        range_samples,
        lambda start, end, step: torch.arange(start, end + step / 8, step, dtype=torch.float64),
        lambda make: [
            ((0, 3, 0, make(3)), "step is 0"),
            ((0, 3, -1, make(3)), "away from end"),
            ((0, math.inf, 1, make(3)), "end is not finite"),
            ((0, 3, 1, make(3)), "one element and 3 more"),
            ((-HUGE - 1, HUGE, 1, make(0, dtype=torch.int64)), "18446744073709551615 more"),
        ],
    ),
    Entry(
        "LogSpace",
        logspace_samples,
        lambda *arguments: torch.logspace(*arguments, dtype=torch.float64),
        lambda make: [
            ((0, 1, -1, 2.0, make(0)), "steps is -1"),
            ((math.nan, 1, 2, 2.0, make(2)), "start is not finite"),
        ],
    ),
    Entry(
        "Trace",
        lambda make: ((x, OUT if make.is_float else Out(torch.int64)) for x in matrices(make)),
        lambda x: x.diagonal().sum(),
        lambda make: [((make(3), make(())), "must have rank 2")],
        no_huge_values="whether a sum of huge terms overflows depends on their order",
    ),
    Entry(
        "FillDiagonal",
        lambda make: (
            (x, make.number(1), number != 1, OUT)
            for number, x in enumerate([make(2, 2, 2), make(9, 2), *matrices(make)])
        ),
        torch.Tensor.fill_diagonal_,
        lambda make: [((make(3), 1, False), "rank from 2"), ((make(2, 2, 3), 1, False), "must be equal")],
    ),
    Entry(
        "ChannelShuffle",
        lambda make: (
            (make(0 if make.is_empty else 2, *shape), groups, OUT)
            for shape, groups in [((6, 5), 2), ((12, 2, 3), 4), ((3, 2), 3)]
        ),
        lambda x, groups: x.unflatten(1, (groups, x.shape[1] // groups)).transpose(1, 2).flatten(1, 2),
        lambda make: [
            *(((make(1, 4, 2), groups, make(1, 4, 2)), f"groups is {groups}") for groups in (0, 3)),
            ((make(1, 4), 2, make(1, 4)), "rank from 3"),
        ],
    ),
]

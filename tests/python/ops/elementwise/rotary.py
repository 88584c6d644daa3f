"""The rotary position embedding."""

from dataclasses import replace

import torch

from ops.core.backward import backward_of
from ops.core.entry import OUT, Entry, Out
from ops.elementwise.gating import doubled
from ops.gemm.matmul import SUMS_OVERFLOW, unit


def rotary(x, cos, sin, mode, rotate=None):
    if rotate is not None:
        return x * cos + x @ rotate * sin
    if mode == 2:
        halves = zip(*(each.expand(x.shape).chunk(2, -1) for each in (x, cos, sin)), strict=True)
        return torch.cat([rotary(*half, 0) for half in halves], -1)
    if mode == 3:
        return rotary(torch.cat([x[..., ::2], x[..., 1::2]], -1), cos, sin, 0)
    if mode == 0:
        a, b = x.chunk(2, -1)
        return x * cos + torch.cat([-b, a], -1) * sin
    return x * cos + torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2) * sin


def modes_for(x):
    return (0, 1, 2, 3) if x.shape[-1] % 4 == 0 and x.shape[-1] > 0 else (0, 1, 3)


def with_quarters(make):
    for x, _ in doubled(make, [-1]):
        yield x
        yield make(*x.shape[:-1], 2 * x.shape[-1])


def with_shared_factors(make):
    for x in with_quarters(make):
        yield x, make(x.shape), make(x.shape[-1]), 0, OUT
        yield x, make(x.shape[1:]), make(*x.shape[:-1], 1), 1, OUT
        yield x, make(x.shape[-1]), make(x.shape), modes_for(x)[-1], OUT
        yield x, make(x.shape), make(x.shape[1:]), modes_for(x)[-2], OUT


def with_matrices(make):
    for shape in [(2, 0), (0, 4)] if make.is_empty else [(6,), (2, 3, 10)]:
        for rotate in (unit(make, shape[-1], shape[-1]), None):
            yield unit(make, *shape), unit(make, *shape), unit(make, shape[-1]), 1, rotate, OUT


def in_place_samples(*modes):
    def samples(make):
        tokens = 0 if make.is_empty else 5
        for mode in modes:
            for layout, width, leading in [(1, 8, (2, tokens)), (4, 72, (tokens,)), (4, 76, (tokens,))]:
                factors = [make(*leading, 1, min(width, 72)) for _ in range(2)]
                yield (
                    make(*leading, 3, width),
                    OUT,
                    Out(initial=make(*leading, 2, width)),
                    *factors,
                    layout,
                    *mode,
                )

    return samples


def rotary_in_place(query, key, cos, sin, _, mode="half"):
    width, count = cos.shape[-1], 2 if mode == "quarter" else 1

    def turned(x):
        parts = zip(*(each.chunk(count, -1) for each in (x[..., :width], cos, sin)), strict=True)
        return torch.cat([*(rotary(*part, int(mode == "interleave")) for part in parts), x[..., width:]], -1)

    return turned(query), turned(key)


def bad_in_place(make, *mode):
    def call(width=4, layout=4):
        return make(2, 3, 4), make(2, 1, 4), make(2, 1, width), make(2, 1, width), layout, *mode

    return [
        (call(layout=5), "layout is 5"),
        (call(layout=1), "must have rank 4"),
        (call(width=3), "a multiple of 2"),
        (call(width=6), "longer last axis"),
    ]


ROTARY = Entry(
    "RotaryPositionEmbedding",
    lambda make: (
        (x, make(x.shape), make(x.shape), mode, OUT) for x in with_quarters(make) for mode in modes_for(x)
    ),
    rotary,
    lambda make: [
        ((make(3), make(3), make(3), 0, make(3)), "even extent"),
        ((make(4), make(2), make(4), 0, make(4)), "does not broadcast"),
        ((make(4), make(4), make(4), 4, make(4)), "mode is 4"),
        ((make(6), make(6), make(6), 2, make(6)), "a multiple of 4"),
    ],
    broadcasts=(1, 2),
)

ENTRIES = [
    ROTARY,
    Entry(
        "RotaryPositionEmbeddingV2",
        lambda make: (each for each in with_matrices(make) if make.dtype != torch.float64 or each[4] is None),
        rotary,
        lambda make: [((make(4), make(4), make(4), 0, make(4, 2), make(4)), "rotate has shape [4, 2]")],
        no_huge_values=SUMS_OVERFLOW,
    ),
    replace(
        backward_of(
            replace(ROTARY, samples=with_shared_factors),
            lambda grad, x, cos, sin, mode, _: (grad, cos, sin, x, mode, OUT, OUT, OUT),
            lambda make: [
                ((make(4), make(4), make(4), make(2), 0, make(4), make(4), make(4)), "x has shape [2]"),
                ((make(4), make(4), make(4), make(4), 0, make(4), make(4), make(2)), "dsinOut has shape [2]"),
            ],
        ),
        name="RotaryPositionEmbeddingGrad",
    ),
    Entry(
        "TurnedByHalves",
        in_place_samples(()),
        rotary_in_place,
        bad_in_place,
        in_place_name="ApplyRotaryPosEmb",
    ),
    Entry(
        "TurnedByMode",
        in_place_samples(("half",), ("interleave",), ("quarter",)),
        rotary_in_place,
        lambda make: [
            *bad_in_place(make, "half"),
            (bad_in_place(make, "third")[1][0], 'rotaryMode is "third"'),
        ],
        in_place_name="ApplyRotaryPosEmbV2",
    ),
]

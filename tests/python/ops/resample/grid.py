"""Grid sampling, and the grid of an affine map."""

import itertools

import torch

from ops.core.backward import backward_of
from ops.core.entry import OUT, Entry

ATEN = torch.ops.aten


def grid_sampler(axes, reference):
    def samples(make):
        modes = itertools.product(range(3 if axes == 2 else 2), range(3))
        for turn, (interpolation, padding) in enumerate(modes):
            batch = 0 if make.is_empty else 2
            x = make([batch, 5, *[3, 4, 5][-axes:]], low=-1, high=1)
            # Coordinates are exact in every dtype, and many lie on an edge or between two elements.
            grid = make([batch, *[2, 3, 7][-axes:], axes], low=-28, high=28).round() / 16
            yield x, grid, interpolation, padding, turn % 2 == 0, OUT

    def bad(make):
        x, grid = make([1] * (axes + 2)), make([1] * (axes + 1) + [axes])
        yield (x, grid, 5 - axes, 0, False, x.clone()), f"interpolationMode is {5 - axes}"
        yield (x, grid, 0, 3, False, x.clone()), "paddingMode is 3"
        yield (x, grid[..., :1], 0, 0, False, x.clone()), f"a last extent of {axes}"
        yield (x[..., :0], grid, 0, 0, False, x.clone()), "width of 0"

    def bad_backward(make):
        x, grid = make([1] * (axes + 2)), make([1] * (axes + 1) + [axes])
        yield (grid, x, grid, 0, 0, False, [True, False], x.clone(), None), "the forward result has"
        yield (x, x, grid, 0, 0, False, [True], x.clone(), None), "outputMask has 1 values"

    reason = "PyTorch has no one answer for a coordinate that is not finite; test_images.py has ours"
    forward = Entry(f"GridSampler{axes}D", samples, reference, bad, no_special_values=reason)
    return forward, backward_of(
        forward, lambda grad, *arguments: (grad, *arguments[:-1], [True, True], OUT, OUT), bad_backward
    )


def affine_samples(make):
    for size, aligns in [([3, 4, 37], False), ([1, 1, 5], True), ([2, 3, 1, 4], False), ([2, 3, 2, 4], True)]:
        batch = 0 if make.is_empty else 2
        yield make(batch, len(size) - 1, len(size)), [batch, *size], aligns, OUT


ENTRIES = [
    *grid_sampler(2, ATEN.grid_sampler_2d),
    *grid_sampler(3, ATEN.grid_sampler_3d),
    Entry(
        "AffineGrid",
        affine_samples,
        ATEN.affine_grid_generator,
        lambda make: [
            ((make(1, 2, 3), [1, 1, 2], False, make(1, 2, 2, 2)), "must have 4 or 5"),
            ((make(1, 2, 2), [1, 1, 2, 2], False, make(1, 2, 2, 2)), "size asks for shape [1, 2, 3]"),
            ((make(1, 2, 3), [1, 1, -2, 2], False, make(1, 2, 2, 2)), "the result has shape [1, -2, 2, 2]"),
        ],
        no_special_values="whether an infinity meets a coordinate of exactly 0 depends on rounding",
    ),
]

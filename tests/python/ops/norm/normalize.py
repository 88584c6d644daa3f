"""Normalisations, against their formulas in float64."""

import dataclasses
import math

import torch

from ops.core.backward import backward_of
from ops.core.entry import OUT, Entry, Out
from ops.reduce.reduce import exactly

EPSILON = 1e-5
SQUARES_OVERFLOW = "whether a sum of huge terms or their squares overflows depends on its order and width"


def layers(make):
    """Shapes, with the last extents to normalise over."""
    return [(shape, shape[-axes:]) for shape in make.shapes for axes in (1, 2) if len(shape) >= axes]


def statistic(make):
    return Out(torch.float64 if make.dtype == torch.float64 else torch.float32)


def normalized(x, axes, weight, bias, eps, centres=True):
    dims = list(range(-axes, 0))
    mean = x.mean(dims, True)
    centred = x - mean if centres else x
    rstd = (centred.square().mean(dims, True) + eps).rsqrt()
    return centred * rstd * (1 if weight is None else weight) + (0 if bias is None else bias), mean, rstd


def weights_and_biases(make, shape):
    return [(make(shape), make(shape)), (None, None), (make(shape), None), (None, make(shape))]


def group_samples(make):
    if make.is_empty:
        sizes = [((0, 4, 3), 2), ((2, 4, 0), 2), ((2, 0, 3), 1)]
    else:
        sizes = [((2, 6, 5, 7), 3), ((3, 8), 2), ((1, 4, 67), 4), ((2, 4, 2, 1, 2, 1, 2, 3), 1)]
    for shape, groups in sizes:
        for weight, bias in weights_and_biases(make, shape[1:2]):
            extents = (*shape[:2], math.prod(shape[2:]))
            yield make(shape), weight, bias, *extents, groups, EPSILON, OUT, *[statistic(make)] * 2


def group_norm(x, weight, bias, batch, channels, area, groups, eps):
    grouped = (groups, channels // groups, 1)
    weight, bias = (None if each is None else each.reshape(grouped) for each in (weight, bias))
    out, mean, rstd = normalized(x.reshape(batch, *grouped[:2], area), 2, weight, bias, eps)
    return out.reshape(x.shape), mean.reshape(batch, groups), rstd.reshape(batch, groups)


def rms_norm(x, gamma, eps):
    out, _, rstd = normalized(x, gamma.dim(), gamma, None, eps, centres=False)
    return out, rstd


def masked_gradients(weight, bias, dtype):
    """The mask and the outputs."""
    mask = [True, weight is not None, bias is not None]
    return mask, OUT, *(Out(dtype) if is_wanted else None for is_wanted in mask[1:])


def layer_norm_backward(grad, x, layer, weight, bias, _eps, _out, mean, rstd):
    return grad, x, layer, mean, rstd, weight, bias, *masked_gradients(weight, bias, mean.dtype)


def group_norm_backward(grad, x, weight, bias, batch, channels, area, groups, _eps, _out, mean, rstd):
    return (
        grad,
        x,
        mean,
        rstd,
        weight,
        batch,
        channels,
        area,
        groups,
        *masked_gradients(weight, bias, mean.dtype),
    )


def bad_layer_norm_backward(make):
    x, row, column = make(2, 3), make(2, 1), make(3)
    good = [x, x, [3], row, row, column, column, [True] * 3, make(2, 3), make(3), make(3)]
    for position, value, cause in [
        (0, column, "gradOut has shape [3]"),
        (2, [2], "normalizedShape is [2]"),
        (3, column, "mean has shape [3]"),
        (4, column, "rstd has shape [3]"),
        (5, row, "weight has shape [2, 1]"),
        (6, row, "bias has shape [2, 1]"),
        (7, [True], "outputMask has 1 values"),
        (9, row, "gradWeight has shape [2, 1]"),
    ]:
        yield [*good[:position], value, *good[position + 1 :]], cause


LAYER_NORM = Entry(
    "LayerNorm",
    lambda make: (
        (make(shape), list(layer), weight, bias, EPSILON, OUT, *[statistic(make)] * 2)
        for shape, layer in layers(make)
        for weight, bias in weights_and_biases(make, layer)
    ),
    exactly(lambda x, layer, *rest: normalized(x, len(layer), *rest)),
    lambda make: [
        ((make(2, 3), [2], None, None, EPSILON, make(2, 3), None, None), "normalizedShape is [2]"),
        ((make(2, 3), [], None, None, EPSILON, make(2, 3), None, None), "normalizedShape is []"),
        ((make(2, 3), [1] * 9, None, None, EPSILON, make(2, 3), None, None), "normalizedShape is [1, 1"),
        ((make(2, 3), [3], make(2), None, EPSILON, make(2, 3), None, None), "weight has shape [2]"),
        ((make(2, 3), [3], None, None, EPSILON, make(2, 3), make(3), None), "meanOut has shape [3]"),
    ],
    no_huge_values=SQUARES_OVERFLOW,
)

GROUP_NORM = Entry(
    "GroupNorm",
    group_samples,
    exactly(group_norm),
    lambda make: [
        ((make(2, 4, 3), None, None, *sizes, EPSILON, make(2, 4, 3), None, None), cause)
        for sizes, cause in [
            ((2, 4, 3, 3), "groups is 3"),
            ((2, 4, 3, 0), "groups is 0"),
            ((2, 4, 2**62, 2), "N, C and HxW are"),
        ]
    ],
    no_huge_values=SQUARES_OVERFLOW,
)

RMS_NORM = Entry(
    "RmsNorm",
    lambda make: ((make(shape), make(layer), EPSILON, OUT, statistic(make)) for shape, layer in layers(make)),
    exactly(rms_norm),
    lambda make: [
        ((make(2, 3), make(2), EPSILON, make(2, 3), make(2)), "the shape of gamma is [2]"),
        ((make(2, 3), make(3), EPSILON, make(2, 3), make(3)), "rstdOut has shape [3]"),
    ],
    no_huge_values=SQUARES_OVERFLOW,
)

ENTRIES = [
    LAYER_NORM,
    dataclasses.replace(LAYER_NORM, name="FastLayerNorm"),
    backward_of(LAYER_NORM, layer_norm_backward, bad_layer_norm_backward),
    GROUP_NORM,
    backward_of(
        dataclasses.replace(GROUP_NORM, samples=lambda make: list(group_samples(make))[::3]),
        group_norm_backward,
        lambda make: [
            (
                (
                    make(2, 4, 3),
                    make(2, 4, 3),
                    mean,
                    make(2, 2),
                    None,
                    2,
                    4,
                    3,
                    groups,
                    [True, False, False],
                    make(2, 4, 3),
                    None,
                    None,
                ),
                cause,
            )
            for mean, groups, cause in [
                (make(2, 2), 3, "groups is 3"),
                (make(2, 4), 2, "mean has shape [2, 4]"),
            ]
        ],
    ),
    RMS_NORM,
    dataclasses.replace(
        backward_of(
            RMS_NORM,
            lambda grad, x, gamma, _eps, _out, rstd: (grad, x, rstd, gamma, OUT, Out(rstd.dtype)),
            lambda make: [
                (
                    (make(2, 3), make(2, 3), make(2), make(2), make(2, 3), make(2)),
                    "the shape of gamma is [2]",
                ),
                ((make(2, 3), make(2, 3), make(3), make(3), make(2, 3), make(3)), "rstd has shape [3]"),
                ((make(3), make(2, 3), make(2), make(3), make(2, 3), make(3)), "dy has shape [3]"),
            ],
        ),
        name="RmsNormGrad",
    ),
    Entry(
        "AddRmsNorm",
        lambda make: (
            (make(shape), make(shape), make(layer), EPSILON, OUT, statistic(make), OUT)
            for shape, layer in layers(make)
        ),
        exactly(lambda a, b, gamma, eps: (*rms_norm(a + b, gamma, eps), a + b)),
        lambda make: [
            ((make(2, 3), make(3), make(3), EPSILON, make(2, 3), make(2), make(2, 3)), "x2 has shape [3]")
        ],
        no_huge_values=SQUARES_OVERFLOW,
    ),
]

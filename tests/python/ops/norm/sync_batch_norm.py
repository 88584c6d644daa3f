"""The pieces of batch normalisation over several devices, against their formulas in float64."""

import torch

from ops.core.entry import OUT, Entry
from ops.loss.elementwise import OTHER_STEPS, in_float64
from ops.norm.normalize import EPSILON

COUNTS = [4, 0, 7]


def inputs(make):
    """Long images, none and short ones, each with a maker of values for its channels."""
    for shape in [(0, 3, 2), (2, 0, 3)] if make.is_empty else [(2, 3, 37), (9, 4), (3, 2, 2, 3)]:
        yield make(shape, low=-1, high=1), lambda count=shape[1]: make(count, low=0.5, high=1.5)


def by_channel(x):
    return x.movedim(1, -1).flatten(0, -2)


def statistics(x, eps):
    mean = by_channel(x).mean(0)
    return mean, ((by_channel(x) - mean).square().mean(0) + eps).rsqrt()


def normalized(x, weight, bias, mean, invstd, _eps):
    y = (x.movedim(1, -1) - mean) * invstd
    return (y if weight is None else y * weight + bias).movedim(-1, 1)


def gradient_sums(grad, x, mean, invstd, *_):
    total, dot = by_channel(grad).sum(0), (by_channel(grad) * (by_channel(x) - mean)).sum(0)
    return total, dot, dot * invstd, total


def input_gradient(grad, x, mean, invstd, weight, total, dot, counts):
    centred = x.movedim(1, -1) - mean
    slope = grad.movedim(1, -1) - (total + centred * invstd**2 * dot) / counts.sum()
    return (slope * invstd * (1 if weight is None else weight)).movedim(-1, 1)


def from_moments(_x, means, invstds, _mean, _variance, _momentum, eps, counts):
    shares = counts[:, None].double() / counts.sum()
    mean = (means * shares).sum(0)
    return mean, ((invstds**-2 - eps + (means - mean).square()) * shares).sum(0).add(eps).rsqrt()


def from_sums(sums, squares, counts, _mean, _variance, _momentum, eps):
    mean = sums.sum(0) / counts.sum()
    return mean, (squares.sum(0) / counts.sum() - mean.square() + eps).rsqrt()


def gathered(make):
    """Two statistics for each device and channel, and the counts."""
    channels = 0 if make.is_empty else 5
    for dtype in torch.int32, torch.float32:
        yield (
            make(3, channels, low=-1, high=1),
            make(3, channels, low=1, high=3),
            torch.tensor(COUNTS, dtype=dtype),
        )


def piece(name, samples, reference, bad):
    return Entry(name, samples, in_float64(reference), bad, no_special_values=OTHER_STEPS)


ENTRIES = [
    piece(
        "BatchNormStats",
        lambda make: ((x, EPSILON, OUT, OUT) for x, _ in inputs(make)),
        statistics,
        lambda make: [((make(3), EPSILON, make(3), make(3)), "must have a rank from 2")],
    ),
    piece(
        "BatchNormReduce",
        lambda make: ((x, OUT, OUT) for x, _ in inputs(make)),
        lambda x: (by_channel(x).sum(0), by_channel(x).square().sum(0)),
        lambda make: [((make(2, 3), make(3), make(2)), "squareSum has shape [2]")],
    ),
    piece(
        "BatchNormElemt",
        lambda make: (
            (x, *((each(), each()) if x.dim() > 2 else (None, None)), each(), each(), EPSILON, OUT)
            for x, each in inputs(make)
        ),
        normalized,
        lambda make: [
            ((make(2, 3), None, None, make(2), make(3), EPSILON, make(2, 3)), "mean has shape [2]")
        ],
    ),
    piece(
        "BatchNormReduceBackward",
        lambda make: (
            (make(x.shape, low=-1, high=1), x, each(), each(), None, True, True, True, *[OUT] * 4)
            for x, each in inputs(make)
        ),
        gradient_sums,
        lambda make: [
            (
                (make(3), make(2, 3), make(3), make(3), None, *[False] * 3, *[None] * 4),
                "gradOut has shape [3]",
            )
        ],
    ),
    piece(
        "BatchNormElemtBackward",
        lambda make: (
            (
                make(x.shape),
                x,
                each(),
                each(),
                each() if x.dim() > 2 else None,
                each(),
                each(),
                torch.tensor(COUNTS),
                OUT,
            )
            for x, each in inputs(make)
        ),
        input_gradient,
        lambda make: [
            (
                (make(2, 3), make(2, 3), *[make(3)] * 5, torch.tensor([True]), make(2, 3)),
                "counter has dtype bool",
            )
        ],
    ),
    piece(
        "BatchNormGatherStatsWithCounts",
        lambda make: (
            (make(2, mean.shape[1]), mean, invstd, None, None, 0.1, EPSILON, counts, OUT, OUT)
            for mean, invstd, counts in gathered(make)
        ),
        from_moments,
        lambda make: [
            (
                (
                    make(2, channels),
                    make(3, 4),
                    make(3, 4),
                    None,
                    None,
                    0.1,
                    EPSILON,
                    make(devices),
                    make(4),
                    make(4),
                ),
                cause,
            )
            for channels, devices, cause in [
                (5, 3, "the channels of input need"),
                (4, 2, "counts has shape [2]"),
            ]
        ],
    ),
    piece(
        "SyncBatchNormGatherStats",
        lambda make: ((*given, None, None, 0.1, EPSILON, OUT, OUT) for given in gathered(make)),
        from_sums,
        lambda make: [
            (
                (make(3, 4), make(3, 5), make(3), None, None, 0.1, EPSILON, make(4), make(4)),
                "totalSquareSum has shape [3, 5]",
            )
        ],
    ),
]

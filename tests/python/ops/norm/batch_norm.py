"""Batch normalisation, against its formula in float64."""

from ops.core.entry import OUT, Entry
from ops.norm.normalize import EPSILON, SQUARES_OVERFLOW, statistic, weights_and_biases
from ops.reduce.reduce import exactly


def samples(make):
    for shape in (
        [(0, 3, 2), (2, 0, 3)]
        if make.is_empty
        else [(9, 4), (3, 5, 37), (2, 3, 7, 7), (2, 2, 300), (2, 2, 3, 1, 4)]
    ):
        for weights in weights_and_biases(make, shape[1]):
            outputs = OUT, statistic(make), statistic(make)
            yield make(shape), *weights, None, None, True, 0.1, EPSILON, *outputs
            yield (
                make(shape),
                *weights,
                make(shape[1]),
                make(shape[1], low=0.5),
                False,
                0.1,
                EPSILON,
                *outputs,
            )


def batch_norm(x, weight, bias, mean, variance, is_training, _, eps):
    x = x.movedim(1, -1)
    if is_training:
        mean = x.flatten(0, -2).mean(0)
        variance = (x - mean).square().flatten(0, -2).mean(0)
    invstd = (variance + eps).rsqrt()
    y = (x - mean) * invstd * (1 if weight is None else weight) + (0 if bias is None else bias)
    return y.movedim(-1, 1), mean, invstd


ENTRIES = [
    Entry(
        "BatchNorm",
        samples,
        exactly(batch_norm),
        lambda make: [
            ((make(3), *[None] * 4, True, 0.1, EPSILON, make(3), None, None), "must have a rank from 2"),
            (
                (make(2, 3), make(2), *[None] * 3, True, 0.1, EPSILON, make(2, 3), None, None),
                "weight has shape [2]",
            ),
            (
                (make(2, 3), None, None, make(3), make(4), True, 0.1, EPSILON, make(2, 3), None, None),
                "runningVar",
            ),
        ],
        no_special_values=f"{SQUARES_OVERFLOW}, and as in PyTorch the mean is folded into the bias",
    ),
]

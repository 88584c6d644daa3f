"""Batch normalisation, against its formula in float64."""

from ops.core.backward import backward_of
from ops.core.entry import OUT, Entry
from ops.norm.normalize import EPSILON, SQUARES_OVERFLOW, masked_gradients, statistic, weights_and_biases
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


def differentiated_samples(make):
    """Long images, short ones and none. Autograd must not see the running statistics, so they are a tuple."""
    shapes = [(0, 3, 2), (2, 0, 3)] if make.is_empty else [(3, 5, 37), (9, 4), (4, 3, 2, 3), (2, 2, 7, 7)]
    for index, shape in enumerate(shapes):
        weights = weights_and_biases(make, shape[1])
        running = make(shape[1]), make(shape[1], low=0.5)
        for is_training, chosen in (True, weights[index]), (False, weights[0]):
            if not (is_training and shape[0] == 0):
                yield make(shape), *chosen, running, is_training, OUT, statistic(make), statistic(make)


def differentiated(x, weight, bias, running, is_training):
    return batch_norm(x, weight, bias, *(each.double() for each in running), is_training, 0, EPSILON)


def batch_norm_backward(grad, x, weight, bias, running, is_training, _out, mean, invstd):
    statistics = (None, None, mean, invstd) if is_training else (*running, None, None)
    return grad, x, weight, *statistics, is_training, EPSILON, *masked_gradients(weight, bias, mean.dtype)


def bad_batch_norm_backward(make):
    x, column = make(2, 3), make(3)
    good = [x, x, column, None, None, column, column, True, EPSILON, [True] * 3, make(2, 3), make(3), make(3)]
    for position, value, cause in [
        (0, column, "gradOut has shape [3]"),
        (2, make(2), "weight has shape [2]"),
        (6, make(2), "saveInvstd has shape [2]"),
        (9, [True], "outputMask has 1 values"),
        (11, make(2), "gradWeight has shape [2]"),
    ]:
        yield [*good[:position], value, *good[position + 1 :]], cause


ENTRIES = [
    backward_of(
        Entry("BatchNorm", differentiated_samples, exactly(differentiated), None),
        batch_norm_backward,
        bad_batch_norm_backward,
    ),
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

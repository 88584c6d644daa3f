"""Convolution and its gradients. Filters are small, so that the usual tolerance covers a sum's rounding."""

from dataclasses import replace

import torch

from ops.core.backward import backward_of
from ops.core.entry import OUT, Entry

# Input, weight, stride, padding, dilation, output padding (None unless transposed) and groups.
CASES = [
    ((2, 3, 9), (4, 3, 3), [1], [1], [1], None, 1),
    ((2, 6, 40), (6, 1, 4), [1], [0], [1], None, 6),
    ((1, 2, 360), (3, 2, 330), [3], [5], [1], None, 1),
    ((1, 37, 9, 37), (13, 37, 3, 3), [1, 1], [1, 1], [1, 1], None, 1),
    ((1, 2, 5, 31), (263, 2, 3, 3), [1, 1], [1, 1], [1, 1], None, 1),
    ((2, 3, 21, 75), (8, 3, 7, 7), [2, 2], [3, 3], [1, 1], None, 1),
    ((2, 4, 8, 11), (6, 2, 2, 3), [2, 1], [0, 9], [3, 2], None, 2),
    ((3, 8, 5, 7), (8, 4, 1, 1), [1, 1], [0, 0], [1, 1], None, 2),
    ((1, 2, 40, 41), (2, 2, 3, 3), [1], [1], [1], None, 1),
    ((2, 2, 4, 5, 6), (3, 2, 2, 3, 2), [1, 2, 1], [1, 1, 0], [2, 1, 1], None, 1),
    ((2, 3, 70, 45), (6, 1, 3, 5), [1, 1], [1, 2], [2, 1], None, 3),
    ((1, 2, 33, 67), (2, 1, 3, 3), [3, 2], [7, 1], [1, 2], None, 2),
    ((1, 1, 1, 1), (1, 1, 1, 1), [1, 1], [0, 0], [1, 1], None, 1),
    ((2, 3, 50), (3, 4, 5), [3], [0], [1], [0], 1),
    ((1, 2, 7), (2, 3, 2), [5], [1], [1], [3], 1),
    ((2, 4, 5, 19), (4, 3, 3, 4), [2, 4], [1, 2], [1, 2], [1, 3], 2),
    ((1, 3, 6, 6), (3, 2, 2, 2), [2, 2], [0, 0], [1, 1], [0, 0], 1),
    ((1, 2, 3, 4, 5), (2, 2, 2, 3, 2), [1, 2, 3], [0, 1, 1], [2, 3, 2], [1, 0, 2], 1),
    ((2, 3, 6, 9), (3, 1, 3, 4), [2, 3], [4, 0], [1, 2], [1, 0], 3),
]
# For the filters: several shares, tiles of terms, of filters and of groups, and blocks that span images.
GRADIENT_CASES = [
    ((3, 2, 30, 29), (5, 2, 3, 3), [1, 1], [1, 1], [1, 1], None, 1),
    ((9, 33, 7, 7), (6, 33, 3, 3), [2, 1], [1, 1], [1, 1], None, 1),
    ((2, 3, 5, 7), (263, 3, 1, 1), [1, 1], [0, 0], [1, 1], None, 1),
    ((2, 35, 9, 12), (35, 1, 3, 3), [2, 2], [1, 1], [1, 1], None, 35),
    ((2, 6, 20), (15, 2, 4), [3], [0], [2], None, 3),
    ((1, 1, 1, 1), (1, 1, 1, 1), [1, 1], [0, 0], [1, 1], None, 1),
    *CASES[-4:],
]
SUMS_OVERFLOW = "whether a sum of huge terms overflows depends on their order"


def samples(make, cases=CASES):
    for shape, filters, stride, padding, dilation, extra, groups in cases:
        x = make(0 if make.is_empty else shape[0], *shape[1:], low=-1, high=1)
        # Never special: libraries disagree on whether padding multiplies an infinite weight.
        weight = make(*filters, low=-0.25, high=0.25, dtype=make.dtype)
        transposed = extra is not None
        for bias in (None, make(filters[1] * groups if transposed else filters[0])):
            yield x, weight, bias, stride, padding, dilation, transposed, extra or [0], groups, OUT, 0


def reference(x, weight, bias, *settings):
    wide = [None if tensor is None else tensor.double() for tensor in (x, weight, bias)]
    return torch.convolution(*wide, *settings[:-1]).float()


def bad(make):
    def call(weight=(4, 2, 3), stride=(1,), padding=(0,), dilation=(1,), extra=None, groups=1, bias=None):
        settings = list(stride), list(padding), list(dilation), extra is not None, extra or [0], groups
        return make(1, 2, 5), make(*weight), bias, *settings, make(1, 4, 3), 0

    return [
        (call(weight=(4, 3, 3)), "has 2 channels"),
        (call(weight=(4, 2, 6)), "spans 6"),
        (call(weight=(4, 2, 0)), "is empty"),
        (call(stride=(0,)), "stride is [0]"),
        (call(stride=(1, 1)), "one value"),
        (call(stride=()), "one value"),
        (call(padding=(2**62,)), "padding is"),
        (call(padding=(0, 1)), "the same at both ends"),
        (call(dilation=(-1,)), "dilation is [-1]"),
        (call(groups=0), "groups is 0"),
        (call(groups=2**62), "groups is"),
        (call(bias=make(3)), "bias has shape [3]"),
        (call(weight=(2, 4, 3), extra=[1]), "outputPadding is 1"),
        (call(weight=(2, 4, 3), extra=[0], padding=(4,)), "leaves no output"),
    ]


def gradient_samples(make):
    """With a bias in every other one."""
    return (each for index, each in enumerate(samples(make, GRADIENT_CASES)) if index % 4 in (1, 2))


def gradient_arguments(grad, x, weight, bias, *rest):
    has_bias = bias is not None
    return grad, x, weight, None, *rest[:6], [True, True, has_bias], 0, OUT, OUT, OUT if has_bias else None


def bad_gradients(make):
    def call(grad=(1, 4, 3), mask=(True, True, True), outputs=((1, 2, 5), (4, 2, 3), (4,))):
        tensors = make(*grad), make(1, 2, 5), make(4, 2, 3)
        return *tensors, None, [1], [0], [1], False, [0], 1, list(mask), 0, *(make(each) for each in outputs)

    return [
        (call(grad=(1, 4, 4)), "gradOutput has shape [1, 4, 4]"),
        (call(mask=(True, True)), "outputMask has 2 values"),
        (call(outputs=((1, 2, 6), (4, 2, 3), (4,))), "gradInput has shape"),
        (call(outputs=((1, 2, 5), (4, 2, 2), (4,))), "gradWeight has shape"),
        (call(outputs=((1, 2, 5), (4, 2, 3), (5,))), "gradBias has shape"),
    ]


def depthwise_samples(make):
    x, weight = (
        make(0 if make.is_empty else 2, 3, 6, 9),
        make(6, 1, 2, 3, low=-0.25, high=0.25, dtype=make.dtype),
    )
    yield x, weight, [2, 3], make(6), [2, 1], [1, 0], [1, 2], OUT, 0


def time_first_samples(make):
    x, weight = make(9, 0 if make.is_empty else 2, 3), make(4, 3, 5, low=-0.25, high=0.25, dtype=make.dtype)
    yield x, weight, make(5), 2, OUT, 0


def time_first(x, weight, bias, pad, _):
    return reference(
        x.permute(1, 2, 0), weight.permute(2, 1, 0), bias, [1], [pad], [1], False, [0], 1, 0
    ).permute(2, 0, 1)


CONVOLUTION = Entry("Convolution", samples, reference, bad, no_huge_values=SUMS_OVERFLOW)
TIME_FIRST = Entry(
    "ConvTbc",
    time_first_samples,
    time_first,
    lambda make: [((make(9, 2), make(4, 3, 5), make(5), 0, make(6, 2, 5), 0), "must have rank 3")],
    no_huge_values=SUMS_OVERFLOW,
)
ENTRIES = [
    CONVOLUTION,
    backward_of(
        replace(CONVOLUTION, samples=gradient_samples),
        gradient_arguments,
        bad_gradients,
        terms=lambda grad: grad[:, 0].numel(),
    ),
    Entry(
        "ConvDepthwise2d",
        depthwise_samples,
        lambda x, weight, _, bias, *rest: reference(x, weight, bias, *rest[:3], False, [0], x.shape[1], 0),
        lambda make: [
            (
                (make(1, 2, 4, 4), make(2, 1, 3, 3), [2], None, [1], [0], [1], make(1, 2, 2, 2), 0),
                "kernelSize",
            )
        ],
        no_huge_values=SUMS_OVERFLOW,
    ),
    TIME_FIRST,
    backward_of(
        TIME_FIRST,
        lambda grad, *rest: (grad, *rest[:5], OUT, OUT, OUT),
        lambda make: [
            (
                (
                    make(6, 2, 5),
                    make(9, 2, 3),
                    make(4, 3, 5),
                    make(5),
                    -1,
                    0,
                    make(9, 2, 3),
                    make(4, 3, 5),
                    make(5),
                ),
                "padding is [-1]",
            )
        ],
    ),
]

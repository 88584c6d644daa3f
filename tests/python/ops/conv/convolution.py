"""Convolution. Its filters are small, so that PyTorch's absolute tolerance covers a sum's rounding."""

import torch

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
]


def samples(make):
    for shape, filters, stride, padding, dilation, extra, groups in CASES:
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
        (call(dilation=(-1,)), "dilation is [-1]"),
        (call(groups=0), "groups is 0"),
        (call(groups=2**62), "groups is"),
        (call(bias=make(3)), "bias has shape [3]"),
        (call(weight=(2, 4, 3), extra=[1]), "outputPadding is 1"),
        (call(weight=(2, 4, 3), extra=[0], padding=(4,)), "leaves no output"),
    ]


ENTRIES = [
    Entry(
        "Convolution",
        samples,
        reference,
        bad,
        no_huge_values="whether a sum of huge terms overflows depends on their order",
    )
]

"""Connectionist temporal classification, against PyTorch and its autograd in float64."""

import math

import torch

from ops.core.entry import OUT, Entry
from ops.loss.elementwise import OTHER_STEPS, gradient, in_float64


def problems(make):
    """Padded targets, concatenated ones, and one that its input is too short for."""
    if make.is_empty:
        yield make(3, 0, 4), torch.zeros(0, 2, dtype=torch.int64), [], [], 0
        return
    yield (
        make(9, 3, 5).log_softmax(2),
        torch.tensor([[1, 1, 2], [4, 3, -7], [9, 9, 9]]),
        [9, 6, 4],
        [3, 2, 0],
        0,
    )
    yield make(5, 2, 37).log_softmax(2), torch.tensor([0, 7, 7, 7, 7], dtype=torch.int32), [4, 5], [1, 4], 36


def forward(x, targets, steps, labels, blank, _zeroes=False):
    if not steps:
        return x.sum((0, 2)), x.new_zeros(0, len(x), 1)
    losses, alpha = torch._ctc_loss(x, targets, steps, labels, blank, True)
    # PyTorch leaves the rest unwritten.
    written = torch.full_like(alpha, -math.inf)
    for member, (rows, cols) in enumerate(zip(steps, labels, strict=True)):
        written[member, :rows, : 2 * cols + 1] = alpha[member, :rows, : 2 * cols + 1]
    return losses, written


def backward_samples(make):
    for given in problems(make):
        losses, alpha = in_float64(forward)(*given)
        yield make(losses.shape), *given[:4], losses, alpha, given[4], True, OUT


def refused(make):
    good = [make(4, 2, 3), torch.tensor([[1, 2], [2, 1]]), [4, 4], [2, 2], 0, make(2, 4, 5)]
    for position, value, cause in [
        (1, torch.tensor([[1, 2], [3, 1]]), "target 3 is out of the range [0, 3)"),
        (1, torch.tensor([1, 2, 1]), "targetLengths[1] is 2, but targets [3] has room for 1"),
        (2, [4, 5], "inputLengths[1] is 5"),
        (2, [4], "have 1 and 2 values"),
        (3, [2**62, 2], "targetLengths[0] is"),
        (3, [-1, 2], "targetLengths[0] is -1"),
        (4, 3, "blank is 3"),
        (5, make(2, 4, 4), "the states need shape [2, 4, 5]"),
    ]:
        yield [*good[:position], value, *good[position + 1 :]], cause


ENTRIES = [
    Entry(
        "CtcLoss",
        lambda make: ((*given, False, OUT, OUT) for given in problems(make)),
        in_float64(forward),
        lambda make: (((*given[:5], False, make(2), given[5]), cause) for given, cause in refused(make)),
        no_special_values=OTHER_STEPS,
    ),
    Entry(
        "CtcLossBackward",
        backward_samples,
        gradient(
            lambda x, targets, steps, labels, _losses, _alpha, blank, _: forward(
                x, targets, steps, labels, blank
            )[0]
        ),
        lambda make: (
            ((make(2), *given[:4], make(2), given[5], given[4], False, make(4, 2, 3)), cause)
            for given, cause in refused(make)
        ),
        no_special_values=OTHER_STEPS,
    ),
]

"""Losses whose targets are classes, against PyTorch and its autograd in float64."""

import torch
from torch.nn import functional

from ops.core.entry import OUT, Entry
from ops.loss.elementwise import OTHER_STEPS, REDUCTIONS, gradient, in_float64

IGNORED = 1


def problems(make, shapes):
    """Scores, targets, weights and reductions. The first sample of each is not ignored."""
    for index, (shape, reduction) in enumerate(shapes):
        count = shape[min(1, len(shape) - 1)]
        samples = (shape[0], *shape[2:]) if len(shape) > 1 else ()
        target = torch.randint(count, samples, dtype=[torch.int64, torch.int32][index % 2])
        target.view(-1)[:1] = count - 1
        yield make(shape), target, make(count, low=0.5, high=2) if index % 3 != 1 else None, reduction


def classes(*values):
    return torch.tensor(values)


def likelihood(name, reference, shapes, empty_shapes, pixels=()):
    def forward(x, target, weight, reduction, ignored):
        return reference(x, target.long(), weight, reduction, ignored)

    def samples(make):
        return ((*each, IGNORED) for each in problems(make, empty_shapes if make.is_empty else shapes))

    def backward_samples(make):
        for given in samples(make):
            losses, total = in_float64(forward)(*given)
            yield make(losses.shape), *given, total, OUT

    def backward(grad, x, target, weight, reduction, ignored, total):
        """The total weight is rounded, so the mean is taken as a sum that is divided by it."""
        summed = gradient(lambda *given: forward(*given)[0])
        return summed(
            grad / total if reduction == 1 else grad, x, target, weight, 2 if reduction else 0, ignored
        )

    def refused(make):
        x, target = make(2, 3, *pixels), classes(0, 2).view(2, *pixels)
        for given, cause in [
            ((x, target + 1, None, 2), "target 3 is out of the range [0, 3)"),
            ((x, target - 1, None, 2), "target -1 is out of the range"),
            ((x, classes(0, 1, 2), None, 2), "target has shape [3]"),
            ((x, target, make(2), 2), "weight has shape [2]"),
            ((x, target, None, -1), "reduction is -1"),
            ((make(2, 3, 1), target, None, 2), "has rank 3"),
        ]:
            yield (*given, -100), cause

    yield Entry(
        name,
        lambda make: ((*given, OUT, OUT) for given in samples(make)),
        in_float64(forward),
        lambda make: (((*given, make(()), make(())), cause) for given, cause in refused(make)),
        no_huge_values="whether a sum of huge terms overflows depends on their order",
    )
    yield Entry(
        f"{name}Backward",
        backward_samples,
        backward,
        lambda make: (
            ((make(()), *given, make(()), make(given[0].shape)), cause) for given, cause in refused(make)
        ),
        no_special_values=OTHER_STEPS,
    )


def entropy_samples(make):
    shapes = (
        [((0, 3), 0), ((0, 3), 2)]
        if make.is_empty
        else [((9, 37), 0), ((40, 3), 1), ((5, 70), 2), ((6, 3), 1)]
    )
    for index, (x, target, weight, reduction) in enumerate(problems(make, shapes)):
        yield x, target, weight, REDUCTIONS[reduction], IGNORED, 0.25 if index < 2 else 0.0


def cross_entropy(x, target, weight, reduction, ignored, smoothing):
    return functional.cross_entropy(
        x, target.long(), weight, reduction=reduction, ignore_index=ignored, label_smoothing=smoothing
    )


def entropy_backward_samples(make):
    for x, target, weight, reduction, *options in entropy_samples(make):
        grad = make(x.shape[0] if reduction == "none" else 1)
        yield grad, x.log_softmax(1), target, weight, None, None, reduction, *options, 0.0, OUT


def entropy_backward(grad, log_probabilities, target, weight, _z_grad, _z_sums, reduction, *options):
    """Rounded probabilities do not quite sum to 1, so the gradient passes through them as they are."""
    ignored, smoothing, _ = options
    count = log_probabilities.shape[1]
    weight = torch.ones(count).double() if weight is None else weight

    def loss(y):
        picked = functional.nll_loss(y, target.long(), weight, reduction="none", ignore_index=ignored)
        losses = (1 - smoothing) * picked - smoothing / count * (y @ weight) * (target != ignored)
        total = weight[target][target != ignored].sum() if reduction == "mean" else 1
        return losses if reduction == "none" else losses.sum(0, True) / total

    (slopes,) = gradient(loss)(grad, log_probabilities)
    return torch._log_softmax_backward_data(slopes, log_probabilities, 1, torch.float64)


def bad_entropy(make):
    x, target = make(2, 3), classes(0, 2)
    return [
        ((x, target + 1, None, "sum", -100, 0.0, 0.0), "target 3 is out of the range [0, 3)"),
        ((x, target, None, "batchmean", -100, 0.0, 0.0), 'reduction is "batchmean"'),
        ((x, target, None, "sum", -100, 1.5, 0.0), "labelSmoothing is 1.5"),
        ((x, target, None, "sum", -100, 0.0, 0.1), "z-loss is not supported"),
        ((make(2, 0), target, None, "sum", -100, 0.0, 0.0), "has no classes"),
    ]


def margin_samples(make):
    for shape, reduction in (
        [((0, 3), 0), ((0, 3), 2)] if make.is_empty else [((5, 9), 0), ((5, 9), 1), ((4,), 2), ((), 0)]
    ):
        yield make(shape), torch.randint(-1, shape[-1] if shape else 1, shape), reduction, OUT, OUT


def margins(x, target, reduction):
    if x.numel() == 0:
        return x.sum(1) if reduction == 0 else x.sum(), x
    return torch.ops.aten.multilabel_margin_loss_forward(x, target, reduction)


ENTRIES = [
    *likelihood(
        "NLLLoss",
        torch.ops.aten.nll_loss_forward,
        [((37, 5), 0), ((37, 3), 1), ((9, 11), 2), ((6, 3), 1), ((4,), 0)],
        [((0, 3), 0), ((0, 3), 1)],
    ),
    *likelihood(
        "NLLLoss2d",
        torch.ops.aten.nll_loss2d_forward,
        [((2, 3, 4, 5), 0), ((3, 4, 1, 7), 1), ((2, 5, 3, 2), 2), ((1, 3, 5, 2), 1)],
        [((0, 3, 2, 2), 0), ((2, 3, 0, 2), 2)],
        pixels=(1, 1),
    ),
    Entry(
        "CrossEntropyLoss",
        lambda make: ((*given, 0.0, False, OUT, OUT, None, None) for given in entropy_samples(make)),
        in_float64(lambda x, *rest: (cross_entropy(x, *rest[:5]), x.log_softmax(1))),
        lambda make: [
            *(
                ((*given, False, make(1), make(given[0].shape), None, None), cause)
                for given, cause in bad_entropy(make)
            ),
            (
                (make(1, 3), classes(0), None, "sum", 0, 0.0, 0.0, True, make(1), make(1, 3), None, None),
                "returnZloss is true",
            ),
        ],
        no_special_values=OTHER_STEPS,
    ),
    Entry(
        "CrossEntropyLossGrad",
        entropy_backward_samples,
        in_float64(entropy_backward),
        lambda make: (
            ((make(1), *given[:3], None, None, *given[3:], make(given[0].shape)), cause)
            for given, cause in bad_entropy(make)
        ),
        no_special_values=OTHER_STEPS,
    ),
    Entry(
        "MultilabelMarginLoss",
        margin_samples,
        in_float64(margins),
        lambda make: [
            ((make(3), classes(0, 3, 1), 0, make(()), make(3)), "target 3 is out of the range [-1, 3)"),
            ((make(3), classes(0, -2, 1), 0, make(()), make(3)), "target -2 is out of the range"),
            ((make(3), classes(0, 1), 0, make(()), make(3)), "target has shape [2]"),
            ((make(0), classes(0)[:0], 0, make(()), make(0)), "has no classes"),
        ],
        no_special_values=OTHER_STEPS,
    ),
]

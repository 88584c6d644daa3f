"""Losses of each element and its target, against PyTorch and its autograd in float64."""

import itertools

import torch
from torch.nn import functional

from ops.core import runner
from ops.core.entry import OUT, Entry

REDUCTIONS = ("none", "mean", "sum")
OTHER_STEPS = "the reference takes other steps, which spread NaN and infinities in other ways"


def in_float64(function):
    """The function with every float tensor in float64, and its results in the dtype of the first."""

    def reference(*arguments):
        results = function(
            *runner.each_tensor(arguments, lambda x: x.double() if x.is_floating_point() else x)
        )
        results = [results] if isinstance(results, torch.Tensor) else results
        return [each.detach().to(arguments[0].dtype) for each in results]

    return reference


def gradient(function, position=0):
    """Takes the gradient of the result and then the arguments, and gives that of the one at `position`."""

    def reference(grad, *arguments):
        arguments[position].requires_grad_()
        return torch.autograd.grad(function(*arguments), arguments[position], grad)

    return in_float64(reference)


def cases(make):
    """Shapes and reductions. The first has many results."""
    shapes = make.shapes if len(make.shapes) < 3 else [(7, 37), (), (3, 1, 5)]
    return [*((shape, 0) for shape in shapes[:2]), *zip(itertools.cycle(shapes), (1, 2, 1))]


def loss(name, function, arguments, bad=lambda make: [], backward_names=None):
    """`arguments` takes a Make, a shape, a reduction and a count, and gives the inputs, with self and the
    target first. Each of `backward_names` gives the gradient of the input at its position."""

    def samples(make):
        for index, (shape, reduction) in enumerate(cases(make)):
            yield shape if reduction == 0 else (), arguments(make, shape, reduction, index)

    def refused(make):
        x, _, *rest = arguments(make, (2, 3), 0, 0)
        yield (x, make(2, 4), *rest), "[2, 4]"
        yield arguments(make, (2, 3), 3, 0), "reduction is 3"
        yield from bad(make)

    yield Entry(
        name,
        lambda make: ((*given, OUT) for _, given in samples(make)),
        in_float64(function),
        lambda make: (((*given, make(2, 3)), cause) for given, cause in refused(make)),
        no_special_values=OTHER_STEPS,
    )
    for position, backward in enumerate(backward_names or [f"{name}Backward"]):
        yield Entry(
            backward,
            lambda make: ((make(shape), *given, OUT) for shape, given in samples(make)),
            gradient(function, position),
            lambda make: (((make(2, 3), *given, make(2, 3)), cause) for given, cause in refused(make)),
            no_special_values=OTHER_STEPS,
        )


def by_name(function):
    return lambda x, target, reduction: function(x, target, reduction=REDUCTIONS[reduction])


def pair(make, shape, reduction, _):
    return make(shape), make(shape), reduction


def chances(make, shape):
    return make(shape, low=0.02, high=0.98)


def weights(make, shape, is_given):
    return make(shape[-1:], low=0.1, high=2) if is_given else None


def divergence_arguments(make, shape, reduction, index):
    """In one sample self is broadcast, and in another the target."""
    x, target = (shape[1:] if index == at and not make.is_empty else shape for at in (2, 4))
    is_logarithm = index % 2 == 1
    return (
        make(x, high=0),
        make(target, high=0) if is_logarithm else chances(make, target),
        reduction,
        is_logarithm,
    )


ENTRIES = [
    *loss("MseLoss", by_name(functional.mse_loss), pair),
    *loss("L1Loss", by_name(functional.l1_loss), pair),
    *loss("SoftMarginLoss", by_name(functional.soft_margin_loss), pair),
    *loss(
        "SmoothL1Loss",
        lambda x, target, reduction, beta: functional.smooth_l1_loss(
            x, target, reduction=REDUCTIONS[reduction], beta=beta
        ),
        lambda make, shape, reduction, index: (
            make(shape),
            make(shape),
            reduction,
            [1.5, 1.0, 0.0][index % 3],
        ),
        lambda make: [((make(2, 3), make(2, 3), 0, -1.0), "beta is -1")],
    ),
    *loss(
        "BinaryCrossEntropy",
        lambda x, target, weight, reduction: functional.binary_cross_entropy(
            x, target, weight, reduction=REDUCTIONS[reduction]
        ),
        lambda make, shape, reduction, index: (
            chances(make, shape),
            chances(make, shape),
            weights(make, shape, index % 2 == 0),
            reduction,
        ),
        lambda make: [((make(2, 3), make(2, 3), make(2), 0), "weight [2] does not broadcast")],
    ),
    *loss(
        "BinaryCrossEntropyWithLogits",
        lambda x, target, weight, positive, reduction: functional.binary_cross_entropy_with_logits(
            x, target, weight, reduction=REDUCTIONS[reduction], pos_weight=positive
        ),
        lambda make, shape, reduction, index: (
            make(shape),
            chances(make, shape),
            weights(make, shape, index % 2 == 0),
            weights(make, shape, index % 3 == 0),
            reduction,
        ),
        lambda make: [((make(2, 3), make(2, 3), None, make(2), 0), "posWeight [2] does not broadcast")],
    ),
    *loss(
        "KlDiv",
        lambda x, target, reduction, is_logarithm: torch.kl_div(
            x, target, reduction, log_target=is_logarithm
        ),
        divergence_arguments,
        backward_names=["KlDivBackward", "KlDivTargetBackward"],
    ),
]

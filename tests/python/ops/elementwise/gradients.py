"""The gradients of activations, against PyTorch's own in float64."""

import torch

from ops.core.backward import backward_of
from ops.core.entry import OUT, Entry
from ops.elementwise import binary

aten = torch.ops.aten
NAN_AT_A_CORNER = "whether PyTorch passes a gradient where self is NaN depends on the element's position"
OVERFLOWS = "a product of huge values overflows in float32, and not in the reference"


def exactly(function):
    def reference(*arguments):
        tensors = [each for each in arguments if isinstance(each, torch.Tensor)]
        if not tensors[0].is_floating_point():
            return function(*arguments)
        exact = (each.double() if isinstance(each, torch.Tensor) else each for each in arguments)
        return function(*exact).to(tensors[0].dtype)

    return reference


def gradient(name, reference, arrange=lambda grad, x: (grad, x), low=-4, high=4, bad=(), **options):
    """`arrange` gives the inputs. A third of the values of x are whole, and so lie on corners."""

    def samples(make):
        for shape in make.shapes[-3:]:
            x = make(shape, low=low, high=high)
            if x.is_floating_point():
                x = torch.where(torch.rand(shape) < 0.3, x.round() + 0, x)
            yield *arrange(make(shape), x), OUT

    def bad_calls(make):
        yield (*arrange(make(2), make(3)), make(3)), "do not broadcast"
        yield from (((*wrong(make(2), make(2)), make(2)), cause) for wrong, cause in bad)

    options.setdefault("no_huge_values", OVERFLOWS)
    return Entry(name, samples, exactly(reference), bad_calls, broadcasts=(0,), **options)


def then(*numbers):
    return lambda grad, x: (grad, x, *numbers)


def gelu_backward(grad, x, approximate="tanh"):
    """PyTorch gives NaN at the infinities, and Foothill the limit."""
    return aten.gelu_backward(grad, x.clamp(-40, 40), approximate=approximate)


def hardswish_backward(grad, x):
    return torch.where(x < -3, 0, torch.where(x <= 3, grad * (x / 3 + 0.5), grad))


def prelu_backward():
    def arrange(grad, x, weight, _):
        return grad, x, weight, OUT, OUT

    return backward_of(
        next(entry for entry in binary.ENTRIES if entry.name == "Prelu"),
        arrange,
        lambda make: [
            ((make(2), make(2, 3), make(3), make(2, 3), make(3)), "gradOutput has shape [2]"),
            ((make(2, 3), make(2, 3), make(3), make(2, 3), make(1)), "gradWeight has shape [1]"),
            ((make(2, 3), make(2, 3), make(2), make(2, 3), make(2)), "each of the 3 channels"),
        ],
    )


ENTRIES = [
    gradient("SigmoidBackward", aten.sigmoid_backward, low=0, high=1),
    gradient("TanhBackward", aten.tanh_backward, low=-1, high=1),
    gradient("SiluBackward", aten.silu_backward),
    gradient("FastGeluBackward", lambda grad, x: aten.silu_backward(grad, 1.702 * x)),
    gradient("GeluBackward", gelu_backward),
    gradient("GeluBackwardV2", gelu_backward, then("none"), bad=[(then("erf"), 'approximate is "erf"')]),
    gradient("MishBackward", lambda grad, x: aten.mish_backward(grad, x.clamp(max=40))),
    gradient("SoftplusBackward", aten.softplus_backward, then(2.0, 6.0)),
    gradient("LogSigmoidBackward", lambda grad, x, _: grad * torch.sigmoid(-x), then(None)),
    gradient(
        "EluBackward",
        aten.elu_backward,
        lambda grad, x: (grad, 1.5, 0.75, 2.0, x.dim() == 2, x),
        bad=[(lambda grad, x: (grad, -1, 1, 1, True, x), "alpha is -1")],
        no_special_values=NAN_AT_A_CORNER,
    ),
    gradient(
        "LogitGrad",
        lambda x, grad, eps: aten.logit_backward(grad, x, None if eps < 0 else eps),
        lambda grad, x: (x, grad, -1.0 if x.dim() == 2 else 0.125),
        low=-0.25,
        high=1.25,
        no_special_values=NAN_AT_A_CORNER,
    ),
    gradient("ThresholdBackward", aten.threshold_backward, then(1)),
    gradient(
        "LeakyReluBackward",
        aten.leaky_relu_backward,
        then(0.1, False),
        bad=[(then(-1, True), "negativeSlope is -1")],
    ),
    gradient("HardtanhBackward", aten.hardtanh_backward, then(-1, 2), no_special_values=NAN_AT_A_CORNER),
    gradient("HardsigmoidBackward", aten.hardsigmoid_backward),
    gradient("HardswishBackward", hardswish_backward),
    gradient("HardswishBackwardV2", aten.hardswish_backward, no_special_values=NAN_AT_A_CORNER),
    gradient("HardshrinkBackward", aten.hardshrink_backward, then(1), no_special_values=NAN_AT_A_CORNER),
    gradient("SoftshrinkBackward", aten.softshrink_backward, then(1), no_special_values=NAN_AT_A_CORNER),
    prelu_backward(),
    Entry(
        "LogSigmoidForward",
        lambda make: ((make(shape), OUT, make(0)) for shape in make.shapes[-1:]),
        lambda x, _: torch.nn.functional.logsigmoid(x),
        lambda make: [((make(2), make(3), None), "out has shape [3]")],
    ),
]

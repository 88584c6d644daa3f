"""Element-wise operators of one tensor."""

import torch
from torch.nn import functional

from ops.core.entry import OUT, Entry


def unary(name, reference, *numbers, bad=(), low=-4, high=4):
    def samples(make):
        for shape in make.shapes:
            yield make(shape, low=low, high=high), *numbers, OUT

    def bad_calls(make):
        yield (make(2, 3), *numbers, make(3, 2)), "out has shape [3, 2]"
        yield from (((make(2), *wrong, make(2)), cause) for wrong, cause in bad)

    return Entry(name, samples, reference, bad_calls)


def in_double(function):
    """For functions whose float32 form in PyTorch is itself inexact, or overflows on the way."""
    return lambda x, *rest: function(x.to(torch.promote_types(x.dtype, torch.float64)), *rest).to(
        torch.promote_types(x.dtype, torch.float32)
    )


def gelu(x, approximate=0):
    gate = (
        (1 + torch.tanh((2 / torch.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2
        if approximate
        else torch.special.ndtr(x)
    )
    return x * gate


def sinc(x):
    """PyTorch's product of pi and a huge number overflows."""
    return torch.where(x.isfinite() & (x.abs() > 1e300), 0, torch.sinc(x))


def round_decimals(x, decimals):
    """A number too large to scale has no such decimals."""
    rounded = torch.round(x, decimals=decimals)
    return torch.where(rounded.isfinite(), rounded, x)


SAME_NAME = (
    "Abs Neg Ceil Floor Round Trunc Reciprocal Sqrt Rsqrt Exp Exp2 Expm1 Log Log2 Log10 Log1p "
    "Erf Erfc Sin Cos Tan Atan Sinh Cosh Tanh Asinh Acosh Relu Signbit IsFinite IsPosInf IsNegInf"
)

ENTRIES = [
    *(unary(name, getattr(torch, name.lower())) for name in SAME_NAME.split()),
    *(
        unary(name, getattr(torch, name.lower()), low=-1.1, high=1.1)
        for name in ("Asin", "Acos", "Atanh", "Erfinv")
    ),
    unary("Frac", lambda x: x.frac() if x.is_floating_point() else torch.zeros_like(x)),
    unary("Sign", torch.sgn),
    unary("AngleV2", torch.angle),
    unary("Sigmoid", in_double(torch.sigmoid)),
    unary("Sinc", in_double(sinc)),
    unary("BitwiseNot", torch.bitwise_not),
    unary("LogicalNot", torch.logical_not),
    unary("RoundDecimals", round_decimals, 1),
    unary("NanToNum", torch.nan_to_num, 1.5, 100.0, -7.0),
    unary("Silu", functional.silu),
    unary("Mish", functional.mish),
    unary(
        "Hardsigmoid",
        lambda x: functional.hardsigmoid(x if x.is_floating_point() else x.double()).to(x.dtype),
    ),
    unary("Hardswish", lambda x: x * functional.hardsigmoid(x)),
    unary("Gelu", in_double(lambda x: gelu(x, approximate=1))),
    unary("GeluV2", in_double(gelu), 1, bad=[((2,), "approximate is 2")]),
    unary("FastGelu", lambda x: x * torch.sigmoid(1.702 * x)),
    unary("LogSigmoid", functional.logsigmoid),
    unary("Logit", torch.logit, 0.125, low=-0.25, high=1.25),
    unary("LeakyRelu", functional.leaky_relu, 0.1),
    unary("Elu", torch.ops.aten.elu, 1.5, 0.75, 2.0),
    unary("Celu", functional.celu, 1.5, bad=[((0,), "alpha is 0")]),
    unary("Softplus", functional.softplus, 2.0, 5.0),
    unary("Hardshrink", functional.hardshrink, 1.0),
    unary("Softshrink", functional.softshrink, 1.0, bad=[((-1,), "must not be negative")]),
    unary("Threshold", functional.threshold, 1, 3),
    unary("Hardtanh", functional.hardtanh, 1, 3),
    unary("ClampMin", torch.clamp_min, 1),
    unary("ClampMax", torch.clamp_max, 1),
]

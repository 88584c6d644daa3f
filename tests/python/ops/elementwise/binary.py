"""Element-wise operators of two operands."""

import numpy as np
import torch

from ops.core.entry import OUT, Entry, Out


def with_tensor(name, reference, *numbers, **options):
    def samples(make):
        for shape in make.shapes:
            yield make(shape), make(shape), *map(make.number, numbers), OUT

    def bad(make):
        yield (make(2, 3), make(4), *numbers, make(2, 3)), "do not broadcast"

    return Entry(name, samples, reference, bad, broadcasts=(0, 1), **options)


def with_scalar(name, reference, *numbers, **options):
    def samples(make):
        for shape in make.shapes:
            yield make(shape), make.number(1.75), *map(make.number, numbers), OUT

    def bad(make):
        yield (make(2, 3), 2, *numbers, make(3, 2)), "out has shape [3, 2]"

    return Entry(name, samples, reference, bad, **options)


def both(name, reference, *numbers):
    return [with_tensor(name, reference, *numbers), with_scalar(f"{name}s", reference, *numbers)]


def with_scalar_first(name, reference):
    return Entry(
        name,
        lambda make: ((make.number(1.75), make(shape), OUT) for shape in make.shapes),
        reference,
        lambda make: [((2, make(2, 3), make(3, 2)), "out has shape [3, 2]")],
    )


def comparisons(name):
    def samples(make, other):
        for shape in make.shapes:
            x = make(shape)
            for out in (Out(torch.bool), Out(make.dtype)):
                yield x, other(torch.where(torch.rand(shape) < 0.3, x, make(shape))), out

    reference = getattr(torch, name.lower())
    tensor, scalar = with_tensor(f"{name}Tensor", reference), with_scalar(f"{name}Scalar", reference)
    tensor.samples = lambda make: samples(make, lambda y: y)
    scalar.samples = lambda make: samples(make, lambda _: 1)
    return [tensor, scalar]


def dividing(function, by_minus_one):
    """PyTorch refuses to divide an integer by 0 and may trap on -1. Foothill gives 0, and wraps."""

    def reference(x, y):
        if torch.result_type(x, y).is_floating_point:
            return function(x, y)
        divisor = torch.as_tensor(y)
        is_minus_one = (divisor == -1) & divisor.dtype.is_signed
        result = function(x, torch.where((divisor == 0) | is_minus_one, 1, divisor))
        return torch.where(divisor == 0, 0, torch.where(is_minus_one, result * by_minus_one, result)).to(
            result.dtype
        )

    return reference


def in_mode(x, y, mode):
    truncated = dividing(lambda a, b: torch.div(a, b, rounding_mode="trunc"), -1)
    return [torch.div, truncated, dividing(floor_divide, -1)][mode](x, y)


def div_mod(name, make_other):
    return Entry(
        name,
        lambda make: (
            (make(shape), make_other(make, shape), mode, OUT) for shape in make.shapes for mode in range(3)
        ),
        in_mode,
        lambda make: [((make(2), make_other(make, (2,)), 3, make(2)), "mode is 3")],
    )


def prelu_samples(make):
    for shape in make.shapes:
        yield make(shape), make(1), OUT
        yield make(shape), make(shape[1] if len(shape) > 1 else ()), OUT
        # As torch_npu passes it.
        yield make(shape), make([extent if axis == 1 else 1 for axis, extent in enumerate(shape)]), OUT


def equal_samples(make):
    for shape in make.shapes:
        x = make(shape)
        for other in (x.clone(), make(shape), x.new_zeros(2, 0)):
            yield x, other, OUT


def close_samples(make):
    for shape in make.shapes:
        yield make(shape), make(shape), 0.25, 1.0, len(shape) == 2, OUT
        yield make(shape), make(shape), 0.0, 1.0, False, OUT


def is_close(x, y, *limits):
    """PyTorch's difference of integers wraps around or is rounded, and Python's is exact."""
    if x.is_floating_point() or x.is_complex():
        return torch.isclose(x, y, *limits)
    rtol, atol, _ = limits
    x, y = torch.broadcast_tensors(x, y)
    pairs = zip(x.flatten().tolist(), y.flatten().tolist(), strict=True)
    return torch.tensor([abs(a - b) <= atol + rtol * abs(b) for a, b in pairs], dtype=torch.bool).view(
        x.shape
    )


def by_numpy(function):
    """PyTorch's vector remainder is NaN where the quotient overflows."""

    def reference(x, y):
        with np.errstate(all="ignore"):
            return torch.as_tensor(function(x.numpy(), torch.as_tensor(y, dtype=x.dtype).numpy()))

    return reference


def power(x, y):
    """PyTorch has none of bools, and rounds the logarithm of a complex64 before it multiplies."""
    dtype = torch.result_type(x, y)
    if dtype == torch.bool or dtype.is_complex:
        wide = torch.complex128 if dtype.is_complex else torch.int64
        return torch.pow(*(torch.as_tensor(each).to(wide) for each in (x, y))).to(dtype)
    return torch.pow(x, y)


fmod, remainder, floor_divide = map(by_numpy, (np.fmod, np.remainder, np.floor_divide))


# With a power of two the product is exact, so fusing it with the sum changes nothing; with one below 1 it
# cannot overflow either.
ALPHA = 0.5

ENTRIES = [
    *both("Add", lambda x, y, alpha: torch.add(x, y, alpha=alpha), ALPHA),
    *both("Sub", lambda x, y, alpha: torch.sub(x, y, alpha=alpha), ALPHA),
    *both("Mul", torch.mul),
    *both("Div", torch.div),
    with_tensor("AddRelu", lambda x, y, alpha: torch.add(x, y, alpha=alpha).relu(), ALPHA),
    with_tensor("Maximum", torch.maximum),
    with_tensor("Minimum", torch.minimum),
    *both("Rsub", lambda x, y, alpha: torch.rsub(x, y, alpha=alpha), ALPHA),
    *both("FloorDivide", dividing(floor_divide, -1)),
    div_mod("DivMod", lambda make, shape: make(shape)),
    div_mod("DivMods", lambda make, _: make.number(1.75)),
    with_tensor("FmodTensor", dividing(fmod, 0)),
    with_scalar("FmodScalar", dividing(fmod, 0)),
    with_tensor("RemainderTensorTensor", dividing(remainder, 0)),
    with_scalar("RemainderTensorScalar", dividing(remainder, 0)),
    with_scalar_first("RemainderScalarTensor", lambda x, y: dividing(remainder, 0)(torch.full_like(y, x), y)),
    with_tensor("PowTensorTensor", power),
    with_scalar("PowTensorScalar", power),
    with_scalar_first("PowScalarTensor", power),
    with_scalar_first("XLogYScalarSelf", torch.xlogy),
    with_scalar("XLogYScalarOther", torch.xlogy),
    with_tensor("LogAddExp2", torch.logaddexp2),
    with_tensor("Gcd", by_numpy(np.gcd)),
    with_tensor("LeftShift", torch.bitwise_left_shift),
    with_scalar("LeftShifts", torch.bitwise_left_shift),
    with_tensor("RightShift", torch.bitwise_right_shift),
    with_scalar("LessScalar", torch.le),
    with_tensor("Complex", torch.complex),
    with_tensor("Polar", torch.polar),
    Entry(
        "AddV3",
        lambda make: (
            (make.number(1.75), make(shape), make.number(ALPHA), OUT) for shape in make.shapes[-2:]
        ),
        lambda x, y, alpha: torch.add(x, y, alpha=alpha),
        lambda make: [((2, make(2, 3), 1, make(3, 2)), "out has shape [3, 2]")],
    ),
    with_tensor("Atan2", torch.atan2),
    with_tensor("LogAddExp", torch.logaddexp),
    with_tensor("XLogYTensor", torch.xlogy),
    with_tensor("ClampMinTensor", torch.clamp_min),
    with_tensor("ClampMaxTensor", torch.clamp_max),
    *(
        with_tensor(f"Logical{name}", getattr(torch, f"logical_{name.lower()}"))
        for name in ("And", "Or", "Xor")
    ),
    *(
        with_tensor(f"Bitwise{name}Tensor", getattr(torch, f"bitwise_{name.lower()}"))
        for name in ("And", "Or", "Xor")
    ),
    *(
        with_scalar(f"Bitwise{name}Scalar", getattr(torch, f"bitwise_{name.lower()}"))
        for name in ("And", "Or", "Xor")
    ),
    *(entry for name in ("Eq", "Ne", "Lt", "Le", "Gt", "Ge") for entry in comparisons(name)),
    Entry(
        "Prelu",
        prelu_samples,
        lambda x, weight: torch.prelu(x, weight.flatten()),
        lambda make: [((make(2, 3), make(2), make(2, 3)), "each of the 3 channels")],
    ),
    Entry(
        "Equal",
        equal_samples,
        lambda x, y: torch.tensor([torch.equal(x, y)]),
        lambda make: [((make(2), make(2), make(2)), "out has shape [2]")],
    ),
    Entry(
        "IsClose",
        close_samples,
        is_close,
        lambda make: [((make(2), make(2), -1, 0, False, make(2)), "neither may be negative")],
        broadcasts=(0, 1),
    ),
]

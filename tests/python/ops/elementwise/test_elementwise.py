"""Edge cases with known answers, which random samples would miss."""

import math

import pytest
import torch

from foothill import aclnn


def result(operator, *arguments, dtype=None):
    like = next(argument for argument in arguments if isinstance(argument, torch.Tensor))
    out = torch.empty_like(like, dtype=dtype)
    operator(*arguments, out)
    return out.tolist()


def test_integers_never_pass_through_floats():
    x, y = torch.tensor([2**53 + 1, -7]), torch.tensor([1, 2])
    assert result(aclnn.FloorDivide, x, y) == [2**53 + 1, -4]
    assert result(aclnn.DivMod, x, y, 1) == [2**53 + 1, -3]
    assert result(aclnn.RemainderTensorTensor, x, y) == [0, 1]
    assert result(aclnn.FmodTensor, x, y) == [0, -1]
    assert result(aclnn.GtScalar, x, 2**53) == [1, 0]
    assert result(aclnn.PowTensorScalar, torch.tensor([3]), 39) == [3**39]


def test_integer_division_never_traps():
    x, y = torch.tensor([-(2**31), 5], dtype=torch.int32), torch.tensor([-1, 0], dtype=torch.int32)
    assert result(aclnn.FloorDivide, x, y) == result(aclnn.DivMod, x, y, 1) == [-(2**31), 0]
    assert result(aclnn.RemainderTensorTensor, x, y) == [0, 0]


def test_a_scalar_outside_the_range_does_not_wrap():
    x = torch.tensor([0, 44, 255], dtype=torch.uint8)
    assert result(aclnn.LtScalar, x, 300) == result(aclnn.GtScalar, x, -1) == [1, 1, 1]
    assert result(aclnn.Clamp, x, -5, 300) == result(aclnn.ClampMin, x, -1) == [0, 44, 255]


def test_a_half_is_compared_with_the_scalar_rounded():
    assert result(aclnn.EqScalar, torch.tensor([0.1], dtype=torch.float16), 0.1, dtype=torch.bool) == [True]


def test_nothing_overflows_inside_gelu():
    for approximate in (0, 1):
        high, low, huge = result(aclnn.GeluV2, torch.tensor([12, -14, 2.0**127]), approximate)
        assert (high, low, math.copysign(1, low), huge) == (12, 0, -1, 2.0**127)


@pytest.mark.parametrize(
    "name", ["Sin", "Tan", "Asin", "Atan", "Sinh", "Tanh", "Asinh", "Atanh", "Erf", "Expm1", "Log1p"]
)
def test_the_sign_of_a_zero_is_kept(name):
    x = torch.tensor([-0.0, 0.0])
    getattr(aclnn, name)(x, out := torch.ones(2))
    assert (out.tolist(), out.signbit().tolist()) == ([0, 0], [True, False])

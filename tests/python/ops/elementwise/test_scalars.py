"""Scalars and other operands whose values the promoted dtype cannot hold."""

import math
import operator

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from foothill import Error, aclnn

INTEGERS = [torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
HALVES = [torch.float16, torch.bfloat16]
COMPARISONS = ["Eq", "Ne", "Lt", "Le", "Gt", "Ge"]
EVERYWHERE = torch.tensor(True)
# Each takes a tensor, the scalar and an output.
FILLS = {
    "FillScalar": lambda _, value, out: aclnn.InplaceFillScalar(out, value),
    "MaskedFillScalar": lambda _, value, out: aclnn.InplaceMaskedFillScalar(out, EVERYWHERE, value),
    "IndexFillTensor": lambda x, value, out: aclnn.IndexFillTensor(x, 0, range(len(x)), value, out),
    "ConstantPadNd": lambda x, value, out: aclnn.ConstantPadNd(x[:0], [0, len(x)], value, out),
    "Threshold": lambda x, value, out: aclnn.Threshold(x, x.max(), value, out),
}
MUST_FIT = {
    "FloorDivides": aclnn.FloorDivides,
    "DivMods": lambda x, value, out: aclnn.DivMods(x, value, 1, out),
    "FmodScalar": aclnn.FmodScalar,
    "RemainderTensorScalar": aclnn.RemainderTensorScalar,
    "RemainderScalarTensor": lambda x, value, out: aclnn.RemainderScalarTensor(value, x, out),
    "PowTensorScalar": aclnn.PowTensorScalar,
    "Threshold": lambda x, value, out: aclnn.Threshold(x, value, 0, out),
}

for_each_integer = pytest.mark.parametrize("dtype", INTEGERS, ids=str)
for_each_half = pytest.mark.parametrize("dtype", HALVES, ids=str)


def result(function, x, *arguments, dtype=None):
    out = torch.empty_like(x, dtype=dtype)
    function(x, *arguments, out)
    return out


def ends(dtype):
    info = torch.iinfo(dtype)
    return torch.tensor([info.min, info.min + 1, 0, 44, info.max - 1, info.max], dtype=dtype)


def above(dtype):
    return [torch.iinfo(dtype).max + 1, torch.iinfo(dtype).max + 45, 2**64 - 1]


def below(dtype):
    return [] if dtype == torch.int64 else [torch.iinfo(dtype).min - 1, -(2**63)]


@for_each_integer
@pytest.mark.parametrize("name", COMPARISONS)
def test_an_integer_is_compared_at_its_own_value(name, dtype):
    x = ends(dtype)
    for value in [*x.tolist(), *above(dtype), *below(dtype)]:
        expected = [getattr(operator, name.lower())(each, value) for each in x.tolist()]
        assert result(getattr(aclnn, f"{name}Scalar"), x, value).tolist() == expected, value


@for_each_integer
def test_sums_and_products_wrap_as_in_pytorch(dtype):
    x = ends(dtype)
    for value in [*above(dtype), *below(dtype)]:
        assert_close(result(aclnn.Adds, x, value, 1), x + value)
        assert_close(result(aclnn.Rsubs, x, value, 1), value - x)
        assert_close(result(aclnn.Muls, x, value), x * value)
        assert_close(result(aclnn.Add, x, x, value), x + x * value)
        assert_close(result(aclnn.BitwiseXorScalar, x, value), x ^ value)
        assert_close(result(aclnn.DivMods, x, value, 0, dtype=torch.float32), x / float(value))


@for_each_integer
@pytest.mark.parametrize("name", MUST_FIT)
def test_a_scalar_that_would_wrap_to_an_unrelated_result_is_refused(name, dtype):
    x = ends(dtype)
    result(MUST_FIT[name], x, torch.iinfo(dtype).max)
    for value in [*above(dtype), *below(dtype)]:
        with pytest.raises(Error, match=f"is {value}, (which is outside the range|but an integer has no)"):
            result(MUST_FIT[name], x, value)


@for_each_integer
@pytest.mark.parametrize("name", FILLS)
def test_a_fill_takes_the_integers_that_pytorch_takes(name, dtype):
    x = ends(dtype)
    for value in [*x.tolist(), *above(dtype), *below(dtype), -255, -256]:
        try:
            expected = x.masked_fill(EVERYWHERE, value)
        except RuntimeError:
            with pytest.raises(Error, match=f"value is {value}, which is outside the range"):
                result(FILLS[name], x, value)
        else:
            assert_close(result(FILLS[name], x, value), expected)


@for_each_integer
def test_a_limit_outside_the_range_limits_nothing_or_is_refused(dtype):
    x = ends(dtype)
    for values, harmless, impossible, limits in [
        (above(dtype), aclnn.ClampMax, aclnn.ClampMin, lambda value: (x.min(), value)),
        (below(dtype), aclnn.ClampMin, aclnn.ClampMax, lambda value: (value, x.max())),
    ]:
        for value in values:
            assert_close(result(harmless, x, value), x)
            with pytest.raises(Error, match="outside the range"):
                result(impossible, x, value)
            for between in (aclnn.Clamp, aclnn.Hardtanh):
                assert_close(result(between, x, *limits(value)), x)
                with pytest.raises(Error, match="outside the range"):
                    result(between, x, value, value)
    assert_close(result(aclnn.Hardtanh, x, -math.inf, math.inf), x)
    with pytest.raises(Error, match="max is nan"):
        result(aclnn.Hardtanh, x, 0, math.nan)


@for_each_half
@pytest.mark.parametrize("name", COMPARISONS)
def test_what_is_compared_with_a_half_is_rounded_to_it(name, dtype):
    values = [0.1, 0.3, 2049, 2051, 70000]
    x = torch.tensor(values).to(dtype)
    reference = getattr(torch, name.lower())
    pairs = [(x, torch.tensor(value)) for value in values]
    pairs += [(x, x.new_tensor(values, dtype=other)) for other in (torch.int32, torch.float32, *HALVES)]
    pairs += [(torch.tensor([2047, 2048, 2049]), x[2])]
    for a, b in [*pairs, *(pair[::-1] for pair in pairs)]:
        expected = reference(a, b)
        out = ~expected
        getattr(aclnn, f"{name}Tensor")(a, b, out)
        assert_close(out, expected)
    for value in values:
        out = result(getattr(aclnn, f"{name}Scalar"), x, value, dtype=torch.bool)
        assert_close(out, reference(x, value))


@for_each_half
def test_other_operators_that_compare_halves_round_alike(dtype):
    whole, out = torch.tensor([2049, 2051]), torch.tensor(False)
    aclnn.Equal(whole.to(dtype), whole, out)
    assert out.item() is torch.equal(whole.to(dtype), whole) is True
    assert result(aclnn.IsClose, whole.to(dtype), whole, 0, 0, False).all()
    x = torch.tensor([0.1, 0.3, -0.3, 0.7]).to(dtype)
    for limit in (0.1, 0.3, 0.7):
        assert_close(result(aclnn.Hardshrink, x, limit), functional.hardshrink(x, limit))


@for_each_half
def test_integers_beside_halves_are_rounded_before_a_remainder_or_power(dtype):
    whole, halves = torch.tensor([2049, 2051]), torch.tensor([2, -1], dtype=dtype)
    assert_close(result(aclnn.FmodTensor, whole, halves, dtype=dtype), torch.fmod(whole, halves))
    assert_close(result(aclnn.RemainderTensorTensor, whole, halves, dtype=dtype), whole % halves)
    assert_close(result(aclnn.PowTensorTensor, halves, whole), halves**whole)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, *HALVES], ids=str)
@pytest.mark.parametrize("exponent", [0.5, -0.5, 2, -2, 3, -1, 1, 0])
def test_powers_of_special_values(exponent, dtype):
    x = torch.tensor([-0.0, 0.0, -math.inf, math.inf, math.nan, -1, 4], dtype=dtype)
    expected = x.double().pow(exponent).to(dtype)
    out = result(aclnn.PowTensorScalar, x, exponent)
    assert_close(out, expected, equal_nan=True)
    assert_close(out[:2].signbit(), expected[:2].signbit())


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_a_scalar_is_rounded_before_a_half_type_is_subtracted_from_it(dtype):
    x = torch.tensor([100.0, 99.5], dtype=dtype)
    assert result(aclnn.Rsubs, x, 100.01, 1).tolist() == (100.01 - x).tolist() == [0, 0.5]

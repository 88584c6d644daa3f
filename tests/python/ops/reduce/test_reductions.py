"""What the differential tests' small samples do not reach: long rows, many blocks, and odd memory."""

import math

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from foothill import aclnn

LAYOUTS = [
    ((300_001,), [0]),
    ((3, 150_001), [1]),
    ((150_001, 3), [0]),
    ((50_001, 3), [1]),
    ((1100, 2100), [0]),
    ((9000, 33), [0]),
    ((3, 3001, 7), [1]),
    ((33, 70, 130), [1]),
    ((33, 70, 130), [0, 2]),
    ((700, 5, 40), [0, 2]),
]


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


def result(operator, *arguments, like):
    out = torch.empty_like(like)
    operator(*arguments, out)
    return out


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.int32], ids=str)
@pytest.mark.parametrize(("shape", "dims"), LAYOUTS, ids=str)
def test_blocks_and_chunks(shape, dims, dtype):
    x = (torch.randn(shape) * 30).round().to(dtype)  # whole numbers have exact sums
    total, largest = x.double().sum(dims).to(dtype), x.amax(dims)
    assert_close(result(aclnn.ReduceSum, x, dims, False, dtype, like=total), total)
    assert_close(result(aclnn.Amax, x, dims, False, like=largest), largest)
    if len(dims) == 1:
        first = x.argmin(dims[0])
        assert_close(result(aclnn.ArgMin, x, dims[0], False, like=first), first)
    if dtype.is_floating_point:
        deviation = x.double().std(dims).to(dtype)
        assert_close(result(aclnn.Std, x, dims, 1, False, like=deviation), deviation)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float64, torch.int64], ids=str)
@pytest.mark.parametrize("length", [63, 64, 65, 20_011])
def test_ranking(length, dtype):
    x = (torch.randn(3, length) * 100).to(dtype)
    x[2] = 7
    values, indices = x.sort(stable=True, descending=True)
    assert_close(result(aclnn.Argsort, x, 1, True, like=indices), indices)
    top = torch.empty(3, 5, dtype=dtype), torch.empty(3, 5, dtype=torch.int64)
    aclnn.Topk(x, 5, 1, True, True, *top)
    assert_close(top, (values[:, :5], indices[:, :5]))
    middle = torch.empty(3, dtype=dtype), torch.empty(3, dtype=torch.int64)
    aclnn.MedianDim(x, 1, False, *middle)
    assert_close(middle, tuple(x.median(1)))


@pytest.mark.parametrize(
    ("shape", "dim"), [((3, 50_257), 1), ((900, 70), 0), ((9, 40, 300), 1), ((20_000, 3), 1)]
)
def test_whole_rows(shape, dim):
    x = torch.randn(shape)
    assert_close(result(aclnn.Softmax, x, dim, like=x), x.double().softmax(dim).float(), rtol=2e-6, atol=0)
    assert_close(result(aclnn.Cumsum, x, dim, x.dtype, like=x), x.double().cumsum(dim).float())


def test_sums_of_rows_of_every_length():
    for length in range(1, 200):
        x = torch.full((5, length + 2), math.nan)[:, 1:-1]
        x.copy_(torch.randint(-999, 1000, x.shape))
        x[1, max(length - 4, 0)] = math.inf
        total = x.double().sum(1).float()
        assert torch.equal(result(aclnn.ReduceSum, x, [1], False, x.dtype, like=total), total), length


def test_sums_are_wider_than_their_terms():
    ones = torch.ones(70_000, dtype=torch.float16)
    assert result(aclnn.Mean, ones, [0], False, ones.dtype, like=ones[0]) == 1
    many = torch.ones(1).expand(2**24 + 2)
    assert result(aclnn.ReduceSum, many, [0], False, many.dtype, like=many[0]) == 2**24 + 2
    huge = torch.full([4], 1e30)
    assert_close(result(aclnn.Norm, huge, 2, [0], False, like=huge[0]), torch.tensor(2e30))


@pytest.mark.parametrize("dim", [0, 1])
def test_the_error_of_a_sum_does_not_grow_with_its_length(dim):
    x = torch.rand(1500, 1500)
    exact = x.double().sum(dim)
    total = result(aclnn.ReduceSum, x, [dim], False, x.dtype, like=exact.float())
    assert_close(total.double(), exact, rtol=3 * 2**-24, atol=0)


@pytest.mark.parametrize("dim", [0, 1])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_a_mean_does_not_overflow(dtype, dim):
    x = torch.full([200, 200], 3e38, dtype=dtype)
    assert_close(result(aclnn.Mean, x, [dim], False, dtype, like=x[0]), x[0])


def test_integers_never_pass_through_floats():
    x = torch.tensor([2**53, 2**53 + 1, -(2**53)])
    assert result(aclnn.ReduceSum, x, [0], False, x.dtype, like=x[0]) == 2**53 + 1
    assert result(aclnn.ArgMax, x, 0, False, like=x[0]) == 1
    assert result(aclnn.Argsort, x, 0, True, like=x).tolist() == [1, 0, 2]


def test_floats_are_converted_before_an_integer_sum():
    assert result(aclnn.ReduceSum, torch.full([4], 1.75), [0], False, torch.int64, like=torch.tensor(0)) == 4


@pytest.mark.parametrize("position", [0, 1, 37, 99_999, 200_002])
def test_nan_spreads(position):
    x = torch.rand(200_003)
    x[position] = x[-1] = math.nan
    assert result(aclnn.Max, x, like=x[0]).isnan()
    assert result(aclnn.ProdDim, x, 0, False, x.dtype, like=x[0]).isnan()
    assert result(aclnn.ArgMax, x, 0, False, like=torch.tensor(0)) == position


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.float64, torch.int32], ids=str)
def test_the_first_extreme_is_found_wherever_it_is(dtype):
    length = 203
    x = torch.ones(length, length).triu().to(dtype)
    out = torch.empty(length, dtype=torch.int64)
    aclnn.ArgMax(x, 1, False, out)
    assert out.tolist() == list(range(length))
    if dtype.is_floating_point:
        aclnn.ArgMax(x.masked_fill(x.flip(0) == 1, math.nan), 1, False, out)
        assert out.tolist() == list(reversed(range(length)))


def test_the_median_of_nothing_is_nan():
    assert result(aclnn.Median, torch.empty(0), like=torch.tensor(0.0)).isnan()


def test_a_mean_that_dwarfs_the_spread():
    x = torch.randn(4, 999) + 1e5
    out = torch.empty_like(x)
    aclnn.LayerNorm(x, [999], None, None, 1e-5, out, None, None)
    assert_close(out, torch.nn.functional.layer_norm(x.double(), [999]).float())
    variance = x.double().var(1).float()
    assert_close(result(aclnn.VarCorrection, x, [1], 1, False, like=variance), variance, rtol=2**-23, atol=0)


def test_negative_and_zero_strides():
    x = np.random.default_rng(0).standard_normal((40, 1, 50), dtype=np.float32)
    x = np.lib.stride_tricks.as_strided(x, (40, 20, 50), (200, 0, 4))[::-1, :, ::-1]
    dense = torch.from_numpy(x.copy())
    for dim in range(3):
        total, first, order = (
            dense.double().sum(dim).float(),
            dense.argmax(dim),
            dense.argsort(dim=dim, stable=True),
        )
        assert_close(result(aclnn.ReduceSum, x, [dim], False, torch.float32, like=total), total)
        assert_close(result(aclnn.ArgMax, x, dim, False, like=first), first)
        assert_close(result(aclnn.Argsort, x, dim, False, like=order), order)
        assert_close(result(aclnn.Softmax, x, dim, like=dense), dense.softmax(dim))


def test_statistics_may_be_unaligned_and_overlap():
    x, out, memory = torch.randn(2, 6, 50), torch.empty(2, 6, 50), bytearray(64)
    mean, rstd = (np.frombuffer(memory, np.float32, 6, offset).reshape(2, 3) for offset in (1, 7))
    aclnn.GroupNorm(x, None, None, 2, 6, 50, 3, 1e-5, out, mean, rstd)
    assert_close(out, torch.nn.functional.group_norm(x, 3))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
@pytest.mark.parametrize(
    ("shape", "dim"), [((301, 10), 1), ((32, 1), 1), ((31, 4099), 0), ((5, 3, 7, 11), 1)], ids=str
)
def test_softmax_of_many_short_rows(shape, dim, dtype):
    x = (torch.randn(shape, generator=torch.Generator().manual_seed(0)) * 4).to(dtype)
    x.view(-1)[[1, 13, 29]] = torch.tensor([torch.nan, torch.inf, -torch.inf], dtype=dtype)
    for operator, reference in (aclnn.Softmax, torch.softmax), (aclnn.LogSoftmax, torch.log_softmax):
        expected = reference(x.double(), dim).to(dtype)
        in_place = x.clone()
        operator(in_place, dim, in_place)
        torch.testing.assert_close(result(operator, x, dim, like=x), expected, equal_nan=True)
        torch.testing.assert_close(in_place, expected, equal_nan=True)

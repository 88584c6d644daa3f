"""Kinds of fault that real libraries have had, each tried on every operator that could have it.

Those that need no more than an entry's own samples are in test_operators.py.
"""

import itertools
import math

import pytest
import torch
from torch.testing import assert_close

from foothill import Error, aclnn
from ops.attention import attention
from ops.core import runner
from ops.core.entries import ENTRIES
from ops.core.entry import HALVES, OUT, Make, Out

BY_NAME = {entry.name: entry for entry in ENTRIES}
FLOAT = Out(torch.float32)
# More ones than either half type can count.
MANY = 5000


def parameter_names(entry):
    return [each.name for each in runner.prototype(entry).parameters]


def check(name, dtype, *arguments):
    assert runner.check(BY_NAME[name], list(arguments), dtype)


@pytest.mark.parametrize(
    "name", [entry.name for entry in ENTRIES if {"alpha", "beta"} <= set(parameter_names(entry))]
)
def test_beta_0_ignores_self(name):
    entry = BY_NAME[name]
    position = parameter_names(entry).index("beta")
    for dtype in filter(lambda each: each.is_floating_point, runner.claimed(entry)):
        x, *rest = next(sample for sample in entry.samples(Make(dtype)) if sample[position] == 0)
        for poison in (math.nan, math.inf):
            arguments = [x.fill_(poison), *rest]
            assert runner.expected_outputs(entry, arguments, dtype)[0].isfinite().all()
            check(name, dtype, *arguments)


@pytest.mark.parametrize("dtype", [torch.int8, torch.int16, torch.int32, torch.int64, torch.uint8], ids=str)
def test_integer_division_never_traps(dtype):
    info = torch.iinfo(dtype)
    x = torch.tensor([info.min, info.max, 0, 7], dtype=dtype)
    for divisor in {0, max(info.min, -1), info.min}:
        y = torch.full_like(x, divisor)
        for name in ("FloorDivide", "FmodTensor", "RemainderTensorTensor", "Div"):
            check(name, dtype, x, y, OUT)
        for name in ("FloorDivides", "FmodScalar", "RemainderTensorScalar", "Divs"):
            check(name, dtype, x, divisor, OUT)
        for mode in (1, 2):
            check("DivMod", dtype, x, y, mode, OUT)
            check("DivMods", dtype, x, divisor, mode, OUT)
        check("RemainderScalarTensor", dtype, info.min, y, OUT)


def test_addr_promotes():
    for dtypes in itertools.product([torch.bool, torch.int32, torch.float16, torch.float32], repeat=3):
        operands = [Make(dtype)(shape) for dtype, shape in zip(dtypes, [(5, 3), (5,), (3,)], strict=True)]
        scalar = True if set(dtypes) == {torch.bool} else 3
        dtype = torch.addr(*operands).dtype
        out = torch.empty(5, 3, dtype=dtype)
        aclnn.Addr(*operands, scalar, scalar, out)
        assert_close(out, torch.addr(*map(runner.widened, operands), beta=scalar, alpha=scalar).to(dtype))


def long_sums(dtype):
    """By operator, arguments that make it add MANY like terms."""

    def ones(*shape):
        return torch.ones(shape, dtype=dtype)

    row, column = ones(1, MANY), ones(MANY, 1)
    signs = row.clone()
    signs[0, ::2] = -1
    weight = column.to(torch.int8)
    keys = ones(1, 1, MANY, 1)
    for name in ("ReduceSum", "ReduceNansum", "Mean"):
        yield name, (row, [1], False, dtype, Out(dtype))
        yield name, (ones(MANY, 40), [0], False, dtype, Out(dtype))
    for name in ("Std", "VarCorrection"):
        yield name, (signs, [1], 1, False, OUT)
    for name in ("VarMean", "StdMeanCorrection"):
        yield name, (signs + 2, [1], 1, False, OUT, OUT)
    for name in ("Softmax", "LogSoftmax"):
        yield name, (row, 1, OUT)
    for name in ("Mm", "Matmul"):
        yield name, (row, column, OUT, 0)
        yield name, (ones(20, MANY), ones(MANY, 40), OUT, 0)
    yield from {
        "Cumsum": (row, 1, dtype, Out(dtype)),
        "Norm": (row, 1, [1], False, OUT),
        "LinalgVectorNorm": (row, 2, [1], False, dtype, OUT),
        "LogSumExp": (row, [1], False, OUT),
        "SoftmaxCrossEntropyWithLogits": (row, row, OUT, OUT),
        "LayerNorm": (signs + 2, [MANY], None, None, 1e-5, OUT, FLOAT, FLOAT),
        "GroupNorm": (signs[None] + 2, None, None, 1, 1, MANY, 1, 1e-5, OUT, FLOAT, FLOAT),
        "RmsNorm": (row, row[0], 1e-5, OUT, FLOAT),
        "AddRmsNorm": (row, row, row[0], 1e-5, OUT, FLOAT, OUT),
        "Dot": (row[0], row[0], OUT),
        "Mv": (row, row[0], OUT, 0),
        "BatchMatMul": (row[None], column[None], OUT, 0),
        "Addmm": (ones(1, 1), row, column, 1, 1, OUT, 0),
        "Addmv": (ones(1), row, row[0], 1, 1, OUT, 0),
        "Baddbmm": (ones(1, 1, 1), row[None], column[None], 1, 1, OUT, 0),
        "Addbmm": (ones(1, 1), ones(MANY, 1, 1), ones(MANY, 1, 1), 1, 1, OUT, 0),
        "WeightQuantBatchMatmulV2": (row, weight, ones(1), None, None, None, None, 0, OUT),
        "AvgPool2d": (ones(1, MANY, 2), [MANY, 2], [1], [0], False, True, 0, 0, OUT),
        "Scatter": (ones(1), 0, torch.zeros(MANY, dtype=torch.int64), row[0], 1, OUT),
        "FusedInferAttentionScoreV2": attention.call(
            aclnn.FusedInferAttentionScoreV2,
            query=ones(1, 1, 1, 1),
            key=[keys],
            value=[keys],
            numHeads=1,
            inputLayout="BNSD",
            attentionOut=OUT,
        ),
    }.items()
    for x in (row[None], column[None]):
        yield "Convolution", (x, x, None, [1], [0], [1], False, [0], 1, OUT, 0)
    yield "Convolution", (row[None], row[None], None, [1], [MANY - 1], [1], True, [0], 1, OUT, 0)


@pytest.mark.parametrize("dtype", HALVES, ids=str)
def test_sums_are_wider_than_a_half(dtype):
    for name, arguments in long_sums(dtype):
        check(name, dtype, *arguments)


# Each takes a float32 matrix of one element, and gives that value to a bfloat16 one.
NARROWINGS = {
    "Cast": lambda x, out: aclnn.Cast(x, out.dtype, out),
    "Copy": lambda x, out: aclnn.InplaceCopy(out, x),
    "Cat": lambda x, out: aclnn.Cat([x], 0, out),
    "FillScalar": lambda x, out: aclnn.InplaceFillScalar(out, x),
    "MaskedFillScalar": lambda x, out: aclnn.InplaceMaskedFillScalar(out, torch.tensor(True), x),
    "MaskedFillTensor": lambda x, out: aclnn.InplaceMaskedFillTensor(out, torch.tensor(True), x[0, 0]),
    "IndexFillTensor": lambda x, out: aclnn.InplaceIndexFillTensor(out, 0, [0], x),
    "ConstantPadNd": lambda x, out: aclnn.ConstantPadNd(out[:0], [0, 0, 1, 0], x, out),
    "Abs": aclnn.Abs,
    "Muls": lambda x, out: aclnn.Muls(torch.ones_like(out), x, out),
    "Mul": lambda x, out: aclnn.Mul(torch.ones_like(out), x[0, 0], out),
    "Amax": lambda x, out: aclnn.Amax(x, [1], True, out),
    "ReduceSum": lambda x, out: aclnn.ReduceSum(x, [1], True, out.dtype, out),
    "Cumsum": lambda x, out: aclnn.Cumsum(x, 1, out.dtype, out),
    "Sort": lambda x, out: aclnn.Sort(x, True, 1, False, out, torch.empty(1, 1, dtype=torch.int64)),
    "RmsNorm": lambda x, out: aclnn.RmsNorm(torch.ones_like(x), x, 0, out, None),
    "Mm": lambda x, out: aclnn.Mm(x, torch.ones_like(x), out, 0),
    "Convolution": lambda x, out: aclnn.Convolution(
        x[None], torch.ones(1, 1, 1), None, 1, 0, 1, False, 0, 1, out[None], 0
    ),
}


@pytest.mark.parametrize("name", NARROWINGS)
def test_rounding_to_bfloat16(name):
    """Ties go to even, and a NaN whose payload lies in the lost bits stays one."""
    nan = torch.tensor([[0x7F800001]], dtype=torch.int32).view(torch.float32)
    for x in (torch.tensor([[1 + 2**-8]]), torch.tensor([[1 + 3 * 2**-8]]), nan):
        out = torch.zeros(1, 1, dtype=torch.bfloat16)
        NARROWINGS[name](x, out)
        assert_close(out, x.bfloat16(), rtol=0, atol=0, equal_nan=True)


def test_nan_spreads_where_random_special_values_cannot_be_compared():
    for dtype in (torch.float32, torch.float64, *HALVES):
        x = torch.tensor([[2, math.nan, 0], [1, 2, 3]], dtype=dtype)
        for dim in (0, 1):
            check("ProdDim", dtype, x, dim, False, dtype, Out(dtype))
    b, a = torch.tensor([[1, math.nan], [2, 3]]), torch.tensor([[2.0, 1], [1, 2]])
    for upper in (False, True):
        check("TriangularSolve", torch.float32, b, a, upper, False, False, OUT, OUT)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64, *HALVES], ids=str)
def test_nothing_overflows_inside_a_formula(dtype):
    """The magnitudes lie around those whose exponential, cube or square leaves a float type's range."""
    magnitudes = torch.tensor([12, 14, 45, 87, 100, 300, 700, 800, 6e4, 1e13, 1e20, 1e30]).double()
    magnitudes = magnitudes[magnitudes < torch.finfo(dtype).max]
    x = torch.cat([magnitudes, -magnitudes]).to(dtype)
    gates = torch.cat([x, torch.ones_like(x)])
    for name in ("Sigmoid", "Silu", "Mish", "Tanh", "Gelu", "Erf", "Asinh", "Acosh", "Hardswish", "Expm1"):
        check(name, dtype, x, OUT)
    for name, *arguments in [
        ("GeluV2", x, 1),
        ("Softplus", x, 1.0, 20.0),
        ("Elu", x, 1.0, 1.0, 1.0),
        ("Celu", x, 1.0),
        ("LogAddExp", x, x.roll(1)),
        ("Atan2", x, x.roll(1)),
        ("LogSumExp", x.view(-1, 2), [1], False),
        ("Softmax", x.view(-1, 2), 1),
        ("LogSoftmax", x.view(-1, 2), 1),
        ("SoftmaxCrossEntropyWithLogits", x.view(-1, 2), torch.full_like(x, 0.5).view(-1, 2), OUT),
        ("Norm", x.view(-1, 2), 2, [1], False),
        ("Std", x.view(-1, 2), [1], 1, False),
        ("Glu", gates.flip(0), 0),
        ("SwiGlu", gates, 0),
        ("GeGluV3", gates, 0, 0, True, OUT),
        ("GeGluV3", gates, 0, 1, True, OUT),
    ]:
        if dtype in runner.claimed(BY_NAME[name]):
            check(name, dtype, *arguments, OUT)


@pytest.mark.parametrize("alpha", [math.inf, -math.inf, math.nan])
def test_celu_keeps_zero_and_positive_values_whatever_alpha_is(alpha):
    x = torch.tensor([0.0, -0.0, 2.0, math.inf] * 10)
    out = torch.empty_like(x)
    aclnn.Celu(x, alpha, out)
    assert torch.equal(out, x)


@pytest.mark.parametrize("dtype", [torch.float32, *HALVES], ids=str)
def test_alpha_0_ignores_the_factors(dtype):
    x, bad = torch.rand(3, 3).to(dtype), torch.full((2, 3, 3), math.nan, dtype=dtype)
    for call, addend, factors in [
        (aclnn.Addmm, x, (bad[0], bad[1], 2.0, 0.0)),
        (aclnn.Baddbmm, x.expand(2, 3, 3), (bad, bad, 2.0, 0.0)),
        (aclnn.Addbmm, x, (bad, bad, 2.0, 0.0)),
        (aclnn.Addmv, x[0], (bad[0], bad[0, 0], 0.0, 2.0)),
    ]:
        out = torch.empty(addend.shape, dtype=dtype)
        call(addend, *factors, out, 0)
        assert torch.equal(out, 2 * addend)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("scale", [1e19, 1e25, 3e38])
def test_normalising_rows_whose_squares_overflow(dtype, scale):
    rows = [torch.linspace(-1, 1, 100), torch.linspace(0.5, 1, 100), torch.ones(100)]
    x = (torch.stack(rows) * scale).to(dtype)
    out, mean, rstd = torch.empty_like(x), torch.empty(3), torch.empty(3)
    aclnn.LayerNorm(x, [100], None, None, 1e-5, out, mean, rstd)
    assert_close(out, torch.layer_norm(x.double(), [100]).to(dtype))
    assert_close(mean.double() / scale, x.double().mean(1) / scale, atol=1e-6, rtol=0)
    assert_close(rstd.double(), (x.double().var(1, False) + 1e-5).rsqrt(), atol=0, rtol=1e-5)
    aclnn.RmsNorm(x, torch.ones(100, dtype=dtype), 1e-5, out, rstd)
    assert_close(out, torch.rms_norm(x.double(), [100]).to(dtype))


@pytest.mark.parametrize(
    "dtype", [*HALVES, torch.int8, torch.uint8, torch.int16, torch.int32, torch.bool], ids=str
)
@pytest.mark.parametrize(("mode", "reduction"), [(1, "sum"), (2, "prod")])
@pytest.mark.parametrize("rows", [8, 5000])
def test_scatter_rounds_once_whatever_share_of_the_table_it_hits(dtype, mode, reduction, rows):
    generator = torch.Generator().manual_seed(rows)
    wide = torch.float32 if dtype in HALVES else torch.int64
    spread = 1.5 if dtype in HALVES else 100

    def values(*shape):
        return (spread * torch.rand(*shape, generator=generator)).to(wide).to(dtype)

    table, source = values(3, rows).T, values(20, 3)
    index = torch.randint(4, (20, 3), generator=generator) * (rows // 4)
    if dtype == torch.bool:
        table, source = table & (values(rows, 3).cumsum(0) % 2 == 0), source & (index > 0)
    narrow = dtype if dtype == torch.bool else wide
    expected = table.to(narrow).scatter_reduce(0, index, source.to(narrow), reduction).to(dtype)
    aclnn.InplaceScatter(table, 0, index, source, mode)
    assert torch.equal(table, expected)


def test_messages_show_small_and_large_numbers():
    x = torch.ones(2)
    with pytest.raises(Error, match="lambd is -1e-09, but"):
        aclnn.Softshrink(x, -1e-9, x)
    with pytest.raises(Error, match=r"rtol is -1e-12 and atol is 0\.5, but"):
        aclnn.IsClose(x, x, -1e-12, 0.5, False, torch.empty(2, dtype=torch.bool))

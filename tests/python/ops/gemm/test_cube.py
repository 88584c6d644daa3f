"""What the differential suite does not reach in the operators that are built on the GEMM."""

import math
import random

import numpy as np
import pytest
import torch

from foothill import aclnn
from ops.attention import attention

USE_FP16 = 2
# Each takes 1x1 factors, a 1x1 output and cubeMathType.
PRODUCTS = {
    "Matmul": aclnn.Matmul,
    "Mm": aclnn.Mm,
    "BatchMatMul": lambda a, b, out, mode: aclnn.BatchMatMul(a[None], b[None], out[None], mode),
    "Baddbmm": lambda a, b, out, mode: aclnn.Baddbmm(out, a[None], b[None], 0, 1, out[None], mode),
    "InplaceBaddbmm": lambda a, b, out, mode: aclnn.InplaceBaddbmm(out[None], a[None], b[None], 0, 1, mode),
    "InplaceAddmm": lambda a, b, out, mode: aclnn.InplaceAddmm(out, a, b, 0, 1, mode),
    "Mv": lambda a, b, out, mode: aclnn.Mv(a, b[0], out[0], mode),
    "Addmm": lambda a, b, out, mode: aclnn.Addmm(out, a, b, 0, 1, out, mode),
    "Addmv": lambda a, b, out, mode: aclnn.Addmv(out[0], a, b[0], 1, 0, out[0], mode),
    "Addbmm": lambda a, b, out, mode: aclnn.Addbmm(out, a[None], b[None], 0, 1, out, mode),
    "Convolution": lambda a, b, out, mode: aclnn.Convolution(
        a[None], b[None], None, 2, 0, 1, False, 0, 1, out[None], mode
    ),
}


def whole_numbers(*shape):
    """Their sums are exact in any order."""
    return torch.randint(-3, 4, shape).float()


@pytest.mark.parametrize("name", PRODUCTS)
def test_cube_math_type_rounds_either_factor(name):
    large, half = torch.tensor([[70000.0]]), torch.tensor([[0.5]])
    for mode, expected in enumerate([35000, 35008, math.inf, 35008]):
        for a, b in ((large, half), (half, large)):
            out = torch.full((1, 1), math.nan)
            PRODUCTS[name](a, b, out, mode)
            assert out.item() == expected


def test_matmul_takes_mixed_types_and_may_overwrite_both_factors():
    a, b = whole_numbers(2, 3, 1, 5, 40), whole_numbers(2, 1, 7, 40, 6)
    out = torch.empty(2, 3, 7, 5, 6)
    aclnn.Matmul(a, b.bfloat16(), out, USE_FP16)
    assert torch.equal(out, a @ b)
    x = torch.tensor([[1.0, 2], [3, 4]])
    aclnn.Matmul(x, x, x, 0)
    assert x.tolist() == [[7, 10], [15, 22]]


def test_sums_are_wider_than_float16():
    out = torch.empty((), dtype=torch.float16)
    aclnn.Dot(torch.ones(70000).half(), torch.full((70000,), 0.5).half(), out)
    assert out == torch.tensor(35000).half()
    ones = torch.ones(3000, 1, 1).half()
    aclnn.Addbmm(out, ones, ones, 0, 1, out.view(1, 1), 0)
    assert out == 3000


def test_random_convolutions():
    random.seed(1)
    torch.manual_seed(1)
    for _ in range(150):
        axes, groups, transposed = random.randint(1, 3), random.randint(1, 3), random.random() < 0.5
        taps, stride, dilation = ([random.randint(1, high) for _ in range(axes)] for high in (4, 4, 3))
        padding = [random.randint(0, 3) for _ in range(axes)]
        extra = [random.randrange(step) * transposed for step in stride]
        inputs, outputs = random.choice([1, 2, 9]), random.choice([1, 2, 7])
        sizes = [random.randint(10, 10 + 200 // axes**3) for _ in range(axes)]
        x = whole_numbers(2, groups * inputs, *sizes)
        weight = whole_numbers(
            *((groups * inputs, outputs) if transposed else (groups * outputs, inputs)), *taps
        )
        bias = whole_numbers(groups * outputs)
        settings = stride, padding, dilation, transposed, extra, groups
        expected = torch.convolution(x.double(), weight.double(), bias.double(), *settings).float()
        out = torch.full_like(expected, math.nan)
        # The same values, with negative strides.
        given = [
            np.flip(np.flip(each.numpy()).copy()) if random.random() < 0.3 else each for each in (x, weight)
        ]
        aclnn.Convolution(*given, bias, *settings, out, 0)
        assert torch.equal(out, expected), (x.shape, weight.shape, settings)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("steps", [(1, 1), (2, 2), (2, 1), (1, 3), (4, 4)], ids=str)
@pytest.mark.parametrize(
    ("shape", "filters", "padding", "dilation"),
    [
        ((1, 61, 30, 45), (13, 61, 3, 3), [1, 1], [1, 1]),
        ((2, 6, 21, 14), (262, 3, 3, 3), [1, 1], [1, 1]),
        ((1, 40, 3, 3), (7, 40, 3, 3), [1, 1], [1, 1]),
        ((1, 3, 40, 70), (5, 3, 16, 16), [7, 9], [1, 1]),
        ((1, 5, 9, 200), (6, 5, 2, 3), [8, 11], [4, 2]),
        ((2, 7, 150, 97), (14, 7, 7, 6), [3, 0], [1, 1]),
        ((1, 4, 61, 130), (3, 4, 5, 4), [9, 8], [2, 3]),
        ((2, 90, 1500), (9, 90, 3), [0], [5]),
        ((1, 23, 4, 20, 37), (8, 23, 3, 3, 2), [2, 0, 1], [2, 1, 1]),
    ],
    ids=str,
)
def test_convolutions_in_several_bands_and_blocks(
    shape, filters, padding, dilation, steps, channels_last, dtype
):
    torch.manual_seed(2)
    x, weight, bias = whole_numbers(*shape), whole_numbers(*filters), whole_numbers(filters[0])
    x[0, -1, ..., -1] = math.inf  # it must not leak into the start of the next line
    stride = [1, *steps][-len(padding) :]
    settings = stride, padding, dilation, False, [0], shape[1] // filters[1]
    expected = torch.convolution(x.double(), weight.double(), bias.double(), *settings).to(dtype)
    tensors = [x.to(dtype), weight.to(dtype), torch.full_like(expected, 0.5)]
    if channels_last:
        tensors = [each.movedim(1, -1).contiguous().movedim(-1, 1) for each in tensors]
    aclnn.Convolution(*tensors[:2], bias.to(dtype), *settings, tensors[2], 0)
    torch.testing.assert_close(tensors[2], expected, rtol=0, atol=0, equal_nan=True)


def test_the_largest_convolution_settings():
    huge = 2**31 - 1
    out = torch.empty(1, 1, 3)
    aclnn.Convolution(torch.ones(1, 1, 2), torch.ones(1, 1, 1), None, huge, huge, huge, False, 0, 1, out, 0)
    assert out.tolist() == [[[0, 1, 0]]]
    out = torch.empty(1, 1, 2)
    aclnn.Convolution(torch.ones(1, 1, 2), torch.ones(1, 1, 1), None, huge, huge // 2, 1, True, 0, 1, out, 0)
    assert out.tolist() == [[[0, 0]]]


@pytest.mark.parametrize("queries", [1, 20])
def test_attention_survives_scores_that_would_overflow(queries):
    query = torch.full((1, 1, queries, 16), 60000.0).half()
    key = torch.linspace(-60000, 60000, 600).half().view(1, 1, -1, 1).expand(1, 1, 600, 16)
    value, out = torch.rand(1, 1, 600, 16).half(), torch.empty_like(query)
    operator, tensors = aclnn.FusedInferAttentionScoreV2, {"query": query, "key": [key], "value": [value]}
    operator(*attention.call(operator, **tensors, numHeads=1, inputLayout="BNSD", attentionOut=out))
    assert torch.equal(out, value[:, :, -1:].expand_as(out))

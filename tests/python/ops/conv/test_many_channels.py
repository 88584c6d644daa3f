"""With enough channels and filters, a convolution puts those in its lanes, and may use Winograd's algorithm.

The values are small whole numbers, so every order of summing gives the same result.
"""

import random

import pytest
import torch

from foothill import aclnn

KEEP, HF32 = 0, 3


def whole_numbers(shape, dtype=torch.float32):
    """In one of the layouts that clients pass."""
    values = torch.randint(-2, 3, shape).to(dtype)
    layout = random.randrange(5)
    if layout == 0:
        return values.movedim(1, -1).contiguous().movedim(-1, 1)
    if layout == 1:
        return values.repeat_interleave(2, axis := random.randrange(len(shape)))[
            (slice(None),) * axis + (slice(None, None, 2),)
        ]
    return values


def check(x, weight, settings, math):
    """The result and all gradients. `settings` are those of torch.convolution."""
    wide = [each.double().requires_grad_() for each in (x, weight)]
    channels = weight.shape[1] * settings[-1] if settings[3] else weight.shape[0]
    bias = torch.randint(-2, 3, [channels]).to(x.dtype)
    expected = torch.convolution(*wide, bias.double(), *settings)
    grad = whole_numbers(expected.shape, x.dtype)
    expected.backward(grad.double())
    out, of_x, of_weight = (whole_numbers(each.shape, x.dtype).fill_(99) for each in (grad, x, weight))
    aclnn.Convolution(x, weight, bias, *settings, out, math)
    aclnn.ConvolutionBackward(
        grad, x, weight, None, *settings, [True, True, False], math, of_x, of_weight, None
    )
    for ours, exact in ((out, expected), (of_x, wide[0].grad), (of_weight, wide[1].grad)):
        case = f"{x.shape} {x.stride()} by {weight.shape} {weight.stride()}, {settings}, {x.dtype}, {math}"
        torch.testing.assert_close(ours, exact.to(x.dtype), rtol=0, atol=0, equal_nan=True, msg=case)


@pytest.mark.parametrize("seed", range(6))
def test_random_windows(seed):
    for _ in range(8):
        axes, groups, transposed = (
            random.choice([1, 2, 2, 2]),
            random.choice([1, 1, 2]),
            random.random() < 0.3,
        )
        taps, stride, dilation = (
            [random.choice(each) for _ in range(axes)] for each in ([1, 2, 3, 3, 5], [1, 1, 2], [1, 1, 2])
        )
        spans = [(count - 1) * step for count, step in zip(taps, dilation, strict=True)]
        padding = [random.randint(0, span // 2 if transposed else span + 1) for span in spans]
        extra = [random.randrange(step) * transposed for step in stride]
        channels, filters = (random.choice([16, 32, 33, 47, 70]) for _ in range(2))
        dtype = random.choice([torch.float32, torch.float32, torch.float16, torch.bfloat16])
        x = whole_numbers(
            [random.randint(1, 3), groups * channels, *(span + random.randint(1, 9) for span in spans)], dtype
        )
        first, second = (channels, filters) if transposed else (filters, channels)
        weight = whole_numbers([groups * first, second, *taps], dtype)
        check(x, weight, (stride, padding, dilation, transposed, extra, groups), random.choice([KEEP, HF32]))


@pytest.mark.parametrize("math", [KEEP, HF32])
@pytest.mark.parametrize(
    ("shape", "filters", "taps", "stride"),
    [
        ((1, 32, 5, 201), 33, 3, 1),  # blocks side by side
        ((3, 32, 29, 27), 32, 3, 1),  # several for each image, and shares of the filters' gradient
        ((23, 33, 4, 4), 32, 3, 1),  # several images in each
        ((1, 131, 7, 7), 135, 3, 1),
        ((2, 32, 3, 151), 32, 3, 2),
        ((3, 263, 7, 7), 271, 1, 1),
        ((2, 40, 9, 8), 40, 1, 2),
    ],
    ids=str,
)
def test_several_blocks(shape, filters, taps, stride, math):
    settings = [stride] * 2, [taps // 2] * 2, [1, 1], False, [0, 0], 1
    check(whole_numbers(shape), whole_numbers([filters, shape[1], taps, taps]), settings, math)


@pytest.mark.parametrize("value", [torch.inf, torch.nan])
def test_a_value_that_is_not_finite_spreads_as_in_a_plain_sum(value):
    x, weight = whole_numbers([1, 32, 8, 8]), torch.ones(32, 32, 3, 3)
    x[0, 5, 3, 4] = value
    check(x, weight, ([1, 1], [1, 1], [1, 1], False, [0, 0], 1), HF32)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_full_precision_never_mixes_in_a_neighbour(dtype):
    """Winograd's algorithm would lose the small values beside the large ones."""
    x = (torch.randn(1, 32, 8, 8) * torch.tensor([1e6, 1e-6]).repeat(4)).to(dtype)
    identity = torch.nn.init.dirac_(torch.empty(32, 32, 3, 3, dtype=dtype))
    out = torch.empty_like(x)
    aclnn.Convolution(x, identity, None, 1, 1, 1, False, 0, 1, out, KEEP)
    assert torch.equal(out, x)


def test_winograd_errs_far_less_than_the_rounding_of_its_factors():
    x, weight = (torch.randn(shape).half().float() for shape in ([2, 96, 13, 13], [40, 96, 3, 3]))
    out = torch.empty(2, 40, 13, 13)
    aclnn.Convolution(x, weight, None, 1, 1, 1, False, 0, 1, out, HF32)
    exact = torch.conv2d(x.double(), weight.double(), padding=1)
    assert (out - exact).abs().max() < 2**-18 * exact.std()

"""What autograd's entries leave out: masks, and the precision of half types."""

import itertools

import pytest
import torch

import foothill
from foothill import aclnn


def layer_norm_problem(dtype=torch.float32):
    grad, x, weight = (
        torch.randn(6, 50, 33).to(dtype),
        torch.randn(6, 50, 33).to(dtype),
        torch.randn(33).to(dtype),
    )
    _, mean, rstd = torch.native_layer_norm(x.float(), [33], None, None, 1e-5)
    return grad, x, [33], mean, rstd, weight, weight


@pytest.mark.parametrize("mask", list(itertools.product([False, True], repeat=3)), ids=str)
def test_only_the_gradients_in_the_mask_are_written(mask):
    given = layer_norm_problem()
    gradients = [torch.full(shape, 7.0) for shape in ([6, 50, 33], [33], [33])]
    aclnn.LayerNormBackward(*given, mask, *gradients)
    exact = [each.double() if torch.is_tensor(each) else each for each in given]
    expected = torch.ops.aten.native_layer_norm_backward(*exact, [True] * 3)
    for is_wanted, gradient, wanted in zip(mask, gradients, expected, strict=True):
        torch.testing.assert_close(gradient, wanted.float() if is_wanted else torch.full_like(gradient, 7))


def test_a_gradient_in_the_mask_may_not_be_null():
    with pytest.raises(foothill.Error, match=r"gradBias is null, but outputMask\[2\]") as caught:
        aclnn.LayerNormBackward(*layer_norm_problem(), [False, False, True], None, None, None)
    assert caught.value.code == 161001


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_a_composite_computes_in_float32_and_rounds_once(dtype):
    grad, y = torch.randn(37, 301).to(dtype), torch.randn(37, 301).softmax(1).to(dtype)
    narrow, wide = torch.empty_like(y), torch.empty(y.shape)
    aclnn.SoftmaxBackward(grad, y, 1, narrow)
    aclnn.SoftmaxBackward(grad.float(), y.float(), 1, wide)
    assert torch.equal(narrow, wide.to(dtype))
    exact = torch._softmax_backward_data(grad.double(), y.double(), 1, torch.float64)
    torch.testing.assert_close(wide, exact.float(), rtol=1.3e-6, atol=1e-8)

"""Lists of several tensors, mixed dtypes, and tensors large enough for several threads."""

import pytest
import torch

import foothill
from foothill import aclnn

LARGE = 300_001


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_adamw_of_a_large_tensor_is_that_of_its_pieces(dtype):
    param, mean, square, grad = torch.randn(4, LARGE)
    tensors = [param, mean, square.abs(), square.flip(0).abs(), grad.to(dtype)]
    pieces, expected = ([each.clone() for each in tensors] for _ in range(2))
    rest = torch.tensor(4.0), 0.01, 0.5, 0.75, 0.125, 1e-8, True, False
    aclnn.ApplyAdamWV2(*tensors, *rest)
    for piece in zip(*(each.split(50_003) for each in pieces), strict=True):
        aclnn.ApplyAdamWV2(*piece, *rest)
    assert all(map(torch.equal, tensors, pieces))
    param, mean, square, peak, grad = ([each.float()] for each in expected)
    options = {"lr": 0.01, "beta1": 0.5, "beta2": 0.75, "weight_decay": 0.125, "eps": 1e-8}
    torch._fused_adamw_(
        param, grad, mean, square, peak, [torch.tensor(5.0)], amsgrad=True, maximize=False, **options
    )
    torch.testing.assert_close(tensors[:4], expected[:4])


def test_sgd_updates_each_member():
    ours = [[torch.randn(size) for size in (3, 0, LARGE)] for _ in range(3)]
    theirs = [[each.clone() for each in members] for members in ours]
    options = {"weight_decay": 0.125, "momentum": 0.5, "lr": 0.25, "dampening": 0.0}
    options |= {"nesterov": True, "maximize": False, "is_first_step": False}
    aclnn.FusedSgd(*ours, torch.tensor(8.0), *options.values())
    torch._fused_sgd_(*theirs, grad_scale=torch.tensor(8.0), **options)
    torch.testing.assert_close(ours, theirs)


@pytest.mark.refusals
def test_a_missing_state_is_named():
    x = torch.ones(4, 3)
    with pytest.raises(foothill.Error, match="maxGradNorm is null"):
        aclnn.ApplyAdamWV2(*x[:3], None, x[3], torch.tensor(0), 0.1, 0.9, 0.9, 0, 0, True, False)
    with pytest.raises(foothill.Error, match="momentumBuffers is null"):
        aclnn.FusedSgd([x[0]], [x[1]], None, None, 0, 0.9, 0.1, 0, False, False, False)


@pytest.mark.parametrize("value", [1.0, torch.inf, -torch.inf, torch.nan])
def test_one_element_of_any_member_is_found(value):
    for member, position in ((0, 0), (1, 170_000), (1, -1), (3, 4)):
        grads = [torch.ones(3), torch.ones(LARGE), torch.ones(0), torch.ones(9, dtype=torch.float16)]
        grads[member][position] = value
        expected, found = [each / 4 for each in grads], torch.tensor(0.0)
        aclnn.ForeachNonFiniteCheckAndUnscale(grads, found, torch.tensor(0.25))
        assert found == (value != 1)
        torch.testing.assert_close(grads, expected, equal_nan=True)

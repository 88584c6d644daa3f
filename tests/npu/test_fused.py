"""The fused operators of fine-tuning stacks, against the same maths in plain PyTorch."""

import pytest
import torch
import torch.nn.functional as F
import torch_npu


def assert_same_with_gradients(fused, plain, *tensors):
    results = []
    for function, device in ((fused, "npu"), (plain, "cpu")):
        leaves = [each.to(device).requires_grad_() for each in tensors]
        output = function(*leaves)
        results.append([output, *torch.autograd.grad(output.sin().sum(), leaves)])
    torch.testing.assert_close(*results, check_device=False, rtol=1e-4, atol=1e-4)


def rotated(x, cos, sin):
    a, b = x.chunk(2, -1)
    return x * cos + torch.cat([-b, a], -1) * sin


def test_gates():
    x = torch.randn(300, 2 * 257)
    assert_same_with_gradients(torch_npu.npu_swiglu, lambda x: F.silu(x[:, :257]) * x[:, 257:], x)
    assert_same_with_gradients(
        lambda x: torch_npu.npu_geglu(x)[0], lambda x: x[:, :257] * F.gelu(x[:, 257:], approximate="tanh"), x
    )


def test_the_rotary_embedding():
    x, cos, sin = torch.randn(2, 70, 5, 64), torch.rand(1, 70, 1, 64), torch.rand(1, 70, 1, 64)
    assert_same_with_gradients(torch_npu.npu_rotary_mul, rotated, x, cos, sin)
    assert_same_with_gradients(
        lambda x: torch_npu.npu_rotary_mul(x, cos.npu(), sin.npu()), lambda x: rotated(x, cos, sin), x
    )
    joint = x.npu()
    torch_npu.npu_apply_rotary_pos_emb(joint[:, :, :3], joint[:, :, 3:], cos.npu(), sin.npu())
    torch.testing.assert_close(joint.cpu(), rotated(x, cos, sin))


class Experts(torch.autograd.Function):
    @staticmethod
    def forward(context, x, weight, sizes):
        context.save_for_backward(x, weight, sizes)
        return Experts.product(x, weight, sizes, 0)

    @staticmethod
    def backward(context, grad):
        x, weight, sizes = context.saved_tensors
        return Experts.product(grad, weight.mT, sizes, 0), Experts.product(x.T, grad, sizes, 2), None

    @staticmethod
    def product(a, b, sizes, axis):
        return torch_npu.npu_grouped_matmul(
            [a], [b], group_list=sizes, split_item=3, group_type=axis, group_list_type=1
        )[0]


@pytest.mark.parametrize("sizes", [[3, 0, 300, 1, 40], [0, 0]])
def test_grouped_products(sizes):
    assert_same_with_gradients(
        lambda x, weight: Experts.apply(x, weight, torch.tensor(sizes).npu()),
        lambda x, weight: torch.cat([a @ b for a, b in zip(x.split(sizes), weight, strict=True)]),
        torch.randn(sum(sizes), 70),
        torch.randn(len(sizes), 70, 90) / 8,
    )

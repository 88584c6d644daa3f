"""The fused operators of fine-tuning stacks, against the same maths in plain PyTorch."""

from functools import partial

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
    factors = [each.repeat(2, 1, 1, 1).npu() for each in (cos, sin)]  # a device does not broadcast them
    torch_npu.npu_apply_rotary_pos_emb(joint[:, :, :3], joint[:, :, 3:], *factors)
    torch.testing.assert_close(joint.cpu(), rotated(x, cos, sin))


def test_rms_norm():
    x, weight = torch.randn(3, 50, 257), torch.randn(257)
    assert_same_with_gradients(
        lambda x, weight: torch_npu.npu_rms_norm(x, weight, 1e-5)[0],
        lambda x, weight: F.rms_norm(x, [257], weight, 1e-5),
        x,
        weight,
    )


def test_causal_attention_on_packed_sequences():
    lengths, ends = [70, 1, 133], [70, 71, 204]
    above_diagonal = torch.ones(2048, 2048, dtype=torch.bool).triu(1).npu()
    options = {
        "actual_seq_qlen": ends,
        "actual_seq_kvlen": ends,
        "atten_mask": above_diagonal,
        "sparse_mode": 3,
    }

    def one_by_one(*tensors):
        pieces = (each.transpose(0, 1).split(lengths, 1) for each in tensors)
        attend = partial(F.scaled_dot_product_attention, is_causal=True, scale=0.2, enable_gqa=True)
        return torch.cat([attend(*each) for each in zip(*pieces, strict=True)], 1).transpose(0, 1)

    assert_same_with_gradients(
        lambda q, k, v: torch_npu.npu_fusion_attention(q, k, v, 4, "TND", scale=0.2, **options)[0],
        one_by_one,
        *(torch.randn(204, heads, 32) for heads in (4, 2, 2)),
    )


def test_routing_tokens_to_experts_and_back():
    """Each row is scaled by its place in the sorted order, which shows that order."""
    experts = torch.rand(90, 8).topk(2).indices
    places = experts.flatten().argsort(stable=True).argsort().view(90, 2) / 100

    def routed(tokens, probs):
        rows, order = torch_npu.npu_moe_token_permute(tokens, experts.npu())
        return torch_npu.npu_moe_token_unpermute(rows * torch.arange(180).npu()[:, None] / 100, order, probs)

    assert_same_with_gradients(
        routed,
        lambda tokens, probs: tokens * (places * probs).sum(1, keepdim=True),
        torch.randn(90, 33),
        torch.rand(90, 2),
    )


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

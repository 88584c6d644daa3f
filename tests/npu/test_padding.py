"""Padding that was never written affects no result. Under `foothill check` it must draw no finding either."""

import pytest
import torch
import torch.nn.functional as F
import torch_npu
from torch import nn


def with_spare_rows(tensor, rows=512):
    padded = tensor.new_empty(rows, *tensor.shape[1:], device="npu")
    padded[: len(tensor)] = tensor.npu()
    return padded


def assert_close(result, wanted):
    torch.testing.assert_close(result, wanted, check_device=False, rtol=1e-4, atol=1e-4)


def test_groups_that_end_early():
    x, weight, grad = torch.randn(5, 64), torch.randn(2, 64, 32), torch.randn(5, 32)
    options = {"group_list": torch.tensor([2, 3]).npu(), "group_list_type": 1, "split_item": 3}
    (y,) = torch_npu.npu_grouped_matmul([with_spare_rows(x)], [weight.npu()], group_type=0, **options)
    assert_close(y[:5], torch.cat([x[:2] @ weight[0], x[2:] @ weight[1]]))
    factors = [with_spare_rows(x).T], [with_spare_rows(grad)]
    (y,) = torch_npu.npu_grouped_matmul(*factors, group_type=2, **options)
    assert_close(y, torch.stack([x[:2].T @ grad[:2], x[2:].T @ grad[2:]]))


def test_rows_past_the_last_packed_sequence():
    x, grad = torch.randn(2, 8, 2, 16)
    results = []
    for pad in (with_spare_rows, torch.Tensor.npu):
        leaves = [pad(x).requires_grad_() for _ in range(3)]
        out = torch_npu.npu_fusion_attention(
            *leaves, 2, "TND", actual_seq_qlen=[3, 8], actual_seq_kvlen=[3, 8]
        )[0]
        results.append([each[:8] for each in (out, *torch.autograd.grad(out, leaves, pad(grad)))])
    assert_close(*results)


@pytest.mark.parametrize("layers", [1, 2])
def test_steps_past_the_end_of_a_sequence(layers):
    x, module = torch.randn(3, 2, 256), nn.LSTM(256, 4, layers)
    wanted = module(nn.utils.rnn.pack_padded_sequence(x, [3, 1]))[1]
    padded = torch.empty_like(x, device="npu")
    padded[:, 0], padded[0, 1] = x[:, 0].npu(), x[0, 1].npu()
    assert_close(module.npu()(nn.utils.rnn.pack_padded_sequence(padded, [3, 1]))[1], wanted)


def test_the_other_triangle_of_a_cholesky_factorization():
    a, lower = torch.rand(40, 40).tril() + 40 * torch.eye(40), torch.empty(40, 40, device="npu")
    for row in range(40):
        lower[row, : row + 1] = a[row, : row + 1].npu()
    assert_close(torch.linalg.cholesky(lower), torch.linalg.cholesky(a))


def test_targets_and_steps_past_their_lengths():
    x, targets = torch.randn(9, 1, 40).log_softmax(2), torch.tensor([3, 1, 4])
    padded = with_spare_rows(x), with_spare_rows(targets)[None]
    assert_close(F.ctc_loss(*padded, [9], [3]), F.ctc_loss(x, targets[None], [9], [3]))


def test_the_scores_of_ignored_samples():
    x, targets = torch.randn(3, 200), torch.tensor([7, 199, 0, -100, -100])
    assert_close(F.nll_loss(with_spare_rows(x, 5), targets.npu()), F.nll_loss(x, targets[:3]))


def test_dropped_tokens_and_slots_without_a_token():
    tokens, experts = torch.randn(2, 256), torch.tensor([1, 0, 2, 2]).npu()
    rows, _ = torch_npu.npu_moe_token_permute(with_spare_rows(tokens, 4), experts, num_out_tokens=2)
    assert_close(rows, tokens.flip(0))
    order = torch.tensor([1, 0], dtype=torch.int32).npu()
    assert_close(torch_npu.npu_moe_token_unpermute(with_spare_rows(tokens), order), tokens.flip(0))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
def test_two_streams_add_to_different_rows(dtype):
    table, ones = (
        torch.zeros(8, 512, dtype=dtype, device="npu"),
        torch.ones(1, 512, dtype=dtype, device="npu"),
    )
    rows = torch.tensor([[0], [7]]).npu()
    torch.npu.synchronize()
    for row in rows:
        with torch.npu.stream(torch.npu.Stream()):
            table.index_add_(0, row, ones)
            table.scatter_add_(0, row.expand(1, 512), ones)
    torch.npu.synchronize()
    assert table[:, 0].tolist() == [2, 0, 0, 0, 0, 0, 0, 2]

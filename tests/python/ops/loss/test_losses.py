"""What the entries' small samples do not reach: many samples and tiles, and the ends of the ranges."""

import math

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from foothill import aclnn


def result(operator, *arguments, shape=()):
    out = torch.full(shape, math.nan)
    operator(*arguments, out)
    return out


def value_and_gradient(function, x):
    exact = x.double().requires_grad_()
    value = function(exact)
    return value.detach().float(), torch.autograd.grad(value.sum(), exact)[0].float()


def test_many_pixels():
    x, target, weight = torch.randn(3, 5, 71, 93), torch.randint(5, (3, 71, 93)), torch.rand(5)
    loss, slopes = value_and_gradient(
        lambda y: functional.nll_loss(y, target, weight.double(), ignore_index=2), x
    )
    out, total = torch.empty(2)
    aclnn.NLLLoss2d(x, target, weight, 1, 2, out, total)
    assert_close(out, loss)
    got = result(aclnn.NLLLoss2dBackward, torch.ones(()), x, target, weight, 1, 2, total, shape=x.shape)
    assert_close(got, slopes, rtol=1e-6, atol=0)


def test_a_batch_that_is_all_ignored_has_no_mean_and_no_gradient():
    x, target, (out, total) = torch.randn(3, 4), torch.full([3], -100), torch.empty(2)
    aclnn.NLLLoss(x, target, None, 1, -100, out, total)
    assert out.isnan() and total == 0
    assert not result(
        aclnn.NLLLossBackward, torch.ones(()), x, target, None, 1, -100, total, shape=x.shape
    ).any()


def test_cross_entropy_of_many_rows_with_masked_classes():
    x, target = torch.randn(131, 1003) + 100, torch.randint(1, 1003, [131])
    x[:, 0], x[7], target[7] = -math.inf, -math.inf, -100
    kept = target >= 0
    loss, slopes = value_and_gradient(lambda y: functional.cross_entropy(y[kept], target[kept]), x)
    out, saved, options = torch.empty(()), torch.empty_like(x), ("mean", -100, 0.0, 0.0)
    aclnn.CrossEntropyLoss(x, target, None, *options, False, out, saved, None, None)
    assert_close(out, loss)
    got = result(
        aclnn.CrossEntropyLossGrad, torch.ones(1), saved, target, None, None, None, *options, shape=x.shape
    )
    assert_close(got, slopes, rtol=2e-6, atol=0)


def test_certain_answers_give_finite_losses():
    x, target = torch.tensor([0.0, 1, 0, 1]), torch.tensor([0.0, 0, 1, 1])
    assert result(aclnn.BinaryCrossEntropy, x, target, None, 0, shape=[4]).tolist() == [0, 100, 100, 0]
    slopes = result(aclnn.BinaryCrossEntropyBackward, torch.ones(4), x, target, None, 0, shape=[4])
    assert_close(slopes, torch.tensor([0, 1e12, -1e12, 0]))
    logits = (2 * x - 1) * 1e4
    assert result(aclnn.BinaryCrossEntropyWithLogits, logits, target, None, None, 0, shape=[4]).tolist() == [
        0,
        1e4,
        1e4,
        0,
    ]
    assert result(aclnn.SoftMarginLoss, logits, 2 * target - 1, 0, shape=[4]).tolist() == [0, 1e4, 1e4, 0]


def test_a_target_of_0_adds_no_divergence():
    x, target = torch.tensor([-1.0, -2]), torch.tensor([0.0, 1])
    assert result(aclnn.KlDiv, x, target, 0, False, shape=[2]).tolist() == [0, 2]
    assert result(aclnn.KlDivTargetBackward, torch.ones(2), x, target, 0, False, shape=[2]).tolist() == [0, 3]


def test_a_chance_outside_0_to_1_gives_nan():
    assert (
        result(aclnn.BinaryCrossEntropy, torch.tensor([-0.5, 1.5]), torch.ones(2), None, 0, shape=[2])
        .isnan()
        .all()
    )


def test_long_sequences_lose_no_precision():
    x, targets, lengths = (
        torch.randn(400, 3, 7).log_softmax(2),
        torch.randint(1, 7, (3, 60)),
        ([400, 311, 9], [60, 5, 3]),
    )
    losses, slopes = value_and_gradient(
        lambda y: functional.ctc_loss(y, targets, *lengths, reduction="none"), x
    )
    out, alpha = torch.empty(3), torch.empty(3, 400, 128)
    aclnn.CtcLoss(x, targets, *lengths, 0, False, out, alpha)
    assert_close(out, losses)
    got = result(
        aclnn.CtcLossBackward, torch.ones(3), x, targets, *lengths, out, alpha, 0, False, shape=x.shape
    )
    assert_close(got, slopes, rtol=0, atol=3e-7)


def test_a_target_that_cannot_be_aligned_has_no_gradient():
    given, out, alpha = (
        (torch.zeros(2, 3), torch.tensor([1, 1]), [2], [2]),
        torch.empty(1),
        torch.empty(1, 2, 5),
    )
    aclnn.CtcLoss(*given, 0, True, out, alpha)
    assert out == math.inf
    assert (
        result(aclnn.CtcLossBackward, torch.ones(1), *given, out, alpha, 0, False, shape=[2, 3]).isnan().all()
    )


@pytest.mark.parametrize("p", [2.0, math.inf])
def test_distances_of_several_tiles(p):
    a, b = torch.randn(131, 70) + 100, torch.randn(2, 67, 70) + 100
    lengths, slopes = value_and_gradient(
        lambda y: torch.cdist(y, b.double(), p, "donot_use_mm_for_euclid_dist"), a.expand(2, -1, -1)
    )
    assert_close(result(aclnn.Cdist, a, b, p, 0, shape=lengths.shape), lengths)
    assert_close(
        result(aclnn.CdistBackward, torch.ones_like(lengths), a, b, lengths, p, shape=slopes.shape), slopes
    )
    assert_close(result(aclnn.Pdist, a, p, shape=[131 * 65]), torch.pdist(a.double(), p).float())


@pytest.mark.parametrize("offset", [1e5, torch.finfo(torch.float32).min])
def test_an_offset_of_all_logits_does_not_change_the_cross_entropy(offset):
    x, target, loss = torch.rand(3, 8) + offset, torch.tensor([1, 7, 2]), torch.empty(3)
    aclnn.CrossEntropyLoss(
        x, target, None, "none", -100, 0.5, 0.0, False, loss, torch.empty_like(x), None, None
    )
    shifted = x - x.amax(1, keepdim=True)
    wanted = torch.nn.functional.cross_entropy(shifted, target, reduction="none", label_smoothing=0.5)
    torch.testing.assert_close(loss, wanted)

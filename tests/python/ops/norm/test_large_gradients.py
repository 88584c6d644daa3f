"""Gradients of inputs that are split over threads, in each layout that has a path of its own."""

import math

import pytest
import torch
from torch.nn import functional

from foothill import aclnn

aten = torch.ops.aten


def assert_near(results, expected):
    """The error of a sum goes with its terms, for which the largest result stands."""
    for result, wanted in zip(results, expected, strict=True):
        bound = 16 * torch.finfo(torch.float32).eps * wanted.abs().max().item()
        torch.testing.assert_close(result.double(), wanted, rtol=torch.finfo(result.dtype).eps, atol=bound)


def exact(arguments):
    return [each.double().contiguous() if torch.is_tensor(each) else each for each in arguments]


def gradients_like(x, count):
    return torch.empty_like(x), torch.empty(count), torch.empty(count)


def images(shape, dtype, is_channels_last):
    tensors = [(torch.randn(shape) + offset).to(dtype) for offset in (0, 3)]
    return [
        each.contiguous(memory_format=torch.channels_last) if is_channels_last else each for each in tensors
    ]


IMAGES = pytest.mark.parametrize(
    ("shape", "dtype", "is_channels_last"),
    [
        ((5, 12, 41, 43), torch.float32, False),
        ((5, 12, 41, 43), torch.bfloat16, False),
        ((301, 24, 3, 5), torch.float32, False),
        ((301, 24, 3, 5), torch.float16, False),
        ((5, 36, 21, 23), torch.float32, True),
        ((2001, 51), torch.float32, False),
    ],
    ids=str,
)


@pytest.mark.parametrize(
    ("shape", "dim"), [((67, 1301), 1), ((2, 21, 2101), 1), ((1101, 70), 0), ((9001, 10), 1)], ids=str
)
def test_softmaxes(shape, dim):
    grad, out, y = torch.randn(shape), torch.empty(shape), torch.randn(shape).log_softmax(dim)
    for operator, reference, saved in [
        (aclnn.SoftmaxBackward, aten._softmax_backward_data, y.exp()),
        (aclnn.LogSoftmaxBackward, aten._log_softmax_backward_data, y),
    ]:
        operator(grad, saved, dim, out)
        assert_near([out], [reference(grad.double(), saved.double(), dim, torch.float64)])


@pytest.mark.parametrize("shape", [(1301, 83), (5, 20011)], ids=str)
def test_layers(shape):
    grad, x, weight = torch.randn(shape), torch.randn(shape) + 3, torch.randn(shape[1])
    _, mean, rstd = torch.native_layer_norm(x, shape[1:], None, None, 1e-5)
    given, results = (grad, x, shape[1:], mean, rstd, weight, weight, [True] * 3), gradients_like(x, shape[1])
    aclnn.LayerNormBackward(*given, *results)
    assert_near(results, aten.native_layer_norm_backward(*exact(given)))


@IMAGES
def test_groups(shape, dtype, is_channels_last):
    (grad, x), weight = images(shape, dtype, is_channels_last), torch.randn(shape[1])
    sizes = (*shape[:2], math.prod(shape[2:]), 3)
    _, mean, rstd = torch.native_group_norm(x.float().contiguous(), None, None, *sizes, 1e-5)
    given, results = (grad, x, mean, rstd, weight, *sizes, [True] * 3), gradients_like(x, shape[1])
    aclnn.GroupNormBackward(*given, *results)
    assert_near(results, aten.native_group_norm_backward(*exact(given)))


@IMAGES
def test_batches(shape, dtype, is_channels_last):
    (grad, x), weight = images(shape, dtype, is_channels_last), torch.randn(shape[1])
    forward, results = gradients_like(x, shape[1]), gradients_like(x, shape[1])
    aclnn.BatchNorm(x, weight, weight, None, None, True, 0.1, 1e-5, *forward)
    assert_near(forward, torch.native_batch_norm(*exact([x, weight, weight]), None, None, True, 0.1, 1e-5))
    given = grad, x, weight, None, None, *forward[1:], True, 1e-5, [True] * 3
    aclnn.BatchNormBackward(*given, *results)
    assert_near(results, aten.native_batch_norm_backward(*exact(given)))


@pytest.mark.parametrize(("offset", "spread"), [(1e4, 1), (0, 1e19)])
def test_the_moments_of_images_neither_cancel_nor_overflow(offset, spread):
    x, statistics = torch.randn(3, 2, 50) * spread + offset, torch.empty(2, 2)
    aclnn.BatchNormStats(x, 0.0, *statistics)
    variance, mean = torch.var_mean(x.double(), (0, 2), correction=0)
    assert_near(statistics, [mean, variance.rsqrt()])


@pytest.mark.parametrize("by_sums", [False, True])
def test_the_pieces_for_several_devices_make_a_batch_norm(by_sums):
    """One of the devices has no data."""
    x, grad, weight, bias = torch.randn(9, 4, 37) + 1, torch.randn(9, 4, 37), *torch.randn(2, 4)
    parts, counts = [slice(0, 2), slice(2, 2), slice(2, 9)], torch.tensor([2, 0, 7]) * 37
    running, whole, own = torch.rand(2, 4), torch.empty(2, 4), torch.empty(2, 3, 4)
    exact_x, exact_running = x.double().requires_grad_(), running.double()
    expected = functional.batch_norm(exact_x, *exact_running, weight.double(), bias.double(), True, 0.25)
    for device, part in enumerate(parts):
        if by_sums:
            aclnn.BatchNormReduce(x[part], *own[:, device])
        else:
            aclnn.BatchNormStats(x[part], 1e-5, *own[:, device])
    if by_sums:
        aclnn.SyncBatchNormGatherStats(*own, counts, *running, 0.25, 1e-5, *whole)
    else:
        aclnn.BatchNormGatherStatsWithCounts(x, *own, *running, 0.25, 1e-5, counts, *whole)
    out, slopes = torch.empty(2, *x.shape)
    for device, part in enumerate(parts):
        aclnn.BatchNormElemt(x[part], weight, bias, *whole, 1e-5, out[part])
        aclnn.BatchNormReduceBackward(
            grad[part], x[part], *whole, weight, True, False, False, *own[:, device], None, None
        )
    for part in parts:
        aclnn.BatchNormElemtBackward(grad[part], x[part], *whole, weight, *own.sum(1), counts, slopes[part])
    assert_near(
        [out, running, slopes],
        [expected.detach(), exact_running, *torch.autograd.grad(expected, exact_x, grad.double())],
    )


def test_results_that_are_written_past_the_cache():
    grad, x = torch.randn(2, 2100, 1024)
    out, *sums = gradients_like(x, 1024)
    aclnn.SoftmaxBackward(grad, y := x.softmax(1), 1, out)
    assert_near([out], [aten._softmax_backward_data(*exact([grad, y]), 1, torch.float64)])
    weight, mean, rstd = torch.rand(1024), x.mean(1, keepdim=True), 1 / x.std(1, keepdim=True)
    arguments = grad, x, [1024], mean, rstd, weight, weight, [True] * 3
    aclnn.LayerNormBackward(*arguments, out, *sums)
    assert_near([out, *sums], aten.native_layer_norm_backward(*exact(arguments)))
    grad, x = (each.view(21, 100, 1024) for each in (grad, x))
    out, *sums = gradients_like(x, 100)
    arguments = grad, x, weight[:100], None, None, x.mean([0, 2]), 1 / x.std([0, 2]), True, 0, [True] * 3
    aclnn.BatchNormBackward(*arguments, out, *sums)
    assert_near([out, *sums], aten.native_batch_norm_backward(*exact(arguments)))

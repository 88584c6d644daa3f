"""Pooling and resampling of images that are split over threads and blocks, and their rare cases."""

import math

import pytest
import torch
from torch.nn import functional

from foothill import aclnn

ATEN = torch.ops.aten


def result(operator, like, *arguments):
    out = torch.full_like(like, math.nan)
    operator(*arguments, out)
    return out


def with_gradient(function, x, *arguments):
    """The result, a gradient of it, and that of x."""
    x = x.clone().requires_grad_()
    y = function(x, *arguments)
    grad = torch.rand_like(y) - 0.5
    return y.detach(), grad, torch.autograd.grad(y, x, grad)[0]


@pytest.mark.parametrize(
    ("name", "reference", "shape", "size"),
    [
        ("UpsampleLinear1d", ATEN.upsample_linear1d, [1, 7, 4096], [16384]),
        ("UpsampleBilinear2d", ATEN.upsample_bilinear2d, [1, 2, 128, 160], [512, 128]),
        ("UpsampleBicubic2d", ATEN.upsample_bicubic2d, [3, 43, 12, 16], [16, 32]),
        ("UpsampleBilinear2dAA", ATEN._upsample_bilinear2d_aa, [1, 1, 200, 500], [16, 32]),
        ("UpsampleTrilinear3d", ATEN.upsample_trilinear3d, [1, 1, 3, 96, 160], [4, 128, 256]),
    ],
)
def test_interpolating_large_images(name, reference, shape, size):
    """The ratios of the extents are exact, so that no coordinate is rounded."""
    x, options = torch.rand(shape), [False, *[0] * len(size)]
    y, grad, expected = with_gradient(reference, x, size, False)
    torch.testing.assert_close(result(getattr(aclnn, name), y, x, size, *options), y)
    backward = getattr(aclnn, f"{name}Backward")
    torch.testing.assert_close(result(backward, x, grad, size, shape, *options), expected)


def test_nearest_by_inexact_steps():
    x = torch.rand(2, 3, 7, 10)
    for size, scales in [([3, 47], (-1, -1)), ([23, 1], (0, 0)), ([16, 20], (2.375, 2.0625))]:
        y = ATEN.upsample_nearest2d(x, size, *scales)
        assert torch.equal(result(aclnn.UpsampleNearest2dV2, y, x, size, *scales), y)


def test_nearest_in_several_bands():
    x, size = torch.rand(1, 2, 2, 70, 90), [3, 190, 200]
    y, grad, expected = with_gradient(ATEN._upsample_nearest_exact3d, x, size)
    assert torch.equal(result(aclnn.UpsampleNearestExact3d, y, x, size, 0, 0, 0), y)
    gradient = result(aclnn.UpsampleNearestExact3dBackward, x, grad, size, x.shape, 0, 0, 0)
    torch.testing.assert_close(gradient, expected)


@pytest.mark.parametrize("scale", [1.1, 1.3, 1.7, 2.2, 2.6, 3.4])
def test_the_gradient_of_nearest_follows_the_elements_that_were_chosen(scale):
    x, size = torch.arange(300.0).view(1, 1, -1), [int(300 * scale)]
    y = result(aclnn.UpsampleNearest1dV2, torch.empty(1, 1, *size), x, size, scale)
    gradient = result(aclnn.UpsampleNearest1dBackward, x, torch.ones_like(y), size, x.shape, scale)
    assert gradient.flatten().tolist() == y.flatten().long().bincount(minlength=300).tolist()


@pytest.mark.parametrize("scale", [5e-324, 1e-30, 0.01, 1e30, math.inf, math.nan])
def test_scales_that_do_not_suit_the_size(scale):
    x, y = torch.ones(1, 1, 5, 6), torch.ones(1, 1, 9, 4)
    for forward, backward in [
        (aclnn.UpsampleBilinear2d, aclnn.UpsampleBilinear2dBackward),
        (aclnn.UpsampleBicubic2d, aclnn.UpsampleBicubic2dBackward),
        (aclnn.UpsampleBicubic2dAA, aclnn.UpsampleBicubic2dAAGrad),
    ]:
        total = result(forward, y, x, [9, 4], False, scale, scale).sum()
        torch.testing.assert_close(result(backward, x, y, [9, 4], x.shape, False, scale, scale).sum(), total)


@pytest.mark.parametrize("shape", [(1, 2, 201, 210), (3, 70, 14, 16)])
def test_pooling_large_images_with_ties_and_nan(shape):
    x = torch.randint(3, shape).float()
    window = [3, 3], [2, 2], [1, 1]
    for size in ([7, 5], [1, 1], [300, 9]):
        y, grad, expected = with_gradient(functional.adaptive_avg_pool2d, x, size)
        torch.testing.assert_close(result(aclnn.AdaptiveAvgPool2d, y, x, size), y)
        torch.testing.assert_close(result(aclnn.AdaptiveAvgPool2dBackward, x, grad, x), expected)
    y, grad, expected = with_gradient(functional.avg_pool2d, x, *window)
    torch.testing.assert_close(
        result(aclnn.AvgPool2dBackward, x, grad, x, *window, False, True, 0, 0), expected
    )

    x[torch.rand(shape) < 0.05] = math.nan
    x[torch.rand(shape) < 0.5] = -math.inf
    y, grad, expected = with_gradient(functional.max_pool2d, x, *window)
    window = *window, [1, 1], False
    values, indices = torch.empty_like(y), torch.empty_like(y, dtype=torch.int32)
    aclnn.MaxPool2dWithIndices(x, *window, values, indices)
    torch.testing.assert_close(values, y, equal_nan=True)
    assert torch.equal(indices, ATEN.max_pool2d_with_indices(x, *window)[1].int())
    assert torch.equal(result(aclnn.MaxPool2dWithIndicesBackward, x, grad, x, indices, *window), expected)
    mask = torch.empty(*shape[:2], 9, 32 * (math.ceil(y[0, 0].numel() / 16) + 1), dtype=torch.int8)
    assert torch.equal(result(aclnn.MaxPool2dWithMaskBackward, x, grad, x, mask, *window), expected)


def test_a_window_of_padding_alone_has_no_position_and_no_gradient():
    x, y, indices = torch.ones(1, 2, 2), torch.ones(1, 1, 1), torch.zeros(1, 1, 1, dtype=torch.int32)
    window = [2], [1], [1], [3], False
    aclnn.MaxPool2dWithIndices(x, *window, y, indices)
    assert (y.item(), indices.item()) == (-math.inf, -1)
    assert not result(aclnn.MaxPool2dWithIndicesBackward, x, torch.ones_like(y), x, indices, *window).any()


def test_the_gradient_of_an_empty_result_is_0():
    x, grad = torch.ones(1, 1, 2, 2), torch.ones(1, 1, 0, 3)
    assert not result(aclnn.AdaptiveAvgPool2dBackward, x, grad, x).any()
    gradient = torch.ones_like(x)
    aclnn.GridSampler2DBackward(grad, x, torch.ones(1, 0, 3, 2), 0, 0, False, [True, False], gradient, None)
    assert not gradient.any()


def test_padding_and_folding_many_images():
    x, padding, window = torch.rand(3, 50, 20, 21), [3, 19, -2, 5], ([3, 2], [1, 2], [1, 1], [2, 1])
    _, grad, expected = with_gradient(functional.pad, x, padding, "reflect")
    torch.testing.assert_close(result(aclnn.ReflectionPad2dBackward, x, grad, x, padding), expected)
    _, grad, expected = with_gradient(functional.unfold, x, *window)
    torch.testing.assert_close(result(aclnn.Im2colBackward, x, grad, [20, 21], *window), expected)


@pytest.mark.parametrize(("interpolation", "padding", "aligns"), [(0, 2, False), (1, 0, True), (2, 1, False)])
def test_sampling_many_points(interpolation, padding, aligns):
    x, grid = torch.rand(3, 7, 9, 8).double(), torch.rand(3, 61, 67, 2).double() * 9 - 4.5
    options = interpolation, padding, aligns
    y = ATEN.grid_sampler_2d(x, grid, *options)
    torch.testing.assert_close(result(aclnn.GridSampler2D, y, x, grid, *options), y)
    grad = torch.rand_like(y)
    expected = ATEN.grid_sampler_2d_backward(grad, x, grid, *options, [True, True])
    for mask in ([True, False], [False, True]):
        outs = [
            torch.empty_like(each) if wanted else None for each, wanted in zip((x, grid), mask, strict=True)
        ]
        aclnn.GridSampler2DBackward(grad, x, grid, *options, mask, *outs)
        torch.testing.assert_close(outs[mask[1]], expected[mask[1]])


@pytest.mark.parametrize("interpolation", range(3))
@pytest.mark.parametrize("padding", range(3))
def test_coordinates_that_are_huge_or_not_finite(interpolation, padding):
    coordinates = torch.tensor([-1, math.nan, math.inf, 3e38, 1e19, -math.inf, -3e38, -1e19])
    grid = torch.stack([coordinates, coordinates], -1).view(1, 1, -1, 2)
    x = torch.arange(1.0, 6).view(1, 1, 1, 5)
    for aligns in (False, True):
        options = interpolation, padding, aligns
        y = result(aclnn.GridSampler2D, torch.empty(1, 1, 1, 8), x, grid, *options)
        values = y.flatten().tolist()
        assert values[1] == values[0]
        if padding == 2:
            assert all(1 <= value <= 5 for value in values[2:])
        else:
            assert values[2:] == ([0] * 6 if padding == 0 else [5] * 3 + [1] * 3)
        gradients = torch.empty_like(x), torch.empty_like(grid)
        aclnn.GridSampler2DBackward(torch.ones_like(y), x, grid, *options, [True, True], *gradients)
        assert all(each.isfinite().all() for each in gradients) and not gradients[1][0, 0, 1].any()


def test_the_border_of_an_axis_that_float32_cannot_count():
    out, grid = torch.zeros(1, 1, 1, 1), torch.tensor([[[[1.0, 0]]]])
    aclnn.GridSampler2D(torch.ones(1).expand(1, 1, 1, 2**24 + 4), grid, 0, 1, True, out)
    assert out.item() == 1

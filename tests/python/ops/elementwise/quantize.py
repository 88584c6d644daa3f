"""Quantization, real and fake."""

import torch

from ops.core.entry import OUT, Entry

SPECIAL = "PyTorch converts NaN and huge values to integers on the way"


def per_tensor_samples(make):
    for shape, enabled in zip(make.shapes[-2:] * 2, (1.0, 0.0, 0.0, 1.0), strict=False):
        yield (
            make(shape),
            make(1, low=0.25, high=0.5),
            torch.tensor([2], dtype=torch.int32),
            enabled,
            -4,
            7,
            OUT,
            OUT,
        )


def per_tensor(x, scale, zero, enabled, low, high):
    if not enabled:
        return x, torch.ones_like(x, dtype=torch.bool)
    out, mask = per_channel(x.reshape(1, x.numel()), scale, zero, 0, low, high)
    return out.view(x.shape), mask.view(x.shape)


def per_channel_samples(make):
    for shape in make.shapes[-2:]:
        zeros = make(shape[-1], low=-2, high=2, dtype=torch.int32)
        scales = make(shape[-1], low=0.2, high=0.6)
        # With powers of two it does not matter whether PyTorch fuses the product with a float zero point.
        for scale, zero in ((scales, zeros), (scales.log2().round().exp2(), (zeros + 0.25).to(make.dtype))):
            yield make(shape), scale, zero, len(shape) - 1, -4, 7, OUT, OUT


def per_channel(x, scale, zero, axis, low, high):
    """PyTorch computes in float32 whatever the dtype."""
    if x.dtype == torch.float32 and x.numel():
        return torch.ops.aten.fake_quantize_per_channel_affine_cachemask(x, scale, zero, axis, low, high)
    level = (x / scale + zero).round()
    return (level.clamp(low, high) - zero) * scale, (low <= level) & (level <= high)


def bad_calls(make, number):
    def call(scales=3, low=0, mask=torch.bool):
        scale, zero = make(scales), make(scales, dtype=torch.int32)
        return make(3), scale, zero, number, low, 7, make(3), make(3, dtype=mask)

    yield call(scales=2), " has shape [2]"
    yield call(low=8), "the range is empty"
    yield call(mask=torch.float32), "mask has dtype"


def quantize_samples(make):
    """The scales are powers of two, so their reciprocals are exact."""
    for shape in make.shapes[-2:]:
        for count, dtype in ((1, torch.int8), (shape[-1], torch.uint8), (shape[-1], torch.int32)):
            scales = torch.exp2(torch.randint(-7, 0, [count]).double()).to(make.dtype)
            yield make(shape), scales, make(count, dtype=torch.int32), dtype, -1, OUT
        yield make(shape), torch.tensor(0.25, dtype=make.dtype), None, torch.int8, 1, OUT


def quantize(x, scales, zeros, dtype, _):
    levels = (x.double() / scales).round() + (0 if zeros is None else zeros)
    return levels.clamp(torch.iinfo(dtype).min, torch.iinfo(dtype).max).to(dtype)


ENTRIES = [
    Entry(
        "Quantize",
        quantize_samples,
        quantize,
        lambda make: [
            ((make(3), make(2), None, torch.int8, 0, make(3, dtype=torch.int8)), "scales has shape [2]"),
            ((make(3), make(1), None, torch.uint8, 0, make(3, dtype=torch.int8)), "dtype is uint8"),
            ((make(3), make(1), make(1), torch.int8, 0, make(3, dtype=torch.int8)), "zeroPoints has dtype"),
        ],
        no_special_values=SPECIAL,
    ),
    Entry(
        "FakeQuantPerTensorAffineCachemask",
        per_tensor_samples,
        per_tensor,
        lambda make: bad_calls(make, 1),
        no_special_values=SPECIAL,
    ),
    Entry(
        "FakeQuantPerChannelAffineCachemask",
        per_channel_samples,
        per_channel,
        lambda make: bad_calls(make, 0),
        no_special_values=SPECIAL,
    ),
]

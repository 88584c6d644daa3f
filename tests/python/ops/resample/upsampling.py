"""Upsampling. Forms with fewer than three axes take the last values of each list."""

from dataclasses import replace

import torch

from ops.core.backward import backward_of
from ops.core.entry import OUT, Entry
from ops.pool.windows import moved

ATEN = torch.ops.aten
EXTENTS = [3, 4, 6]
# The size, the scales, and whether the corners are aligned. Steps are exact in float32, so that autograd in
# float64 has the same coordinates. No width is 1, which PyTorch gets wrong with antialiasing.
RESIZINGS = [
    ([6, 8, 16], [0, 0, 0], False),
    ([2, 6, 4], [0.8, 1.6, 0.8], False),
    ([3, 1, 3], [0, 0, 0], True),
    ([1, 4, 11], [0, 0, 0], True),
]


def bad_sizes(make, axes, options):
    x = make([1] * (axes + 2))
    return [
        ((x, [0] * axes, *options, x[..., :0]), "outputSize is [0"),
        ((x, [1] * 4, *options, x.clone()), f"must have {axes}"),
        ((x[0], [1] * axes, *options, x[0].clone()), f"must have rank {axes + 2}"),
    ]


def upsampling(name, axes, reference, *backward_names):
    is_nearest = "Nearest" in name

    def samples(make):
        for size, scales, aligns in RESIZINGS[: 3 if is_nearest else 4]:
            x = make([0 if make.is_empty else 2, 3, *EXTENTS[-axes:]], low=-1, high=1)
            yield x, size[-axes:], *[aligns] * (not is_nearest), *scales[-axes:], OUT

    def resized(x, *arguments):
        return reference(x, *arguments[:-axes], *(scale or None for scale in arguments[-axes:]))

    def bad_backward(make):
        x = make([1] * (axes + 2))
        yield (x, [1] * axes, [1] * axes, *options, x.clone()), "inputSize is [1"
        yield (x, [2] * axes, list(x.shape), *options, x.clone()), "the forward result has"

    options = [False] * (not is_nearest) + [0] * axes
    forward = Entry(name, samples, resized, lambda make: bad_sizes(make, axes, options))
    backward = backward_of(
        forward, lambda grad, x, size, *rest: (grad, size, list(x.shape), *rest[:-1], OUT), bad_backward
    )
    if is_nearest:
        forward = replace(
            forward, reference=lambda x, *rest: moved(x, lambda numbers: resized(numbers, *rest))
        )
    else:
        reason = "whether an infinity meets a weight of exactly 0 depends on rounding"
        forward = replace(forward, no_special_values=reason)
    return forward, *(replace(backward, name=each) for each in backward_names or [backward.name])


def nearest(axes, reference):
    """The first form has no scales."""
    name = f"UpsampleNearest{axes}d"
    scaled, backward = upsampling(f"{name}V2", axes, reference, f"{name}Backward")
    plain = Entry(
        name,
        lambda make: ((x, size, OUT) for x, size, *_ in scaled.samples(make)),
        lambda x, size: scaled.reference(x, size, *[0] * axes),
        lambda make: bad_sizes(make, axes, []),
    )
    return plain, scaled, backward


BILINEAR_BACKWARDS = "UpsampleBilinear2dBackward", "UpsampleBilinear2dBackwardV2"

ENTRIES = [
    *nearest(1, ATEN.upsample_nearest1d),
    *nearest(2, ATEN.upsample_nearest2d),
    *upsampling("UpsampleNearest3d", 3, ATEN.upsample_nearest3d),
    *upsampling("UpsampleNearestExact1d", 1, ATEN._upsample_nearest_exact1d),
    *upsampling("UpsampleNearestExact2d", 2, ATEN._upsample_nearest_exact2d),
    *upsampling("UpsampleNearestExact3d", 3, ATEN._upsample_nearest_exact3d),
    *upsampling("UpsampleLinear1d", 1, ATEN.upsample_linear1d),
    *upsampling("UpsampleBilinear2d", 2, ATEN.upsample_bilinear2d, *BILINEAR_BACKWARDS),
    *upsampling("UpsampleTrilinear3d", 3, ATEN.upsample_trilinear3d),
    *upsampling("UpsampleBicubic2d", 2, ATEN.upsample_bicubic2d),
    *upsampling("UpsampleBilinear2dAA", 2, ATEN._upsample_bilinear2d_aa),
    *upsampling("UpsampleBicubic2dAA", 2, ATEN._upsample_bicubic2d_aa, "UpsampleBicubic2dAAGrad"),
]

"""Pooling with positions, on three axes, or with adaptive windows, and unpooling."""

import torch
from torch.nn import functional

from ops.core.backward import backward_of
from ops.core.entry import OUT, Entry, Out

ATEN = torch.ops.aten
# Kernel, stride, padding, dilation, ceilMode. Forms with two axes take the last two values.
SLIDING = [
    ([2, 3, 3], [1, 2, 2], [1, 1, 1], [1, 1, 1], False),
    ([3, 2, 3], [2, 1, 1], [0, 1, 1], [1, 2, 2], True),
    ([2], [], [0], [1], False),
    ([1, 3, 2], [2, 3, 4], [0, 0, 1], [1, 1, 3], True),
]


def images(make, axes, is_batched=True):
    batch = [0] if make.is_empty else [2] * is_batched
    return make([*batch, 2, *[4, 5, 38 if is_batched else 11][-axes:]])


def sliding(make, axes):
    for turn, (*lists, ceil) in enumerate(SLIDING):
        yield images(make, axes, turn != 3), *(each[-axes:] for each in lists), ceil


def adaptive(make, axes):
    for turn, size in enumerate([[3, 2, 7], [1, 1, 1], [6, 5, 13]]):
        yield images(make, axes, turn != 2), size[-axes:]


def ones(axes, *last):
    """The shape of one image of one channel."""
    return [1] * (axes + 1 - len(last)) + list(last)


def bad_positions(make, axes, arrange):
    """`arrange` takes values, their indices and two images of 2 x 2."""
    values, image = make(ones(axes)), make(ones(axes, 2, 2))
    for indices, cause in [
        (torch.full(ones(axes), 4), "index 4 is out of the range [0, 4)"),
        (torch.full(ones(axes), -2, dtype=torch.int32), "index -2 is out"),
        (torch.zeros(ones(axes, 2), dtype=torch.int64), "indices has shape"),
    ]:
        yield arrange(values, indices, image, image.clone()), cause


def sliding_maximum(name, axes, reference):
    forward = Entry(
        name,
        lambda make: (
            (*each, OUT, Out(torch.int32 if each[-1] else torch.int64)) for each in sliding(make, axes)
        ),
        reference,
        lambda make: [
            ((make(ones(axes)), kernel, [], [0], [1], False, make(ones(axes)), indices), cause)
            for kernel, indices, cause in [
                ([2], make(ones(axes), dtype=torch.int32), "more than the padded"),
                ([1] * 4, make(ones(axes), dtype=torch.int32), f"must have 1 or {axes}"),
                ([1], make(2, dtype=torch.int32), "indices has shape [2]"),
            ]
        ],
    )
    window = ones(axes - 1, 2, 2), [], [0], [1], False
    return forward, backward_of(
        forward,
        lambda grad, x, *rest: (grad, x, rest[-1].clone(), *rest[:-2], OUT),
        lambda make: bad_positions(
            make, axes, lambda grad, indices, x, out: (grad, x, indices, *window, out)
        ),
    )


def adaptive_maximum(axes, reference):
    forward = Entry(
        f"AdaptiveMaxPool{axes}d",
        lambda make: (
            (*each, OUT, Out(torch.int64 if axes == 2 else torch.int32)) for each in adaptive(make, axes)
        ),
        reference,
        lambda make: [
            (
                (make(ones(axes, 0)), [1] * axes, make(ones(axes)), make(ones(axes), dtype=torch.int64)),
                "width of 0",
            )
        ],
    )
    return forward, backward_of(
        forward,
        lambda grad, x, size, y, indices: (grad, x, indices.clone(), OUT),
        lambda make: bad_positions(make, axes, lambda grad, indices, x, out: (grad, x, indices, out)),
    )


def adaptive_average(axes, reference):
    forward = Entry(
        f"AdaptiveAvgPool{axes}d",
        lambda make: ((*each, OUT) for each in adaptive(make, axes)),
        reference,
        lambda make: [
            ((make(ones(axes)), [1], make(ones(axes))), f"must have {axes}"),
            ((make(ones(axes)), [-1] * axes, make(ones(axes))), "must be at least 0"),
        ],
        no_huge_values="Whether a sum overflows depends on the order of its terms.",
    )
    return forward, backward_of(
        forward,
        lambda grad, x, size, y: (grad, x, OUT),
        lambda make: [((make(2, *ones(axes)), make(ones(axes)), make(ones(axes))), "the forward result has")],
    )


def unpooling(axes, reference, *ignored):
    def samples(make):
        for size, dtype in [([2, 3, 9], torch.int64), ([4, 5, 40], torch.int32)]:
            x = images(make, axes, dtype == torch.int64)
            last = torch.tensor(size[-axes:]).prod().item() - 1
            yield x, make(x.shape, low=0, high=last, dtype=dtype), size[-axes:], *ignored, OUT

    def bad(make):
        def arrange(values, indices, _, out):
            return values, indices, ones(axes - 1, 2, 2), *ignored, out

        yield from bad_positions(make, axes, arrange)
        for indices, cause in [
            (torch.full(ones(axes), -1), "index -1 is out"),
            (torch.zeros(1, 4, 64, dtype=torch.int8), "TORCH_NPU_USE_COMPATIBLE_IMPL=1"),
        ]:
            yield arrange(make(ones(axes)), indices, None, make(ones(axes, 2, 2))), cause

    return Entry(
        f"MaxUnpool{axes}d", samples, lambda x, indices, *rest: reference(x, indices.long(), *rest), bad
    )


AVERAGE_3D = Entry(
    "AvgPool3d",
    lambda make: (
        (x, kernel, stride, padding, ceil, *options, OUT)
        for (x, kernel, stride, padding, _, ceil), options in zip(
            sliding(make, 3), [(False, 0), (True, 0), (True, -3), (True, 0)], strict=True
        )
    ),
    lambda x, *options: functional.avg_pool3d(x, *options[:-1], options[-1] or None),
    lambda make: [((make(1, 2, 2, 2), [1], [1], [1], False, True, 0, make(1, 4, 4, 4)), "at most half")],
    no_huge_values="Whether a sum overflows depends on the order of its terms.",
)

ENTRIES = [
    *sliding_maximum("MaxPool2dWithIndices", 2, ATEN.max_pool2d_with_indices),
    *sliding_maximum("MaxPool3dWithArgmax", 3, ATEN.max_pool3d_with_indices),
    *adaptive_maximum(2, ATEN.adaptive_max_pool2d),
    *adaptive_maximum(3, ATEN.adaptive_max_pool3d),
    *adaptive_average(2, functional.adaptive_avg_pool2d),
    *adaptive_average(3, functional.adaptive_avg_pool3d),
    unpooling(2, ATEN.max_unpool2d),
    unpooling(3, ATEN.max_unpool3d, [1, 2, 2], [0, 1, 0]),
    AVERAGE_3D,
    backward_of(
        AVERAGE_3D,
        lambda grad, *arguments: (grad, *arguments[:-1], OUT),
        lambda make: [
            (
                (make(1, 2, 2, 2), make(1, 2, 2, 2), [2], [], [0], False, True, 0, make(1, 2, 2, 2)),
                "forward result has",
            )
        ],
    ),
]

"""Gated activations and the rotary embedding."""

import torch
from torch.nn import functional

from ops.core.entry import OUT, Entry


def doubled(make, dims=(0, -1)):
    for shape in filter(None, make.shapes):
        for dim in dims:
            sizes = list(shape)
            sizes[dim] *= 2
            yield make(sizes), dim


def gated(name, reference):
    return Entry(
        name,
        lambda make: ((x, dim, OUT) for x, dim in doubled(make)),
        reference,
        lambda make: [((make(3), 0, make(1)), "even extent"), ((make(2), 1, make(1)), "no axis")],
    )


def swiglu(x, dim):
    a, b = x.chunk(2, dim)
    return functional.silu(a) * b


def geglu(x, dim, approximate, left):
    gate, value = x.chunk(2, dim)[:: 1 if left else -1]
    # By its definition and in float64, since PyTorch's vector code makes NaN of infinity.
    wide = gate.double()
    if approximate:
        activated = wide * torch.sigmoid((8 / torch.pi) ** 0.5 * (wide + 0.044715 * wide**3))
    else:
        activated = wide * (torch.erfc(-wide / 2**0.5) / 2)
    activated = activated.to(x.dtype)
    return activated * value, activated


def rotary(x, cos, sin, mode):
    if mode == 0:
        a, b = x.chunk(2, -1)
        return x * cos + torch.cat([-b, a], -1) * sin
    return x * cos + torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2) * sin


ENTRIES = [
    gated("Glu", functional.glu),
    gated("SwiGlu", swiglu),
    Entry(
        "GeGluV3",
        lambda make: (
            (x, dim, approximate, left, OUT, OUT)
            for x, dim in doubled(make)
            for approximate in (0, 1)
            for left in (False, True)
        ),
        geglu,
        lambda make: [
            ((make(2), 0, 2, True, make(1), make(1)), "approximate is 2"),
            ((make(2), 0, 0, True, make(1), make(2)), "outGelu has shape [2]"),
        ],
    ),
    Entry(
        "RotaryPositionEmbedding",
        lambda make: (
            (x, make(x.shape), make(x.shape), mode, OUT) for x, _ in doubled(make, [-1]) for mode in (0, 1)
        ),
        rotary,
        lambda make: [
            ((make(3), make(3), make(3), 0, make(3)), "even extent"),
            ((make(4), make(2), make(4), 0, make(4)), "does not broadcast"),
            ((make(4), make(4), make(4), 2, make(4)), "mode is 2"),
        ],
        broadcasts=(1, 2),
    ),
]

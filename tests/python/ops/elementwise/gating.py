"""Gated activations."""

from dataclasses import replace

import torch
from torch.nn import functional

from ops.core.backward import backward_of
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


def gate_backward(forward):
    return backward_of(
        forward,
        lambda grad, x, dim, _: (grad, x, dim, OUT),
        lambda make: [
            ((make(1), make(3), 0, make(3)), "even extent"),
            ((make(4), make(4), 0, make(4)), "the forward result has shape [2]"),
        ],
    )


GLU = gated("Glu", functional.glu)
SWIGLU = gated("SwiGlu", swiglu)
GEGLU = Entry(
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
)

ENTRIES = [
    GLU,
    SWIGLU,
    GEGLU,
    gate_backward(GLU),
    replace(gate_backward(SWIGLU), name="SwiGluGrad"),
    backward_of(
        replace(
            GEGLU,
            samples=lambda make: ((x, dim, x.dim() % 2, dim == 0, OUT, OUT) for x, dim in doubled(make)),
        ),
        lambda grad, x, dim, approximate, left, _, gelu: (grad, x, gelu, dim, approximate, left, OUT),
        lambda make: [
            ((make(1), make(2), make(1), 0, 2, True, make(2)), "approximate is 2"),
            ((make(1), make(2), make(2), 0, 0, True, make(2)), "gelu has shape [2]"),
        ],
    ),
]

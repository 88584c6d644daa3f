"""Element-wise operators of three operands."""

import torch

from ops.core.entry import OUT, Entry

FUSED = "whether a huge product overflows depends on whether it is fused with the sum"


def of_tensors(name, count, reference, *numbers, **options):
    return Entry(
        name,
        lambda make: (
            (*(make(shape) for _ in range(count)), *map(make.number, numbers), OUT) for shape in make.shapes
        ),
        reference,
        lambda make: [((make(2), *[make(3)] * (count - 1), *numbers, make(3)), "do not broadcast")],
        broadcasts=tuple(range(count)),
        **options,
    )


def addcdiv(x, a, b, value):
    """PyTorch has none for int64. The term is truncated, saturates, and is 0 for 0 / 0."""
    if x.dtype != torch.int64:
        return torch.addcdiv(x, a, b, value=value)
    term = (a.double() / b.double() * value).nan_to_num(0)
    return x + torch.where(term >= 2.0**63, 2**63 - 1, term.clamp(-(2.0**63), 2.0**63 - 1024).long())


def clamp(name, limit):
    def samples(make):
        for shape in make.shapes:
            low, high = limit(make, shape, -1.5), limit(make, shape, 1.5)
            yield from (
                (make(shape), *limits, OUT)
                for limits in ((low, high), (high, low), (low, None), (None, high))
            )

    def reference(x, *limits):
        """PyTorch clamps no bools."""
        return torch.clamp(x.byte() if x.dtype == torch.bool else x, *limits).to(x.dtype)

    return Entry(name, samples, reference, lambda make: [((make(2), None, None, make(2)), "both null")])


def masked_fill(name, value):
    return Entry(
        name,
        lambda make: (
            (make(shape), make(shape, dtype=torch.bool), value(make), OUT) for shape in make.shapes
        ),
        torch.masked_fill,
        lambda make: [
            ((make(2), make(2), value(make)), "mask has dtype"),
            ((make(2), make(3, 2, dtype=torch.bool), value(make)), "does not broadcast"),
        ],
        broadcasts=(1,),
    )


ENTRIES = [
    of_tensors(
        "Addcmul", 3, lambda x, a, b, value: torch.addcmul(x, a, b, value=value), 0.5, no_huge_values=FUSED
    ),
    of_tensors("Addcdiv", 3, addcdiv, 0.5),
    of_tensors("Lerp", 3, torch.lerp, no_huge_values=FUSED),
    of_tensors("Lerps", 2, torch.lerp, 0.75, no_huge_values=FUSED),
    clamp("Clamp", lambda make, _, value: make.number(value)),
    clamp("ClampTensor", lambda make, shape, _: make(shape)),
    masked_fill("MaskedFillScalar", lambda make: make.number(1.5)),
    masked_fill("MaskedFillTensor", lambda make: make(())),
    Entry(
        "SWhere",
        lambda make: (
            (make(shape, dtype=torch.bool), make(shape), make(shape), OUT) for shape in make.shapes
        ),
        torch.where,
        lambda make: [((make(2), make(2), make(2), make(2)), "condition has dtype")],
        broadcasts=(0, 1, 2),
    ),
]

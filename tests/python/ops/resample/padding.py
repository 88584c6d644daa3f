"""Padding that repeats elements."""

from dataclasses import replace

from torch.nn import functional

from ops.core.backward import backward_of
from ops.core.entry import OUT, Entry
from ops.pool.windows import moved

PADDINGS = [[2, 3, 1, 3, 2, 0], [8, 0, -1, 2, 0, 1], [-2, 5, 3, -2, -1, 2], [2, -2, 0, 0, 1, 1]]


def padding_entries(kind, mode, axes):
    def samples(make):
        # Replication may add more than there is.
        for padding in PADDINGS if axes == 1 else PADDINGS[:3]:
            batch = [0] if make.is_empty else [2] * (padding[0] > 0)
            amounts = [each * 2 if mode == "replicate" and each > 0 else each for each in padding]
            yield make([*batch, 2, *[3, 4, 9 if batch else 70][-axes:]]), amounts[: 2 * axes], OUT

    def bad(make):
        x, rest = make([1] * axes + [3]), [0] * (2 * axes - 2)
        yield (x, [-2, -1, *rest], x.clone()), "leaves nothing"
        yield (x, [1], x.clone()), f"must have {2 * axes}"
        if mode == "reflect":
            yield (x, [3, 0, *rest], x.clone()), "less than the last extent"
        else:
            yield (x, [2**62, 2**62, *rest], x.clone()), "overflow"
            yield (x[..., :0], [1, 1, *rest], x.clone()), "no element to repeat"

    def padded(x, padding):
        return functional.pad(x, padding, mode)

    forward = Entry(
        f"{kind}Pad{axes}d",
        samples,
        lambda x, padding: moved(x, lambda numbers: padded(numbers, padding)),
        bad,
    )
    return forward, backward_of(
        replace(forward, reference=padded),
        lambda grad, x, padding, y: (grad, x, padding, OUT),
        lambda make: [
            (
                (make([2] * (axes + 1)), make([2] * (axes + 1)), [1] * 2 * axes, make([2] * (axes + 1))),
                "forward result has",
            )
        ],
    )


ENTRIES = [
    entry
    for kind, mode in [("Reflection", "reflect"), ("Replication", "replicate")]
    for axes in (1, 2, 3)
    for entry in padding_entries(kind, mode, axes)
]

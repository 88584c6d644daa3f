"""What a benchmark case consists of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import torch

from native import Native, Repeat

DTYPES = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
KI, MI = 1 << 10, 1 << 20


@dataclass
class Contest:
    """Several ways of filling `out`. Where a peer has more than one way, its fastest counts."""

    out: torch.Tensor
    foothill: Repeat
    peers: Mapping[str, Sequence[Repeat]]
    """Every way is checked against Foothill. A peer with none cannot do the work."""
    reads: Sequence[torch.Tensor]
    """As much memory as any contestant must read."""
    flops: int = 0
    """Of the multiply-adds that any contestant must do."""
    restart: Callable[[], object] | None = None
    """For work that updates its own inputs: puts them back."""
    is_random: bool = False
    """Only the distributions of the results agree."""


Prepare = Callable[[Native], Contest]


@dataclass
class Case:
    family: str
    name: str
    prepare: Prepare
    is_core: bool = True
    """The core cases give the headline figure. The others are awkward shapes and further operators."""


def looped(call: Callable[[], object]) -> Repeat:
    def repeat(repeats: int) -> None:
        for _ in range(repeats):
            call()

    return repeat


@dataclass
class Returning:
    """A way of a peer that has no `out` argument. It is not charged for a copy."""

    call: Callable[[], torch.Tensor]

    def __call__(self, repeats: int) -> None:
        for _ in range(repeats):
            self.call()


def by_numpy(function: Callable[..., object], out: torch.Tensor, *inputs: torch.Tensor) -> list[Repeat]:
    """function(*inputs, out=out), on the same memory."""
    if any(tensor.dtype == torch.bfloat16 for tensor in (out, *inputs)):
        return []
    target, *sources = (tensor.numpy() for tensor in (out, *inputs))
    return [looped(lambda: function(*sources, out=target))]


def size(shape: Sequence[int]) -> str:
    if len(shape) == 1 and shape[0] % KI == 0:
        return f"{shape[0] // MI}M" if shape[0] % MI == 0 else f"{shape[0] // KI}K"
    return "x".join(map(str, shape))

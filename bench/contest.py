"""What a benchmark case consists of."""

from collections.abc import Callable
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
    peers: dict[str, list[Repeat]]


@dataclass
class Case:
    group: str
    name: str
    prepare: Callable[[Native], Contest]


def looped(call: Callable[[], object]) -> Repeat:
    def repeat(repeats: int) -> None:
        for _ in range(repeats):
            call()

    return repeat

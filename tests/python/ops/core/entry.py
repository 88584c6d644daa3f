"""How an operator is described to the differential tests."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field

import torch

HALVES = (torch.float16, torch.bfloat16)
WIDE_UNSIGNED = (torch.uint16, torch.uint32, torch.uint64)
SHAPES = [(), (1,), (37,), (3, 1, 5), (67, 131), (2, 1, 2, 1, 2, 1, 2, 3)]
EMPTY_SHAPES = [(0,), (2, 0, 3)]


@dataclass(frozen=True)
class Out:
    """Stands for an output. It has the shape of the reference's result, and by default its dtype."""

    dtype: torch.dtype | None = None
    known: torch.Tensor | None = None
    """The result in float64, for an entry that has no reference."""
    bound: float = 0
    """How far from that it may be, beside its own rounding."""
    initial: torch.Tensor | None = None
    """What a further output of an in-place operator holds beforehand. The reference gets it as an input."""


OUT = Out()


@dataclass(frozen=True)
class Tolerance:
    rtol: float
    atol: float
    reason: str


@dataclass
class Entry:
    name: str
    """Inplace<name> is covered too, as the same call without its first output. Either may be missing."""
    samples: Callable
    """Takes a Make, and gives argument lists with OUT for each output. One value serves for a list of one."""
    reference: Callable | None
    """Takes the other arguments, with half types widened, and gives the outputs."""
    bad: Callable
    """Takes a Make, and gives pairs of an argument list and a part of the error message."""
    broadcasts: tuple = ()
    """The positions of the tensors that may be broadcast to the output's shape."""
    tolerances: dict = field(default_factory=dict)
    """By the output's dtype, where PyTorch's default will not do."""
    no_huge_values: str = ""
    """Why the special values leave out the largest finite ones."""
    no_special_values: str = ""
    """Why NaN, infinities and the ends of the range cannot be compared at all."""
    in_place_name: str = ""
    """Where that is not Inplace<name>."""
    fills: bool = False
    """An output may have stride 0."""


class Make:
    """Makes the tensors of a sample, of the dtype under test unless told otherwise."""

    def __init__(self, dtype, shapes=SHAPES, special=False, huge=True, wide=False):
        self.dtype = dtype
        self.shapes = shapes
        """For operators that take any shape."""
        self.is_empty = shapes is EMPTY_SHAPES
        """Samples should have an extent of 0 somewhere."""
        self.is_float = dtype.is_floating_point or dtype.is_complex
        self._special = special
        self._huge = huge
        self._wide = wide
        """Most integers lie near 2^53 or its negative, where float64 cannot tell neighbours apart."""

    def __call__(self, *shape, low=-4, high=4, dtype=None):
        shape = tuple(shape[0]) if len(shape) == 1 and not isinstance(shape[0], int) else shape
        kind = dtype or self.dtype
        if kind.is_complex:
            return torch.complex(
                *(torch.empty(shape, dtype=kind.to_real()).uniform_(low, high) for _ in range(2))
            )
        if kind.is_floating_point:
            values = torch.empty(shape, dtype=torch.float64).uniform_(low, high)
        elif kind == torch.bool:
            values = torch.randint(int(low > 0), 2, shape)
        else:
            values = torch.randint(max(math.ceil(low), torch.iinfo(kind).min), math.floor(high) + 1, shape)
        if self._special and dtype is None and kind != torch.bool:
            choices = special_values(kind, self._huge)
            values = torch.where(
                torch.rand(shape) < random.choice([0.02, 0.3]),
                choices[torch.randint(len(choices), shape)],
                values,
            )
        if self._wide and dtype is None:
            values += torch.randint(-1, 2, shape) * 2**53
        return values.to(kind)

    def number(self, value):
        """A scalar that does not promote the dtype under test."""
        return bool(value) if self.dtype == torch.bool else value if self.is_float else math.floor(value) + 2


def special_values(dtype, huge):
    if not dtype.is_floating_point:
        info = torch.iinfo(dtype)
        return torch.tensor([info.min, min(info.max, 2**63 - 1), 0, 1, max(info.min, -1)])
    info = torch.finfo(dtype)
    magnitudes = [0, 1, math.inf, info.max if huge else 2, info.tiny, info.tiny * info.eps]
    return torch.tensor(
        [math.nan, *magnitudes, *(-float(value) for value in magnitudes)], dtype=torch.float64
    )

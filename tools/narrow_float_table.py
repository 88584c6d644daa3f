"""Records how NumPy, ml_dtypes and en-dtypes decode and round the narrow float types.

The tests read the committed result, so they need none of these packages. To make it again:

    pip install numpy ml_dtypes en-dtypes
    python tools/narrow_float_table.py > tests/opbase/narrow_float_table.txt
"""

import math
from collections.abc import Iterator
from importlib.metadata import version
from itertools import pairwise
from typing import Any

import en_dtypes
import ml_dtypes
import numpy

# Our name, the package's type, and its number of bits.
FORMATS: list[tuple[str, Any, int]] = [
    ("fp16_t", numpy.float16, 16),
    ("bfloat16", ml_dtypes.bfloat16, 16),
    ("Float8E5M2", ml_dtypes.float8_e5m2, 8),
    ("Float8E4M3FN", ml_dtypes.float8_e4m3fn, 8),
    ("Float8E8M0", ml_dtypes.float8_e8m0fnu, 8),
    ("Float6E3M2", ml_dtypes.float6_e3m2fn, 6),
    ("Float6E2M3", ml_dtypes.float6_e2m3fn, 6),
    ("Float4E2M1", ml_dtypes.float4_e2m1fn, 4),
    ("Float4E1M2", en_dtypes.float4_e1m2, 4),
    ("HiFloat8", en_dtypes.hifloat8, 8),
]

LEGEND = """\
# A line is: type, kind, count, input, its step, output, its step. It stands for `count` pairs. Numbers are
# hexadecimal and wrap at 32 bits. `decode` maps a code to the bits of a float, with 7fc00000 for any NaN. The
# other kinds map the bits of a float to a code: `tie` at each midpoint, `below` and `above` at the floats of
# next smaller and larger magnitude, and `special` at zeros, infinities, NaN and float's own extremes."""

SIGN = 0x80000000
INFINITY = 0x7F800000
NAN = 0x7FC00000

Pair = tuple[int, int]


def bits_of(values: list[float]) -> list[int]:
    return [int(bits) for bits in numpy.array(values, numpy.float32).view(numpy.uint32)]


def code_type(dtype: Any) -> str:
    return f"u{numpy.dtype(dtype).itemsize}"


def encoded(dtype: Any, inputs: list[int]) -> list[Pair]:
    codes = numpy.array(inputs, numpy.uint32).view(numpy.float32).astype(dtype).view(code_type(dtype))
    return list(zip(inputs, codes.tolist(), strict=True))


def ties_among(values: list[float]) -> list[int]:
    """Past the largest value, the formats differ in where overflow starts, so both candidates are taken."""
    finite = sorted({value for value in values if 0 <= value < math.inf})
    gap = finite[-1] - finite[-2]
    midpoints = [(low + high) / 2 for low, high in pairwise(finite)]
    return [tie for tie in bits_of([*midpoints, finite[-1] + gap / 2, finite[-1] + gap]) if tie < INFINITY]


def comparisons(dtype: Any, width: int) -> Iterator[tuple[str, list[Pair]]]:
    values = numpy.arange(1 << width).astype(code_type(dtype)).view(dtype).astype(numpy.float32).tolist()
    yield "decode", list(enumerate(bits_of([math.nan if math.isnan(value) else value for value in values])))
    ties = ties_among(values)
    # The packages disagree on which zero a NaN becomes in a format that has none.
    specials = [0, 1, INFINITY - 1, INFINITY] + ([NAN] if any(map(math.isnan, values)) else [])
    for sign in (0, SIGN):
        yield "below", encoded(dtype, [sign | (tie - 1) for tie in ties])
        yield "above", encoded(dtype, [sign | (tie + 1) for tie in ties])
        # Rounding to even is regular only over every second tie.
        yield "tie", encoded(dtype, [sign | tie for tie in ties[::2] + ties[1::2]])
        yield "special", encoded(dtype, [sign | special for special in specials])


def runs(pairs: list[Pair]) -> Iterator[tuple[int, int, int, int, int]]:
    """Splits pairs into arithmetic progressions."""
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(pairs)]
    start = 0
    while start < len(pairs):
        step = steps[start] if start < len(steps) else (0, 0)
        last = start
        while last < len(steps) and steps[last] == step:
            last += 1
        yield last - start + 1, pairs[start][0], step[0], pairs[start][1], step[1]
        start = last + 1


def main() -> None:
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "ml_dtypes", "en-dtypes"))
    print(f"# Written by tools/narrow_float_table.py with {packages}.\n{LEGEND}")
    with numpy.errstate(all="ignore"):
        for name, dtype, width in FORMATS:
            for kind, pairs in comparisons(dtype, width):
                for run in runs(pairs):
                    print(name, kind, *(f"{number % 2**32:x}" for number in run))


if __name__ == "__main__":
    main()

"""Draws a run as an SVG: whole models first, and then the core cases of single operators."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from report import threads_text
from results import EAGER, Run, by_family, by_kind, mean_speedup

WIDTH, LEFT, RIGHT, TOP, ROW = 780, 230, 620, 72, 20
TICKS = (0.5, 1, 2, 4, 8)
SERIES = {"PyTorch": "#0b6bcb", "fastest peer": "#d9730d"}


@dataclass
class Row:
    label: str
    dots: tuple[list[float], list[float]]
    """The speed-ups of its cases, for each of SERIES."""
    means: tuple[float, float]
    is_heading: bool = False


def rows_of(run: Run) -> Iterator[Row]:
    for kind, models in by_kind(run.models).items():
        pairs = [(each.over_eager, each.speedup) for each in models]
        first, second = map(statistics.geometric_mean, zip(*pairs, strict=True))
        yield Row(kind, ([], []), (first, second), is_heading=True)
        yield from (Row(each.label, ([a], [b]), (a, b)) for each, (a, b) in zip(models, pairs, strict=True))
    if core := [each for each in run.results if each.is_core]:
        yield Row(
            "Single operators", ([], []), (mean_speedup(core, EAGER), mean_speedup(core)), is_heading=True
        )
    for family, cases in by_family(core).items():
        dots = [each.speedups[EAGER] for each in cases], [each.speedup for each in cases]
        yield Row(family, dots, (mean_speedup(cases, EAGER), mean_speedup(cases)))


def position(speedup: float) -> float:
    share = math.log(speedup / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LEFT + min(max(share, 0), 1) * (RIGHT - LEFT), 1)


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def frame(bottom: int) -> Iterator[str]:
    even = position(1)
    yield f'<rect width="{WIDTH}" height="{bottom + 52}" fill="#fff"/>'
    yield f'<rect x="{LEFT}" y="{TOP}" width="{even - LEFT}" height="{bottom - TOP}" fill="#fbe9e7"/>'
    yield text((LEFT + even) / 2, TOP - 6, "slower", colour="#b3261e")
    yield text(even + 40, TOP - 6, "faster")
    for tick in TICKS:
        yield f'<path d="M{position(tick)} {TOP}V{bottom}" stroke="{"#222" if tick == 1 else "#ddd"}"/>'
        yield text(position(tick), bottom + 16, f"{tick}x" + (" or more" if tick == TICKS[-1] else ""))
    for number, (name, colour) in enumerate(SERIES.items()):
        yield text(column(number), TOP - 6, name, colour=colour)


def column(series: int) -> int:
    return RIGHT + 40 + 72 * series


def draw(row: Row, top: int) -> Iterator[str]:
    yield f'<g font-weight="{"bold" if row.is_heading else "normal"}">'
    yield f'<path d="M10 {top}H{WIDTH - 10}" stroke="{"#999" if row.is_heading else "#eee"}"/>'
    yield text(10 if row.is_heading else 22, top + 14, row.label, "start")
    for number, (colour, dots, mean) in enumerate(zip(SERIES.values(), row.dots, row.means, strict=True)):
        y = top + 7 + 6 * number
        for each in dots:
            yield f'<circle cx="{position(each)}" cy="{y}" r="3.5" fill="{colour}" opacity="0.7"/>'
        if len(dots) != 1:
            yield f'<path d="M{position(mean)} {y - 5}v10" stroke="{colour}" stroke-width="3"/>'
        yield text(column(number), top + 14, f"{mean:.2f}x", colour=colour)
    yield "</g>"


def chart(run: Run) -> str:
    rows = list(rows_of(run))
    bottom = TOP + len(rows) * ROW
    title = text(10, 24, "Speed-up over eager PyTorch and over the fastest peer, on the same CPU", "start")
    machine = f"{run.machine['CPU']}, {run.machine['instruction set']}, {threads_text(run)}"
    elements = [
        *frame(bottom),
        f'<g font-size="16" font-weight="bold">{title}</g>',
        text(10, 44, "A dot is a case, and a bar a geometric mean. Models run through torch_npu.", "start"),
        *(element for number, row in enumerate(rows) for element in draw(row, TOP + number * ROW)),
        text(10, bottom + 40, machine, "start", "#666"),
    ]
    size = f'width="{WIDTH}" height="{bottom + 52}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *elements, "</svg>\n"])

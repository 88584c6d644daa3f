"""Draws the core cases as an SVG: a dot for each, at its speed-up over its fastest peer."""

import math
from collections.abc import Iterator
from html import escape

from report import threads_text
from results import Run, by_family, mean_speedup

WIDTH, LEFT, RIGHT, TOP, ROW = 780, 110, 640, 72, 30
TICKS = (0.5, 1, 2, 4, 8, 16)
COLOURS = ("#0b6bcb", "#d9730d")


def position(speedup: float) -> float:
    share = math.log(speedup / TICKS[0]) / math.log(TICKS[-1] / TICKS[0])
    return round(LEFT + min(max(share, 0), 1) * (RIGHT - LEFT), 1)


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def frame(families: list[str], bottom: int) -> Iterator[str]:
    even = position(1)
    yield f'<rect width="{WIDTH}" height="{bottom + 52}" fill="#fff"/>'
    yield f'<rect x="{LEFT}" y="{TOP}" width="{even - LEFT}" height="{bottom - TOP}" fill="#fbe9e7"/>'
    yield text((LEFT + even) / 2, TOP - 6, "slower", colour="#b3261e")
    yield text(even + 40, TOP - 6, "faster")
    for tick in TICKS:
        yield f'<path d="M{position(tick)} {TOP}V{bottom}" stroke="{"#222" if tick == 1 else "#ddd"}"/>'
        yield text(position(tick), bottom + 16, f"{tick}x")
    for row, family in enumerate([*families, "All"]):
        yield f'<path d="M{LEFT} {TOP + (row + 1) * ROW}H{WIDTH - 10}" stroke="#eee"/>'
        yield text(LEFT - 10, TOP + row * ROW + 20, family, "end")


def series(run: Run, number: int) -> Iterator[str]:
    colour, column = COLOURS[number], RIGHT + 34 + 66 * number
    core = [each for each in run.results if each.is_core]
    yield text(column, TOP - 6, threads_text(run), colour=colour)
    families = list(by_family(core).values())
    for row, results in enumerate([*families, core]):
        y, mean = TOP + row * ROW + 10 + 10 * number, mean_speedup(results)
        for each in results if row < len(families) else []:
            yield f'<circle cx="{position(each.speedup)}" cy="{y}" r="3.5" fill="{colour}" opacity="0.55"/>'
        yield f'<path d="M{position(mean)} {y - 6}v12" stroke="{colour}" stroke-width="3"/>'
        yield text(column, TOP + row * ROW + 20, f"{mean:.2f}x", colour=colour)


def chart(runs: list[Run]) -> str:
    """Of one or two runs."""
    families = list(by_family([each for each in runs[0].results if each.is_core]))
    bottom = TOP + (len(families) + 1) * ROW
    peers = ", ".join(sorted({peer for each in runs[0].results for peer in each.speedups}, key=str.lower))
    elements = [
        *frame(families, bottom),
        f'<g font-size="16" font-weight="bold">{text(10, 24, "Speed-up over the fastest peer", "start")}</g>',
        text(10, 44, f"A dot is a case, and a bar a geometric mean. The peers are {peers}.", "start"),
        *(element for number, run in enumerate(runs) for element in series(run, number)),
        text(
            10,
            bottom + 40,
            f"{runs[0].machine['CPU']}, {runs[0].machine['instruction set']}",
            "start",
            "#666",
        ),
    ]
    size = f'width="{WIDTH}" height="{bottom + 52}" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *elements, "</svg>\n"])

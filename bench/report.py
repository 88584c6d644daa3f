"""Results as text: a line for each case, and the tables of the manual."""

import statistics
from collections.abc import Callable, Iterable, Iterator

from results import Result, Run, by_family, mean_speedup

LOSS = 0.95
# From these sizes on, a case is held against the machine's limit.
LARGE_PRODUCT_FLOPS = 2e9
LARGE_BYTES = 48 << 20


def time_text(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} us"


def case_line(result: Result) -> str:
    limit = f"{result.shares[result.binding_limit]:4.0%} of {result.binding_limit:9}"
    peers = sorted(result.speedups.items(), key=lambda peer: peer[1])
    ratios = "".join(f" {speedup:6.2f}x {peer:8}" for peer, speedup in peers)
    return f"{result.name:58}{time_text(result.seconds):>9} {limit}{ratios}".rstrip()


def table(heads: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in (heads, *rows)]
    return "\n".join([lines[0], "|---" * len(heads) + "|", *lines[1:]])


def threads_text(run: Run) -> str:
    return "1 thread" if run.threads == 1 else f"{run.threads} threads"


def cells(
    runs: list[Run], chosen: Callable[[Result], bool], text: Callable[[list[Result]], str]
) -> list[str]:
    return [text(results) if (results := list(filter(chosen, run.results))) else "" for run in runs]


def speedup_text(results: list[Result]) -> str:
    return f"{mean_speedup(results):.2f} ({min(each.speedup for each in results):.2f})"


def speedup_table(runs: list[Run]) -> str:
    def row(label: str, families: set[str], text: Callable[[list[Result]], str]) -> list[str]:
        core = cells(runs, lambda each: each.family in families and each.is_core, text)
        return [label, *core, *cells(runs, lambda each: each.family in families and not each.is_core, text)]

    families = by_family(runs[0].results)
    rows = [row(family, {family}, speedup_text) for family in families]
    rows.append(row("**All**", set(families), lambda results: f"**{speedup_text(results)}**"))
    rows.append(
        row("All, against PyTorch", set(families), lambda each: f"{mean_speedup(each, 'PyTorch'):.2f}")
    )
    heads = [f"{kind}, {threads_text(run)}" for kind in ("Core", "Further") for run in runs]
    return table(["Family", *heads], rows)


def limit_rows(runs: list[Run]) -> Iterator[list[str]]:
    def row(label: str, limit: str, chosen: Callable[[Result], bool]) -> list[str]:
        def text(results: list[Result]) -> str:
            shares = [each.shares[limit] for each in results]
            return f"{statistics.geometric_mean(shares):.0%} ({min(shares):.0%})"

        return [label, limit, *cells(runs, lambda each: each.is_core and chosen(each), text)]

    def large_product(dtype: str) -> Callable[[Result], bool]:
        return lambda each: each.name.endswith(dtype) and each.flops >= LARGE_PRODUCT_FLOPS

    def large_in(family: str) -> Callable[[Result], bool]:
        return lambda each: (
            each.family == family and each.moved_bytes >= LARGE_BYTES and each.binding_limit == "bandwidth"
        )

    for dtype in ("fp32", "fp16", "bf16"):
        yield row(f"Large products, {dtype}", "FMA", large_product(dtype))
    yield row("Convolution", "FMA", lambda each: each.family == "Convolution")
    for family in by_family(runs[0].results):
        yield row(f"{family}, 48 MiB and more", "bandwidth", large_in(family))


def loss_rows(runs: list[Run]) -> Iterator[list[str]]:
    for results in zip(*(run.results for run in runs), strict=True):
        if any(each.speedup < LOSS for each in results):
            yield [results[0].name, *(f"{each.speedup:.2f} {each.fastest_peer}" for each in results)]


def summary(runs: list[Run]) -> str:
    threads = list(map(threads_text, runs))
    limits = (row for row in limit_rows(runs) if any(row[2:]))
    return "\n\n".join(
        [
            "; ".join(f"{name}: {value}" for name, value in runs[0].machine.items()),
            "Speed-up over the fastest peer of each case: the geometric mean, and in brackets the worst.",
            speedup_table(runs),
            table(["Core cases", "Share of", *threads], limits),
            table([f"Cases under {LOSS}", *threads], loss_rows(runs)),
        ]
    )

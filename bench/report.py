"""Results as text: a line for each case, and the tables of the manual."""

import statistics
from collections.abc import Callable, Iterable, Iterator

from results import EAGER, ModelResult, Result, Run, by_family, by_kind, mean_speedup

LOSS = 0.95
# These have a table of their own, in which PyTorch comes first.
TRAINING_FAMILIES = ("Backward", "Batch norm", "Optimiser", "Random", "Data-dependent", "Resampling")
# From these sizes on, a case is held against the machine's limit.
LARGE_PRODUCT_FLOPS = 2e9
LARGE_BYTES = 48 << 20


def time_text(seconds: float) -> str:
    return f"{seconds * 1e3:.4g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} us"


def case_line(result: Result) -> str:
    limit = f"{result.shares[result.binding_limit]:4.0%} of {result.binding_limit:9}"
    peers = sorted(result.speedups.items(), key=lambda peer: peer[1])
    ratios = "".join(f" {speedup:6.2f}x {peer:8}" for peer, speedup in peers)
    return f"{result.name:58}{time_text(result.seconds):>9} {limit}{ratios}".rstrip()


def model_line(result: ModelResult) -> str:
    ratios = "".join(f" {speedup:6.2f}x {peer}" for peer, speedup in result.speedups.items())
    return f"{result.name:24}{result.dtype:9}{time_text(result.seconds):>12}{ratios}"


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


def against_pytorch(results: list[Result]) -> str:
    return f"{mean_speedup(results, EAGER):.2f} ({min(each.speedups[EAGER] for each in results):.2f})"


def ratio_text(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}"


def model_table(heading: str, models: list[ModelResult]) -> str:
    """Of models that have the same peers."""
    columns: dict[str, list[float | None]] = {
        **{f"Over {peer}": [each.speedups[peer] for each in models] for peer in models[0].speedups},
        "Over the fastest": [each.speedup if len(each.speedups) > 1 else None for each in models],
        "Memory": [each.memory for each in models],
        "Checked": [each.checked for each in models],
    }
    shown = {name: values for name, values in columns.items() if all(values)}
    rows = [
        [each.label, time_text(each.seconds), *(ratio_text(values[row]) for values in shown.values())]
        for row, each in enumerate(models)
    ]
    means = (f"**{statistics.geometric_mean(filter(None, values)):.2f}**" for values in shown.values())
    return table([heading, "Time", *shown], [*rows, ["**Geometric mean**", "", *means]])


def speedup_table(runs: list[Run]) -> str:
    def row(label: str, families: set[str], text: Callable[[list[Result]], str]) -> list[str]:
        core = cells(runs, lambda each: each.family in families and each.is_core, text)
        return [label, *core, *cells(runs, lambda each: each.family in families and not each.is_core, text)]

    families = [each for each in by_family(runs[0].results) if each not in TRAINING_FAMILIES]
    rows = [row(family, {family}, speedup_text) for family in families]
    rows.append(row("**All**", set(families), lambda results: f"**{speedup_text(results)}**"))
    rows.append(row("All, against PyTorch", set(families), against_pytorch))
    heads = [f"{kind}, {threads_text(run)}" for kind in ("Core", "Further") for run in runs]
    return table(["Family", *heads], rows)


def training_table(runs: list[Run]) -> str:
    def row(label: str, *families: str) -> list[str]:
        texts = (against_pytorch, speedup_text)
        return [
            label,
            *(cell for text in texts for cell in cells(runs, lambda each: each.family in families, text)),
        ]

    heads = [f"{peer}, {threads_text(run)}" for peer in ("PyTorch", "Fastest peer") for run in runs]
    rows = [*(row(family, family) for family in TRAINING_FAMILIES), row("**All**", *TRAINING_FAMILIES)]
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


def operator_tables(runs: list[Run]) -> list[str]:
    threads = list(map(threads_text, runs))
    limits = (row for row in limit_rows(runs) if any(row[2:]))
    return [
        "Speed-up over the fastest peer of each case: the geometric mean, and in brackets the worst.",
        speedup_table(runs),
        training_table(runs),
        table(["Core cases", "Share of", *threads], limits),
        table([f"Cases under {LOSS}", *threads], loss_rows(runs)),
    ]


def summary(runs: list[Run]) -> str:
    return "\n\n".join(
        [
            "; ".join(f"{name}: {value}" for name, value in runs[-1].machine.items()),
            *(model_table(heading, models) for heading, models in by_kind(runs[-1].models).items()),
            *(operator_tables(runs) if runs[0].results else []),
        ]
    )

"""What a run of the benchmark found, and its JSON form."""

import json
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path

FORMAT_VERSION = 1


@dataclass
class Result:
    family: str
    name: str
    is_core: bool
    seconds: float
    """Foothill's median time for one call."""
    moved_bytes: int
    flops: int
    speedups: dict[str, float]
    """For each peer, the median over the rounds of its time divided by Foothill's."""
    shares: dict[str, float]
    """The same for each of the machine's limits."""

    @property
    def fastest_peer(self) -> str:
        return min(self.speedups, key=self.speedups.__getitem__)

    @property
    def speedup(self) -> float:
        return self.speedups[self.fastest_peer]

    @property
    def binding_limit(self) -> str:
        return max(self.shares, key=self.shares.__getitem__)


@dataclass
class Run:
    threads: int
    machine: dict[str, str]
    results: list[Result]


def by_family(results: list[Result]) -> dict[str, list[Result]]:
    families: dict[str, list[Result]] = {}
    for result in results:
        families.setdefault(result.family, []).append(result)
    return families


def mean_speedup(results: list[Result], peer: str | None = None) -> float:
    """The geometric mean of the families' geometric means, so that no family outweighs the others."""
    return statistics.geometric_mean(
        statistics.geometric_mean(each.speedups[peer] if peer else each.speedup for each in family)
        for family in by_family(results).values()
    )


def save(runs: list[Run], path: Path) -> None:
    path.write_text(json.dumps({"version": FORMAT_VERSION, "runs": list(map(asdict, runs))}, indent=1) + "\n")


def load(path: Path) -> list[Run]:
    document = json.loads(path.read_text())
    if document.get("version") != FORMAT_VERSION:
        raise ValueError(f"{path} does not hold results of format version {FORMAT_VERSION}")
    return [
        Run(run["threads"], run["machine"], [Result(**each) for each in run["results"]])
        for run in document["runs"]
    ]

"""What a run of the benchmark found, and its JSON form."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

FORMAT_VERSION = 1
EAGER, EAGER_IN_FLOAT32, CHECKED = "PyTorch", "PyTorch in float32", "Foothill, checked"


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
class ModelResult:
    name: str
    dtype: str
    is_training: bool
    seconds: float
    speedups: dict[str, float]
    memory: float
    """The peak of Foothill's process, divided by that of eager PyTorch's in the same dtype."""
    checked: float | None
    """How many times longer it takes under checking."""

    @property
    def over_eager(self) -> float:
        """Over PyTorch in the model's dtype or in float32, whichever is faster."""
        return min(value for peer, value in self.speedups.items() if peer in (EAGER, EAGER_IN_FLOAT32))

    @property
    def label(self) -> str:
        return self.name if self.dtype == "float32" else f"{self.name}, {self.dtype}"

    @property
    def speedup(self) -> float:
        return min(self.speedups.values())


@dataclass
class Run:
    threads: int
    machine: dict[str, str]
    results: list[Result]
    models: list[ModelResult] = field(default_factory=list)


def by_family(results: list[Result]) -> dict[str, list[Result]]:
    families: dict[str, list[Result]] = {}
    for result in results:
        families.setdefault(result.family, []).append(result)
    return families


def by_kind(models: list[ModelResult]) -> dict[str, list[ModelResult]]:
    kinds: dict[str, list[ModelResult]] = {
        "Models in float32": [],
        "Models in half types": [],
        "Training steps": [],
    }
    for each in models:
        list(kinds.values())[2 if each.is_training else each.dtype != "float32"].append(each)
    return {kind: members for kind, members in kinds.items() if members}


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
        Run(
            run["threads"],
            run["machine"],
            [Result(**each) for each in run["results"]],
            [ModelResult(**each) for each in run.get("models", [])],
        )
        for run in document["runs"]
    ]

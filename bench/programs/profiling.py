"""Estimates of the vendor's six published runs, and how much longer a launch takes under a profile."""

import json
import statistics
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from programs.kernels import FOLDER, compile_seconds, with_threads

SOURCE = FOLDER / "published_add.cpp"
ROUNDS = 9
MI = 1 << 20


@dataclass(frozen=True)
class Run:
    elements: int
    cores: int
    tile: int
    buffers: int
    adds: int

    def arguments(self) -> list[str]:
        return [str(each) for each in (self.elements, self.cores, self.tile, self.buffers, self.adds)]


Times = dict[str, float]
"""In microseconds: the total, and the busy time of each pipe."""


def _shares(total: float, mte2: float, vector: float, mte3: float) -> Times:
    return {"total": total, "MTE2": mte2 * total, "V": vector * total, "MTE3": mte3 * total}


# Measured by the vendor on an Ascend910B4, for the examples of msopprof.
PUBLISHED: dict[Run, Times] = {
    Run(80 * MI, 1, 2048, 1, 1): _shares(14975, 0.85, 0.11, 0.40),
    Run(80 * MI, 8, 2048, 1, 1): _shares(2050, 0.86, 0.10, 0.40),
    Run(80 * MI, 8, 20480, 1, 1): _shares(892, 0.86, 0.13, 0.27),
    Run(80 * MI, 8, 20480, 1, 8): {"total": 1378, "MTE2": 509, "V": 844, "MTE3": 204},
    Run(80 * MI, 8, 10240, 2, 8): _shares(960, 0.84, 0.94, 0.26),
    Run(5120, 1, 512, 1, 1): {"total": 5.9, "MTE2": 2.96, "V": 0.28, "MTE3": 1.62},
}


def estimate(
    foothill: Path, program: Path, run: Run, figures: Mapping[str, float] | None = None, fraction: int = 1
) -> Times:
    """`figures` replace the table's, by the first two cells of their rows.

    A long run can be cut to a `fraction`.
    """
    fraction = fraction if run.elements > MI else 1
    costs, report = program.with_name("costs.tsv"), program.with_name("report.json")
    costs.write_text("".join(f"{row}\t{value}\n" for row, value in (figures or {}).items()))
    options = ["--chip=Ascend910B4", f"--costs={costs}", f"--json={report}", f"--output={program.parent}"]
    arguments = replace(run, elements=run.elements // fraction).arguments()
    subprocess.run(
        [foothill, "profile", *options, "--", program, *arguments], check=True, capture_output=True
    )
    result = json.loads(report.read_text())["kernels"][0]["estimate"]
    busy = {pipe: fraction * share * result["us"] for pipe, share in result["busy"].items()}
    return {"total": result["launch_us"] + fraction * (result["us"] - result["launch_us"]), **busy}


def report_profiling(build: Path, thread_counts: list[int]) -> None:
    print(
        f"\n{'slow-down under a profile':42}" + "".join(f"{threads:3} thread(s)" for threads in thread_counts)
    )
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        compile_seconds(build, SOURCE, program)
        profiler = [str(build / "bin" / "foothill"), "profile", f"--output={folder}", "--"]

        def seconds(prefix: list[str], run: Run, threads: int) -> float:
            command = [*prefix, str(program), *run.arguments()]
            return float(
                subprocess.run(command, env=with_threads(threads), check=True, capture_output=True).stdout
            )

        for name, run in {
            "add of 80 Mi halves, tiles of 8 KiB": Run(80 * MI, 40, 4096, 2, 1),
            "the same with 8 Adds for each tile": Run(80 * MI, 40, 4096, 2, 8),
            "add of 5 Mi halves, tiles of 8 KiB": Run(5 * MI, 40, 4096, 2, 1),
            "add of 5 Mi halves, tiles of 256 bytes": Run(5 * MI, 40, 128, 2, 1),
        }.items():
            ratios = (
                statistics.median(
                    seconds(profiler, run, threads) / seconds([], run, threads) for _ in range(ROUNDS)
                )
                for threads in thread_counts
            )
            print(f"{name:42}" + "".join(f"{ratio:12.2f}x" for ratio in ratios), flush=True)

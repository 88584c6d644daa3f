"""Fits the figures that costs.tsv marks "fit" to the published profiles, and again without each of them."""

import argparse
import math
import tempfile
from pathlib import Path

import numpy as np

from programs.kernels import compile_seconds
from programs.profiling import PUBLISHED, SOURCE, Run, estimate

# Where the fit starts, and what a figure stays near if the runs say nothing of it. None comes from those
# runs: the first four are the vendor's, and the others guesses.
PRIORS = {
    "rate\tGM>UB": 126 / 2,
    "start\tUB>GM": 88,
    "rate\tUB>GM": 73,
    "memory_efficiency\t*": 0.6,
    "memory_knee\t*": 4,
    "flag\t*": 20,
    "vector_start\t*": 20,
    "vector_latency\t*": 20,
}
# Of the errors, as logarithms. That of a total has 1.
PIPE_WEIGHT = 0.3
PRIOR_WEIGHT = 0.02
STEPS = 4
NUDGE = 0.03
# The long runs are steady, so an eighth of each does for the fit.
FRACTION = 8


def fit(foothill: Path, program: Path, runs: list[Run]) -> dict[str, float]:
    """Least squares, by the method of Gauss and Newton."""

    def figures_at(logarithms: list[float]) -> dict[str, float]:
        return {
            row: prior * math.exp(each) for (row, prior), each in zip(PRIORS.items(), logarithms, strict=True)
        }

    def errors_at(logarithms: list[float]) -> list[float]:
        errors = [PRIOR_WEIGHT * each for each in logarithms]
        for run in runs:
            times = estimate(foothill, program, run, figures_at(logarithms), FRACTION)
            for name, measured in PUBLISHED[run].items():
                errors.append((1 if name == "total" else PIPE_WEIGHT) * math.log(times[name] / measured))
        return errors

    point = np.zeros(len(PRIORS))
    for _ in range(STEPS):
        errors = np.array(errors_at(point.tolist()))
        slopes = [
            (errors_at((point + step).tolist()) - errors) / NUDGE for step in NUDGE * np.eye(len(PRIORS))
        ]
        point -= np.linalg.lstsq(np.array(slopes).T, errors, rcond=None)[0]
    return figures_at(point.tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    build = parser.parse_args().build
    foothill = build / "bin" / "foothill"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        compile_seconds(build, SOURCE, program)
        for row, value in fit(foothill, program, list(PUBLISHED)).items():
            print(f"{row}\t{value:.3g}")
        print(f"\n{'run':28}{'measured us':>12}{'estimate':>10}{'error':>8}{'if left out':>13}")
        for run, times in PUBLISHED.items():
            measured = times["total"]
            total = estimate(foothill, program, run)["total"]
            figures = fit(foothill, program, [other for other in PUBLISHED if other != run])
            unseen = estimate(foothill, program, run, figures)["total"]
            errors = f"{total / measured - 1:+8.1%}{unseen / measured - 1:+13.1%}"
            print(f"{' '.join(run.arguments()):28}{measured:12}{total:10.1f}{errors}", flush=True)


if __name__ == "__main__":
    main()

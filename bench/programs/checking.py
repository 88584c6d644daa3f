"""How many times longer programs take under checking, and how that grows with their work."""

import statistics
import subprocess
import tempfile
from pathlib import Path

from programs.kernels import FOLDER, compile_seconds, with_threads

ROUNDS = 7


def seconds(program: Path, name: str, threads: int, checking: str, *more: str) -> float:
    settings = {**with_threads(threads), "FOOTHILL_CHECK": checking}
    return float(subprocess.check_output([program, name, *more], env=settings))


def report_growth(build: Path, threads: int) -> None:
    print(f"\n{'checked, processor time':36}{'count':>6}{'ms':>9}{'ms at 10x':>11}{'ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        compile_seconds(build, FOLDER / "checked_growth.cpp", program)
        for line in subprocess.check_output([program], text=True).splitlines():
            count, name = line.split(maxsplit=1)
            rounds = [
                [seconds(program, name, threads, "strict", str(times * int(count))) for times in (1, 10)]
                for _ in range(ROUNDS)
            ]
            small, large = (1000 * statistics.median(each) for each in zip(*rounds, strict=True))
            print(f"{name:36}{count:>6}{small:9.1f}{large:11.1f}{large / small:7.1f}x", flush=True)


def report_checking(build: Path, thread_counts: list[int]) -> None:
    print(
        f"\n{'slow-down under checking':30}" + "".join(f"{threads:3} thread(s)" for threads in thread_counts)
    )
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        compile_seconds(build, FOLDER / "checked_programs.cpp", program)
        for name in subprocess.check_output([program], text=True).splitlines():
            ratios = (
                statistics.median(
                    seconds(program, name, threads, "strict") / seconds(program, name, threads, "0")
                    for _ in range(ROUNDS)
                )
                for threads in thread_counts
            )
            print(f"{name:30}" + "".join(f"{ratio:12.2f}x" for ratio in ratios), flush=True)

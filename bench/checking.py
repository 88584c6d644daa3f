"""How many times longer programs take under checking."""

import statistics
import subprocess
import tempfile
from pathlib import Path

from kernels import ROOT, compile_seconds, with_threads

ROUNDS = 7


def seconds(program: Path, name: str, threads: int, checking: str) -> float:
    return float(
        subprocess.check_output([program, name], env={**with_threads(threads), "FOOTHILL_CHECK": checking})
    )


def report_checking(build: Path, thread_counts: list[int]) -> None:
    print(
        f"\n{'slow-down under checking':30}" + "".join(f"{threads:3} thread(s)" for threads in thread_counts)
    )
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        compile_seconds(build, ROOT / "bench" / "checked_programs.cpp", program)
        for name in subprocess.check_output([program], text=True).splitlines():
            ratios = (
                statistics.median(
                    seconds(program, name, threads, "strict") / seconds(program, name, threads, "0")
                    for _ in range(ROUNDS)
                )
                for threads in thread_counts
            )
            print(f"{name:30}" + "".join(f"{ratio:12.2f}x" for ratio in ratios), flush=True)

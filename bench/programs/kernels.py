"""What Ascend C kernels cost: to run, to launch and to compile."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

FOLDER = Path(__file__).resolve().parent


def compile_seconds(build: Path, source: Path, program: Path) -> float:
    start = time.perf_counter()
    subprocess.run([build / "bin" / "foothill", "cc", "-O2", source, "-o", program], check=True)
    return time.perf_counter() - start


def with_threads(threads: int) -> dict[str, str]:
    return {**os.environ, "FOOTHILL_THREADS": str(threads)}


def instruction_count(program: Path, kernel: str) -> int:
    command = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={program}.out", str(program), kernel]
    log = subprocess.run(command, env=with_threads(1), capture_output=True, text=True, check=True).stderr
    return int(re.findall(r"Collected : (\d+)", log)[0])


def report_kernels(build: Path, thread_counts: list[int]) -> None:
    print("\nAscend C kernels")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        seconds = statistics.median(
            compile_seconds(build, FOLDER.parents[1] / "examples" / "elementwise.cpp", program)
            for _ in range(5)
        )
        print(f"compiling and linking examples/elementwise.cpp at -O2: {seconds:.2f} s")
        for source in ("vector_kernels.cpp", "matmul_kernel.cpp", "add_kernels.cpp"):
            compile_seconds(build, FOLDER / source, program)
            for threads in thread_counts:
                times = subprocess.check_output([program], env=with_threads(threads), text=True)
                print(f"{threads} thread(s)\n{times}", end="", flush=True)
        set_up, template, hand = (
            instruction_count(program, kernel) for kernel in ("none", "template", "hand")
        )
        ratio = (template - set_up) / (hand - set_up)
        print(f"instructions of the template's add, over those of one written by hand: {ratio:.3f}")

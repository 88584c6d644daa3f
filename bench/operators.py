"""The benchmark's work at one thread count, in a process of its own."""

import platform
import re
import sys
from pathlib import Path

import numpy
import torch

from cases import CASES
from measure import measure
from native import Native
from report import case_line
from results import Run


def start(build: Path, threads: int) -> Native:
    numpy.seterr(all="ignore")
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    return Native(build)


def describe_machine(native: Native, instruction_set: str) -> dict[str, str]:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "CPU": models[0] if models else platform.machine(),
        "instruction set": instruction_set,
        "PyTorch": str(torch.__version__),
        "NumPy": numpy.__version__,
        "OpenBLAS": native.openblas_version(),
        "oneDNN": native.onednn.version or "not installed",
    }


def run_cases(
    build: Path, threads: int, instruction_set: str, pattern: str, only_core: bool, rounds: int
) -> Run:
    chosen = [case for case in CASES if re.search(pattern, case.name) and (case.is_core or not only_core)]
    if not chosen:
        sys.exit(f"no case matches {pattern!r}")
    native = start(build, threads)
    print(f"\n{f'{threads} thread(s)':66}{'Foothill':>9}  share of limit     speed-up over")
    run = Run(threads, describe_machine(native, instruction_set), [])
    for number, case in enumerate(chosen, 1):
        run.results.append(measure(case, native, rounds))
        print(f"{number:3}/{len(chosen):<3} {case_line(run.results[-1])}", flush=True)
    return run

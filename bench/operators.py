"""The benchmark's work at one thread count, in a process of its own."""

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


def start(build: Path, peers: Path, threads: int) -> Native:
    numpy.seterr(all="ignore")
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    return Native(build, peers)


def describe_peers(native: Native) -> dict[str, str]:
    return {
        "NumPy": numpy.__version__,
        "OpenBLAS": native.openblas_version(),
        "oneDNN": native.onednn.version,
    }


def run_cases(native: Native, pattern: str, only_core: bool, rounds: int) -> Run:
    threads = torch.get_num_threads()
    chosen = [
        case
        for case in CASES
        if re.search(pattern, f"{case.family}: {case.name}") and (case.is_core or not only_core)
    ]
    if not chosen:
        sys.exit(f"no case matches {pattern!r}")
    print(f"\n{f'{threads} thread(s)':66}{'Foothill':>9}  share of limit     speed-up over")
    run = Run(threads, describe_peers(native), [])
    for number, case in enumerate(chosen, 1):
        run.results.append(measure(case, native, rounds))
        print(f"{number:3}/{len(chosen):<3} {case_line(run.results[-1])}", flush=True)
    return run

"""Prints how many times faster Foothill is than its peers, at one thread and at all."""

import argparse
import os
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from checking import report_checking
from kernels import report_kernels


def time_text(seconds: float) -> str:
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.3g} us"


def run_cases(build: Path, pattern: str, rounds: int, threads: int) -> None:
    import torch

    from cases import CASES
    from measure import measure
    from native import Native

    chosen = [case for case in CASES if re.search(pattern, case.name)]
    if not chosen:
        sys.exit(f"no case matches {pattern!r}")
    torch.manual_seed(0)
    torch.set_num_threads(threads)
    native = Native(build)
    print(f"\n{threads} thread(s), PyTorch {torch.__version__}\n{'case':40}{'Foothill':>10}   speed-up over")
    by_group = defaultdict(list)
    for case in chosen:
        result = measure(case.prepare(native), rounds)
        native.release()
        ratios = "".join(f"   {peer} {speedup:5.2f}x" for peer, speedup in result.speedups.items())
        print(f"{case.name:40}{time_text(result.seconds):>10}{ratios}", flush=True)
        for peer, speedup in result.speedups.items():
            by_group[case.group, peer].append(speedup)
    print(f"\n{'group':20}{'peer':10}{'geometric mean':>15}{'worst':>8}")
    for (group, peer), speedups in by_group.items():
        print(f"{group:20}{peer:10}{statistics.geometric_mean(speedups):14.2f}x{min(speedups):7.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pattern",
        nargs="?",
        default="",
        help='run only the cases that match this regular expression, or "kernels" or "checking"',
    )
    parser.add_argument(
        "--build", type=Path, required=True, help="a build folder with FOOTHILL_BUILD_BENCH on"
    )
    parser.add_argument("--rounds", type=int, default=9, help="samples of each contestant")
    parser.add_argument("--threads", type=int, help="use this count only")
    options = parser.parse_args()
    if options.threads is not None:
        # Read once, when the libraries load. The two OpenBLAS settings would hold back its choice of kernel.
        os.environ["FOOTHILL_THREADS"] = str(options.threads)
        os.environ.pop("OPENBLAS_CORETYPE", None)
        os.environ.pop("OPENBLAS_L2_SIZE", None)
        run_cases(options.build.resolve(), options.pattern, options.rounds, options.threads)
        return
    info = subprocess.check_output([options.build / "bin" / "foothill", "info"], text=True)
    print(info, end="", flush=True)
    thread_counts = sorted({1, int(re.findall(r"threads: +(\d+)", info)[0])})
    if options.pattern in ("", "kernels"):
        report_kernels(options.build.resolve(), thread_counts)
    if options.pattern in ("", "checking"):
        report_checking(options.build.resolve(), thread_counts)
    for threads in thread_counts if options.pattern not in ("kernels", "checking") else []:
        if status := subprocess.call([sys.executable, *sys.argv, "--threads", str(threads)]):
            sys.exit(status)


if __name__ == "__main__":
    main()

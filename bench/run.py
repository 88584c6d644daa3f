"""Measures how many times faster Foothill is than its peers, at one thread and at all."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

import results
from chart import chart
from checking import report_checking, report_growth
from kernels import report_kernels
from report import summary

PARTS = ("kernels", "checking", "scaling")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pattern",
        nargs="?",
        default="",
        help=f"run only the cases that match this regular expression, or one of: {', '.join(PARTS)}",
    )
    parser.add_argument(
        "--build", type=Path, required=True, help="a build folder with FOOTHILL_BUILD_BENCH on"
    )
    parser.add_argument("--core", action="store_true", help="run only the cases of the headline figure")
    parser.add_argument("--rounds", type=int, default=9, help="samples of each contestant")
    parser.add_argument("--threads", type=int, help="use this count only")
    parser.add_argument("--json", type=Path, help="where the results go (default: BUILD/bench/results.json)")
    parser.add_argument("--chart", type=Path, help="where the chart goes (default: BUILD/bench/chart.svg)")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.rounds < 1 or (options.threads is not None and options.threads < 1):
        parser.error("--rounds and --threads must be at least 1")
    try:
        re.compile(options.pattern)
    except re.error as error:
        parser.error(f"the pattern is not a regular expression: {error}")
    options.build = options.build.resolve()
    options.json = options.json or options.build / "bench" / "results.json"
    options.chart = options.chart or options.build / "bench" / "chart.svg"
    for path in (options.json, options.chart):
        if not path.parent.is_dir():
            parser.error(f"there is no folder {path.parent}")
    return options


def work(options: argparse.Namespace, instruction_set: str) -> None:
    from operators import run_cases, start
    from scaling import scaling_table

    if options.pattern == "scaling":
        print(f"\n{options.threads} thread(s)")
        print(scaling_table(start(options.build, options.threads), options.rounds))
    else:
        run = run_cases(
            options.build, options.threads, instruction_set, options.pattern, options.core, options.rounds
        )
        results.save([run], options.json)


def start_worker(options: argparse.Namespace, pattern: str, threads: int) -> None:
    # The libraries read their settings once, as they load. OpenBLAS's would hold back its choice of kernel.
    settings = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    settings |= {"FOOTHILL_THREADS": str(threads), "OMP_NUM_THREADS": str(threads)}
    command = [sys.executable, __file__, "--worker", f"--build={options.build}", f"--json={options.json}"]
    command += [
        f"--rounds={options.rounds}",
        f"--threads={threads}",
        *["--core"] * options.core,
        "--",
        pattern,
    ]
    if status := subprocess.call(command, env=settings):
        sys.exit(status)


def report_operators(options: argparse.Namespace, thread_counts: list[int]) -> None:
    runs = []
    for threads in thread_counts:
        start_worker(options, options.pattern, threads)
        runs += results.load(options.json)
    results.save(runs, options.json)
    print(f"\n{summary(runs)}\n\nwrote {options.json}")
    if any(result.is_core for result in runs[0].results):
        options.chart.write_text(chart(runs))
        print(f"wrote {options.chart}")


def main() -> None:
    options = parse_options()
    info = subprocess.check_output([options.build / "bin" / "foothill", "info"], text=True)
    if options.worker:
        return work(options, re.findall(r"instruction set: +(\w+)", info)[0])
    all_threads = int(re.findall(r"threads: +(\d+)", info)[0])
    thread_counts = [options.threads] if options.threads else sorted({1, all_threads})
    parts = PARTS if options.pattern == "" and not options.core else [options.pattern]
    if "kernels" in parts:
        report_kernels(options.build, thread_counts)
    if "checking" in parts:
        report_checking(options.build, thread_counts)
        report_growth(options.build, thread_counts[-1])
    if "scaling" in parts:
        start_worker(options, "scaling", thread_counts[-1])
    if options.pattern not in PARTS:
        report_operators(options, thread_counts)


if __name__ == "__main__":
    main()

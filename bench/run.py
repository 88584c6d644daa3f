"""Measures how many times faster Foothill is than its peers, at one thread and at all."""

import argparse
import os
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import results
from chart import chart
from collectives.suite import report_collectives
from programs.checking import report_checking, report_growth
from programs.kernels import report_kernels
from programs.profiling import report_profiling
from report import model_line, summary

PARTS = ("models", "kernels", "checking", "profiling", "scaling", "collectives")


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
    parser.add_argument("--peers", type=Path, required=True, help="a conda prefix with oneDNN and OpenBLAS")
    parser.add_argument("--model", default="", help="run only the models that match this regular expression")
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
        re.compile(options.model)
    except re.error as error:
        parser.error(f"the pattern is not a regular expression: {error}")
    options.pattern = "models" if options.model else options.pattern
    options.build, options.peers = options.build.resolve(), options.peers.resolve()
    options.json = options.json or options.build / "bench" / "results.json"
    options.chart = options.chart or options.build / "bench" / "chart.svg"
    for path in (options.json, options.chart):
        if not path.parent.is_dir():
            parser.error(f"there is no folder {path.parent}")
    return options


def work(options: argparse.Namespace) -> None:
    from operators import run_cases, start
    from scaling import scaling_table

    native = start(options.build, options.peers, options.threads)
    if options.pattern == "scaling":
        print(f"\n{options.threads} thread(s)")
        print(scaling_table(native, options.rounds))
    else:
        results.save([run_cases(native, options.pattern, options.core, options.rounds)], options.json)


def start_worker(options: argparse.Namespace, pattern: str, threads: int) -> None:
    # The libraries read their settings once, as they load. OpenBLAS's would hold back its choice of kernel.
    settings = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    settings |= {"FOOTHILL_THREADS": str(threads), "OMP_NUM_THREADS": str(threads)}
    settings["LD_PRELOAD"] = str(options.peers / "lib" / "libstdc++.so.6")  # oneDNN needs a new one
    command = [sys.executable, __file__, "--worker", f"--build={options.build}", f"--json={options.json}"]
    command += [
        f"--peers={options.peers}",
        f"--rounds={options.rounds}",
        f"--threads={threads}",
        *["--core"] * options.core,
        "--",
        pattern,
    ]
    if status := subprocess.call(command, env=settings):
        sys.exit(status)


def measure_operators(options: argparse.Namespace, threads: int) -> results.Run:
    start_worker(options, options.pattern, threads)
    return results.load(options.json)[0]


def measure_models(options: argparse.Namespace, run: results.Run) -> None:
    from models.suite import INFERENCE, TRAINING, measure

    chosen = [name for name in (*INFERENCE, *TRAINING) if re.search(options.model, name)]
    if not chosen:
        sys.exit(f"no model matches {options.model!r}")
    print(f"\n{run.threads} thread(s)")
    run.machine |= {"transformers": version("transformers"), "ONNX Runtime": version("onnxruntime")}
    for name in chosen:
        measured = measure(name, options.build, run.threads, options.rounds)
        print("\n".join(map(model_line, measured)), flush=True)
        run.models += measured


def describe_machine(info: str) -> dict[str, str]:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "CPU": models[0] if models else platform.machine(),
        "instruction set": re.findall(r"instruction set: +(\w+)", info)[0],
        "PyTorch": version("torch"),
    }


def report(options: argparse.Namespace, runs: list[results.Run]) -> None:
    results.save(runs, options.json)
    print(f"\n{summary(runs)}\n\nwrote {options.json}")
    if runs[-1].models or any(result.is_core for result in runs[-1].results):
        options.chart.write_text(chart(runs[-1]))
        print(f"wrote {options.chart}")


def main() -> None:
    options = parse_options()
    if options.worker:
        return work(options)
    info = subprocess.check_output([options.build / "bin" / "foothill", "info"], text=True)
    all_threads = int(re.findall(r"threads: +(\d+)", info)[0])
    thread_counts = [options.threads] if options.threads else sorted({1, all_threads})
    parts = PARTS if options.pattern == "" and not options.core else [options.pattern]
    if "kernels" in parts:
        report_kernels(options.build, thread_counts)
    if "checking" in parts:
        report_checking(options.build, thread_counts)
        report_growth(options.build, thread_counts[-1])
    if "profiling" in parts:
        report_profiling(options.build, thread_counts)
    if "scaling" in parts:
        start_worker(options, "scaling", thread_counts[-1])
    if "collectives" in parts:
        report_collectives(options.build, options.rounds)
    runs = [measure_operators(options, each) for each in thread_counts if options.pattern not in PARTS]
    if "models" in parts:
        runs = runs or [results.Run(thread_counts[-1], {}, [])]
        measure_models(options, runs[-1])
    for run in runs:
        run.machine = describe_machine(info) | run.machine
    if runs:
        report(options, runs)


if __name__ == "__main__":
    main()

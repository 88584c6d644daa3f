"""Runs PyTorch's OpInfo database on npu against the CPU. Start it with `./dev conformance`."""

import argparse
import collections
import os
import random
import re
import sys
from pathlib import Path

# These are read as the libraries load. Without the task queue, an error comes from the call that made it.
os.environ |= {"FOOTHILL_TRACE": "1", "TASK_QUEUE_ENABLE": "0", "OMP_NUM_THREADS": "1"}

from known_failures import CAUSES, PATH, KnownFailures
from samples import DTYPES, ENTRIES, aspects
from workers import outcomes

PAGE = Path(__file__).parents[2] / "docs" / "reference" / "conformance.md"
HEADING = (
    "| Dtype | Compared | Entries | Pass | Ours | No device has it | torch_npu's | On the CPU | No operator |"
)


def table(results, known):
    """The share that passes is of the entries that call Foothill, without torch_npu's own failures."""
    counts = collections.defaultdict(collections.Counter)
    for each in results:
        column = known.judge(each).cause if each.runs_on == "foothill" else each.runs_on
        counts[each.dtype, each.aspect][column] += 1
    lines = [HEADING, "|---|---|" + "---:|" * 7]
    for dtype, aspect in sorted(counts, key=lambda key: (DTYPES.index(key[0]), key[1] != "values")):
        count = counts[dtype, aspect]
        entries = count["pass"] + sum(count[cause] for cause in CAUSES)
        share = count["pass"] / max(entries - count["wheel"], 1)
        others = [count[column] for column in (*CAUSES, "cpu", "nothing")]
        cells = [dtype, aspect, entries, f"{count['pass']} ({share:.1%})", *others]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(lines) + "\n"


def describe(outcome, failures, samples):
    """With one sample for each kind of failure."""
    total = outcome.agreeing + len(outcome.failures)
    kinds = {re.sub(r"[^a-zA-Z]", "", why)[:60]: (which, why) for which, why in reversed(failures)}
    lines = [f"{outcome.name} {outcome.dtype} {outcome.aspect}: {len(failures)} of {total} fail"]
    for which, why in list(kinds.values())[-samples:]:
        lines += [f"    {which[:300]}", f"    {why[:500]}"]
    return "\n".join(lines)


def parse_arguments():
    parser = argparse.ArgumentParser(prog="./dev conformance", description=__doc__)
    parser.add_argument("patterns", nargs="*", type=re.compile, help="regular expressions on entries' names")
    parser.add_argument("--dtype", action="append", choices=DTYPES, help="the default is all of them")
    parser.add_argument("--slice", type=int, metavar="N", help="only so many pairs of an entry and a dtype")
    parser.add_argument("--seed", type=int, default=1, help="chooses the slice")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--verbose", action="store_true", help="show known failures too, and more samples")
    return parser, parser.parse_args()


def main():
    parser, options = parse_arguments()
    known = KnownFailures()
    names = [
        name for name in ENTRIES if any(each.search(name) for each in options.patterns or [re.compile("")])
    ]
    tasks = [(name, dtype) for name in names for dtype in options.dtype or DTYPES if aspects(name, dtype)]
    if options.slice is not None:
        tasks = random.Random(options.seed).sample(tasks, min(options.slice, len(tasks)))
    if not tasks or options.jobs < 1:
        parser.error("there is nothing to run")
    results, surprises = [], 0
    for done, ended in enumerate(outcomes(tasks, options.jobs), 1):
        for each in ended:
            verdict = known.judge(each)
            if shown := each.failures if options.verbose else verdict.unexplained:
                print(describe(each, shown, 3 if options.verbose else 1), flush=True)
            for reason in verdict.outdated:
                print(
                    f"{each.name} {each.dtype} {each.aspect} must leave this group of {PATH.name}: {reason}"
                )
            surprises += bool(verdict.unexplained or verdict.outdated)
        results += [each for each in ended if each.agreeing or each.failures]
        if sys.stdout.isatty() or done % 100 == 0:
            print(f"{done} of {len(tasks)}", end="\r" if sys.stdout.isatty() else "\n", flush=True)
    figures = table(results, known)
    print(f"\n{figures}\n{surprises} outcomes are crashes, or are not as {PATH.name} says.")
    if not (surprises or options.patterns or options.dtype or options.slice):
        PAGE.write_text(re.sub(rf"{re.escape(HEADING)}\n(\|.*\n)+", figures, PAGE.read_text()))
    return surprises > 0


if __name__ == "__main__":
    sys.exit(main())

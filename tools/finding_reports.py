"""Writes docs/reference/findings.md from what `foothill check` says of the tests' faulty programs."""

import re
import subprocess
import sys
import textwrap
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
INTRODUCTION = """# Findings

A *finding* is a report of a mistake from [`foothill check`](../guide/checking.md). Its first line ends with
its kind in brackets, such as `[missing-sync]`. This page explains every kind and shows a real report of each.

A report starts with the source line of the mistake. Its `note` lines point to related places, such as where
the memory was allocated, and its `fix` line says what to change. An error makes `foothill check` fail, a
warning does so only with `--strict`, and a note never does.

The kinds up to [failed-call](#failed-call) are mostly about calls from the host, and are the ones that a
PyTorch program can meet. Those from [partial-block](#partial-block) to [kernel-fault](#kernel-fault) are
about Ascend C kernels, whose terms are in [the glossary](glossary.md#kernels).

The reports come from the faulty programs in `tests/check/programs/`, each of which also contains its fix.
`tools/finding_reports.py` generates this page from them, and leaves out the folders in file names.
"""

# Fuller than the one line that `foothill check --list` has for each kind, which serves where this has none.
EXPLANATIONS = {
    "missing-sync": (
        "The host or a stream uses memory that work on another stream may not have finished with. In "
        "PyTorch, a typical cause is reading the result of a `non_blocking` copy before a sync."
    ),
    "out-of-bounds": (
        "A tensor or a copy reaches outside its allocation, or outside its piece of a memory pool."
    ),
    "padding-write": (
        "A write goes past the size that was requested from `aclrtMalloc`, but stays within the few bytes "
        "of padding that the runtime adds."
    ),
    "use-after-free": "Memory is used after it was freed, or after it was returned to a memory pool.",
    "freed-in-use": "Memory is freed while work that was queued on a stream may still need it.",
    "bad-free": "Memory is freed twice, or the pointer that is freed is not an allocation.",
    "small-workspace": (
        "An operator gets a smaller workspace (its scratch memory) than its `GetWorkspaceSize` call asked "
        "for."
    ),
    "ignored-workspace": (
        "A built-in operator gets no workspace, or too small a one. Foothill runs the operator anyway, but "
        "a device may need that memory."
    ),
    "uninitialized": (
        "A value that nothing has written is used in a computation, or is copied to the host. In PyTorch, "
        "such values usually come from `torch.empty`."
    ),
    "host-pointer": "An operator or a kernel is given ordinary host memory, which a device cannot reach.",
    "copy-kind": "The direction that a copy names, such as host to device, does not match its addresses.",
    "host-access": (
        "Host code reads or writes device memory through a pointer. That works in Foothill, where device "
        "memory is host memory, but a device has its own address space."
    ),
    "no-device": "A thread makes a call that needs a current device before it has chosen one.",
    "leak": (
        "A descriptor, such as an `aclTensor` or an `aclScalar`, or an operator's executor is never "
        "destroyed."
    ),
    "dead-handle": (
        "A descriptor, a stream or an event is used after it was destroyed, or is destroyed twice."
    ),
    "executor-reuse": (
        "An executor, the object that `GetWorkspaceSize` returns, is used again after the launch that freed "
        "it."
    ),
    "sync-in-capture": (
        "A sync or a blocking copy is made during [graph capture](runtime.md#graph-capture), when work is "
        "only recorded and cannot be waited for."
    ),
    "unjoined-stream": (
        "A second stream joins a graph capture, but the capture ends before anything in the graph has "
        "waited for that stream's work."
    ),
    "dtype": (
        "An operator is given a dtype that it does not support, or that the simulated chip does not have."
    ),
    "fails-on-device": (
        "Foothill accepts the call, but a public log shows such a call [failing on a real "
        "device](../guide/device-rules.md)."
    ),
    "may-fail-on-device": (
        "Foothill accepts the call, but a real device may refuse it. No such failure is on record: the rule "
        "comes from the vendor's manual or from a program that uses CANN, or it is inferred."
    ),
    "ignored-write": (
        "A custom operator's host code calls `SetData` or a similar setter on a tensor that is not a [host "
        "tensor](../authoring/host-tensors.md), so nothing is written."
    ),
    "failed-call": (
        "A call returns an error, or queued work fails, for a reason that no other kind covers. This finds "
        "errors whose status code the program ignores."
    ),
    "partial-block": (
        "`DataCopy` moves only whole blocks of 32 bytes. It was given a count that ends partway through a "
        "block, so the last bytes are not copied."
    ),
    "ub-overflow": (
        "A kernel's buffers, or an instruction's operand, do not fit in the Unified Buffer, which is a "
        "vector core's own memory."
    ),
    "cube-overflow": (
        "A Matmul tiling, a buffer or an operand does not fit in one of the cube unit's memories, such as "
        "L1 or L0C."
    ),
    "buffer-overrun": (
        "An instruction writes a little past the end of its local buffer, or reads well past it."
    ),
    "misaligned": (
        "An operand in a core's local memory does not start at a multiple of 32 bytes, or of [the larger "
        "alignment](../kernels/cube-instructions.md#memories) that the cube unit needs."
    ),
    "operand-overlap": (
        "The destination of an instruction overlaps one of its sources, but the two are not exactly the "
        "same elements."
    ),
    "pipe-race": (
        "Two pipes of a core use the same bytes, and nothing makes one wait for the other. Pipes run "
        "concurrently on a device, so a computation may start before its data has been copied in."
    ),
    "vector-race": (
        "One vector instruction depends on another, or one small `Mmad` on another, with no barrier between "
        "them. This is reported only with `--cce-auto-sync=off`, because the vendor's compiler otherwise "
        "inserts the barrier."
    ),
    "scalar-race": (
        "`GetValue` or `SetValue` depends on an instruction of another pipe, with no flag between them. "
        "This too is reported only with `--cce-auto-sync=off`."
    ),
    "queue-misuse": (
        "A `TQue` is asked for something that it does not have, such as a buffer when all of its buffers "
        "are in use, or a tensor when it is empty."
    ),
    "freed-tensor": "A `LocalTensor` is used after `FreeTensor` has returned its buffer to the queue.",
    "unmatched-flag": "A kernel waits for a flag that it never sets, or sets a flag that it never waits for.",
    "deadlock": (
        "Blocks of a launch wait for another block that will never arrive, for example because that block "
        "has already returned."
    ),
    "wide-barrier": (
        "`SyncAll` waits for more blocks than the chip has cores. A device cannot run all of those blocks "
        "at the same time."
    ),
    "core-race": (
        "Two blocks of a launch use the same global memory, at least one of them writes it, and nothing "
        "makes one wait for the other."
    ),
    "shared-cache-line": (
        "Two blocks write single elements into the same 64-byte cache line of global memory. Each core "
        "writes the whole line back, so one block can undo the other's write."
    ),
    "atomic-left-on": "A block ends while an atomic mode, such as that of `SetAtomicAdd`, is still on.",
    "mask-left-on": (
        "A block ends without resetting the core's vector mask, or with the mask still in counter mode."
    ),
    "kernel-fault": "A kernel has a [fault](../kernels/kernels.md#faults) that no other kind covers.",
    "unchecked": (
        "The checker has reached one of [its limits](../guide/checking.md#what-it-misses), and may have "
        "missed a mistake at this place."
    ),
}


def opening(kind: str, severity: str, meaning: str) -> str:
    text = f"**{severity.capitalize()}.** {EXPLANATIONS.get(kind, meaning + '.')}"
    return textwrap.fill(text, 120, break_long_words=False, break_on_hyphens=False)


def first_case_of_each_kind() -> dict[str, str]:
    cases: dict[str, str] = {}
    for name in ("memory", "calls", "instructions", "ordering", "cube", "waits", "definedness", "limits"):
        source = (CHECKOUT / "tests/check/programs" / f"{name}.cc").read_text()
        for case, kind in re.findall(r'CASE\((\w+), "([\w-]+)"', source):
            cases.setdefault(kind, case)
    return cases


def main(build: Path) -> None:
    foothill = build / "bin/foothill"
    cases = first_case_of_each_kind()
    page = INTRODUCTION
    for line in subprocess.check_output([foothill, "check", "--list"], text=True).splitlines():
        kind, severity, meaning = line.split(maxsplit=2)
        command = [str(foothill), "check", "--", str(build / "tests/check/check_cases"), cases[kind]]
        output = subprocess.run(command, capture_output=True, text=True).stderr
        # A note is not printed as it is found, but in the summary.
        report = output if severity == "note" else output.partition("foothill check: ")[0]
        report = re.sub(r"(?<![\w:/])/\S*/", "", report)
        page += f"\n## {kind}\n\n{opening(kind, severity, meaning)}\n\n```\n{report}```\n"
    (CHECKOUT / "docs/reference/findings.md").write_text(page)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Counts and estimates for the kernels that a block of Python code runs."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from json import loads
from pathlib import Path
from typing import Any

from foothill import _native
from foothill._errors import Error
from foothill._toolkit import COMMAND, PathLike


class Profile:
    """Is filled in when its block ends. Printing it gives the table of `foothill profile`.

    `report` is the data of `foothill profile --json`, and `kernels` has its kernels by name.
    """

    def __init__(self) -> None:
        self.report: dict[str, Any] = {}
        self.kernels: dict[str, dict[str, Any]] = {}
        self._table = "<a profile whose block has not ended>"

    def __repr__(self) -> str:
        return self._table


def _wait_for_torch_npu() -> None:
    """Its launches are queued, unlike this package's."""
    if "torch_npu" in sys.modules and (npu := sys.modules["torch"].npu).is_initialized():
        npu.synchronize()


def _run_command(options: list[str]) -> str:
    result = subprocess.run([COMMAND, "profile", *options], capture_output=True, errors="replace")
    if not result.stdout.endswith("foothill: passed\n"):
        raise Error(result.stderr.rstrip())
    return result.stderr.rstrip()


@contextlib.contextmanager
def profile(
    output: PathLike | None = None,
    *,
    json: PathLike | None = None,
    baseline: PathLike | None = None,
    max_growth: float = 5,
) -> Iterator[Profile]:
    """Profiles the kernels that run in the block, on any thread. Every time is an estimate.

    `output` is a folder for the page and the trace, and `json` a file for the report. When the block ends,
    it raises Error if an estimate is more than `max_growth` percent above that in the file `baseline`.
    """
    with tempfile.TemporaryDirectory(prefix="foothill-profile-") as folder:
        journal = Path(folder, "journal")
        journal.touch()
        data = Path(folder, "report.json") if json is None else Path(json).absolute()
        pages = Path(folder if output is None else output).absolute()
        options = [f"--journal={journal}", f"--json={data}", f"--output={pages}"]
        if baseline is not None:
            options += [f"--baseline={Path(baseline).absolute()}", f"--max-growth={max_growth}"]
        _run_command(options)  # with an empty journal, it only checks them
        result = Profile()
        _wait_for_torch_npu()
        _native.start_profile(os.fsencode(journal))
        try:
            yield result
            _wait_for_torch_npu()
        finally:
            _native.stop_profile(os.fsencode(journal))
        result._table = _run_command(options)
        result.report = loads(data.read_bytes())
        result.kernels = {kernel["name"]: kernel for kernel in result.report["kernels"]}

"""Lets the contestants of each model take turns."""

import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import torch

from results import CHECKED, EAGER, EAGER_IN_FLOAT32, ModelResult

WITH_HALF_TYPES = ("BERT-base", "Llama, prompt", "Llama, generation", "ViT-base")
INFERENCE = (*WITH_HALF_TYPES, "ResNet-50, 1 image", "ResNet-50, 8 images", "Whisper-tiny's encoder")
TRAINING = ("GPT-2 with AdamW", "ResNet-18 with SGD")
# An error is the norm of a result's difference from PyTorch's in float32, as a share of that one's norm.
# torch_npu lets convolutions round to HF32, and a gradient also changes wherever that moves a ReLU's input
# across 0. In a half type, the error may be as large as PyTorch's own and half as much again.
TOLERANCE, GRADIENT_TOLERANCE, HALF_TOLERANCE = 5e-3, 1e-1, 1.5
# A peer has no more turns once it has been this many times slower than another.
HOPELESS = 2.0


@dataclass(frozen=True)
class Entry:
    library: str
    dtype: str = "float32"
    is_checked: bool = False


class Contestant:
    def __init__(self, model: str, entry: Entry, build: Path, threads: int, result: Path) -> None:
        self.name = f"{entry.library} on {model} in {entry.dtype}"
        self.result = result
        self.samples: list[float] = []
        self.peak_bytes = 0
        settings = {
            "FOOTHILL_THREADS": str(threads),
            "OMP_NUM_THREADS": str(threads),
            "TORCH_DEVICE_BACKEND_AUTOLOAD": str(int(entry.library == "Foothill")),
            "TORCHINDUCTOR_CACHE_DIR": str(build / "bench" / "inductor"),
        }
        launcher: list[str | Path] = [
            build / "bin" / "foothill",
            "check" if entry.is_checked else "run",
            "--",
        ]
        onnx = build / "bench" / (re.sub(r"\W+", "_", model) + ".onnx")
        command: list[str | Path] = [
            sys.executable,
            "-m",
            "models",
            model,
            entry.library,
            entry.dtype,
            onnx,
            result,
        ]
        self.process = subprocess.Popen(
            launcher + command if entry.library == "Foothill" else command,
            cwd=Path(__file__).parent.parent,
            env={**os.environ, **settings},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def answer(self) -> str:
        """Then it is stopped until its next turn, since idle threads spin and poll."""
        assert self.process.stdout is not None
        line: str = self.process.stdout.readline() or sys.exit(f"{self.name} has failed")
        os.killpg(self.process.pid, signal.SIGSTOP)
        return line

    def resume(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGCONT)

    def sample(self) -> None:
        self.resume()
        print(file=self.process.stdin, flush=True)
        seconds, peak = self.answer().split()
        self.samples.append(float(seconds))
        self.peak_bytes = int(peak)

    def over(self, other: "Contestant") -> float:
        """The median, over the rounds after the first, of its time divided by the other's."""
        pairs = zip(self.samples[1:], other.samples[1:], strict=False)
        return statistics.median(own / theirs for own, theirs in pairs)


def rivals_of(model: str) -> dict[Entry, dict[str, Entry]]:
    """For each way in which Foothill runs the model, those that it is compared with."""
    if model in TRAINING:
        return {Entry("Foothill"): {EAGER: Entry(EAGER), CHECKED: Entry("Foothill", is_checked=True)}}
    rivals = {Entry("Foothill"): {each: Entry(each) for each in (EAGER, "torch.compile", "ONNX Runtime")}}
    for dtype in ("bfloat16", "float16") if model in WITH_HALF_TYPES else ():
        rivals[Entry("Foothill", dtype)] = {EAGER: Entry(EAGER, dtype), EAGER_IN_FLOAT32: Entry(EAGER)}
    return rivals


def check_results(model: str, field: dict[Entry, Contestant]) -> None:
    expected = torch.load(field[Entry(EAGER)].result).double()
    errors = {
        entry: ((torch.load(contestant.result) - expected).norm() / expected.norm()).item()
        for entry, contestant in field.items()
    }
    for entry, error in errors.items():
        allowed = GRADIENT_TOLERANCE if model in TRAINING else TOLERANCE
        if entry.dtype != "float32":
            allowed = HALF_TOLERANCE * errors[Entry(EAGER, entry.dtype)]
        if not error <= allowed:
            sys.exit(
                f"the result of {field[entry].name} has an error of {error:.2g}, but may have {allowed:.2g}"
            )


def take_turns(field: dict[Entry, Contestant], rounds: int) -> None:
    """The first round only warms up."""
    for number in range(rounds + 1):
        for entry, contestant in field.items():
            may_rest = number > 1 and entry.library != "Foothill" and entry != Entry(EAGER)
            if not may_rest or min(contestant.samples) <= HOPELESS * min(field[Entry(EAGER)].samples):
                contestant.sample()


def measure(model: str, build: Path, threads: int, rounds: int) -> list[ModelResult]:
    rivals = rivals_of(model)
    entries = dict.fromkeys(each for ours, theirs in rivals.items() for each in (ours, *theirs.values()))
    with tempfile.TemporaryDirectory() as folder, ExitStack() as processes:
        field = {}
        for number, entry in enumerate(entries):
            field[entry] = Contestant(model, entry, build, threads, Path(folder) / str(number))
            processes.enter_context(field[entry].process)
            processes.callback(field[entry].resume)
        for contestant in field.values():
            contestant.answer()
        check_results(model, field)
        take_turns(field, rounds)
    return [
        ModelResult(
            model,
            ours.dtype,
            model in TRAINING,
            statistics.median(field[ours].samples[1:]),
            {name: field[entry].over(field[ours]) for name, entry in theirs.items() if name != CHECKED},
            field[ours].peak_bytes / field[theirs[EAGER]].peak_bytes,
            field[theirs[CHECKED]].over(field[ours]) if CHECKED in theirs else None,
        )
        for ours, theirs in rivals.items()
    ]

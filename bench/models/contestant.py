"""One library running one model, in a process of its own, so that its threads and memory are its own too.

It saves its first result and prints "ready". For each line of its input it then does the work for a while,
and prints the seconds that one repetition took and the most memory that it has held since its first.
"""

import argparse
import ctypes
import gc
import math
import os
import sys
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

import torch
from torch import Tensor

from memory import forget_peak, status_bytes
from models.workloads import WORKLOADS, Forward, Inference, Training

LEAST_SAMPLE_SECONDS = 0.3


def onnx_runtime(work: Inference, file: Path) -> Forward:
    if not file.exists():
        shapes = None if work.growing_axes is None else [work.growing_axes[0], tuple(work.growing_axes[1:])]
        program = torch.onnx.export(work.module, tuple(work.inputs), dynamic_shapes=shapes, verbose=False)
        assert program is not None
        program.save(file)
    runtime = import_module("onnxruntime")
    options = runtime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = runtime.InferenceSession(file, options)
    names = [each.name for each in session.get_inputs()]

    def forward(*inputs: Tensor) -> Sequence[Tensor]:
        arrays = {name: each.numpy() for name, each in zip(names, inputs, strict=True)}
        return list(map(torch.from_numpy, session.run(None, arrays)))

    return forward


def start_inference(work: Inference, library: str, onnx: Path) -> tuple[Callable[[], object], Tensor]:
    work.module.eval()
    torch.set_grad_enabled(False)
    forward: Forward = work.module
    if library == "torch.compile":
        forward = torch.compile(work.module)
    elif library == "ONNX Runtime":
        forward = onnx_runtime(work, onnx)
    return lambda: work.run(forward), work.run(forward)


def start_training(work: Training) -> tuple[Callable[[], object], Tensor]:
    """The result is a gradient of the second step. Devices differ in their dropout, so it is made without."""
    optimizer = work.optimizer(work.module)

    def step() -> None:
        optimizer.zero_grad()
        (loss,) = work.module(*work.inputs)
        loss.backward()
        optimizer.step()
        loss.item()

    rates = {each: each.p for each in work.module.modules() if isinstance(each, torch.nn.Dropout)}
    for dropout in rates:
        dropout.p = 0
    step()
    step()
    for dropout, rate in rates.items():
        dropout.p = rate
    gradient = next(work.module.parameters()).grad
    assert gradient is not None
    return step, gradient.cpu()


def start(name: str, library: str, dtype: torch.dtype, onnx: Path) -> tuple[Callable[[], object], Tensor]:
    """The work to repeat, and its result."""
    torch.manual_seed(0)
    work = WORKLOADS[name]()
    device = "npu" if library == "Foothill" else "cpu"
    work.module.to(dtype).to(device)
    work.inputs = [(each.to(dtype) if each.is_floating_point() else each).to(device) for each in work.inputs]
    return start_training(work) if isinstance(work, Training) else start_inference(work, library, onnx)


def seconds_per_repetition(repeat: Callable[[], object], count: int) -> float:
    began = time.perf_counter()
    for _ in range(count):
        repeat()
    return (time.perf_counter() - began) / count


def forget_set_up() -> None:
    """The model was built on the CPU in float32. The C library would keep what that has freed."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    forget_peak()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "library", "dtype"):
        parser.add_argument(name)
    for name in ("onnx", "result"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    # What the libraries print must not be taken for an answer.
    with os.fdopen(os.dup(1), "w", buffering=1) as answers:
        os.dup2(2, 1)
        repeat, result = start(options.model, options.library, getattr(torch, options.dtype), options.onnx)
        torch.save(result.float(), options.result)
        del result
        forget_set_up()
        print("ready", file=answers)
        seconds = math.inf
        for _ in sys.stdin:
            seconds = seconds_per_repetition(repeat, max(round(LEAST_SAMPLE_SECONDS / seconds), 1))
            print(seconds, status_bytes("VmHWM"), file=answers)

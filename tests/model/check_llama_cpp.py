"""Runs GPT-2 in llama-cpp-python on its CANN back end and on its CPU back end, and compares them.

The argument is a folder for the converted models.
"""

import ctypes
import os
import re
import statistics
import sys
import time
from pathlib import Path

import llama_cpp
import numpy as np

from convert import convert

PROMPT = b"The road to the summit begins in the foothills, where the air is warm and the path is wide. " * 6
GENERATED = 32
# Of the logits, as a share of their variance. Beside Q8_0 weights the CPU back end rounds to 8 bits.
MAX_SQUARED_ERROR = {"F16": 1e-3, "Q8_0": 2e-2}

log = []


@llama_cpp.llama_log_callback
def keep_log(_level, text, _user_data):
    log.append(text.decode(errors="replace"))


def load(path, on_device):
    log.clear()
    llama_cpp.llama_log_set(keep_log, ctypes.c_void_p())
    threads = len(os.sched_getaffinity(0))
    model = llama_cpp.Llama(
        str(path),
        n_gpu_layers=-1 if on_device else 0,
        op_offload=on_device,
        offload_kqv=on_device,
        n_threads=threads,
        n_threads_batch=threads,
        logits_all=True,
        verbose=False,
    )
    places = set(re.findall(r"layer +\d+ assigned to device (\w+)", "".join(log)))
    assert places == {"CANN0" if on_device else "CPU"}, places
    return model


def run(model, forced=None):
    """Generates greedily, unless the tokens are forced. Returns them, the logits, and both rates."""
    prompt = model.tokenize(PROMPT)
    model.reset()
    start = time.perf_counter()
    model.eval(prompt)
    middle = time.perf_counter()
    tokens = []
    for index in range(GENERATED):
        tokens.append(forced[index] if forced else int(model.scores[model.n_tokens - 1].argmax()))
        model.eval(tokens[-1:])
    rates = len(prompt) / (middle - start), GENERATED / (time.perf_counter() - middle)
    logits = model.scores[: model.n_tokens].astype(np.float64)
    return tokens, logits - logits.mean(axis=1, keepdims=True), rates


def compare(folder, weight_type):
    path = folder / f"gpt2-{weight_type}.gguf"
    if not path.exists():
        convert(path.with_suffix(".part"), weight_type)
        path.with_suffix(".part").rename(path)
    ours, theirs = load(path, on_device=True), load(path, on_device=False)
    tokens, logits, _ = run(ours)
    _, expected, _ = run(theirs, tokens)
    error = np.mean((logits - expected) ** 2) / np.mean(expected**2)
    print(f"{weight_type}: {ours.detokenize(tokens).decode(errors='replace')!r}")
    print(f"  squared error of the logits: {error:.1e}")
    rounds = [(run(ours, tokens)[2], run(theirs, tokens)[2]) for _ in range(5)]
    for index, phase in enumerate(("prompt", "generation")):
        ours_rate, their_rate = (statistics.median(each[side][index] for each in rounds) for side in range(2))
        print(f"  {phase}: {ours_rate:.0f} tokens a second, and {their_rate:.0f} on the CPU back end")
    return error <= MAX_SQUARED_ERROR[weight_type]


if __name__ == "__main__":
    agreements = [compare(Path(sys.argv[1]), weight_type) for weight_type in MAX_SQUARED_ERROR]
    sys.exit(0 if all(agreements) else "the logits differ")

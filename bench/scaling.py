"""How time and memory grow when a case does ten times the work."""

import statistics
from collections.abc import Callable
from functools import partial

import torch

from cases import elementwise, indexing, layers, products, reductions
from contest import MI, Prepare
from measure import Contestant
from memory import forget_peak, status_bytes
from native import Native
from report import table

FP32, FP16 = torch.float32, torch.float16
# The smaller size of each is beyond the caches already, or is not bound by memory.
CASES: dict[str, Callable[[int], Prepare]] = {
    "fill": lambda scale: partial(elementwise.fill, [scale * 64 * MI], 1),
    "add": lambda scale: partial(elementwise.binary, "add", FP32, [scale * 16 * MI], ""),
    "transposed copy": lambda scale: partial(elementwise.permuted_copy, [scale * 4000, 4000], [1, 0]),
    "exp": lambda scale: partial(elementwise.function, "Exp", FP32, scale * 16 * MI),
    "sum over rows": lambda scale: partial(reductions.reduction, "sum", [scale * 8000, 4000], [0]),
    "softmax, longer rows": lambda scale: partial(reductions.softmax, [256, scale * 50257], -1, FP32),
    "product, deeper": lambda scale: partial(products.baddbmm, FP32, (1, 1024, 1024, scale * 1024, False)),
    "product, taller": lambda scale: partial(products.baddbmm, FP16, (1, scale * 1024, 1024, 1024, False)),
    "index select": lambda scale: partial(indexing.index_select, [50257, 768], 0, scale * 16384),
    "argsort, more rows": lambda scale: partial(indexing.argsort, [scale * 256, 4096]),
    "argsort, longer rows": lambda scale: partial(indexing.argsort, [256, scale * 4096]),
    "convolution": lambda scale: partial(
        layers.convolution, [1, 64, scale * 56, 56], [64, 64, 3, 3], 1, 1, 1
    ),
    "attention, more keys": lambda scale: partial(layers.attention, 12, 12, 512, scale * 512, 64),
}


def cost(prepare: Prepare, native: Native, rounds: int) -> tuple[float, float]:
    """Seconds a call, and the MiB by which the calls raise the process's resident memory at their peak."""
    contest = prepare(native)
    contest.out.zero_()
    forget_peak()
    resident = status_bytes("VmRSS")
    ours = Contestant(contest.foothill)
    for _ in range(rounds):
        ours.sample()
    extra = (status_bytes("VmHWM") - resident) / MI
    native.release()
    return statistics.median(ours.samples), max(extra, 0)


def scaling_table(native: Native, rounds: int) -> str:
    def row(name: str) -> list[str]:
        (small, small_mib), (large, large_mib) = (
            cost(CASES[name](scale), native, rounds) for scale in (1, 10)
        )
        return [name, f"{large / small:.1f}", f"{small_mib:.0f}; {large_mib:.0f}"]

    return table(
        ["Ten times the work", "Times as long", "MiB beyond the operands, before; after"], map(row, CASES)
    )

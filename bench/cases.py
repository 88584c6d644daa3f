"""What is measured, and beside which peers."""

from collections.abc import Callable, Iterator
from functools import partial

import torch

import foothill
from contest import DTYPES, KI, MI, Case, Contest, looped
from cube_cases import cube_cases
from native import ACL_DTYPES, Native
from reduction_cases import reduction_cases
from shape_cases import shape_cases

# Batches, M, N, K.
REGULAR_PRODUCTS = [
    (1, 1024, 1024, 1024),
    (8, 512, 512, 512),
    (96, 128, 128, 64),
    (96, 128, 64, 128),
    (4096, 16, 16, 16),
    (1, 1, 4096, 4096),
]
RAGGED_PRODUCTS = [(5, 999, 1001, 257), (37, 67, 93, 51), (1, 7, 3001, 1999)]


def fill(count: int, step: int, native: Native) -> Contest:
    out = native.random([count], torch.float32)[::step]
    return Contest(out, native.operator("InplaceOne", out), {"PyTorch": [looped(partial(out.fill_, 1))]})


def binary(name: str, dtype: torch.dtype, shape: list[int], other: str, native: Native) -> Contest:
    a, out = native.random(shape, dtype), native.random(shape, dtype)
    b = native.random({"row": shape[-1:], "transposed": shape[::-1]}.get(other, shape), dtype)
    b = b.T if other == "transposed" else b
    alpha = [1.0] if name == "add" else []
    peer = looped(partial(getattr(torch, name), a, b, out=out))
    return Contest(out, native.operator(name.capitalize(), a, b, *alpha, out), {"PyTorch": [peer]})


def add_from_python(count: int, native: Native) -> Contest:
    a, b, out = (torch.rand(count) for _ in range(3))
    ours = looped(partial(foothill.aclnn.Add, a, b, 1.0, out))
    return Contest(out, ours, {"PyTorch": [looped(partial(torch.add, a, b, out=out))]})


def function(
    name: str, peer: Callable[..., object], dtype: torch.dtype, count: int, native: Native
) -> Contest:
    x, out = native.random([count], dtype).mul_(4), native.random([count], dtype)
    if name == "Log":
        x.abs_()
    approximate = [0] if name == "GeluV2" else []
    return Contest(
        out, native.operator(name, x, *approximate, out), {"PyTorch": [looped(partial(peer, x, out=out))]}
    )


def cast(source: torch.dtype, target: torch.dtype, count: int, native: Native) -> Contest:
    x, out = native.random([count], source), native.random([count], target)
    return Contest(
        out, native.operator("Cast", x, ACL_DTYPES[target], out), {"PyTorch": [looped(partial(out.copy_, x))]}
    )


def permuted_copy(dtype: torch.dtype, shape: list[int], order: list[int], native: Native) -> Contest:
    x = native.random(shape, dtype).permute(order)
    out = native.random(x.shape, dtype)
    return Contest(out, native.operator("InplaceCopy", out, x), {"PyTorch": [looped(partial(out.copy_, x))]})


def baddbmm(
    dtype: torch.dtype, sizes: tuple[int, int, int, int], transposed: bool, native: Native
) -> Contest:
    batches, m, n, k = sizes
    addend, out = native.random([batches, m, n], dtype), native.random([batches, m, n], dtype)
    a = native.random([batches, m, k], dtype)
    b = native.random([batches, n, k], dtype).mT if transposed else native.random([batches, k, n], dtype)
    peers = {"PyTorch": [looped(partial(torch.baddbmm, addend, a, b, out=out))]}
    if dtype == torch.float32:
        peers["OpenBLAS"] = [native.openblas(addend, a, b, out)]
    else:
        wide = [tensor.float() for tensor in (addend, a, b, out)]

        def by_way_of_fp32() -> None:
            for target, source in zip(wide, (addend, a, b), strict=False):
                target.copy_(source)
            out.copy_(torch.baddbmm(wide[0], wide[1], wide[2], out=wide[3]))

        peers["PyTorch"].insert(0, looped(by_way_of_fp32))
    return Contest(out, native.operator("Baddbmm", addend, a, b, 1.0, 1.0, out, 0), peers)


def elementwise_cases() -> Iterator[Case]:
    fp32 = torch.float32
    yield Case("fill", "fill 64M fp32", partial(fill, 64 * MI, 1))
    for size, count in (("16M", 16 * MI), ("64K", 64 * KI)):
        for label, dtype in DTYPES.items():
            for name in ("add", "mul", "div", "maximum"):
                yield Case(
                    f"binary {size}", f"{name} {size} {label}", partial(binary, name, dtype, [count], "")
                )
    for side in (4096, 4001):
        for label, dtype in DTYPES.items():
            yield Case(
                "row broadcast",
                f"add {side}x{side} + row {label}",
                partial(binary, "add", dtype, [side, side], "row"),
            )
    for size, count in (("16M", 16 * MI), ("64K", 64 * KI)):
        for source, target in (("fp32", "fp16"), ("fp32", "bf16"), ("fp16", "fp32"), ("bf16", "fp32")):
            yield Case(
                "cast",
                f"cast {size} {source} to {target}",
                partial(cast, DTYPES[source], DTYPES[target], count),
            )
    for shape in ([4096, 4096], [4000, 4000], [3001, 5003]):
        size = "x".join(map(str, shape))
        yield Case(
            "transposed add", f"add {size}, one transposed", partial(binary, "add", fp32, shape, "transposed")
        )
        yield Case("transposed copy", f"copy {size} transposed", partial(permuted_copy, fp32, shape, [1, 0]))
    yield Case("awkward", "fill every second of 16M", partial(fill, 16 * MI, 2))
    yield Case("awkward", "add 1000003x3 + row", partial(binary, "add", fp32, [1000003, 3], "row"))
    yield Case("awkward", "add 20011x100 + row", partial(binary, "add", fp32, [20011, 100], "row"))
    yield Case("awkward", "add 1000003", partial(binary, "add", fp32, [1000003], ""))
    yield Case(
        "awkward",
        "copy 32x64x56x56 to channels-last",
        partial(permuted_copy, fp32, [32, 64, 56, 56], [0, 2, 3, 1]),
    )
    yield Case("call", "add 8 elements", partial(binary, "add", fp32, [8], ""))
    yield Case("call from Python", "add 8 elements from Python", partial(add_from_python, 8))


def function_cases() -> Iterator[Case]:
    for name, peer, label in (
        ("Exp", torch.exp, "fp32"),
        ("Tanh", torch.tanh, "fp32"),
        ("Sigmoid", torch.sigmoid, "fp32"),
        ("GeluV2", torch.ops.aten.gelu.out, "fp32"),
        ("Silu", torch.ops.aten.silu.out, "fp16"),
        ("Log", torch.log, "fp32"),
        ("Sin", torch.sin, "fp32"),
    ):
        for size, count in (("64K", 64 * KI), ("4M", 4 * MI)):
            yield Case(
                name.lower(),
                f"{name.lower()} {size} {label}",
                partial(function, name, peer, DTYPES[label], count),
            )


def product_cases() -> Iterator[Case]:
    for label, dtype in DTYPES.items():
        for sizes in REGULAR_PRODUCTS + RAGGED_PRODUCTS:
            for transposed in (False, True):
                name = f"baddbmm {','.join(map(str, sizes))}{' T' if transposed else ''} {label}"
                yield Case(f"baddbmm {label}", name, partial(baddbmm, dtype, sizes, transposed))


CASES = [
    *elementwise_cases(),
    *function_cases(),
    *reduction_cases(),
    *shape_cases(),
    *product_cases(),
    *cube_cases(),
]

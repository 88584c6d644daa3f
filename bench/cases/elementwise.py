"""Fills, arithmetic, copies and functions."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy
import torch

import foothill
from contest import DTYPES, KI, MI, Case, Contest, by_numpy, looped, size
from native import ACL_DTYPES, Native

NUMPY_BINARY = {"add": numpy.add, "mul": numpy.multiply, "div": numpy.divide, "maximum": numpy.maximum}
# PyTorch's function, and NumPy's.
FUNCTIONS: dict[str, tuple[Callable[..., object], Callable[..., object] | None]] = {
    "Exp": (torch.exp, numpy.exp),
    "Tanh": (torch.tanh, numpy.tanh),
    "Sigmoid": (torch.sigmoid, None),
    "GeluV2": (torch.ops.aten.gelu.out, None),
    "Silu": (torch.ops.aten.silu.out, None),
    "Log": (torch.log, numpy.log),
    "Sin": (torch.sin, numpy.sin),
}


def fill(shape: list[int], step: int, native: Native) -> Contest:
    whole = native.random(shape, torch.float32)
    out = whole[..., ::step]
    peers = {
        "PyTorch": [looped(partial(out.fill_, 1))],
        "NumPy": [looped(partial(out.numpy().fill, 1))],
    }
    return Contest(out, native.operator("InplaceOne", out), peers, [whole] if step > 1 else [])


def binary(name: str, dtype: torch.dtype, shape: list[int], other: str, native: Native) -> Contest:
    a, out = native.random(shape, dtype), native.random(shape, dtype)
    others = {" + row": shape[-1:], " + column": [shape[0], 1], ", one transposed": shape[::-1]}
    b = native.random(others.get(other, shape), dtype)
    b = b.T if other == ", one transposed" else b
    alpha = [1.0] if name == "add" else []
    peers = {
        "PyTorch": [looped(partial(getattr(torch, name), a, b, out=out))],
        "NumPy": by_numpy(NUMPY_BINARY[name], out, a, b),
        "oneDNN": native.onednn.binary(name, a, b, out),
    }
    return Contest(out, native.operator(name.capitalize(), a, b, *alpha, out), peers, [a, b])


def add_from_python(count: int, _: Native) -> Contest:
    a, b, out = (torch.rand(count) for _ in range(3))
    ours = looped(partial(foothill.aclnn.Add, a, b, 1.0, out))
    return Contest(out, ours, {"PyTorch": [looped(partial(torch.add, a, b, out=out))]}, [a, b])


def function(name: str, dtype: torch.dtype, count: int, native: Native) -> Contest:
    x, out = native.random([count], dtype).mul_(4), native.random([count], dtype)
    if name == "Log":
        x.abs_()
    approximate = [0] if name == "GeluV2" else []
    in_torch, in_numpy = FUNCTIONS[name]
    peers = {
        "PyTorch": [looped(partial(in_torch, x, out=out))],
        "NumPy": by_numpy(in_numpy, out, x) if in_numpy else [],
        "oneDNN": native.onednn.function(name, x, out),
    }
    return Contest(out, native.operator(name, x, *approximate, out), peers, [x])


def copy(x: torch.Tensor, dtype: torch.dtype, native: Native) -> Contest:
    out = native.random(x.shape, dtype)
    if dtype == x.dtype:
        ours = native.operator("InplaceCopy", out, x)
    else:
        ours = native.operator("Cast", x, ACL_DTYPES[dtype], out)
    peers = {
        "PyTorch": [looped(partial(out.copy_, x))],
        "NumPy": by_numpy(lambda source, out: numpy.copyto(out, source), out, x),
        "oneDNN": native.onednn.copy(x, out),
    }
    return Contest(out, ours, peers, [x])


def cast(source: torch.dtype, target: torch.dtype, count: int, native: Native) -> Contest:
    return copy(native.random([count], source), target, native)


def permuted_copy(shape: list[int], order: list[int], native: Native) -> Contest:
    return copy(native.random(shape, torch.float32).permute(order), torch.float32, native)


def binary_cases() -> Iterator[Case]:
    def case(name: str, label: str, shape: list[int], other: str = "", is_core: bool = False) -> Case:
        prepare = partial(binary, name, DTYPES[label], shape, other)
        return Case("Binary", f"{name} {size(shape)}{other} {label}", prepare, is_core)

    for name, label in product(NUMPY_BINARY, DTYPES):
        yield from (
            case(name, label, [count], is_core=name == "add" or (name, label) == ("div", "fp32"))
            for count in (64 * KI, 16 * MI)
        )
    for name, label in (*product(["add"], DTYPES), ("div", "fp32")):
        yield case(name, label, [KI], is_core=True)
        yield case(name, label, [4000, 4000], " + row", is_core=True)
        yield case(name, label, [4000, 4000], ", one transposed", is_core=True)
    for side, label in product((4096, 4001), DTYPES):
        yield case("add", label, [side, side], " + row")
    for shape, label in product(([4000, 4000], [20011, 100]), DTYPES):
        yield case("add", label, shape, " + column")
    for shape in ([4096, 4096], [3001, 5003]):
        yield case("add", "fp32", shape, ", one transposed")
    for shape in ([1000003, 3], [20011, 100]):
        yield case("add", "fp32", shape, " + row")
    for count in (8, 1000003):
        yield case("add", "fp32", [count])
    yield Case("Binary", "add 8 from Python", partial(add_from_python, 8), is_core=False)


def copy_cases() -> Iterator[Case]:
    pairs = (("fp32", "fp16"), ("fp32", "bf16"), ("fp16", "fp32"), ("bf16", "fp32"))
    for count, (source, target) in product((16 * MI, 64 * KI), pairs):
        prepare = partial(cast, DTYPES[source], DTYPES[target], count)
        is_core = count == 16 * MI and source == "fp32"
        yield Case("Copy", f"cast {size([count])} {source} to {target}", prepare, is_core)
    for shape in ([4000, 4000], [4096, 4096], [3001, 5003]):
        prepare = partial(permuted_copy, shape, [1, 0])
        yield Case("Copy", f"copy {size(shape)} transposed", prepare, shape[0] == 4000)
    shape = [32, 64, 56, 56]
    yield Case("Copy", f"copy {size(shape)} to channels-last", partial(permuted_copy, shape, [0, 2, 3, 1]))


def cases() -> Iterator[Case]:
    for shape in ([64 * KI], [64 * MI]):
        yield Case("Fill", f"fill {size(shape)}", partial(fill, shape, 1))
    yield Case("Fill", "fill every second column of 4096x4096", partial(fill, [4096, 4096], 2))
    yield from binary_cases()
    yield from copy_cases()
    for name, count in product(FUNCTIONS, (64 * KI, 4 * MI)):
        label = "fp16" if name == "Silu" else "fp32"
        prepare = partial(function, name, DTYPES[label], count)
        yield Case("Unary", f"{name.lower()} {size([count])} {label}", prepare, name not in ("Log", "Sin"))

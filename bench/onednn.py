"""oneDNN 3 as a peer, through its C API. Primitives are made beforehand, and run from a native loop.

Each method returns the ways in which oneDNN can do the work, which may be none.
"""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from ctypes import POINTER, byref, c_float, c_int, c_int64, c_size_t, c_void_p
from itertools import starmap
from pathlib import Path

import torch

Ways = list[Callable[[int], None]]
Step = tuple[c_void_p, dict[int, c_void_p]]
"""A primitive, and the memory for each of its arguments."""

LIBRARY = Path(sys.prefix) / "lib" / "libdnnl.so.3"
DTYPES = {torch.float16: 1, torch.bfloat16: 2, torch.float32: 3}
BINARY = {"add": 0x1FFF0, "mul": 0x1FFF1, "maximum": 0x1FFF2, "div": 0x1FFF4}
FUNCTIONS = {"Tanh": 0x21, "Sigmoid": 0x29, "Exp": 0x2A, "Silu": 0x2C, "Log": 0x2D, "GeluV2": 0x31}
REDUCTIONS = {"amax": 0x2FFF2, "sum": 0x2FFF4}
POOLS = {"max": 0x1FF, "average": 0x2FF}
CPU, IN_ORDER, ANY_FORMAT, DIRECT, UNIMPLEMENTED = 1, 1, 1, 1, 3
INFERENCE, ACCURATE_SOFTMAX, SCALE_AND_SHIFT = 0x60, 0x30000, 6
SOURCE, SECOND_SOURCE, TARGET, WEIGHTS, BIAS, SCALE, SHIFT, POST_OP = 1, 2, 17, 33, 41, 51, 52, 0x8000
LAYOUT_QUERIES = {SOURCE: 0x81, WEIGHTS: 0x83, TARGET: 0x85}


class Argument(ctypes.Structure):
    _fields_ = (("role", c_int), ("memory", c_void_p))


class Execution(ctypes.Structure):
    _fields_ = (("primitive", c_void_p), ("count", c_int), ("arguments", POINTER(Argument)))


def dims(values: Sequence[int]) -> ctypes.Array[c_int64]:
    return (c_int64 * 12)(*values)


class OneDnn:
    def __init__(self, loops: ctypes.CDLL) -> None:
        self._loops = loops
        self._owned: list[tuple[str, c_void_p]] = []
        self._kept: list[torch.Tensor] = []
        self.version = ""
        """Empty if the library is not installed."""
        if not LIBRARY.exists():
            return
        # PyTorch holds another version under the same names.
        self._library = ctypes.CDLL(str(LIBRARY), mode=os.RTLD_DEEPBIND)
        self._library.dnnl_version.restype = POINTER(c_int)
        self._library.dnnl_primitive_desc_query_md.restype = c_void_p
        self.version = ".".join(map(str, self._library.dnnl_version()[:3]))
        self._engine = self._create("engine", "engine_create", CPU, c_size_t(0))
        self._stream = self._create("stream", "stream_create", self._engine, IN_ORDER)
        self._owned.clear()

    def release(self) -> None:
        while self._owned:
            kind, handle = self._owned.pop()
            getattr(self._library, f"dnnl_{kind}_destroy")(handle)
        self._kept.clear()

    def _create(self, kind: str, function: str, *arguments: object) -> c_void_p:
        if not self.version:
            raise NotImplementedError
        handle = c_void_p()
        status = getattr(self._library, f"dnnl_{function}")(byref(handle), *arguments)
        if status != 0:
            raise NotImplementedError if status == UNIMPLEMENTED else RuntimeError(f"{function}: {status}")
        self._owned.append((kind, handle))
        return handle

    def _layout(self, tensor: torch.Tensor, is_free: bool = False) -> c_void_p:
        how = ("tag", ANY_FORMAT) if is_free else ("strides", dims(tensor.stride()))
        arguments = (tensor.dim(), dims(tensor.shape), DTYPES[tensor.dtype], how[1])
        return self._create("memory_desc", f"memory_desc_create_with_{how[0]}", *arguments)

    def _memory(self, tensor: torch.Tensor) -> c_void_p:
        self._kept.append(tensor)
        address = c_void_p(tensor.data_ptr())
        return self._create("memory", "memory_create", self._layout(tensor), self._engine, address)

    def _describe(self, name: str, *arguments: object, attributes: c_void_p | None = None) -> c_void_p:
        words = (self._layout(each) if isinstance(each, torch.Tensor) else each for each in arguments)
        return self._create("primitive_desc", f"{name}_primitive_desc_create", *words, attributes)

    def _step(self, description: c_void_p, operands: dict[int, torch.Tensor | c_void_p]) -> Step:
        memories = {
            role: self._memory(each) if isinstance(each, torch.Tensor) else each
            for role, each in operands.items()
        }
        return self._create("primitive", "primitive_create", description), memories

    def _ways(self, *plans: Callable[[], list[Step]]) -> Ways:
        ways = []
        for plan in plans:
            try:
                ways.append(self._repeater(plan()))
            except NotImplementedError:
                continue
        return ways

    def _repeater(self, steps: list[Step]) -> Callable[[int], None]:
        def execution(primitive: c_void_p, roles: dict[int, c_void_p]) -> Execution:
            return Execution(
                primitive, len(roles), (Argument * len(roles))(*starmap(Argument, roles.items()))
            )

        executions = (Execution * len(steps))(*starmap(execution, steps))

        def repeat(repeats: int) -> None:
            execute = self._library.dnnl_primitive_execute
            if status := self._loops.RepeatOneDnn(
                execute, self._stream, executions, len(steps), c_int64(repeats)
            ):
                raise RuntimeError(f"oneDNN's status is {status}")

        return repeat

    def _single(self, name: str, arguments: Sequence[object], operands: dict[int, torch.Tensor]) -> Ways:
        if not self.version:
            return []
        return self._ways(lambda: [self._step(self._describe(name, self._engine, *arguments), operands)])

    def _reorder(self, source: tuple[object, object], target: tuple[object, object]) -> Step:
        """Each side is a layout and its memory; a tensor serves as either."""
        description = self._describe("reorder", source[0], self._engine, target[0], self._engine)
        return self._step(description, {SOURCE: source[1], TARGET: target[1]})

    def copy(self, x: torch.Tensor, out: torch.Tensor) -> Ways:
        return self._ways(lambda: [self._reorder((x, x), (out, out))]) if self.version else []

    def binary(self, name: str, a: torch.Tensor, b: torch.Tensor, out: torch.Tensor) -> Ways:
        b = b[(None,) * (a.dim() - b.dim())]
        return self._single("binary", (BINARY[name], a, b, out), {SOURCE: a, SECOND_SOURCE: b, TARGET: out})

    def function(self, name: str, x: torch.Tensor, out: torch.Tensor) -> Ways:
        if name not in FUNCTIONS:
            return []
        arguments = (INFERENCE, FUNCTIONS[name], x, out, c_float(1), c_float(0))
        return self._single("eltwise_forward", arguments, {SOURCE: x, TARGET: out})

    def reduction(self, name: str, x: torch.Tensor, axes: list[int], out: torch.Tensor) -> Ways:
        if name not in REDUCTIONS:
            return []
        out = out.view([1 if axis in axes else extent for axis, extent in enumerate(x.shape)])
        arguments = (REDUCTIONS[name], x, out, c_float(0), c_float(0))
        return self._single("reduction", arguments, {SOURCE: x, TARGET: out})

    def softmax(self, x: torch.Tensor, axis: int, out: torch.Tensor) -> Ways:
        arguments = (INFERENCE, ACCURATE_SOFTMAX, x, out, axis % x.dim())
        return self._single("softmax_forward", arguments, {SOURCE: x, TARGET: out})

    def layer_norm(
        self, x: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, epsilon: float, out: torch.Tensor
    ) -> Ways:
        arguments = (INFERENCE, x, out, None, c_float(epsilon), SCALE_AND_SHIFT)
        operands = {SOURCE: x, SCALE: weight, SHIFT: bias, TARGET: out}
        return self._single("layer_normalization_forward", arguments, operands)

    def baddbmm(self, addend: torch.Tensor, a: torch.Tensor, b: torch.Tensor, out: torch.Tensor) -> Ways:
        """The addend is fused behind the product, or copied to the output first."""

        def product(append: str, *arguments: object, operands: dict[int, torch.Tensor]) -> Step:
            post_ops = self._create("post_ops", "post_ops_create")
            getattr(self._library, f"dnnl_post_ops_append_{append}")(post_ops, *arguments)
            attributes = self._create("primitive_attr", "primitive_attr_create")
            self._library.dnnl_primitive_attr_set_post_ops(attributes, post_ops)
            description = self._describe("matmul", self._engine, a, b, None, out, attributes=attributes)
            return self._step(description, {SOURCE: a, WEIGHTS: b, TARGET: out, **operands})

        def fused() -> list[Step]:
            layout = self._layout(addend)
            return [product("binary", BINARY["add"], layout, operands={POST_OP | SECOND_SOURCE: addend})]

        def accumulated() -> list[Step]:
            return [
                self._reorder((addend, addend), (out, out)),
                product("sum", c_float(1), 0, 0, operands={}),
            ]

        return self._ways(accumulated, fused) if self.version else []

    def convolution(
        self,
        x: torch.Tensor,
        weight: torch.Tensor,
        bias: torch.Tensor,
        stride: int,
        padding: int,
        groups: int,
        out: torch.Tensor,
    ) -> Ways:
        """In the layouts that it likes best, with the copies to and from them, or in the given ones."""
        weight = weight.unflatten(0, (groups, -1)) if groups > 1 else weight
        tensors = {SOURCE: x, WEIGHTS: weight, TARGET: out}

        def plan(*free_roles: int) -> list[Step]:
            source, filters, target = (
                self._layout(each, role in free_roles) for role, each in tensors.items()
            )
            geometry = (dims([value] * 2) for value in (stride, 0, padding, padding))
            description = self._describe(
                "convolution_forward",
                self._engine,
                INFERENCE,
                DIRECT,
                source,
                filters,
                bias,
                target,
                *geometry,
            )
            own = {role: self._own_memory(description, role) for role in free_roles}
            operands = {**tensors, BIAS: bias, **{role: memory for role, (_, memory) in own.items()}}
            steps = [self._reorder((tensors[role],) * 2, own[role]) for role in free_roles if role != TARGET]
            steps.append(self._step(description, operands))
            return steps + ([self._reorder(own[TARGET], (out, out))] if TARGET in own else [])

        return self._ways(lambda: plan(SOURCE, WEIGHTS, TARGET), lambda: plan(WEIGHTS, TARGET), plan)

    def pooling(
        self, name: str, x: torch.Tensor, window: int, stride: int, padding: int, out: torch.Tensor
    ) -> Ways:
        """In the given layout, or with channels last and the copies to and from that. It finds no indices."""

        def pool(source: torch.Tensor, target: torch.Tensor) -> Step:
            geometry = (dims([value] * 2) for value in (stride, window, 0, padding, padding))
            arguments = (self._engine, INFERENCE, POOLS[name], source, target, *geometry)
            return self._step(self._describe("pooling_forward", *arguments), {SOURCE: source, TARGET: target})

        def with_channels_last() -> list[Step]:
            source, target = (torch.empty_like(each, memory_format=torch.channels_last) for each in (x, out))
            return [
                self._reorder((x, x), (source, source)),
                pool(source, target),
                self._reorder((target, target), (out, out)),
            ]

        return self._ways(lambda: [pool(x, out)], with_channels_last) if self.version else []

    def _own_memory(self, description: c_void_p, role: int) -> tuple[c_void_p, c_void_p]:
        layout = c_void_p(self._library.dnnl_primitive_desc_query_md(description, LAYOUT_QUERIES[role], 0))
        allocate = c_void_p(-1)
        return layout, self._create("memory", "memory_create", layout, self._engine, allocate)

"""Making and running primitives."""

import ctypes
from collections.abc import Callable, Collection, Sequence
from ctypes import POINTER, byref, c_int, c_int64, c_size_t, c_void_p
from itertools import starmap

import torch

Ways = list[Callable[[int], None]]
Step = tuple[c_void_p, dict[int, c_void_p]]
"""A primitive, and the memory for each of its arguments."""

DTYPES = {torch.float16: 1, torch.bfloat16: 2, torch.float32: 3}
CPU, IN_ORDER, ANY_FORMAT, UNIMPLEMENTED = 1, 1, 1, 3
TRAINING, INFERENCE = 0x40, 0x60
SOURCE, SECOND_SOURCE, TARGET, WEIGHTS, BIAS, MEAN, VARIANCE, SCALE, SHIFT = 1, 2, 17, 33, 41, 49, 50, 51, 52
OF_SOURCE, OF_TARGET, OF_WEIGHTS, OF_BIAS, OF_SCALE, OF_SHIFT = 129, 145, 161, 169, 255, 256
LAYOUT_QUERIES = {
    SOURCE: 0x81,
    OF_SOURCE: 0x82,
    WEIGHTS: 0x83,
    OF_WEIGHTS: 0x84,
    TARGET: 0x85,
    OF_TARGET: 0x86,
}


class Argument(ctypes.Structure):
    _fields_ = (("role", c_int), ("memory", c_void_p))


class Execution(ctypes.Structure):
    _fields_ = (("primitive", c_void_p), ("count", c_int), ("arguments", POINTER(Argument)))


def dims(values: Sequence[int]) -> ctypes.Array[c_int64]:
    return (c_int64 * 12)(*values)


class Primitives:
    def __init__(self, library: ctypes.CDLL, loops: ctypes.CDLL) -> None:
        self._library = library
        self._loops = loops
        self._owned: list[tuple[str, c_void_p]] = []
        self._kept: list[torch.Tensor] = []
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
        return self._ways(lambda: [self._step(self._describe(name, self._engine, *arguments), operands)])

    def _reorder(self, source: tuple[object, object], target: tuple[object, object]) -> Step:
        """Each side is a layout and its memory; a tensor serves as either."""
        description = self._describe("reorder", source[0], self._engine, target[0], self._engine)
        return self._step(description, {SOURCE: source[1], TARGET: target[1]})

    def _in_own_layouts(
        self,
        describe: Callable[[dict[int, c_void_p]], c_void_p],
        tensors: dict[int, torch.Tensor],
        written: int,
        free_roles: Collection[int],
    ) -> list[Step]:
        """The primitive chooses the layouts of the free roles, which are copied to those and back."""
        description = describe(
            {role: self._layout(each, role in free_roles) for role, each in tensors.items()}
        )
        own = {role: self._own_memory(description, role) for role in tensors if role in free_roles}
        steps = [self._reorder((tensors[role],) * 2, own[role]) for role in own if role != written]
        steps.append(self._step(description, {**tensors, **{role: each for role, (_, each) in own.items()}}))
        return steps + ([self._reorder(own[written], (tensors[written],) * 2)] if written in own else [])

    def _own_memory(self, description: c_void_p, role: int) -> tuple[c_void_p, c_void_p]:
        layout = c_void_p(self._library.dnnl_primitive_desc_query_md(description, LAYOUT_QUERIES[role], 0))
        allocate = c_void_p(-1)
        return layout, self._create("memory", "memory_create", layout, self._engine, allocate)

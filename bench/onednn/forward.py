"""The operators of inference."""

from collections.abc import Iterator, Sequence
from ctypes import Array, c_float, c_int64, c_void_p
from functools import partial

import torch

from onednn.primitives import (
    BIAS,
    INFERENCE,
    MEAN,
    SCALE,
    SECOND_SOURCE,
    SHIFT,
    SOURCE,
    TARGET,
    TRAINING,
    VARIANCE,
    WEIGHTS,
    Primitives,
    Step,
    Ways,
    dims,
)

BINARY = {"add": 0x1FFF0, "mul": 0x1FFF1, "maximum": 0x1FFF2, "div": 0x1FFF4}
FUNCTIONS = {"Tanh": 0x21, "Sigmoid": 0x29, "Exp": 0x2A, "Silu": 0x2C, "Log": 0x2D, "GeluV2": 0x31}
REDUCTIONS = {"amax": 0x2FFF2, "sum": 0x2FFF4}
POOLS = {"max": 0x1FF, "average": 0x2FF}
DIRECT, LINEAR, ACCURATE_SOFTMAX, POST_OP = 1, 0x2FFF1, 0x30000, 0x8000
GIVEN_STATISTICS, SCALE_AND_SHIFT, SCALE_AND_RMS = 1, 6, 0x22


def geometry_of(stride: int, padding: int) -> Iterator[Array[c_int64]]:
    return (dims([value] * 2) for value in (stride, 0, padding, padding))


class Forward(Primitives):
    def copy(self, x: torch.Tensor, out: torch.Tensor) -> Ways:
        return self._ways(lambda: [self._reorder((x, x), (out, out))])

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

    def rms_norm(self, x: torch.Tensor, weight: torch.Tensor, epsilon: float, out: torch.Tensor) -> Ways:
        arguments = (INFERENCE, x, out, None, c_float(epsilon), SCALE_AND_RMS)
        return self._single("layer_normalization_forward", arguments, {SOURCE: x, SCALE: weight, TARGET: out})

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

        return self._ways(accumulated, fused)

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
        tensors = {SOURCE: x, WEIGHTS: weight, BIAS: bias, TARGET: out}
        describe = partial(self._describe_convolution, INFERENCE, stride, padding)
        choices = ((SOURCE, WEIGHTS, TARGET), (WEIGHTS, TARGET), ())
        return self._ways(
            *(partial(self._in_own_layouts, describe, tensors, TARGET, free) for free in choices)
        )

    def _describe_convolution(
        self, kind: int, stride: int, padding: int, layouts: dict[int, c_void_p]
    ) -> c_void_p:
        operands = (layouts.get(role) for role in (SOURCE, WEIGHTS, BIAS, TARGET))
        return self._describe(
            "convolution_forward", self._engine, kind, DIRECT, *operands, *geometry_of(stride, padding)
        )

    def products(self, a: torch.Tensor, pairs: Sequence[tuple[torch.Tensor, torch.Tensor]]) -> Ways:
        """Of one matrix with each of several, each into its own output."""
        return self._ways(lambda: [self._product(a, b, out) for b, out in pairs])

    def _product(self, a: torch.Tensor, b: torch.Tensor, out: torch.Tensor) -> Step:
        return self._step(
            self._describe("matmul", self._engine, a, b, None, out), {SOURCE: a, WEIGHTS: b, TARGET: out}
        )

    def attention(
        self, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, out: torch.Tensor
    ) -> Ways:
        """Two products and a softmax in float32, with the copies to and from that. The query comes scaled."""
        wide = [each.float() for each in (query, key, value, out)]
        scaled, keys, values, result = (each.view(key.shape[1], -1, each.shape[-1]) for each in wide)
        scores = scaled @ keys.mT
        softmax = ("softmax_forward", self._engine, INFERENCE, ACCURATE_SOFTMAX, scores, scores, 2)
        return self._ways(
            lambda: [
                *(
                    self._reorder((each, each), (to, to))
                    for each, to in zip((query, key, value), wide, strict=False)
                ),
                self._product(scaled, keys.mT, scores),
                self._step(self._describe(*softmax), {SOURCE: scores, TARGET: scores}),
                self._product(scores, values, result),
                self._reorder((wide[3], wide[3]), (out, out)),
            ]
        )

    def batch_norm(
        self,
        x: torch.Tensor,
        channels: Sequence[torch.Tensor],
        training: bool,
        epsilon: float,
        out: torch.Tensor,
    ) -> Ways:
        """`channels` are the weight, the bias, the mean and the variance. Training writes the last two."""
        flags = SCALE_AND_SHIFT | (0 if training else GIVEN_STATISTICS)
        arguments = (TRAINING if training else INFERENCE, x, out, c_float(epsilon), flags)
        operands = dict(zip((SOURCE, SCALE, SHIFT, MEAN, VARIANCE, TARGET), (x, *channels, out), strict=True))
        return self._single("batch_normalization_forward", arguments, operands)

    def upsampling(self, x: torch.Tensor, out: torch.Tensor) -> Ways:
        return self._single("resampling_forward", (INFERENCE, LINEAR, None, x, out), {SOURCE: x, TARGET: out})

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

        return self._ways(lambda: [pool(x, out)], with_channels_last)

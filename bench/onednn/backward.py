"""Gradients. Each primitive is described with the help of its forward one."""

from collections.abc import Sequence
from ctypes import c_float, c_void_p
from functools import partial

from torch import Tensor

from onednn.forward import (
    ACCURATE_SOFTMAX,
    DIRECT,
    FUNCTIONS,
    GIVEN_STATISTICS,
    LINEAR,
    SCALE_AND_SHIFT,
    Forward,
    geometry_of,
)
from onednn.primitives import (
    MEAN,
    OF_SCALE,
    OF_SHIFT,
    OF_SOURCE,
    OF_TARGET,
    OF_WEIGHTS,
    SCALE,
    SOURCE,
    TARGET,
    TRAINING,
    VARIANCE,
    WEIGHTS,
    Step,
    Ways,
)

OF_DATA_AND_WEIGHTS = 0x80


class Backward(Forward):
    def _gradient(
        self, name: str, forward: Sequence[object], backward: Sequence[object], operands: dict[int, Tensor]
    ) -> Ways:
        hint = self._describe(f"{name}_forward", self._engine, TRAINING, *forward)
        return self._single(f"{name}_backward", (*backward, hint), operands)

    def gelu_backward(self, gradient: Tensor, x: Tensor, out: Tensor) -> Ways:
        kind, unused = FUNCTIONS["GeluV2"], (c_float(0), c_float(0))
        operands = {SOURCE: x, OF_TARGET: gradient, OF_SOURCE: out}
        return self._gradient("eltwise", (kind, x, x, *unused), (kind, out, gradient, x, *unused), operands)

    def softmax_backward(self, gradient: Tensor, y: Tensor, out: Tensor) -> Ways:
        operands = {TARGET: y, OF_TARGET: gradient, OF_SOURCE: out}
        return self._gradient(
            "softmax", (ACCURATE_SOFTMAX, y, y, 1), (ACCURATE_SOFTMAX, out, gradient, y, 1), operands
        )

    def norm_backward(
        self, kind: str, inputs: Sequence[Tensor], training: bool, epsilon: float, outs: Sequence[Tensor]
    ) -> Ways:
        """For "layer" or "batch". The inputs are the gradient, x, the weight, the mean and the variance."""
        gradient, x = inputs[:2]
        rest = (
            *[None] * (kind == "layer"),
            c_float(epsilon),
            SCALE_AND_SHIFT | (0 if training else GIVEN_STATISTICS),
        )
        roles = (OF_TARGET, SOURCE, SCALE, MEAN, VARIANCE, OF_SOURCE, OF_SCALE, OF_SHIFT)
        operands = dict(zip(roles, (*inputs, *outs), strict=True))
        backward = (OF_DATA_AND_WEIGHTS, outs[0], gradient, x, *rest)
        return self._gradient(f"{kind}_normalization", (x, x, *rest), backward, operands)

    def upsampling_backward(self, gradient: Tensor, out: Tensor) -> Ways:
        arguments = (LINEAR, None, out, gradient)
        return self._gradient("resampling", arguments, arguments, {OF_TARGET: gradient, OF_SOURCE: out})

    def convolution_backward(
        self, inputs: Sequence[Tensor], stride: int, padding: int, outs: Sequence[Tensor]
    ) -> Ways:
        """From the gradient, x and the weight to the gradients of the last two."""
        gradient, x, weight = inputs
        forward = {
            role: self._layout(each, True)
            for role, each in zip((TARGET, SOURCE, WEIGHTS), inputs, strict=True)
        }
        hint = self._describe_convolution(TRAINING, stride, padding, forward)

        def part(name: str, tensors: dict[int, Tensor], written: int, is_free: bool) -> list[Step]:
            def describe(layouts: dict[int, c_void_p]) -> c_void_p:
                first, second, last = layouts.values()
                operands = (first, second, *[None] * (written == OF_WEIGHTS), last)
                return self._describe(
                    name, self._engine, DIRECT, *operands, *geometry_of(stride, padding), hint
                )

            return self._in_own_layouts(describe, tensors, written, tensors if is_free else ())

        def both(is_free: bool) -> list[Step]:
            of_data = {OF_SOURCE: outs[0], WEIGHTS: weight, OF_TARGET: gradient}
            of_weights = {SOURCE: x, OF_WEIGHTS: outs[1], OF_TARGET: gradient}
            return [
                *part("convolution_backward_data", of_data, OF_SOURCE, is_free),
                *part("convolution_backward_weights", of_weights, OF_WEIGHTS, is_free),
            ]

        return self._ways(partial(both, True), partial(both, False))

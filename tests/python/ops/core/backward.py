"""Makes the entry of a backward operator from that of its forward one, by autograd in float64."""

import math
from dataclasses import replace

import torch

from ops.core import runner
from ops.core.entry import Entry, Out


def largest(tensors):
    return max([0, *(each.nan_to_num().abs().max().item() for each in tensors if each.numel())])


def gradients(forward, inputs, grad):
    """Of the first output, for each tensor among the inputs."""
    exact = runner.each_tensor(inputs, lambda each: each.double().clone().requires_grad_())
    results = forward.reference(*exact)
    first = results if isinstance(results, torch.Tensor) else results[0]
    return torch.autograd.grad(
        first, [each for each in exact if isinstance(each, torch.Tensor)], grad.double()
    )


def error_bound(gradient, grad, outputs, saved, terms=None):
    """The operator reads outputs of the forward one that were rounded, and sums in float32 or better.

    Both errors go with the size of the terms, not with that of their sum, which may cancel. They grow with
    the root of the number of terms. Unless `terms` gives that for `grad`, each of its elements makes one.
    """
    size = max(largest([gradient]), largest([grad]) * largest(outputs))
    depth = max(terms(grad) if terms else grad.numel() / max(gradient.numel(), 1), 1)
    arithmetic = torch.finfo(runner.widened(grad).dtype).eps
    rounding = max([0, *(torch.finfo(each.dtype).eps for each in saved)])
    return (2 * rounding + 4 * arithmetic) * math.sqrt(depth) * size


def backward_of(forward, arrange, bad, terms=None):
    """`arrange` takes the gradient of the first output, and the forward operator's inputs and outputs.

    It gives the backward operator's arguments, with an Out for the gradient of each tensor among the inputs.
    """

    def samples(make):
        for sample in forward.samples(make):
            inputs = [each for each in sample if not isinstance(each, Out)]
            outputs = runner.expected_outputs(forward, sample, make.dtype)
            grad = make(outputs[0].shape)
            arguments = arrange(grad, *inputs, *outputs)
            saved = [output for output in outputs if any(output is each for each in arguments)]
            markers = [each for each in arguments if isinstance(each, Out)]
            known = [
                replace(marker, known=gradient, bound=error_bound(gradient, grad, outputs, saved, terms))
                for marker, gradient in zip(markers, gradients(forward, inputs, grad), strict=True)
            ]
            yield runner.with_outputs(arguments, known)

    reason = "autograd takes other steps than the operator, which spread NaN and infinities in other ways"
    return Entry(f"{forward.name}Backward", samples, None, bad, no_special_values=reason)

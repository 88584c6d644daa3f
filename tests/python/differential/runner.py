"""Runs one sample in Foothill and in PyTorch, and compares."""

import math
import random

import torch

import foothill
from differential.entry import HALVES, WIDE_UNSIGNED, Out

OPERATORS = set(dir(foothill.aclnn))


def each_tensor(arguments, change):
    def changed(value):
        if isinstance(value, list):
            return [changed(member) for member in value]
        return change(value) if isinstance(value, torch.Tensor) else value

    return [changed(argument) for argument in arguments]


def widened(tensor):
    """Foothill computes half types in float32, and PyTorch lacks wide unsigned arithmetic."""
    return (
        tensor.float()
        if tensor.dtype in HALVES
        else tensor.long()
        if tensor.dtype in WIDE_UNSIGNED
        else tensor.clone()
    )


def expected_outputs(entry, arguments, dtype):
    inputs = [argument for argument in arguments if not isinstance(argument, Out)]
    results = entry.reference(*each_tensor(inputs, widened))
    results = [results] if isinstance(results, torch.Tensor) else list(results)
    wide = widened(torch.empty(0, dtype=dtype)).dtype
    markers = [argument for argument in arguments if isinstance(argument, Out)]
    return [
        result.to(marker.dtype or (dtype if result.dtype == wide else result.dtype))
        for marker, result in zip(markers, results, strict=True)
    ]


def garbage(shape, dtype):
    """What an output holds beforehand must not matter."""
    return torch.full(shape, math.nan if dtype.is_floating_point or dtype.is_complex else 77).to(dtype)


def strided(tensor):
    """The same values, with the axes in any order in memory, gaps between them, and an offset."""
    order = random.sample(range(tensor.dim()), tensor.dim())
    strides, size = [0] * tensor.dim(), random.choice([1, 1, 2])
    for axis in order:
        strides[axis] = size
        size = size * max(tensor.shape[axis], 1) + random.choice([0, 0, 3])
    return garbage([size + 5], tensor.dtype).as_strided(tensor.shape, strides, 3).copy_(tensor)


def bytes_of(tensor):
    return torch.empty(0, dtype=torch.uint8).set_(tensor.untyped_storage())


def run(name, arguments, outputs):
    """Also makes sure that no byte changes but those of the outputs' elements."""
    tensors = []
    each_tensor(arguments, tensors.append)
    before = [bytes_of(tensor).clone() for tensor in tensors]
    saved = [output.clone() for output in outputs]
    getattr(foothill.aclnn, name)(*arguments)
    results = [output.clone() for output in outputs]
    for output, old in zip(outputs, saved, strict=True):
        output.copy_(old)
    for tensor, old in zip(tensors, before, strict=True):
        assert torch.equal(bytes_of(tensor), old), f"{name} wrote outside its outputs"
    return results


def compare(entry, results, expected, description):
    for result, wanted in zip(results, expected, strict=True):
        exception = entry.tolerances.get(wanted.dtype)
        limits = {"rtol": exception.rtol, "atol": exception.atol} if exception else {}
        if wanted.dtype in WIDE_UNSIGNED:
            result, wanted = result.long(), wanted.long()
        torch.testing.assert_close(
            result, wanted, equal_nan=True, msg=lambda text: f"{description}\n{text}", **limits
        )


def described(name, arguments):
    return (
        f"{name}{tuple(each_tensor(arguments, lambda each: (each.dtype, tuple(each.shape), each.stride())))}"
    )


def in_place_name(entry):
    return entry.in_place_name or f"Inplace{entry.name}"


def with_outputs(arguments, outputs):
    remaining = iter(outputs)
    return [next(remaining) if isinstance(argument, Out) else argument for argument in arguments]


def without_first_output(arguments):
    first = next(index for index, argument in enumerate(arguments) if isinstance(argument, Out))
    return arguments[:first] + arguments[first + 1 :]


def is_like(value, wanted):
    return isinstance(value, torch.Tensor) and (value.shape, value.dtype) == (wanted.shape, wanted.dtype)


def check(entry, arguments, dtype, layout=torch.clone, alias=False):
    """Runs each form of the operator that the sample suits, and returns how many that was."""
    expected = expected_outputs(entry, arguments, dtype)
    calls = []

    def prepared():
        outputs = [layout(garbage(wanted.shape, wanted.dtype)) for wanted in expected]
        return each_tensor(arguments, layout), outputs

    if entry.name in OPERATORS:
        targets = (
            [index for index, value in enumerate(arguments) if is_like(value, expected[0])]
            if alias
            else [None]
        )
        for target in targets:
            given, outputs = prepared()
            if target is not None:
                outputs[0] = given[target]
            calls.append((entry.name, with_outputs(given, outputs), outputs))
    if in_place_name(entry) in OPERATORS and not alias and is_like(arguments[0], expected[0]):
        given, outputs = prepared()
        calls.append(
            (
                in_place_name(entry),
                with_outputs(without_first_output(given), outputs[1:]),
                [given[0], *outputs[1:]],
            )
        )
    for name, given, outputs in calls:
        compare(entry, run(name, given, outputs), expected, described(name, given))
    return len(calls)

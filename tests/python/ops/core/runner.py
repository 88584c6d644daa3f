"""Runs one sample in Foothill and in PyTorch, and compares."""

import itertools
import math
import random

import torch

import foothill
from ops.core.entry import HALVES, WIDE_UNSIGNED, Out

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


def bounded(tensor, bound):
    """An expected output, with the absolute tolerance that `compare` gives it."""
    copy = tensor.clone()
    copy.bound = bound
    return copy


def is_output_list(argument):
    return isinstance(argument, list) and any(isinstance(member, Out) for member in argument)


def spread(arguments):
    """With the members of each list of outputs in its place."""
    return [each for value in arguments for each in (value if is_output_list(value) else [value])]


def expected_outputs(entry, arguments, dtype):
    arguments = spread(arguments)
    markers = [argument for argument in arguments if isinstance(argument, Out)]
    if entry.reference is None:
        return [bounded(marker.known.to(marker.dtype or dtype), marker.bound) for marker in markers]
    inputs = [
        argument.initial if isinstance(argument, Out) else argument
        for argument in arguments
        if not isinstance(argument, Out) or argument.initial is not None
    ]
    results = entry.reference(*each_tensor(inputs, widened))
    results = [results] if isinstance(results, torch.Tensor) else list(results)
    wide = widened(torch.empty(0, dtype=dtype)).dtype
    return [
        result.to(marker.dtype or (dtype if result.dtype == wide else result.dtype))
        for marker, result in zip(markers, results, strict=True)
    ]


def garbage(shape, dtype):
    """What an output holds beforehand must not matter."""
    return torch.full(shape, math.nan if dtype.is_floating_point or dtype.is_complex else 77).to(dtype)


def padded(result, *room):
    """A result whose size depends on the data, in an output with so much room on its first axes."""
    output = garbage([*room, *result.shape[len(room) :]], result.dtype)
    output[tuple(map(slice, result.shape))] = result
    return output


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


def call(name, arguments):
    operator = getattr(foothill.aclnn, name)
    return operator(
        *(
            [value] if parameter.kind.endswith("List*") and not isinstance(value, list | None) else value
            for parameter, value in zip(operator.prototype.parameters, arguments, strict=True)
        )
    )


def run(name, arguments, outputs):
    """Also makes sure that no byte changes but those of the outputs' elements."""
    tensors = []
    each_tensor(arguments, tensors.append)
    before = [bytes_of(tensor).clone() for tensor in tensors]
    filled = call(name, arguments)
    parameters = getattr(foothill.aclnn, name).prototype.parameters
    resized = [
        id(value) for parameter, value in zip(parameters, arguments, strict=True) if parameter.is_resized
    ]
    parts = dict(zip(resized, filled if isinstance(filled, tuple) else [filled], strict=False))
    results = [
        padded(parts[id(each)], *each.shape) if id(each) in parts else each.clone() for each in outputs
    ]
    for output in outputs:
        written = parts.get(id(output), output)
        # A copy of bools would not keep bytes other than 0 and 1.
        written = written.view(torch.uint8) if written.dtype == torch.bool else written
        old = next(old for tensor, old in zip(tensors, before, strict=True) if tensor is output)
        geometry = written.storage_offset(), written.shape, written.stride()
        written.copy_(written.new_empty(0).set_(old.untyped_storage(), *geometry))
    for tensor, old in zip(tensors, before, strict=True):
        assert torch.equal(bytes_of(tensor), old), f"{name} wrote outside its outputs"
    return results


def compare(entry, results, expected, description):
    for result, wanted in zip(results, expected, strict=True):
        if result.dtype == wanted.dtype and torch.equal(result, wanted):
            continue  # most are, and this is many times quicker
        exception = entry.tolerances.get(wanted.dtype)
        limits = {"rtol": exception.rtol, "atol": exception.atol} if exception else {}
        if hasattr(wanted, "bound"):
            limits = {"rtol": torch.finfo(wanted.dtype).eps, "atol": wanted.bound}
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


def forms(entry):
    return [name for name in (entry.name, in_place_name(entry)) if name in OPERATORS]


def prototype(entry):
    return getattr(foothill.aclnn, forms(entry)[0]).prototype


def claimed(entry):
    return [getattr(torch, name) for name in prototype(entry).dtypes]


def with_outputs(arguments, outputs):
    remaining = iter(outputs)
    return [
        next(remaining)
        if isinstance(each, Out)
        else with_outputs(each, remaining)
        if is_output_list(each)
        else each
        for each in arguments
    ]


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
        held = [argument.initial for argument in spread(arguments) if isinstance(argument, Out)]
        outputs = [
            layout(garbage(wanted.shape, wanted.dtype) if initial is None else initial)
            for wanted, initial in zip(expected, held, strict=True)
        ]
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


def overlapping(first, second, is_shifted):
    """Dense tensors like these two, of which the second starts with the first, or an element later."""
    shift = max(first.element_size(), second.element_size()) * is_shifted
    memory = torch.zeros(shift + max(first.nbytes, second.nbytes), dtype=torch.uint8)
    return [
        memory[start : start + tensor.nbytes].view(tensor.dtype).view(tensor.shape)
        for tensor, start in ((first, 0), (second, shift))
    ]


def check_overlaps(entry, arguments, dtype, is_shifted=True):
    """Lays each output over each input in turn, and returns how many calls that was."""
    expected = expected_outputs(entry, arguments, dtype)
    inputs = []
    each_tensor(arguments, inputs.append)
    for (index, wanted), shared in itertools.product(enumerate(expected), inputs):
        outputs = [garbage(each.shape, each.dtype) for each in expected]
        moved, outputs[index] = overlapping(shared, wanted, is_shifted)
        moved.copy_(shared)
        given = each_tensor(arguments, lambda each, old=shared, new=moved: new if each is old else each)
        given = with_outputs(given, outputs)
        compare(entry, run(entry.name, given, outputs), expected, described(entry.name, given))
    return len(expected) * len(inputs)


def check_one_tensor_for_all(entry, arguments, dtype):
    """Passes one tensor as the first output and as every input like it, as in bmm(x, x, out=x)."""
    wanted = expected_outputs(entry, arguments, dtype)[0]
    inputs = []
    each_tensor(arguments, inputs.append)
    alike = [each for each in inputs if is_like(each, wanted) and each.dtype == dtype]
    if len(alike) < 2 or entry.reference is None:  # a known result is that of the sample's own values
        return
    for name in forms(entry):
        shared = alike[-1].clone()
        given = each_tensor(
            arguments, lambda each, new=shared: new if any(each is x for x in alike) else each
        )
        expected = expected_outputs(entry, given, dtype)
        outputs = [shared, *(garbage(each.shape, each.dtype) for each in expected[1:])]
        if name == entry.name:
            given = with_outputs(given, outputs)
        elif given[0] is shared:
            given = with_outputs(without_first_output(given), outputs[1:])
        else:
            continue
        compare(entry, run(name, given, outputs), expected, described(name, given))

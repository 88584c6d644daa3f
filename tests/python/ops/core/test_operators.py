"""The generic tests. Each runs for every entry, and most for every dtype that its operator claims."""

import itertools
import random
import re

import pytest
import torch

import foothill
from ops.core import runner
from ops.core.entries import ENTRIES
from ops.core.entry import EMPTY_SHAPES, OUT, Make
from ops.core.runner import claimed, forms, prototype

DTYPES = [
    *(
        torch.float32,
        torch.float16,
        torch.bfloat16,
        torch.float64,
        torch.complex64,
        torch.complex128,
        torch.bool,
    ),
    *(
        torch.int8,
        torch.int16,
        torch.int32,
        torch.int64,
        torch.uint8,
        torch.uint16,
        torch.uint32,
        torch.uint64,
    ),
]


for_each_entry = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)


def check_all(entry, dtype, make=None, **options):
    return sum(
        runner.check(entry, list(sample), dtype, **options) for sample in entry.samples(make or Make(dtype))
    )


def first_call(entry):
    """A valid call: its operator's name, its arguments, and its first output."""
    dtype = claimed(entry)[0]
    for sample in map(list, entry.samples(Make(dtype, [(3, 5)]))):
        outputs = [torch.zeros_like(each) for each in runner.expected_outputs(entry, sample, dtype)]
        if entry.name in runner.OPERATORS:
            return entry.name, runner.with_outputs(sample, outputs), outputs[0]
        if runner.is_like(sample[0], outputs[0]):
            return (
                forms(entry)[0],
                runner.with_outputs(runner.without_first_output(sample), outputs[1:]),
                sample[0],
            )
    raise AssertionError("no sample suits the operator")


def refusal(name, arguments):
    """The error, once it is seen that nothing was written."""
    tensors = []
    runner.each_tensor(arguments, tensors.append)
    before = [runner.bytes_of(tensor).clone() for tensor in tensors]
    with pytest.raises(foothill.Error) as caught:
        runner.call(name, arguments)
    assert all(map(torch.equal, map(runner.bytes_of, tensors), before))
    return caught.value


@pytest.mark.makes_no_call
def test_every_operator_has_one_entry():
    assert sorted(name for entry in ENTRIES for name in forms(entry)) == sorted(runner.OPERATORS)
    assert all(forms(entry) for entry in ENTRIES)
    assert all(tolerance.reason for entry in ENTRIES for tolerance in entry.tolerances.values())


@pytest.mark.makes_no_call
@pytest.mark.parametrize(
    "entry", [entry for entry in ENTRIES if not entry.reference], ids=lambda entry: entry.name
)
def test_zeros_would_not_pass_for_a_gradient(entry):
    for dtype in claimed(entry):
        sample = next(entry.samples(Make(dtype, [(67, 131)])))
        for wanted in runner.expected_outputs(entry, sample, dtype):
            assert wanted.abs().max() > 4 * wanted.bound


@for_each_entry
def test_every_claimed_dtype(entry):
    for name in forms(entry):
        assert getattr(foothill.aclnn, name).prototype.dtypes == prototype(entry).dtypes
    for dtype in claimed(entry):
        if check_all(entry, dtype) == 0:
            # Only an operator with no other form, whose result is of a later kind than this dtype.
            assert entry.name not in runner.OPERATORS and not dtype.is_floating_point


@for_each_entry
def test_strided(entry):
    assert sum(check_all(entry, dtype, layout=runner.strided) for dtype in claimed(entry))


@pytest.mark.parametrize(
    "entry",
    [entry for entry in ENTRIES if entry.name not in ("Max", "Min", "Median", "AminmaxAll")],
    ids=lambda entry: entry.name,
)
def test_empty(entry):
    """Those have no result for an empty tensor, which is among their bad inputs."""
    for dtype in claimed(entry):
        check_all(entry, dtype, Make(dtype, EMPTY_SHAPES))


WITH_INPUT_AND_OUTPUT = [
    entry
    for entry in ENTRIES
    if entry.name in runner.OPERATORS
    and any("const aclTensor" in each.kind for each in prototype(entry).parameters)
]


@pytest.mark.parametrize(
    "entry",
    [*WITH_INPUT_AND_OUTPUT, *(entry for entry in ENTRIES if entry.name == "Copy")],
    ids=lambda entry: entry.name,
)
def test_an_output_may_be_an_input(entry):
    """Where none has its shape and dtype, it starts at the address of one. InplaceCopy's is its source."""
    count = sum(check_all(entry, dtype, layout=runner.strided, alias=True) for dtype in claimed(entry)[:2])
    dtype = claimed(entry)[0]
    for sample in map(list, entry.samples(Make(dtype, [(9, 11)]))):
        runner.check_one_tensor_for_all(entry, sample, dtype)
        if count == 0 and entry.name in runner.OPERATORS:
            runner.check_overlaps(entry, sample, dtype, is_shifted=False)


@pytest.mark.parametrize("entry", WITH_INPUT_AND_OUTPUT, ids=lambda entry: entry.name)
def test_any_output_may_overlap_any_input(entry):
    dtype = claimed(entry)[0]
    samples = entry.samples(Make(dtype, [(9, 11)]))
    assert sum(runner.check_overlaps(entry, list(sample), dtype) for sample in samples)


@pytest.mark.parametrize(
    "entry",
    [entry for entry in ENTRIES if torch.int64 in claimed(entry) and entry.name != "Mean"],
    ids=lambda entry: entry.name,
)
def test_integers_never_pass_through_floats(entry):
    """Mean is left out, since it is defined on floats."""
    assert check_all(entry, torch.int64, Make(torch.int64, [(37,), (9, 70)], wide=True))


@pytest.mark.parametrize(
    "entry", [entry for entry in ENTRIES if not entry.no_special_values], ids=lambda entry: entry.name
)
def test_special_values(entry):
    # Libraries disagree on complex infinities.
    assert sum(
        check_all(entry, dtype, Make(dtype, special=True, huge=not entry.no_huge_values))
        for dtype in claimed(entry)
        if not dtype.is_complex
    )


@pytest.mark.parametrize(
    "entry", [entry for entry in ENTRIES if entry.broadcasts], ids=lambda entry: entry.name
)
def test_broadcast(entry):
    def shrunk(tensor):
        kept = tensor[(0,) * random.randint(0, max(tensor.dim() - 1, 0))]
        return kept[tuple(slice(random.choice([1, None])) for _ in range(kept.dim()))]

    for dtype in claimed(entry)[:3]:
        for sample in map(list, entry.samples(Make(dtype))):
            for position in entry.broadcasts:
                if isinstance(sample[position], torch.Tensor):
                    runner.check(
                        entry,
                        [*sample[:position], shrunk(sample[position]), *sample[position + 1 :]],
                        dtype,
                        runner.strided,
                    )


@for_each_entry
@pytest.mark.refusals
def test_bad_inputs(entry):
    cases = list(entry.bad(Make(claimed(entry)[0])))
    assert cases
    for arguments, cause in cases:
        error = refusal(forms(entry)[0], list(arguments))
        is_bad_index = re.search(r"failed: (index|target) \S+ is out of the range", str(error))
        assert error.code in ((507035,) if is_bad_index else (161002, 507015)) and cause in str(error)


@for_each_entry
@pytest.mark.refusals
def test_null_arguments(entry):
    name, arguments, _ = first_call(entry)
    for position, parameter in enumerate(prototype(entry).parameters):
        if parameter.kind.endswith("*") and not parameter.may_be_null:
            error = refusal(name, [*arguments[:position], None, *arguments[position + 1 :]])
            assert error.code == 161001 and f"{parameter.name} is null" in str(error)


@for_each_entry
@pytest.mark.refusals
def test_dtypes_that_are_not_claimed(entry):
    name, arguments, _ = first_call(entry)
    main = claimed(entry)[0]
    for dtype in [*(each for each in DTYPES if each not in claimed(entry)), torch.float8_e5m2]:
        changed = runner.each_tensor(
            arguments,
            lambda tensor, to=dtype: torch.empty(tensor.shape, dtype=to) if tensor.dtype == main else tensor,
        )
        error = refusal(name, changed)
        assert error.code == 161002 and "dtype" in str(error)


@pytest.mark.parametrize(
    "entry",
    [entry for entry in ENTRIES if entry.name in runner.OPERATORS and entry.name != "NormalFloatFloat"],
    ids=lambda entry: entry.name,
)
@pytest.mark.refusals
def test_an_output_of_another_shape(entry):
    """NormalFloatFloat has no shape but that of its output."""
    name, arguments, output = first_call(entry)
    longer = output.new_zeros((*output.shape, 2))
    changed = runner.each_tensor(arguments, lambda each: longer if each is output else each)
    assert refusal(name, changed).code == 161002


ONE_ELEMENT_OUT = (
    "Equal",
    "Dot",
    "Prod",
    "Max",
    "Min",
    "Median",
    "AminmaxAll",
    "ForeachNorm",
    "AmpUpdateScale",
)
ONE_ELEMENT_OUT += ("NanMedian", "Trace", "SearchSorteds", "IsInScalarTensor")


@pytest.mark.parametrize(
    "entry", [entry for entry in ENTRIES if entry.name not in ONE_ELEMENT_OUT], ids=lambda entry: entry.name
)
def test_outputs_with_stride_0(entry):
    """A fill writes the elements that such a view has. Any other operator refuses it."""
    dtype = claimed(entry)[0]
    for sample in map(list, itertools.islice(entry.samples(Make(dtype, [(3, 5)])), 3)):
        expected = runner.expected_outputs(entry, sample, dtype)
        for name, (index, wanted) in itertools.product(forms(entry), enumerate(expected)):
            is_in_place = name != entry.name
            if wanted.numel() < 2 or (is_in_place and not runner.is_like(sample[0], expected[0])):
                continue
            memory = torch.full([3], 7).to(wanted.dtype)
            outputs = [torch.zeros_like(each) for each in expected]
            outputs[index] = memory[1].expand(wanted.shape)
            given = [OUT, *runner.without_first_output(sample)[1:]] if is_in_place else sample
            given = runner.with_outputs(given, outputs)
            if entry.fills:
                runner.call(name, given)
                assert memory.tolist() == [7, wanted[0, 0], 7]
            else:
                assert "stride 0" in str(refusal(name, given))

"""The generic tests. Each runs for every entry, and most for every dtype that its operator claims."""

import random
import zlib

import pytest
import torch

import foothill
from differential import runner
from differential.entries import ENTRIES
from differential.entry import EMPTY_SHAPES, Make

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


def forms(entry):
    return [name for name in (entry.name, runner.in_place_name(entry)) if name in runner.OPERATORS]


def prototype(entry):
    return getattr(foothill.aclnn, forms(entry)[0]).prototype


def claimed(entry):
    return [getattr(torch, name) for name in prototype(entry).dtypes]


for_each_entry = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)


@pytest.fixture(autouse=True)
def _seed(request):
    seed = zlib.crc32(request.node.name.encode())
    random.seed(seed)
    torch.manual_seed(seed)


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
        getattr(foothill.aclnn, name)(*arguments)
    assert all(map(torch.equal, map(runner.bytes_of, tensors), before))
    return caught.value


def test_every_operator_has_one_entry():
    assert sorted(name for entry in ENTRIES for name in forms(entry)) == sorted(runner.OPERATORS)
    assert all(forms(entry) for entry in ENTRIES)
    assert all(tolerance.reason for entry in ENTRIES for tolerance in entry.tolerances.values())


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


@for_each_entry
def test_empty(entry):
    for dtype in claimed(entry)[:2]:
        check_all(entry, dtype, Make(dtype, EMPTY_SHAPES))


@for_each_entry
def test_an_output_may_be_an_input(entry):
    for dtype in claimed(entry)[:2]:
        check_all(entry, dtype, layout=runner.strided, alias=True)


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
def test_bad_inputs(entry):
    cases = list(entry.bad(Make(claimed(entry)[0])))
    assert cases
    for arguments, cause in cases:
        error = refusal(forms(entry)[0], list(arguments))
        assert error.code in (161002, 507015) and cause in str(error)


@for_each_entry
def test_null_arguments(entry):
    name, arguments, _ = first_call(entry)
    for position, parameter in enumerate(prototype(entry).parameters):
        if parameter.kind.endswith("*") and not parameter.may_be_null:
            error = refusal(name, [*arguments[:position], None, *arguments[position + 1 :]])
            assert error.code == 161001 and f"{parameter.name} is null" in str(error)


@for_each_entry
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
    "entry", [entry for entry in ENTRIES if not entry.fills], ids=lambda entry: entry.name
)
def test_an_output_with_stride_0_or_another_shape(entry):
    name, arguments, output = first_call(entry)

    def replaced(tensor):
        return runner.each_tensor(arguments, lambda each: tensor if each is output else each)

    if output.numel() > 1:
        assert "stride 0" in str(refusal(name, replaced(output.new_zeros(()).expand(output.shape))))
    if name == entry.name:
        assert refusal(name, replaced(output.new_zeros((*output.shape, 2)))).code == 161002

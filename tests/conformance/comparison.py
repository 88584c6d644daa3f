"""Runs the samples of one entry on npu and on the CPU, and compares values or gradients."""

import contextlib

import torch
from torch.utils._pytree import tree_leaves

from samples import ENTRIES, arguments_on, samples

# Of an element's size plus that of a typical one. PyTorch's own comparison of devices allows 1e-3 in float32.
TOLERANCES = {torch.float32: 1e-4, torch.float16: 4e-3, torch.bfloat16: 3e-2}
# Where a sample is badly conditioned, npu may be so many times as far from float64 as the CPU is.
ERROR_RATIO = 4

# Singular vectors are defined up to their signs, which the samples' own function removes.
UP_TO_SIGNS = {"svd", "linalg.svd"}
# Which of several equal elements these name is not defined. So the elements that they name are compared, and
# the gradients of equal elements are added up.
NAME_ELEMENTS = {"argsort", "sort", "msort", "topk", "kthvalue", "median", "nanmedian", "mode"}


def named_elements(name, positional, named, result):
    is_pair = not isinstance(result, torch.Tensor)
    if not is_pair and name != "argsort":
        return result
    position = 2 if name in ("topk", "kthvalue") else 1
    dim = named.get("dim", positional[position] if len(positional) > position else -1)
    source, indices = positional[0].detach().cpu(), (result[1] if is_pair else result).cpu()
    elements = source.gather(dim, indices if indices.dim() == source.dim() else indices.unsqueeze(dim))
    is_stable = named.get("stable")
    return [result[0] if is_pair else None, elements, indices if is_stable else str(indices.dtype)]


def summed_over_equals(gradient, source):
    groups = source.detach().cpu().flatten().unique(return_inverse=True)[1]
    sums = torch.zeros(len(groups)).index_add(0, groups, gradient.cpu().flatten().float())
    return sums.to(gradient.dtype).view(gradient.shape)


def evaluate(name, sample, aspect, device, watch=contextlib.nullcontext, widen=None):
    """The results, or the gradients of the inputs, as a list on the CPU. The work happens inside `watch`."""
    positional, named = arguments_on(name, sample, device, widen)
    with watch("values"):
        result = ENTRIES[name](*positional, **named)
    if aspect == "gradients" or name in UP_TO_SIGNS:
        result = sample.output_process_fn_grad(result)
    if aspect == "gradients":
        inputs, outputs = (
            [each for each in tree_leaves(tree) if isinstance(each, torch.Tensor) and each.requires_grad]
            for tree in ((positional, named), result)
        )
        # Multiples of 1/16, which every dtype holds exactly.
        generator = torch.Generator().manual_seed(0)
        weights = [
            (torch.randint(-32, 33, each.shape, generator=generator) / 16).to(each.dtype).to(each.device)
            for each in outputs
        ]
        with watch("gradients"):
            result = (
                inputs and outputs and torch.autograd.grad(outputs, inputs, weights, materialize_grads=True)
            )
        if name in NAME_ELEMENTS:
            result = summed_over_equals(result[0], positional[0])
    elif name in NAME_ELEMENTS:
        result = named_elements(name, positional, named, result)
    return [each.detach().cpu() if isinstance(each, torch.Tensor) else each for each in tree_leaves(result)]


def as_float64(tensor):
    dense = tensor.to_dense().resolve_conj()
    return (torch.view_as_real(dense) if dense.is_complex() else dense).double()


def check_close(result, wanted, tolerance, allowance=0):
    result, wanted = as_float64(result), as_float64(wanted)
    finite = wanted[wanted.isfinite()].abs()
    typical = max(finite.median().item() if finite.numel() else 0, 0.1)
    torch.testing.assert_close(
        result, wanted, rtol=tolerance, atol=tolerance * typical + allowance, equal_nan=True
    )


def check_floats(result, wanted, dtype, in_float64):
    tolerance = max(TOLERANCES.get(each, TOLERANCES[torch.float32]) for each in (dtype, wanted.dtype))
    try:
        check_close(result, wanted, tolerance)
    except AssertionError:
        exact = in_float64()
        if exact is None or exact.shape != wanted.shape:
            raise
        errors = (as_float64(wanted) - as_float64(exact)).nan_to_num(0, 0, 0).abs()
        overflown = torch.where(exact.to(wanted.dtype).isinf(), exact.to(wanted.dtype), exact)
        check_close(result, overflown, tolerance, ERROR_RATIO * errors.max().item())


def check_sample(name, sample, dtype, aspect, watch):
    """Returns whether there was anything to compare."""
    state = torch.get_rng_state()
    try:
        expected = evaluate(name, sample, aspect, "cpu")
    except (RuntimeError, AssertionError):  # the database claims more than the CPU does
        return False
    is_random = ENTRIES[name].has_nondeterministic_output or not torch.equal(state, torch.get_rng_state())
    results = evaluate(name, sample, aspect, "npu", watch)

    def in_float64(position):
        with contextlib.suppress(RuntimeError):
            return evaluate(name, sample, aspect, "cpu", widen=dtype)[position]

    assert len(results) == len(expected), f"{len(results)} results, not {len(expected)}"
    for position, (result, wanted) in enumerate(zip(results, expected, strict=True)):
        if not isinstance(wanted, torch.Tensor):
            assert result == wanted, f"{result}, not {wanted}"
            continue
        shapes = list(result.shape), list(wanted.shape)
        assert shapes[0] == shapes[1], f"result {position} has shape {shapes[0]}, not {shapes[1]}"
        if is_random:  # the operators' own tests check distributions
            continue
        if wanted.is_floating_point() or wanted.is_complex():
            check_floats(result, wanted, dtype, lambda position=position: in_float64(position))
        else:
            torch.testing.assert_close(result, wanted, check_dtype=False)
    # Last, so that a dtype which is known to differ hides no wrong value.
    for position, (result, wanted) in enumerate(zip(results, expected, strict=True)):
        if isinstance(wanted, torch.Tensor):
            assert result.dtype == wanted.dtype, f"result {position} is {result.dtype}, not {wanted.dtype}"
    return bool(expected)


def compare(name, dtype, aspect, watch):
    """Gives the number of samples that agree, and a description of each that does not."""
    torch.npu.conv.allow_hf32 = False
    dtype, agreeing, failures = getattr(torch, dtype), 0, []
    for number, sample in enumerate(samples(name, dtype, requires_grad=aspect == "gradients")):
        try:
            agreeing += check_sample(name, sample, dtype, aspect, watch)
        except Exception as error:
            failures.append((f"sample {number}: {sample.summary()}", " ".join(str(error).split())))
    return agreeing, failures

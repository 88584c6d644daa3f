"""The benchmark refuses to time a contestant whose result is wrong."""

import json
import runpy

import pytest
import torch


@pytest.fixture
def check_same(checkout):
    return runpy.run_path(checkout / "bench" / "agreement.py")["check_same"]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16], ids=str)
def test_small_results_are_compared_by_their_own_size(check_same, dtype):
    x = torch.linspace(-1, 1, 50257)
    right = x.softmax(0).to(dtype)
    check_same("peer", x.double().softmax(0).to(dtype), right)
    for wrong in (torch.zeros_like(right), right.flip(0), right * 1.5, torch.full_like(right, torch.nan)):
        for theirs, ours in ((wrong, right), (right, wrong)):
            with pytest.raises(AssertionError):
                check_same("peer", theirs, ours)


def test_two_results_of_zeros_show_nothing(check_same):
    with pytest.raises(AssertionError, match="all zeros"):
        check_same("peer", torch.zeros(4), torch.zeros(4))


def test_results_of_the_first_release_still_load(checkout, tmp_path):
    result = {"family": "Fill", "name": "fill", "is_core": True, "seconds": 1, "moved_bytes": 8, "flops": 0}
    result |= {"speedups": {"PyTorch": 2.0}, "shares": {"bandwidth": 0.5}}
    path = tmp_path / "results.json"
    path.write_text(json.dumps({"version": 1, "runs": [{"threads": 2, "machine": {}, "results": [result]}]}))
    (run,) = runpy.run_path(checkout / "bench" / "results.py")["load"](path)
    assert (run.results[0].speedup, run.models) == (2, [])


def test_random_numbers_are_compared_by_their_distribution(checkout, check_same):
    percentiles = runpy.run_path(checkout / "bench" / "agreement.py")["percentiles"]
    torch.manual_seed(0)
    first, second = torch.randn(2, 1_000_000)
    check_same("peer", percentiles(first), percentiles(second))
    for wrong in (first * 1.1, first + 0.1, torch.rand(1_000_000) * 4 - 2):
        with pytest.raises(AssertionError):
            check_same("peer", percentiles(wrong), percentiles(second))

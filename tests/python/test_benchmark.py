"""The benchmark refuses to time a contestant whose result is wrong."""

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

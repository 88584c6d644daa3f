"""The running statistics, which a call changes in place."""

import pytest
import torch
from torch.nn import functional

import foothill
from foothill import aclnn


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float64], ids=str)
def test_training_updates_them(dtype):
    x = (torch.randn(6, 5, 11) * 3 + 2).to(dtype)
    kept = torch.float64 if dtype == torch.float64 else torch.float32
    running = torch.rand(2, 5, dtype=kept)
    wanted = running.double().clone()
    functional.batch_norm(x.double(), *wanted, training=True, momentum=0.3)
    aclnn.BatchNorm(x, None, None, *running, True, 0.3, 1e-5, torch.empty_like(x), None, None)
    torch.testing.assert_close(running, wanted.to(kept))


def test_an_empty_batch_leaves_them_alone():
    x, running = torch.empty(0, 5), torch.ones(2, 5)
    aclnn.BatchNorm(x, None, None, *running, True, 0.3, 1e-5, x, None, None)
    assert (running == 1).all()


def test_inference_needs_them():
    x = torch.ones(2, 5)
    with pytest.raises(foothill.Error, match="runningVar is null, but training is false"):
        aclnn.BatchNorm(x, None, None, x[0], None, False, 0.3, 1e-5, x, None, None)

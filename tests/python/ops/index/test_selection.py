"""What the small samples do not reach: many tasks, spare room, and what Python gets back."""

import numpy as np
import pytest
import torch

from foothill import aclnn


@pytest.mark.parametrize("density", [0.001, 0.5, 1])
@pytest.mark.parametrize("shape", [(9_000_001,), (301, 1, 7, 53), (100_003, 2)], ids=str)
def test_many_elements_keep_their_order(shape, density):
    x, mask = torch.rand(shape), torch.rand(shape) < density
    assert torch.equal(aclnn.MaskedSelect(x, mask, torch.empty(x.numel())), x[mask])
    assert torch.equal(
        aclnn.Nonzero(mask, torch.empty(x.numel(), x.dim(), dtype=torch.int64)), mask.nonzero()
    )
    out = torch.empty(x.dim(), x.numel(), dtype=torch.int64)
    columns = aclnn.NonzeroV2(mask, out)
    assert torch.equal(columns, mask.nonzero().T)
    assert torch.equal(out.flatten()[: columns.numel()], columns.flatten()), "torch_npu resizes the storage"


def test_the_result_is_a_view_of_the_output_and_the_rest_is_left_alone():
    out = np.full((9, 2), -1)
    positions = aclnn.Nonzero(np.array([[0, 2], [np.nan, -0.0]]), out)
    assert positions.tolist() == [[0, 1], [1, 0]] and np.shares_memory(positions, out)
    assert (out[2:] == -1).all()


@pytest.mark.parametrize("value", [0, 3])
def test_a_tensor_of_rank_0_needs_no_room(value):
    """torch_npu gives it an output of the real size."""
    x = torch.tensor(value)
    assert aclnn.Nonzero(x, torch.empty_like(x.nonzero())).shape == x.nonzero().shape

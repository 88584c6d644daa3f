"""An operator touches no more than its job needs. Otherwise these sizes would exhaust any machine."""

import pytest
import torch

import foothill
from foothill import aclnn


def test_an_empty_result_only_checks_its_indices():
    rows = torch.zeros(1_000_000, 1, dtype=torch.int64)
    table, nothing = torch.zeros(2, 2, 0), torch.zeros(len(rows), len(rows), 0)
    aclnn.Index(table, [rows, rows.T], nothing)
    rows[-1] = 2
    with pytest.raises(foothill.Error, match="index 2 is out of the range"):
        aclnn.IndexPutImpl(table, [rows, rows.T], nothing, False, False)


def test_a_masked_scatter_reads_only_the_values_that_it_needs():
    x, source = torch.zeros(5), torch.tensor([1.0, 2, 3]).expand(2**20, 2**20, 3)
    aclnn.InplaceMaskedScatter(x, torch.tensor([True, True, False, True, True]), source)
    assert x.tolist() == [1, 2, 0, 3, 1]


def test_a_sum_in_a_half_type_leaves_other_elements_alone():
    """A conversion would change this signalling NaN."""
    bits, index, ones = (
        torch.full([128], 0x7C01, dtype=torch.int16),
        torch.tensor([0, 1, 1]),
        torch.ones(3).half(),
    )
    x = bits.view(torch.float16)
    x[:2] = 0
    aclnn.IndexAdd(x, 0, index, ones, 1.0, x)
    aclnn.IndexPutImpl(x, [index], ones, True, False)
    assert x[:2].tolist() == [2, 4] and (bits[2:] == 0x7C01).all()

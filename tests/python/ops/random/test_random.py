"""The bits of the generator, and the ends of a range."""

import pytest
import torch

from foothill import aclnn
from ops.random.random import philox, unit_interval

FLOATS = [torch.float32, torch.float16, torch.bfloat16, torch.float64]


def uniform(count, dtype, low=0.0, high=1.0, seed=1, offset=0):
    x = torch.empty(count, dtype=dtype)
    aclnn.InplaceUniform(x, low, high, seed, offset)
    return x


def test_the_known_answers_of_philox():
    """These are the test vectors that its authors publish with Random123."""
    zeros = [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert philox([0] * 4, [0] * 2).tolist() == zeros
    assert philox([0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344], [0xA4093822, 0x299F31D0]).tolist() == [
        0xD16CFE09,
        0x94FDCCEB,
        0x5001E420,
        0x24126EA1,
    ]
    assert (uniform(4, torch.float32, seed=0) * 2**24).tolist() == [word >> 8 for word in zeros]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_every_bit_of_a_tensor_that_many_tasks_fill(dtype):
    x = uniform(300_007, dtype, seed=2**63 - 3, offset=2**33 + 24)
    assert torch.equal(x, unit_interval(x, 2**63 - 3, 2**33 + 24))


def test_successive_offsets_share_no_numbers():
    """torch_npu adds 12 for each call, whatever the size."""
    both = torch.cat([uniform(50_000, torch.float64, offset=offset) for offset in (0, 12)])
    assert len(both.unique()) == len(both)


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1, 0), (-6, -2), (1000, 1004), (0.1, 0.3)])
def test_the_upper_end_is_never_reached(dtype, low, high):
    x = uniform(200_000, dtype, low, high)
    assert torch.tensor(low, dtype=dtype) <= x.min() and x.max() < torch.tensor(high, dtype=dtype)
    slack = (high - low) / 200 + torch.finfo(dtype).eps * max(-low, high)
    assert abs(x.double().mean() - (low + high) / 2) < slack

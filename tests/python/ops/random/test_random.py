"""The bits of the generator, and the ends of a range, and the laws of the distributions."""

import pytest
import torch

from foothill import aclnn
from ops.random.random import normal, philox, unit_interval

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


def test_the_normal_tails():
    x = torch.empty(4_000_000)
    aclnn.InplaceNormal(x, 0, 1, 3, 0)
    torch.testing.assert_close(x, normal(x, 0, 1, 3, 0), rtol=1e-6, atol=1e-7)
    assert x.max() > 4.5 and x.min() < -4.5


@pytest.mark.parametrize(
    ("dtype", "low", "high"), [(torch.float16, 2049, 4100), (torch.float32, -(2**25) - 3, -(2**25) + 8)]
)
def test_rounding_keeps_integers_in_their_range(dtype, low, high):
    x = torch.empty(100_000, dtype=dtype)
    aclnn.InplaceRandom(x, low, high, 1, 0)
    assert low <= x.min().item() <= low + 4 and high - 4 <= x.max().item() < high


def assert_shares(outcomes, wanted):
    """Each within five standard errors."""
    shares = outcomes.bincount(minlength=len(wanted)) / len(outcomes)
    assert ((shares - wanted).abs() <= 5 * (wanted * (1 - wanted) / len(outcomes)).sqrt()).all()


def test_pairs_without_replacement_are_drawn_one_after_the_other():
    p, out = torch.tensor([0.1, 0, 0.6, 0.3]), torch.empty(100_000, 2, dtype=torch.int64)
    aclnn.Multinomial(p.expand(len(out), 4), 2, False, 1, 0, out)
    assert_shares(out[:, 0] * 4 + out[:, 1], torch.outer(p / (1 - p), p).fill_diagonal_(0).flatten())


def test_every_permutation_is_as_likely():
    out = torch.empty(6000, 3, dtype=torch.int64)
    for number, row in enumerate(out):
        aclnn.Randperm(3, 1, 12 * number, row)
    assert_shares(out[:, 0] * 2 + (out[:, 1] < out[:, 2]), torch.full([6], 1 / 6))


def test_exponential_numbers_fill_each_decile_alike():
    x = torch.empty(200_000)
    aclnn.SimThreadExponential(x, len(x), 2.5, 1, 0)
    assert_shares((10 * (-2.5 * x.double()).exp()).long(), torch.full([10], 0.1))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_rrelu_in_training_keeps_its_uniform_slopes(dtype):
    x = torch.randn(300, 200).to(dtype).T
    noise, out = torch.empty(2, 200, 300, dtype=dtype)
    aclnn.RReluWithNoise(x, noise, 0.25, 0.5, True, 1, 0, out)
    slopes = 0.25 + 0.25 * unit_interval(x.to(torch.promote_types(dtype, torch.float32)), 1, 0)
    assert torch.equal(noise, torch.where(x <= 0, slopes, 1).to(dtype))
    assert torch.equal(out, x * noise)
    aclnn.InplaceRReluWithNoise(x, noise, 0.25, 0.5, True, 1, 0)
    assert torch.equal(x, out)

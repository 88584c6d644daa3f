"""Outputs that are larger than a cache, and so written past it if their alignment allows."""

import pytest
import torch
from torch.testing import assert_close

from foothill import aclnn

# Of the input and output together: more than the largest threshold on any machine.
BYTES = 25 << 20
pytestmark = [
    pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str),
    pytest.mark.parametrize(("width", "offset"), [(512, 0), (512, 1), (515, 0)]),
]


@pytest.fixture
def x(width, dtype):
    torch.manual_seed(0)
    return torch.randn(BYTES // 2 // dtype.itemsize // width, width).to(dtype)


@pytest.fixture
def out(x, offset):
    """Starts `offset` elements after a cache line, between values that must stay."""
    memory = torch.full([x.numel() + 64 + offset + 64], 7, dtype=x.dtype)
    assert memory.data_ptr() % 64 == 0
    yield memory[64 + offset : -64].view(x.shape)
    assert (memory[: 64 + offset] == 7).all() and (memory[-64:] == 7).all()


@pytest.mark.parametrize(
    ("name", "reference"), [("Softmax", torch.softmax), ("LogSoftmax", torch.log_softmax)]
)
def test_softmax(name, reference, x, out):
    getattr(aclnn, name)(x, 1, out)
    assert_close(out, reference(x.float(), 1).to(x.dtype))


def test_layer_norm(x, out, width):
    weight, bias = torch.randn(2, width).to(x.dtype)
    aclnn.LayerNorm(x, [width], weight, bias, 1e-5, out, None, None)
    assert_close(out, torch.layer_norm(x.float(), [width], weight.float(), bias.float()).to(x.dtype))


def test_index_select(x, out):
    index = torch.randperm(len(x))
    aclnn.IndexSelect(x, 0, index, out)
    assert torch.equal(out, x[index])

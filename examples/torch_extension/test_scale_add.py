"""Run with `foothill run pytest`, or on a device with `pytest`."""

import pytest
import torch

import scale_add


@pytest.fixture(scope="module", autouse=True)
def _operator(tmp_path_factory):
    scale_add.register(scale_add.build(tmp_path_factory.mktemp("build")))


@pytest.mark.parametrize("shape", [(0,), (1,), (7, 33), (100_003,)], ids=str)
def test_values(shape):
    x, y = torch.randn(shape), torch.randn(shape)
    z = torch.ops.example.scale_add(x.npu(), y.npu(), 2.5)
    torch.testing.assert_close(z.cpu(), 2.5 * x + y)


def test_it_runs_in_order_on_the_current_stream():
    x = torch.randn(300, 200)
    with torch.npu.stream(torch.npu.Stream()):
        z = torch.ops.example.scale_add(x.npu().exp().T, x.npu().T, -1.0) * 2
        torch.testing.assert_close(z.cpu(), 2 * (x - x.exp()).T)


def test_gradients():
    x, y = (torch.randn(5, device="npu", requires_grad=True) for _ in range(2))
    torch.ops.example.scale_add(x, y, 3.0).sum().backward()
    assert x.grad.tolist() == [3] * 5 and y.grad.tolist() == [1] * 5

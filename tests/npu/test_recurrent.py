"""Recurrent modules. The wheel sends an LSTM of one layer to aclnn, and other LSTMs to aclop."""

import copy
from functools import partial

import pytest
import torch
from torch import nn
from torch.utils._pytree import tree_leaves


def assert_trains_as_on_cpu(module, x, run=lambda module, x: module(x)):
    results = []
    for device in ("npu", "cpu"):
        moved, leaf = copy.deepcopy(module).to(device), x.to(device).requires_grad_()
        outputs = tree_leaves(run(moved, leaf))
        loss = sum(each.sin().sum() for each in outputs)
        results.append([*outputs, *torch.autograd.grad(loss, [leaf, *moved.parameters()])])
    torch.testing.assert_close(*results, check_device=False, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    "make",
    [
        lambda: nn.LSTM(20, 70, batch_first=True),
        lambda: nn.LSTM(20, 33, 3),
        lambda: nn.LSTM(20, 9, 2, bidirectional=True, batch_first=True),
        lambda: nn.LSTM(20, 9, bias=False),
        lambda: nn.GRU(20, 70, 2, bidirectional=True),
        lambda: nn.GRU(20, 9, bias=False, batch_first=True),
        lambda: nn.RNN(20, 9, 2),
    ],
)
def test_networks(make):
    assert_trains_as_on_cpu(make(), torch.randn(6, 33, 20))


@pytest.mark.parametrize(("layers", "bidirectional"), [(1, False), (2, False), (1, True), (2, True)])
def test_a_packed_lstm(layers, bidirectional):
    """The wheel's packing keeps the padding, which its gradient overlooks, so it is done by hand. It also
    loses the gradient of the backward direction's final state."""

    def run(module, x):
        packed = nn.utils.rnn.pack_padded_sequence(x, [5, 4, 2])
        output, state = module(packed._replace(data=x.flatten(0, 1)) if x.is_npu else packed)
        return nn.utils.rnn.pad_packed_sequence(output)[0], [
            each.detach() if bidirectional else each for each in state
        ]

    assert_trains_as_on_cpu(nn.LSTM(4, 6, layers, bidirectional=bidirectional), torch.randn(5, 3, 4), run)


def test_the_fused_lstm_cell():
    def run(module, x):
        h, c = x[:, :6], x[:, 6:]
        if not x.is_npu:
            return module(x, (h, c))
        sums = x @ module.weight_ih.T, h @ module.weight_hh.T
        return torch.ops.aten._thnn_fused_lstm_cell(*sums, c, module.bias_ih, module.bias_hh)[:2]

    assert_trains_as_on_cpu(nn.LSTMCell(12, 6), torch.randn(3, 12), run)


@pytest.mark.parametrize("cell", [nn.GRUCell, nn.RNNCell, nn.LSTMCell, partial(nn.LSTMCell, bias=False)])
def test_cells(cell):
    assert_trains_as_on_cpu(cell(4, 6), torch.randn(3, 4), lambda module, x: module(x, module(x)))


@pytest.mark.parametrize("network", [nn.LSTM, partial(nn.LSTM, num_layers=2), nn.GRU])
def test_inference(network):
    module, x = network(4, 6).eval(), torch.randn(5, 3, 4)
    with torch.no_grad():
        wanted = module(x)
        torch.testing.assert_close(module.npu()(x.npu()), wanted, check_device=False)

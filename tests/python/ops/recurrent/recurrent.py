"""Recurrent networks, by their definitions. tests/npu compares them with PyTorch's modules too."""

from dataclasses import dataclass

import torch

from ops.core.entry import OUT, Entry, Out
from ops.gemm.matmul import unit

SPREAD = "a gate of 0 times an infinite state is NaN or not, depending on where tiny values are flushed"


def lstm_step(input_sums, hidden_sums, _, c):
    """Gives the next state, and what is saved of the step."""
    i, f, g, o = (input_sums + hidden_sums).chunk(4, -1)
    i, f, g, o = i.sigmoid(), f.sigmoid(), g.tanh(), o.sigmoid()
    c = f * c + i * g
    return (o * c.tanh(), c), (i, g, f, o, o * c.tanh(), c, c.tanh())


def gru_step(input_sums, hidden_sums, h):
    r, z, _ = (input_sums + hidden_sums).sigmoid().chunk(3, -1)
    hidden_n = hidden_sums.chunk(3, -1)[2]
    n = (input_sums.chunk(3, -1)[2] + r * hidden_n).tanh()
    h = (1 - z) * n + z * h
    return (h,), (r, z, n, hidden_n, h)


def run_network(x, params, hx, sizes, has_bias, layers, bidirectional, batch_first):
    """Gives the output, the final states, and for each saved value a list by layer and direction."""
    step = lstm_step if len(hx) == 2 else gru_step
    x = x.unflatten(0, (len(sizes), -1)) if sizes is not None else x.transpose(0, 1) if batch_first else x
    batch, per_pass = x.shape[1], 4 if has_bias else 2
    finals, saved = [], []
    for _ in range(layers):
        outputs = []
        for is_reversed in (False, True)[: 1 + bidirectional]:
            weights = [*params[len(finals) * per_pass :][:per_pass], 0, 0]
            state, history, output = [each[len(finals)] for each in hx], {}, {}
            for t in sorted(range(len(x)), reverse=is_reversed):
                active = torch.arange(batch).unsqueeze(1) < (batch if sizes is None else sizes[t])
                new, values = step(
                    x[t] @ weights[0].T + weights[2], state[0] @ weights[1].T + weights[3], *state
                )
                state = [torch.where(active, *pair) for pair in zip(new, state, strict=True)]
                history[t], output[t] = torch.stack([*values[:4], *state, *values[6:]]), state[0] * active
            finals.append(torch.stack(state))
            saved.append(torch.stack([history[t] for t in range(len(x))], 1))
            outputs.append(torch.stack([output[t] for t in range(len(x))]))
        x = torch.cat(outputs, 2)
    return x.transpose(0, 1) if batch_first else x, torch.stack(finals, 1), torch.stack(saved, 1)


@dataclass
class Case:
    layers: int = 1
    bidirectional: bool = False
    has_bias: bool = True
    batch_first: bool = False
    sizes: tuple = ()
    steps: int = 3
    batch: int = 2
    width: int = 5
    hidden: int = 4

    @property
    def passes(self):
        return self.layers * (1 + self.bidirectional)

    def tensors(self, make, gates):
        """The input, the parameters, the initial states and the batch sizes."""
        leading = (self.batch, self.steps) if self.batch_first else (self.steps, self.batch)
        x, sums, params = unit(make, *leading, self.width), gates * self.hidden, []
        for index in range(self.passes):
            width = self.width if index <= self.bidirectional else self.hidden * (1 + self.bidirectional)
            shapes = [(sums, width), (sums, self.hidden), *[(sums,)] * 2 * self.has_bias]
            params += [unit(make, *shape) * min(1, 4 / self.hidden) for shape in shapes]
        states = [unit(make, self.passes, self.batch, self.hidden) for _ in range(gates - 2)]
        return (
            (x.flatten(0, 1), params, states, torch.tensor(self.sizes))
            if self.sizes
            else (x, params, states, None)
        )


def cases(make):
    if make.is_empty:
        return [Case(batch=0), Case(width=0)]
    both = Case(2, bidirectional=True, has_bias=False, sizes=(3, 2, 1), batch=3)
    return [Case(batch_first=True), *([both] if len(make.shapes) > 1 else [])]


def forward_call(case, tensors, train=True, dropout=0.0):
    x, params, states, sizes = tensors
    saved = [[OUT] * case.passes if train else None] * (3 + 2 * len(states))
    options = case.has_bias, case.layers, dropout, train, case.bidirectional, case.batch_first
    return (
        x,
        params,
        states if len(states) == 2 else states[0],
        sizes,
        *options,
        *[OUT] * (1 + len(states)),
        *saved,
    )


def forward(x, params, hx, sizes, has_bias, layers, _, train, bidirectional, batch_first, *_absent):
    hx = hx if isinstance(hx, list) else [hx]
    output, finals, saved = run_network(x, params, hx, sizes, has_bias, layers, bidirectional, batch_first)
    return output, *finals, *(saved.flatten(0, 1) if train else [])


def bad_forward(make, gates):
    def call(case, change=lambda *tensors: tensors, dropout=0.0):
        tensors = case.tensors(make, gates)
        arguments = forward_call(case, change(*tensors), dropout=dropout)
        sequence = (case.steps, case.batch, case.hidden)
        saved = [[make(sequence) for _ in each] for each in arguments[9 + gates :]]
        return *arguments[:10], make(sequence), *map(torch.empty_like, tensors[2]), *saved

    return [
        (call(Case(2), dropout=0.5), "dropout is 0.5"),
        (call(Case(sizes=(2, 1, 2))), "batchSizes[2] is 2, but must be from 0 to 1"),
        (call(Case(sizes=(3, 1, 1))), "batchSizes[0] is 3"),
        (call(Case(sizes=(2, 1, 1, 1))), "must be padded"),
        (call(Case(steps=0)), "at least one time step"),
        (call(Case(), lambda x, params, *rest: (x, params[:3], *rest)), "params has 3 members"),
        (call(Case(), lambda x, *rest: (x[..., :2], *rest)), "params[0] has shape"),
        (call(Case(), lambda x, *rest: (x[:, :1], *rest)), "the state has shape [1, 1, 4]"),
    ]


def known(gradient, dtype):
    """The saved values were rounded to `dtype`, and each gradient has several of them as factors."""
    return Out(
        known=gradient, bound=8 * torch.finfo(dtype).eps * max([0, *gradient.abs().flatten().tolist()])
    )


def exact(tensors):
    return [each.double().requires_grad_() for each in tensors]


def backward_call(make, case, gates):
    x, params, states, sizes = case.tensors(make, gates)
    leaves = exact([x, *states, *params])
    options = case.has_bias, case.layers, case.bidirectional, case.batch_first
    output, finals, saved = run_network(
        leaves[0], leaves[gates - 1 :], leaves[1 : gates - 1], sizes, *options
    )
    grads = [unit(make, *each.shape) for each in (output, *finals)]
    gradients = torch.autograd.grad([output, *finals], leaves, [each.double() for each in grads])
    outs = [known(each, make.dtype) for each in gradients]
    outs = *outs[: gates - 1], outs[gates - 1 :]
    saved = [[each.detach().to(make.dtype).clone() for each in values] for values in saved]
    if gates == 3:
        return x, params, *states, *grads, *saved, sizes, *options, *outs
    return x, states, params, *grads, *saved, sizes, *options[:2], 0.0, True, *options[2:], None, *outs


def bad_backward(make, gates):
    def tensors(argument):
        if isinstance(argument, list):
            return [tensors(each) for each in argument]
        return make(argument.known.shape) if isinstance(argument, Out) else argument

    call = tensors(list(backward_call(make, Case(), gates)))
    return [
        ((*call[:7], [], *call[8:]), "has 0 members, but must have 1"),
        ((*call[:3], make(3, 2, 5), *call[4:]), "dy has shape [3, 2, 5]"),
        ((*call[:-1], call[-1][:2]), "dparamsOut has 2 members"),
    ]


def network_entries(name, backward_name, gates):
    return [
        Entry(
            name,
            lambda make: (
                forward_call(case, case.tensors(make, gates), not case.sizes) for case in cases(make)
            ),
            forward,
            lambda make: bad_forward(make, gates),
            no_special_values=SPREAD,
        ),
        Entry(
            backward_name,
            lambda make: (backward_call(make, case, gates) for case in cases(make)),
            None,
            lambda make: bad_backward(make, gates),
            no_special_values=SPREAD,
        ),
    ]


def cell_samples(make):
    for batch, hidden, has_bias in (
        [(0, 3, True), (2, 0, True)] if make.is_empty else [(3, 37, True), (1, 1, False)]
    ):
        biases = [unit(make, 4 * hidden) if has_bias else None for _ in range(2)]
        yield make(batch, 4 * hidden), make(batch, 4 * hidden), make(batch, hidden), *biases, OUT, OUT, OUT


def cell(input_sums, hidden_sums, c, *biases):
    state, (i, g, f, o, *_) = lstm_step(
        input_sums, hidden_sums + sum(b for b in biases if b is not None), None, c
    )
    return *state, torch.cat([i, f, g, o], 1)


def cell_backward_samples(make):
    for sums, _, c, bias, *_ in cell_samples(make):
        leaves = exact([sums / 4, c / 4])
        h, next_c, gates = cell(leaves[0], 0, leaves[1])
        grad_h, grad_c = make(c.shape), None if bias is None else make(c.shape)
        loss = (h * grad_h).sum() + (0 if grad_c is None else (next_c * grad_c).sum())
        grad_sums, grad_old_c = torch.autograd.grad(loss, leaves)
        outs = [
            known(each, make.dtype) for each in (grad_sums, grad_old_c, grad_sums.sum(0) * (bias is not None))
        ]
        saved = [each.detach().to(make.dtype) for each in (leaves[1], next_c, gates)]
        yield grad_h, grad_c, *saved, bias is not None, *outs


ENTRIES = [
    *network_entries("LSTM", "LstmBackward", 4),
    *network_entries("GRU", "GRUBackward", 3),
    Entry(
        "ThnnFusedLstmCell",
        cell_samples,
        cell,
        lambda make: [
            (
                (
                    make(2, 8),
                    make(2, width),
                    make(2, 2),
                    make(length),
                    None,
                    make(2, 2),
                    make(2, 2),
                    make(2, 8),
                ),
                cause,
            )
            for width, length, cause in [
                (6, 8, "hiddenGates has shape [2, 6]"),
                (8, 2, "inputBias has shape [2]"),
            ]
        ],
        no_special_values=SPREAD,
    ),
    Entry(
        "ThnnFusedLstmCellBackward",
        cell_backward_samples,
        None,
        lambda make: [
            (
                (make(2), None, make(2, 2), make(2, 2), make(2, 8), False, make(2, 8), make(2, 2), None),
                "gradHy has shape",
            )
        ],
        no_special_values=SPREAD,
    ),
]

"""Training on npu against the CPU."""

import copy
from functools import partial

import pytest
import torch
import torch_npu

from models import MODELS, VOCABULARY, inputs_of, on_both, to_npu

ADAMW = {
    "loop": partial(torch.optim.AdamW, foreach=False),
    "foreach": partial(torch.optim.AdamW, foreach=True),
    "fused": partial(torch.optim.AdamW, fused=True),
    "NpuFusedAdamW": torch_npu.optim.NpuFusedAdamW,
}
each_model = pytest.mark.parametrize("name", MODELS)
each_adamw = pytest.mark.parametrize("form", ADAMW)


def batch_of(name):
    inputs = inputs_of(name, torch.float32)
    if "pixel_values" in inputs:
        return inputs | {"labels": torch.tensor([1, 7, 4])}
    labels = torch.randint(2, VOCABULARY, inputs.get("decoder_input_ids", inputs["input_ids"]).shape)
    labels[1, :4] = -100  # what a padding token attends to is not defined
    return inputs | {"labels": labels}


def scaler_for(form, **options):
    """Each of the two fused optimizers works with only one of the two scalers."""
    kind = torch_npu.npu.amp.GradScaler if form == "NpuFusedAdamW" else partial(torch.amp.GradScaler, "npu")
    return kind(**options)


@pytest.fixture
def _exact_convolutions():
    torch.npu.conv.allow_hf32 = False
    yield
    torch.npu.conv.allow_hf32 = True


@each_model
@pytest.mark.usefixtures("_exact_convolutions")
def test_gradients(name):
    """Without dropout, whose random numbers are not the CPU's."""
    batch, results = batch_of(name), []
    for model, inputs in zip(on_both(name, torch.float32), (batch, to_npu(batch)), strict=True):
        for module in model.modules():
            module.training = isinstance(module, torch.nn.BatchNorm2d)
        loss = model(**inputs).loss
        loss.backward()
        results.append({key: each.grad.cpu() for key, each in model.named_parameters()})
        results[-1] |= {"loss": loss.cpu(), **{key: each.cpu() for key, each in model.named_buffers()}}
    wanted, result = results
    for key, each in wanted.items():
        limit = 2e-5 * each.abs().max().item() + 1e-7
        torch.testing.assert_close(
            result[key], each, rtol=0, atol=limit, msg=lambda text, key=key: f"{key}: {text}"
        )


@each_model
@each_adamw
def test_the_loss_falls_with_dropout_and_mixed_precision(name, form):
    model, batch = MODELS[name]().npu().train(), to_npu(batch_of(name))
    optimizer = ADAMW[form](model.parameters(), lr=3e-3)
    scaler = scaler_for(form, init_scale=2**10)
    losses = []
    for _ in range(7):
        optimizer.zero_grad()
        with torch.autocast("npu", torch.bfloat16 if form == "foreach" else torch.float16):
            loss = model(**batch).loss
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        scaler.step(optimizer)
        scaler.update()
        losses.append(loss.item())
    assert losses[-1] < 0.75 * losses[0], losses


@each_adamw
def test_adamw_with_clipping_takes_the_steps_of_the_cpu(form):
    on_cpu = torch.nn.Sequential(torch.nn.Linear(20, 33), torch.nn.Tanh(), torch.nn.Linear(33, 5))
    on_npu, x, y = copy.deepcopy(on_cpu).npu(), torch.randn(16, 20), torch.randn(16, 5)
    for model, make in ((on_cpu, ADAMW["loop"]), (on_npu, ADAMW[form])):
        optimizer, device = make(model.parameters(), lr=0.01, weight_decay=0.1), model[0].weight.device
        for _ in range(5):
            optimizer.zero_grad()
            torch.nn.functional.mse_loss(model(x.to(device)), y.to(device)).backward()
            assert torch.nn.utils.clip_grad_norm_(model.parameters(), 0.1) > 0.1
            optimizer.step()
    torch.testing.assert_close(on_npu.state_dict(), on_cpu.state_dict(), check_device=False)


@pytest.mark.parametrize("form", ["loop", "foreach", "NpuFusedAdamW"])
def test_a_step_whose_gradient_overflows_is_skipped(form):
    """With fused=True, torch_npu does not pass the scaler's verdict on."""
    weight = torch.ones(5, device="npu", requires_grad=True)
    optimizer = ADAMW[form]([weight], lr=0.5, weight_decay=0)
    scaler = scaler_for(form, init_scale=2**16, growth_interval=2)
    seen = []
    for _ in range(3):
        optimizer.zero_grad()
        scaler.scale(weight.half().sum().float()).backward()  # 2^16 is past the range of float16
        scaler.step(optimizer)
        scaler.update()
        seen.append((round(weight[0].item(), 4), scaler.get_scale()))
    assert seen == [(1, 2**15), (0.5, 2**15), (0, 2**16)]

"""Inference on npu against the CPU."""

import pytest
import torch

from models import GENERATORS, MODELS, inputs_of, on_both, prompts, to_npu

each_dtype = pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)


def distance(result, wanted):
    """The median of the rows' relative errors. In bfloat16, rounding may send a token to another expert."""
    result, wanted = result.cpu().float(), wanted.float()
    return ((result - wanted).norm(dim=-1) / wanted.norm(dim=-1)).median().item()


@each_dtype
@pytest.mark.parametrize("name", MODELS)
@torch.no_grad()
def test_logits(name, dtype):
    on_cpu, on_npu = on_both(name, dtype)
    inputs = inputs_of(name, dtype)
    result, wanted = on_npu(**to_npu(inputs)).logits, on_cpu(**inputs).logits
    assert (result.device.type, result.dtype) == ("npu", dtype)
    if name in GENERATORS and name != "T5":  # what a padding token attends to is not defined
        result, wanted = (each[inputs["attention_mask"].bool()] for each in (result, wanted))
    if dtype == torch.bfloat16:
        assert distance(result, wanted) < 4 * torch.finfo(dtype).eps
    else:
        # torch_npu asks for convolutions in HF32, which has 11 bits.
        limit = (2e-3 if "pixel_values" in inputs else 2e-5) * wanted.abs().max().item()
        torch.testing.assert_close(result.cpu(), wanted, rtol=0, atol=limit)


def generate(model, inputs, **options):
    return model.generate(
        **inputs, max_new_tokens=6, return_dict_in_generate=True, output_scores=True, **options
    )


def log_probabilities(model, inputs, sequences):
    """At each of the 6 generated positions, had the tokens before it been these."""
    if model.config.is_encoder_decoder:
        return model(**inputs, decoder_input_ids=sequences[:, :-1]).logits.float().log_softmax(-1)
    mask = torch.nn.functional.pad(inputs["attention_mask"], (0, 5), value=1)
    positions = (mask.cumsum(1) - 1).clamp(min=0)
    logits = model(input_ids=sequences[:, :-1], attention_mask=mask, position_ids=positions).logits
    return logits[:, -6:].float().log_softmax(-1)


@each_dtype
@pytest.mark.parametrize("beams", [1, 3], ids=["greedy", "beam"])
@pytest.mark.parametrize("name", GENERATORS)
@torch.no_grad()
def test_search(name, beams, dtype):
    on_cpu, on_npu = on_both(name, dtype)
    inputs = prompts()
    result = generate(on_npu, to_npu(inputs), num_beams=beams)
    sequences = result.sequences.cpu()
    if dtype == torch.float32:
        assert sequences.tolist() == generate(on_cpu, inputs, num_beams=beams).sequences.tolist()
        return
    # Rounding breaks near ties either way, so the CPU scores the tokens that the device chose.
    scores = log_probabilities(on_cpu, inputs, sequences)
    chosen = scores.gather(-1, sequences[:, -6:, None])[..., 0]
    if beams == 1:
        assert (scores.amax(-1) - chosen).median() == 0 and (scores.amax(-1) - chosen).max() < 0.3
    else:
        torch.testing.assert_close(result.sequences_scores.cpu(), chosen.mean(1), rtol=0.03, atol=0)


@each_dtype
@pytest.mark.parametrize("name", GENERATORS)
@torch.no_grad()
def test_sampling(name, dtype):
    """The device's random numbers are not the CPU's, so the CPU says which tokens could have been drawn."""
    on_cpu, on_npu = on_both(name, dtype)
    inputs = prompts()

    def sample(seed):
        torch.manual_seed(seed)
        options = {"do_sample": True, "top_k": 5, "top_p": 0.98, "temperature": 4.0}
        return generate(on_npu, to_npu(inputs), **options).sequences.cpu()

    sequences = sample(1)
    assert torch.equal(sample(1), sequences) and not torch.equal(sample(2), sequences)
    scores = log_probabilities(on_cpu, inputs, sequences)
    shortfall = scores.topk(5).values[..., -1] - scores.gather(-1, sequences[:, -6:, None])[..., 0]
    assert shortfall.max() <= (1e-4 if dtype == torch.float32 else 0.3)

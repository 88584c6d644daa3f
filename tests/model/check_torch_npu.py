"""Generates text with a pretrained model on npu and on the CPU, and compares the tokens."""

import statistics
import time

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = [{"role": "user", "content": "Why is the air colder on a mountain than in its foothills?"}]
GENERATED = 48
ROUNDS = 5

tokenizer = AutoTokenizer.from_pretrained(MODEL)


def generate(device):
    """The new tokens of each round, and the median number of them in a second."""
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32, device_map=device)
    assert {parameter.device for parameter in model.parameters()} == {torch.device(device)}
    prompt = tokenizer.apply_chat_template(QUESTION, add_generation_prompt=True, return_tensors="pt").to(
        device
    )
    tokens, seconds = [], []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        output = model.generate(**prompt, min_new_tokens=GENERATED, max_new_tokens=GENERATED, do_sample=False)
        tokens.append(output[0, -GENERATED:].tolist())
        seconds.append(time.perf_counter() - start)
    return tokens, GENERATED / statistics.median(seconds)


if __name__ == "__main__":
    # The CPU goes first: once the npu device is in use, a polling thread of torch_npu slows it down.
    wanted, cpu_speed = generate("cpu")
    tokens, npu_speed = generate("npu:0")
    assert tokens == wanted, tokenizer.batch_decode([*tokens, *wanted])
    print(tokenizer.decode(tokens[0]))
    print(f"The same {GENERATED} tokens: {npu_speed:.1f} a second on npu, and {cpu_speed:.1f} on the CPU")

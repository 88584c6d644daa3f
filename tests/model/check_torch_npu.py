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
prompt = tokenizer.apply_chat_template(QUESTION, add_generation_prompt=True, return_tensors="pt")
models = {
    device: AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32, device_map=device)
    for device in ("cpu", "npu:0")
}
assert {parameter.device.type for parameter in models["npu:0"].parameters()} == {"npu"}
tokens, seconds = {}, {device: [] for device in models}
for _ in range(ROUNDS):
    for device, model in models.items():
        start = time.perf_counter()
        output = model.generate(
            **prompt.to(device), min_new_tokens=GENERATED, max_new_tokens=GENERATED, do_sample=False
        )
        tokens[device] = output[0, -GENERATED:].tolist()
        seconds[device].append(time.perf_counter() - start)
    assert tokens["npu:0"] == tokens["cpu"], [tokenizer.decode(each) for each in tokens.values()]
print(tokenizer.decode(tokens["npu:0"]))
for device, times in seconds.items():
    print(f"{device}: the same {GENERATED} tokens, {GENERATED / statistics.median(times):.1f} a second")

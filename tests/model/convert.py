"""Writes GPT-2 as a GGUF file, the format that llama.cpp reads."""

import json
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

MODEL = "openai-community/gpt2"
NAMES = {
    "wte": "token_embd",
    "wpe": "position_embd",
    "ln_f": "output_norm",
    "ln_1": "attn_norm",
    "attn.c_attn": "attn_qkv",
    "attn.c_proj": "attn_output",
    "ln_2": "ffn_norm",
    "mlp.c_fc": "ffn_up",
    "mlp.c_proj": "ffn_down",
}


def downloaded(name):
    return Path(hf_hub_download(MODEL, name))


def add_description(writer):
    config = json.loads(downloaded("config.json").read_text())
    writer.add_block_count(config["n_layer"])
    writer.add_context_length(config["n_positions"])
    writer.add_embedding_length(config["n_embd"])
    writer.add_feed_forward_length(4 * config["n_embd"])
    writer.add_head_count(config["n_head"])
    writer.add_layer_norm_eps(config["layer_norm_epsilon"])
    vocabulary = json.loads(downloaded("vocab.json").read_text(encoding="utf-8"))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_merges(downloaded("merges.txt").read_text(encoding="utf-8").splitlines()[1:])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def convert(path, weight_type):
    """`weight_type` is "F16" or "Q8_0", and applies to the matrices that are multiplied."""
    writer = gguf.GGUFWriter(path, "gpt2")
    add_description(writer)
    quantisation = gguf.GGMLQuantizationType[weight_type]
    for name, values in load_file(downloaded("model.safetensors")).items():
        *parts, role = name.split(".")
        block, layer = (f"blk.{parts[1]}.", ".".join(parts[2:])) if parts[0] == "h" else ("", parts[0])
        if layer not in NAMES:  # a stored causal mask
            continue
        target = f"{block}{NAMES[layer]}.{role}"
        if values.ndim == 1 or layer == "wpe":
            writer.add_tensor(target, values)
        else:
            rows = np.ascontiguousarray(values.T if block else values)
            writer.add_tensor(target, gguf.quantize(rows, quantisation), raw_dtype=quantisation)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()

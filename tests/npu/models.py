"""Small models of transformers with random weights, and inputs for them."""

import copy

import torch
import transformers as tf

VOCABULARY = 211
TEXT = {"vocab_size": VOCABULARY, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": None}
LAYERS = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 4}
# The usual weights are so small that every token would be about as likely.
DECODER = {**TEXT, **LAYERS, "num_key_value_heads": 2, "initializer_range": 0.1, "attention_dropout": 0.1}

GENERATORS = {
    "GPT-2": lambda: tf.GPT2LMHeadModel(
        tf.GPT2Config(**TEXT, n_embd=64, n_layer=2, n_head=4, initializer_range=0.1)
    ),
    "Llama": lambda: tf.LlamaForCausalLM(tf.LlamaConfig(**DECODER)),
    "Qwen3-MoE": lambda: tf.Qwen3MoeForCausalLM(
        tf.Qwen3MoeConfig(**DECODER, num_experts=6, num_experts_per_tok=2, moe_intermediate_size=32)
    ),
    "T5": lambda: tf.T5ForConditionalGeneration(
        tf.T5Config(**TEXT, d_model=64, d_kv=16, d_ff=96, num_layers=2, num_heads=4, decoder_start_token_id=1)
    ),
}
MODELS = {
    **GENERATORS,
    "BERT": lambda: tf.BertForMaskedLM(tf.BertConfig(**TEXT, **LAYERS)),
    "ViT": lambda: tf.ViTForImageClassification(
        tf.ViTConfig(**LAYERS, image_size=48, patch_size=8, num_labels=10, hidden_dropout_prob=0.1)
    ),
    "ResNet": lambda: tf.ResNetForImageClassification(
        tf.ResNetConfig(embedding_size=16, hidden_sizes=[16, 32], depths=[1, 2], num_labels=10)
    ),
}


def on_both(name, dtype):
    model = MODELS[name]().eval()
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.running_mean.normal_(0, 0.3)
            module.running_var.uniform_(0.5, 2)
    on_npu = copy.deepcopy(model.to(dtype)).npu()
    for module in model.modules():
        if isinstance(module, tf.activations.GELUActivation):  # on a device, gelu is always the tanh form
            module.act = torch.nn.GELU("tanh")
    return model, on_npu


def prompts():
    """The second is padded on the left."""
    mask = torch.ones(2, 9, dtype=torch.int64)
    mask[1, :3] = 0
    return {"input_ids": torch.randint(2, VOCABULARY, mask.shape) * mask, "attention_mask": mask}


def to_npu(inputs):
    return {name: value.npu() for name, value in inputs.items()}


def inputs_of(name, dtype):
    if name in ("ViT", "ResNet"):
        return {"pixel_values": torch.randn(3, 3, 48, 48).to(dtype)}
    return prompts() | ({"decoder_input_ids": torch.randint(2, VOCABULARY, (2, 5))} if name == "T5" else {})

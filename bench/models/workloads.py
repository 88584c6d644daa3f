"""The models, with random weights, and the work that each does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import Tensor, nn

Forward = Callable[..., Sequence[Tensor]]
NEW_TOKENS = 32


@dataclass
class Inference:
    module: nn.Module
    """From tensors to a tuple of tensors, which every peer can take."""
    inputs: Sequence[Tensor]
    growing_axes: Sequence[dict[int, Any]] | None = None
    """For each input, the axes whose size changes from one call to the next."""

    def run(self, forward: Forward) -> Tensor:
        return forward(*self.inputs)[0].cpu()


class Generation(Inference):
    """Its inputs are the tokens and then the cache.

    Each step waits for its best token, but goes on with a given one, so that all contestants do the same.
    """

    def run(self, forward: Forward) -> Tensor:
        token, *cache = self.inputs
        for _ in range(NEW_TOKENS):
            logits, *cache = forward(token, *cache)
            logits.argmax().item()
            token = token + 1
        return logits.cpu()


@dataclass
class Training:
    module: nn.Module
    inputs: Sequence[Tensor]
    optimizer: Callable[[nn.Module], torch.optim.Optimizer]


class Field(nn.Module):
    """One field of what a model returns, given the arguments with these names."""

    def __init__(self, model: nn.Module, field: str, *names: str) -> None:
        super().__init__()
        self.model, self.field, self.names = model, field, names

    def forward(self, *inputs: Tensor) -> tuple[Tensor]:
        return (getattr(self.model(**dict(zip(self.names, inputs, strict=True))), self.field),)


class Decoder(nn.Module):
    """The last logits and the new cache, which is the keys and the values of each layer in turn."""

    def __init__(self) -> None:
        super().__init__()
        config = transformers.LlamaConfig(
            vocab_size=49152,
            hidden_size=576,
            intermediate_size=1536,
            num_hidden_layers=30,
            num_attention_heads=9,
            num_key_value_heads=3,
            tie_word_embeddings=True,
        )
        self.model = transformers.LlamaForCausalLM(config)

    def forward(self, tokens: Tensor, *past: Tensor) -> tuple[Tensor, ...]:
        cache = transformers.DynamicCache(config=self.model.config)
        for layer, keys, values in zip(cache.layers, past[::2], past[1::2], strict=False):
            layer.keys, layer.values, layer.is_initialized = keys, values, True
        logits = self.model(tokens, cache=cache, logits_to_keep=1).logits
        return logits, *(each for layer in cache.layers for each in (layer.keys, layer.values))


def tokens(*shape: int) -> Tensor:
    return torch.randint(30000, shape)


def encoder(model: nn.Module, name: str, value: Tensor) -> Inference:
    return Inference(Field(model, "last_hidden_state", name), [value])


def bert() -> Inference:
    return encoder(transformers.BertModel(transformers.BertConfig()), "input_ids", tokens(8, 128))


def llama_prompt() -> Inference:
    return Inference(Decoder(), [tokens(1, 512)])


def llama_generation() -> Inference:
    cache = [torch.randn(1, 3, 512, 64) for _ in range(60)]
    growing = [{}, *[{2: torch.export.Dim.DYNAMIC}] * len(cache)]
    return Generation(Decoder(), [tokens(1, 1), *cache], growing)


def vit() -> Inference:
    model = transformers.ViTModel(transformers.ViTConfig())
    return encoder(model, "pixel_values", torch.randn(4, 3, 224, 224))


def resnet_50(images: int) -> Inference:
    model = transformers.ResNetModel(transformers.ResNetConfig())
    return encoder(model, "pixel_values", torch.randn(images, 3, 224, 224))


def whisper() -> Inference:
    model = transformers.WhisperModel(transformers.WhisperConfig()).get_encoder()
    return encoder(model, "input_features", torch.randn(1, 80, 3000))


def gpt_2_training() -> Training:
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(use_cache=False))
    return Training(
        Field(model, "loss", "input_ids", "labels"),
        [tokens(4, 128)] * 2,
        lambda module: torch.optim.AdamW(module.parameters(), lr=1e-5),
    )


def resnet_18_training() -> Training:
    config = transformers.ResNetConfig(
        layer_type="basic", depths=[2, 2, 2, 2], hidden_sizes=[64, 128, 256, 512], num_labels=1000
    )
    return Training(
        Field(transformers.ResNetForImageClassification(config), "loss", "pixel_values", "labels"),
        [torch.randn(16, 3, 112, 112), torch.randint(1000, [16])],
        lambda module: torch.optim.SGD(module.parameters(), lr=1e-5, momentum=0.9),
    )


WORKLOADS: dict[str, Callable[[], Inference | Training]] = {
    "BERT-base": bert,
    "Llama, prompt": llama_prompt,
    "Llama, generation": llama_generation,
    "ViT-base": vit,
    "ResNet-50, 1 image": lambda: resnet_50(1),
    "ResNet-50, 8 images": lambda: resnet_50(8),
    "Whisper-tiny's encoder": whisper,
    "GPT-2 with AdamW": gpt_2_training,
    "ResNet-18 with SGD": resnet_18_training,
}

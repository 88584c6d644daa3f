"""Gradients, batch norm and optimisers."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import torch
from torch.nn import functional
from torch.optim.adamw import adamw

import foothill
from cases.layers import CONVOLUTIONS
from contest import Case, Contest, Prepare, Returning, looped, size
from native import Native, Repeat

aten = torch.ops.aten
FP32 = torch.float32
EPSILON = 1e-5
ROWS = [4096, 1024]
IMAGES = [32, 64, 56, 56]
NO_LIMIT = 2**31 - 1
# The lengths of a transformer layer's parameters, in GPT-2's proportions, over and over.
LAYER = [768, 768, 768 * 2304, 2304, 768 * 768, 768, 768, 768, 768 * 3072, 3072, 3072 * 768, 768]
PARAMETERS = (LAYER * 17)[:200]
RATE, BETA_1, BETA_2, DECAY, ADAM_EPSILON = 0.1, 0.9, 0.999, 0.01, 1e-8


def gelu_backward(native: Native) -> Contest:
    gradient, x, out = (native.random(ROWS, FP32).mul_(3) for _ in range(3))
    peers = {
        "PyTorch": [looped(partial(aten.gelu_backward.grad_input, gradient, x, grad_input=out))],
        "oneDNN": native.onednn.gelu_backward(gradient, x, out),
    }
    return Contest(
        out, looped(partial(foothill.aclnn.GeluBackwardV2, gradient, x, "none", out)), peers, [gradient, x]
    )


def softmax_backward(native: Native) -> Contest:
    gradient, y, out = (native.random(ROWS, FP32) for _ in range(3))
    y.copy_(y.softmax(1))
    peers = {
        "PyTorch": [looped(partial(aten._softmax_backward_data.out, gradient, y, 1, FP32, grad_input=out))],
        "oneDNN": native.onednn.softmax_backward(gradient, y, out),
    }
    return Contest(
        out, looped(partial(foothill.aclnn.SoftmaxBackward, gradient, y, 1, out)), peers, [gradient, y]
    )


def layer_norm_backward(native: Native) -> Contest:
    gradient, x, out = (native.random(ROWS, FP32) for _ in range(3))
    weight, bias, *sums = (native.random(ROWS[1:], FP32) for _ in range(4))
    variance, mean = torch.var_mean(x, 1, correction=0, keepdim=True)
    arguments = gradient, x, ROWS[1:], mean, (variance + EPSILON).rsqrt(), weight, bias, [True] * 3
    for_onednn = gradient, x, weight, mean.flatten(), variance.flatten()
    peers: dict[str, list[Repeat]] = {
        "PyTorch": [Returning(lambda: aten.native_layer_norm_backward(*arguments)[0])],
        "oneDNN": native.onednn.norm_backward("layer", for_onednn, True, EPSILON, [out, *sums]),
    }
    return Contest(
        out, looped(partial(foothill.aclnn.LayerNormBackward, *arguments, out, *sums)), peers, [gradient, x]
    )


def convolution_backward(
    shape: list[int], filters: list[int], stride: int, padding: int, native: Native
) -> Contest:
    x, weight, of_x, of_weight = (native.random(each, FP32) for each in (shape, filters) * 2)
    gradient = native.random(functional.conv2d(x, weight, None, stride, padding).shape, FP32)
    geometry = [stride] * 2, [padding] * 2, [1, 1], False, [0, 0], 1
    arguments = gradient, x, weight, None, *geometry, [True, True, False]
    peers: dict[str, list[Repeat]] = {
        "PyTorch": [Returning(lambda: aten.convolution_backward(*arguments)[1])],
        "oneDNN": native.onednn.convolution_backward(arguments[:3], stride, padding, [of_x, of_weight]),
    }
    ours = looped(partial(foothill.aclnn.ConvolutionBackward, *arguments, 0, of_x, of_weight, None))
    return Contest(of_weight, ours, peers, [gradient, x], 4 * gradient.numel() * weight[0].numel())


def attention_backward(heads: int, positions: int, width: int, native: Native) -> Contest:
    *inputs, gradient, result = (native.random([1, heads, positions, width], FP32) for _ in range(5))
    outs = [native.random(result.shape, FP32) for _ in inputs]
    mask = torch.ones(2048, 2048, dtype=torch.bool).triu(1)
    statistics = torch.empty(2, 1, heads, positions, 8)
    settings: list[Any] = [None, width**-0.5, 1, NO_LIMIT, 0, heads, "BNSD", 0, 2]
    foothill.aclnn.FlashAttentionScore(*inputs, None, None, None, mask, *settings, *statistics, None, result)
    arguments = *inputs, gradient, None, None, None, mask, *statistics, None, result, *settings, *outs, None
    saved = aten._scaled_dot_product_flash_attention_for_cpu(*inputs, is_causal=True)
    peer = partial(
        aten._scaled_dot_product_flash_attention_for_cpu_backward, gradient, *inputs, *saved, 0, True
    )
    ours = looped(partial(foothill.aclnn.FlashAttentionScoreGrad, *arguments))
    return Contest(
        outs[0], ours, {"PyTorch": [Returning(lambda: peer()[0])]}, inputs, 5 * result.numel() * positions
    )


def embedding_backward(rows: int, table: list[int], native: Native) -> Contest:
    gradient, out = native.random([rows, table[1]], FP32), native.random(table, FP32)
    arguments = gradient, torch.randint(table[0], [rows]), table[0], -1, False
    ours = looped(partial(foothill.aclnn.EmbeddingDenseBackward, *arguments, out))
    return Contest(
        out, ours, {"PyTorch": [Returning(partial(aten.embedding_dense_backward, *arguments))]}, [gradient]
    )


def batch_norm(shape: list[int], training: bool, native: Native) -> Contest:
    x, out = (native.random(shape, FP32) for _ in range(2))
    channels = list(torch.rand(4, shape[1]) + 0.5)
    saved = list(torch.empty(2, shape[1] * training))
    arguments = x, *channels, training, 0.1, EPSILON
    peers = {
        "PyTorch": [looped(partial(torch.native_batch_norm, *arguments, out=(out, *saved)))],
        "oneDNN": native.onednn.batch_norm(x, channels, training, EPSILON, out),
    }
    ours = partial(foothill.aclnn.BatchNorm, *arguments, out, *(saved if training else (None, None)))
    return Contest(out, looped(ours), peers, [x])


def batch_norm_backward(training: bool, native: Native) -> Contest:
    gradient, x, out = (native.random(IMAGES, FP32) for _ in range(3))
    weight, *sums = (native.random(IMAGES[1:2], FP32) for _ in range(3))
    variance, mean = torch.var_mean(x, [0, 2, 3], correction=0)
    arguments = (
        gradient,
        x,
        weight,
        mean,
        variance,
        mean,
        (variance + EPSILON).rsqrt(),
        training,
        EPSILON,
        [True] * 3,
    )
    peers: dict[str, list[Repeat]] = {
        "PyTorch": [Returning(lambda: aten.native_batch_norm_backward(*arguments)[0])],
        "oneDNN": native.onednn.norm_backward("batch", arguments[:5], training, EPSILON, [out, *sums]),
    }
    return Contest(
        out, looped(partial(foothill.aclnn.BatchNormBackward, *arguments, out, *sums)), peers, [gradient, x]
    )


def adam_w(is_fused: bool, native: Native) -> Contest:
    """A first step, in the calls that torch_npu makes for `torch.optim.AdamW`."""
    memory = [native.random([sum(PARAMETERS)], FP32) for _ in range(5)]
    weights, gradients, means, squares, roots = (list(each.split(PARAMETERS)) for each in memory)
    steps, no_steps = torch.zeros(len(PARAMETERS)), torch.zeros(1)
    operators = foothill.aclnn

    def restart() -> None:
        memory[0].fill_(1)
        for each in (memory[2], memory[3], steps):
            each.zero_()

    def fused() -> None:
        for *state, gradient in zip(weights, means, squares, gradients, strict=True):
            operators.ApplyAdamWV2(
                *state, None, gradient, no_steps, RATE, BETA_1, BETA_2, DECAY, ADAM_EPSILON, False, False
            )

    def in_lists() -> None:
        operators.ForeachMulScalarV2(weights, 1 - RATE * DECAY, weights)
        operators.ForeachLerpScalar(means, gradients, 1 - BETA_1, means)
        operators.ForeachMulScalarV2(squares, BETA_2, squares)
        operators.ForeachAddcmulScalarV2(squares, gradients, gradients, 1 - BETA_2, squares)
        operators.ForeachSqrt(squares, roots)
        operators.ForeachDivScalarList(roots, [(1 - BETA_2) ** 0.5] * len(roots), roots)
        operators.ForeachAddScalarV2(roots, ADAM_EPSILON, roots)
        operators.ForeachAddcdivScalarList(
            weights, means, roots, torch.full_like(steps, -RATE / (1 - BETA_1)), weights
        )

    def peer(**form: bool) -> Repeat:
        options: dict[str, Any] = {
            "lr": RATE,
            "beta1": BETA_1,
            "beta2": BETA_2,
            "weight_decay": DECAY,
            **form,
        }
        state: list[Any] = [weights, gradients, means, squares, [], list(steps)]
        return looped(partial(adamw, *state, amsgrad=False, eps=ADAM_EPSILON, maximize=False, **options))

    ways = [peer(fused=True)] if is_fused else [peer(foreach=True), peer(foreach=False)]
    return Contest(
        memory[0], looped(fused if is_fused else in_lists), {"PyTorch": ways}, memory[:4], restart=restart
    )


def cases() -> Iterator[Case]:
    gradients: dict[str, Prepare] = {
        f"layer norm {size(ROWS)}": layer_norm_backward,
        f"softmax {size(ROWS)}": softmax_backward,
        f"gelu {size(ROWS)}": gelu_backward,
        **{
            f"convolution {size(shape)} by {size(filters)}": partial(
                convolution_backward, shape, filters, stride, padding
            )
            for shape, filters, stride, padding, _ in CONVOLUTIONS[:2]
        },
        "causal attention 12 heads, 512 positions of 64": partial(attention_backward, 12, 512, 64),
        "embedding 4096 rows of 50257x768": partial(embedding_backward, 4096, [50257, 768]),
    }
    yield from (Case("Backward", f"backward {name}", prepare, False) for name, prepare in gradients.items())
    for training, mode in ((True, "training"), (False, "inference")):
        name = f"batch norm {size(IMAGES)}, {mode}"
        yield Case("Batch norm", name, partial(batch_norm, IMAGES, training), False)
        yield Case("Batch norm", f"backward {name}", partial(batch_norm_backward, training), False)
    for is_fused, form in ((False, "foreach"), (True, "fused")):
        yield Case(
            "Optimiser", f"{form} AdamW on {len(PARAMETERS)} tensors", partial(adam_w, is_fused), False
        )

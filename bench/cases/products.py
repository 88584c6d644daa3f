"""Matrix products."""

from collections.abc import Iterator
from functools import partial
from itertools import product

import torch

import foothill
from contest import DTYPES, MI, Case, Contest, Returning, looped
from native import Native

# Batches, M, N, K, and whether the second factor is stored as [N, K].
Sizes = tuple[int, int, int, int, bool]
CORE_PRODUCTS: list[Sizes] = [
    (1, 1024, 1024, 1024, False),
    (8, 512, 512, 512, False),
    (96, 128, 128, 64, False),
    (4096, 16, 16, 16, False),
    (1, 1, 4096, 4096, False),
    (1, 8, 4096, 4096, True),
    (5, 999, 1001, 257, False),
]
MORE_SHAPES = [(96, 128, 64, 128), (37, 67, 93, 51), (1, 7, 3001, 1999)]
# M, N, K.
QUANTIZED_PRODUCTS = [(1, 4096, 4096), (64, 1536, 576)]
# M, N, K, and whether the weights are stored as [N, K].
LAYER_PRODUCTS = [
    (1, 2304, 768, True),
    (1, 768, 3072, True),
    (1, 50257, 768, True),
    (1, 30011, 67, True),
    (1, 333, 11008, True),
    (3, 1001, 777, True),
    (1, 1001, 777, False),
]
# More than a last-level cache holds.
MODEL_BYTES = 256 * MI


def baddbmm(dtype: torch.dtype, sizes: Sizes, native: Native) -> Contest:
    batches, m, n, k, transposed = sizes
    addend, out = native.random([batches, m, n], dtype), native.random([batches, m, n], dtype)
    a = native.random([batches, m, k], dtype)
    b = native.random([batches, n, k], dtype).mT if transposed else native.random([batches, k, n], dtype)
    peers = {
        "PyTorch": [looped(partial(torch.baddbmm, addend, a, b, out=out))],
        "oneDNN": native.onednn.baddbmm(addend, a, b, out),
    }
    if dtype == torch.float32:
        peers["OpenBLAS"] = [native.openblas(addend, a, b, out)]
    else:
        wide = [tensor.float() for tensor in (addend, a, b, out)]

        def by_way_of_fp32() -> None:
            for target, source in zip(wide, (addend, a, b), strict=False):
                target.copy_(source)
            out.copy_(torch.baddbmm(wide[0], wide[1], wide[2], out=wide[3]))

        peers["PyTorch"].append(looped(by_way_of_fp32))
    ours = native.operator("Baddbmm", addend, a, b, 1.0, 1.0, out, 0)
    return Contest(out, ours, peers, [addend, a, b], 2 * out.numel() * k)


def quantized_product(m: int, n: int, k: int, native: Native) -> Contest:
    """One scale for each column, which is all that PyTorch's int8 product takes."""
    x, out = native.random([m, k], torch.float16), native.random([m, n], torch.float16)
    scale = native.random([n], torch.float16).div_(128)
    weight = torch.randint(-128, 128, (n, k), dtype=torch.int8)
    ours = partial(
        foothill.aclnn.WeightQuantBatchMatmulV2, x, weight.T, scale, None, None, None, None, 0, out
    )
    ways = [
        lambda: (x.float() @ weight.float().T * scale).half(),
        lambda: torch.ops.aten._weight_int8pack_mm(x, weight, scale),
    ]
    peers = {"PyTorch": [Returning(way) for way in ways]}
    return Contest(out, looped(ours), peers, [x, weight], 2 * m * n * k)


def layer_products(dtype: torch.dtype, m: int, n: int, k: int, transposed: bool, native: Native) -> Contest:
    """As when a model generates text: each product has its own weights, so they come from memory."""
    layers = -(-MODEL_BYTES // (n * k * dtype.itemsize))
    x, out = native.random([m, k], dtype), native.random([layers, m, n], dtype)
    weights = native.random([layers, n, k], dtype).mT if transposed else native.random([layers, k, n], dtype)
    pairs = list(zip(weights, out, strict=True))
    products = [native.operator("Mm", x, weight, row, 0) for weight, row in pairs]
    ours = looped(lambda: [multiply(1) for multiply in products])
    peer = looped(lambda: [torch.mm(x, weight, out=row) for weight, row in pairs])
    peers = {"PyTorch": [peer], "oneDNN": native.onednn.products(x, pairs)}
    return Contest(out, ours, peers, [weights], 2 * out.numel() * k)


def cases() -> Iterator[Case]:
    shapes = [sizes[:4] for sizes in CORE_PRODUCTS] + MORE_SHAPES
    for label, shape, transposed in product(DTYPES, shapes, (False, True)):
        name = f"baddbmm {','.join(map(str, shape))}{' T' if transposed else ''} {label}"
        sizes = (*shape, transposed)
        yield Case("Product", name, partial(baddbmm, DTYPES[label], sizes), sizes in CORE_PRODUCTS)
    for m, n, k in QUANTIZED_PRODUCTS:
        yield Case("Product", f"int8 weights {m},{n},{k} fp16", partial(quantized_product, m, n, k), False)
    for label, (m, n, k, transposed) in product(("fp32", "fp16"), LAYER_PRODUCTS):
        name = f"layers {m},{n},{k}{' T' if transposed else ''} {label}"
        yield Case("Product", name, partial(layer_products, DTYPES[label], m, n, k, transposed), False)

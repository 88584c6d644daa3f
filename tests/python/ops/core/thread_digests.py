"""Prints a digest of the results of calls that are large enough for several threads. It needs only NumPy."""

import hashlib

import numpy as np

from foothill import aclnn

generator = np.random.default_rng(0)
ALL = [True] * 3


def values(*shape, dtype=np.float32):
    return generator.uniform(-1, 1, shape).astype(dtype)


def show(name, *arguments):
    """The digest is of all arrays after the call."""
    getattr(aclnn, name)(*arguments)
    arrays = [each.tobytes() for each in arguments if isinstance(each, np.ndarray)]
    print(name, hashlib.sha256(b"".join(arrays)).hexdigest())


def like(*arrays):
    return [np.zeros_like(each) for each in arrays]


def sums():
    x = values(30_000, 40, dtype=np.float64)
    for dims, count in (([0], 40), ([1], 30_000), ([0, 1], 1)):
        show("ReduceSum", x, dims, False, x.dtype, np.empty(count))


def products():
    show("Matmul", values(9, 1, 30, 400), values(2, 400, 50), values(9, 2, 30, 50), 0)
    b, a = values(100, 300), values(100, 100)
    show("TriangularSolve", b, a, True, False, True, *like(b, a))
    y = values(64, 64)  # every group writes it
    options = np.full(64, 100), *[None] * 3, 0, 2, 1, 0, [y] * 64, None, None
    aclnn.GroupedMatmulV4([values(64, 6400)], [values(6400, 64)], *[None] * 6, *options)
    show("Neg", y, y)
    for groups, taps in ((1, 3), (1, 1), (40, 3)):
        x, y, weight = values(3, 40, 33, 33), values(3, 40, 33, 33), values(40, 40 // groups, taps, taps)
        settings = 1, taps // 2, 1, False, 0, groups
        show("Convolution", x, weight, None, *settings, y, 0)
        show("ConvolutionBackward", y, x, weight, [40], *settings, ALL, 0, *like(x, weight), values(40))
    # With channels last: Winograd's algorithm, small images, and a stride.
    for side, stride, math in ((21, 1, 3), (7, 1, 0), (21, 2, 0)):
        x, weight = values(5, 70, side, side), values(130, 70, 3, 3)
        y, settings = values(5, 130, *[-(-side // stride)] * 2), (stride, 1, 1, False, 0, 1)
        show("Convolution", x, weight, values(130), *settings, y, math)
        show("ConvolutionBackward", y, x, weight, [130], *settings, ALL, math, *like(x, weight), values(130))


def attention():
    query, key, value, out = (values(1, 2, 300, 32, dtype=np.float16) for _ in range(4))
    options = 2, 0.2, 65535, 65535, "BNSD", 2, *[0] * 7
    show("FusedInferAttentionScoreV2", query, [key], [value], *[None] * 21, *options, out, None)
    query, out, key, value = (values(1, heads, 300, 32) for heads in (4, 4, 1, 1))
    statistics, options = values(2, 1, 4, 300, 8), (None, 0.2, 1.0, 65535, 65535, 4, "BNSD", 0, 0)
    show("FlashAttentionScore", query, key, value, *[None] * 4, *options, *statistics, None, out)
    given = query, key, value, values(*out.shape), *[None] * 4, *statistics, None, out
    show("FlashAttentionScoreGrad", *given, *options, *like(query, key, value), None)


def normalizations():
    for shape in (9, 12, 1001), (1001, 12, 9), (9009, 12):
        grad, x = values(2, *shape, dtype=np.float64)
        weight, statistics = generator.random(12), generator.random((shape[0], 3))
        outputs = ALL, *like(x, weight, weight)
        show("BatchNormBackward", grad, x, weight, None, None, weight, weight, True, 0.0, *outputs)
        show(
            "GroupNormBackward",
            grad,
            x,
            statistics,
            statistics,
            weight,
            *shape[:2],
            x[0, 0].size,
            3,
            *outputs,
        )
        show("LogSoftmaxBackward", grad, x, 1, *like(x))
        show("PreluBackward", grad, x, weight, *like(x, weight))
    show("RmsNormGrad", grad, x, x[:, 0], weight, *like(x, weight))


def losses():
    x, weight, target = (
        values(9009, 12, dtype=np.float64),
        generator.random(12),
        generator.integers(12, size=9009),
    )
    show("MseLoss", x, x[::-1], 1, np.empty(()))
    show("NLLLoss", x, target, weight, 1, 2, np.empty(()), np.empty(()))
    show("CrossEntropyLossGrad", weight[:1], x, target, weight, None, None, "mean", 2, 0.1, 0.0, *like(x))


def images():
    small, large, grid = values(2, 7, 64, 64), values(2, 7, 128, 128), values(2, 128, 128, 2)
    show("UpsampleBicubic2dBackward", large, [128, 128], small.shape, True, 0, 0, *like(small))
    show("GridSampler2DBackward", large, small, grid, 0, 2, False, [True, True], *like(small, grid))
    mask = np.zeros((2, 7, 9, 32 * 257), np.int8)
    show("MaxPool2dWithMaskBackward", small, large, mask, [3], [2], [1], [1], False, *like(large))
    show("AvgPool2dBackward", small, large, [3], [2], [1], False, False, 0, 0, *like(large))
    show("ReplicationPad2dBackward", large, small, [32] * 4, *like(small))


def scatters():
    table, rows, index = values(50, 70), values(9000, 70), generator.integers(50, size=9000)
    show("EmbeddingDenseBackward", rows, index, 50, -1, False, *like(table))
    show("IndexAdd", table, 0, index, rows, 1.0, *like(table))
    show("ScatterAdd", table, 0, generator.integers(50, size=rows.shape), rows, *like(table))
    show("IndexPutImpl", table, [index], rows, True, False)
    show(
        "MoeTokenUnpermute", rows, generator.permutation(9000), values(1500, 6), False, None, values(1500, 70)
    )
    show("Bincount", generator.integers(50, size=rows.size), rows.flatten(), 0, values(50))


if __name__ == "__main__":
    for family in (sums, products, attention, normalizations, losses, images, scatters):
        family()

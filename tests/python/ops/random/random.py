"""Random operators, against the generator as its paper states it."""

import math

import numpy as np
import torch

from ops.core.entry import OUT, Entry


def philox(counter, key):
    """Philox4x32-10. Each of the four words of the counter may be an array."""
    low = np.uint64(2**32 - 1)
    x0, x1, x2, x3 = (np.asarray(word, np.uint64) for word in counter)
    k0, k1 = key
    for _ in range(10):
        a, b = x0 * np.uint64(0xD2511F53), x2 * np.uint64(0xCD9E8D57)
        x0, x1, x2, x3 = (b >> 32) ^ x1 ^ np.uint64(k0), b & low, (a >> 32) ^ x3 ^ np.uint64(k1), a & low
        k0, k1 = (k0 + 0x9E3779B9) % 2**32, (k1 + 0xBB67AE85) % 2**32
    return np.stack(np.broadcast_arrays(x0, x1, x2, x3), -1)


def unit_interval(like, seed, offset):
    def halves(number):
        return number % 2**32, (number >> 32) % 2**32

    count = like.numel()
    words = philox((np.arange(count // 2 + 1), 0, *halves(offset)), halves(seed)).ravel()
    if like.dtype == torch.float64:
        units = ((words[0::2] | words[1::2] << 32) >> 11) * 2.0**-53
    else:
        units = (words >> 8) * 2.0**-24
    return torch.from_numpy(units[:count]).to(like.dtype).reshape(like.shape)


ENTRIES = [
    Entry(
        "Uniform",
        lambda make: (
            (make(shape), *rest, OUT)
            for shape in make.shapes
            for rest in [(0, 1, 7, 0), (-3, 0.5, -(2**62) - 5, 2**40 + 12), (2, 2, 0, 12)]
        ),
        lambda x, low, high, seed, offset: low + unit_interval(x, seed, offset) * (high - low),
        lambda make: [
            ((make(3), 1, 0.5, 0, 0), "from is 1 and to is 0.5, so the range is empty"),
            ((make(3), math.nan, 1, 0, 0), "the range is empty"),
            ((make(3), 0, math.inf, 0, 0), "must be finite"),
            ((make(3), -3e38, 3e38, 0, 0), "must be finite in float32"),
            ((make(3, dtype=torch.float16), 0, 1e5, 0, 0), "must be finite in float16"),
        ],
    ),
]

"""The short-time Fourier transform. tests/npu has the other transforms, which only torch_npu can reach."""

import torch

from ops.core.entry import OUT, Entry, Out


def stft_samples(make):
    """Of the lengths, 37 and 2 * 101 have a prime factor that goes by way of a convolution."""
    cases = [
        ((3, 50), 16, 4, 16),
        ((120,), 37, 11, 20),
        ((2, 700), 202, 9, 202),
        ((70,), 63, 90, 9),
        ((3,), 1, 1, 1),
    ]
    for shape, length, hop, width in [((0, 9), 4, 2, 4)] if make.is_empty else cases:
        window, half = make(width) if length % 3 else None, not make.dtype.is_complex
        yield make(shape), window, OUT, length, hop, width, True, half and length < 200, True
        if length < 40:
            yield make(shape), window, Out(make.dtype.to_real()), length, hop, width, False, half, False


def stft(x, window, length, hop, width, normalized, onesided, is_complex):
    wide = torch.promote_types(x.dtype, torch.float64)
    weights = torch.ones(width, dtype=wide) if window is None else window.to(wide)
    rows = (
        x.to(wide) if x.numel() else torch.zeros(1, x.shape[-1], dtype=wide)
    )  # PyTorch takes no empty batch
    result = torch.stft(rows, length, hop, width, weights, False, "", normalized, onesided, True)
    result = (result if x.numel() else result[:0]).to(x.dtype.to_complex())
    return result if is_complex else torch.view_as_real(result)


def bad_stft(make):
    def call(length=4, hop=2, width=4, window=None, is_complex=False):
        return make(8), window, make(3, 3, 2), length, hop, width, False, True, is_complex

    return [
        (call(length=9), "nFft is 9"),
        (call(length=0), "nFft is 0"),
        (call(hop=0), "hopLength is 0"),
        (call(width=5), "winLength is 5"),
        (call(window=make(3)), "window has shape [3]"),
        (call(window=make(4, dtype=torch.complex64)), "onesided is true"),
        (call(is_complex=True), "returnComplex is true"),
    ]


ENTRIES = [
    Entry(
        "Stft", stft_samples, stft, bad_stft, no_special_values="where NaN spreads depends on the algorithm"
    ),
]

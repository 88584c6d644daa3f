"""torch.fft and torch.stft, whose transforms of one axis go through libasdsip."""

import pytest
import torch


def assert_like_float64(function, x):
    """In the value and in the gradient."""
    results = []
    for leaf in (x.npu().requires_grad_(), x.double().requires_grad_()):
        result = function(leaf)
        result = torch.view_as_real(result.resolve_conj()) if result.is_complex() else result
        weights = torch.linspace(-1, 2, result.numel()).view(result.shape).to(result)
        results.append([result.detach(), *torch.autograd.grad(result, leaf, weights)])
    for result, wanted in zip(*results, strict=True):
        assert (result.cpu() - wanted).abs().max() <= 1e-6 * wanted.abs().max()


@pytest.mark.parametrize("length", [1, 2, 12, 31, 74, 100_003])
def test_one_axis(length):
    """As a matrix, the last would take 160 GB."""
    pairs = torch.randn(3, length, 2)
    assert_like_float64(lambda x: torch.fft.fft(torch.view_as_complex(x), norm="ortho"), pairs)
    assert_like_float64(lambda x: torch.fft.ifft(torch.view_as_complex(x)), pairs)
    assert_like_float64(lambda x: torch.fft.irfft(torch.view_as_complex(x), length), pairs)
    assert_like_float64(lambda x: torch.fft.rfft(x, dim=1), pairs)
    assert_like_float64(lambda x: torch.fft.fft(x, dim=1), pairs)


def test_two_axes_and_frames():
    assert_like_float64(torch.fft.rfft2, torch.randn(2, 6, 9))
    window = torch.hann_window(400)
    assert_like_float64(
        lambda x: torch.stft(x, 400, 160, window=window.to(x), center=False, return_complex=True),
        torch.randn(2, 30_000),
    )


def test_plans_that_are_dropped_or_shared_while_their_work_is_queued():
    """The wheel keeps ten plans."""
    x = torch.randn(4, 64)
    on_npu, streams, results = x.npu(), [torch.npu.Stream(), torch.npu.Stream()], []
    torch.npu.synchronize()
    for length in range(2, 60):
        for stream in streams:
            with torch.npu.stream(stream):
                results.append((length, torch.fft.rfft(on_npu * 2, length)))
    torch.npu.synchronize()
    for length, result in results:
        torch.testing.assert_close(result.cpu(), torch.fft.rfft(x * 2, length))

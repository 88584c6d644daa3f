"""Whether two contestants have computed the same thing."""

import math

import torch


def spoil(out: torch.Tensor) -> None:
    """So that a contestant that writes nothing does not pass with the result of the one before it."""
    out.fill_(math.nan if out.is_floating_point() else -1)


def percentiles(values: torch.Tensor) -> torch.Tensor:
    """Of millions of random numbers. They are in float16, whose tolerance covers the error of sampling."""
    return values.flatten().sort().values[values.numel() // 200 :: values.numel() // 100].half()


def check_same(peer: str, theirs: torch.Tensor, ours: torch.Tensor) -> None:
    """An element may differ by a share of its own size plus the result's root mean square.

    A fixed allowance would pass any result of a softmax, whose values are all tiny.
    """
    if not ours.any():
        raise AssertionError("Foothill's result is all zeros, which shows nothing")
    if torch.equal(theirs, ours):
        return
    share = {torch.float32: 1e-3, torch.float16: 2e-2, torch.bfloat16: 5e-2}.get(ours.dtype, 0)
    typical = ours.double().nan_to_num(0, 0, 0).square().mean().sqrt().item()
    torch.testing.assert_close(
        ours, theirs, rtol=share, atol=share * typical, msg=lambda text: f"{peer} and Foothill differ: {text}"
    )

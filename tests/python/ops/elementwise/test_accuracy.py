"""The error bounds in docs/operators/elementwise.md, on every half value and a dense sample of float32."""

import re
from pathlib import Path

import pytest
import torch
from torch.nn import functional

from foothill import aclnn

PAGE = Path(__file__).resolve().parents[4] / "docs" / "operators" / "elementwise.md"
# Rows such as: | Exp, Exp2 | 2 | 1e-37 |
ROWS = re.findall(r"^\| ([\w, ]+) \| ([\d.]+) \| ([\de.-]+) \|$", PAGE.read_text(), re.MULTILINE)
BOUNDS = [(name, float(ulps), float(floor)) for names, ulps, floor in ROWS for name in names.split(", ")]

REFERENCES = {
    "Silu": functional.silu,
    "Mish": functional.mish,
    "GeluV2": lambda x: x * torch.special.erfc(-x / 2**0.5) / 2,
    "Gelu": lambda x: x * torch.sigmoid((8 / torch.pi) ** 0.5 * (x + 0.044715 * x**3)),
    "Softplus": lambda x: torch.logaddexp(x, torch.zeros_like(x)),
    "Elu": functional.elu,
    "Sinc": lambda x: torch.where(
        x == 0, 1, torch.sin(torch.pi * torch.remainder(x.abs(), 2)) / (torch.pi * x.abs())
    ),
}
ARGUMENTS = {"GeluV2": (0,), "Softplus": (1, 100), "Elu": (1, 1, 1)}


def inputs(dtype):
    halves = torch.arange(-(2**15), 2**15, dtype=torch.int16)
    if dtype != torch.float32:
        return halves.view(dtype)
    every_scale = torch.arange(-(2**31), 2**31, 4099).int().view(dtype)
    near_one = (torch.tensor(1.0).view(torch.int32) + halves.int()).view(dtype)
    ends = torch.tensor([torch.inf, torch.finfo(dtype).max, 1e-45, 0])
    zeros_of_sine = torch.arange(30000, dtype=torch.float64).mul(torch.pi / 2).float()
    return torch.cat(
        [every_scale, near_one, -near_one, ends, -ends, zeros_of_sine, torch.linspace(-110, 110, 200001)]
    )


@pytest.mark.makes_no_call
def test_the_page_has_bounds():
    assert len(BOUNDS) >= 33


@pytest.mark.parametrize(("name", "ulps", "floor"), BOUNDS)
def test_the_bound_holds(name, ulps, floor):
    for dtype in (torch.float32, torch.float16, torch.bfloat16):
        x = inputs(dtype)
        result = torch.empty_like(x)
        getattr(aclnn, name)(x, *ARGUMENTS.get(name, ()), result)
        exact = (REFERENCES.get(name) or getattr(torch, name.lower()))(x.double())
        assert torch.equal(result.isnan(), exact.isnan())
        info = torch.finfo(dtype)
        spacing = torch.ldexp(
            torch.full_like(exact, info.eps / 2), exact.abs().clamp(info.tiny, info.max).frexp().exponent
        )
        # An infinity counts as the number after the largest.
        top = 2.0 ** torch.tensor(info.max).frexp().exponent.item()
        error = (result.double().clamp(-top, top) - exact.clamp(-top, top)).abs().nan_to_num(0)
        excess = torch.where(error > floor, error / spacing, 0).nan_to_num(0)
        worst = excess.argmax()
        assert excess[worst] <= (ulps if dtype == torch.float32 else 1), (
            f"{dtype} {x[worst].item()!r}: {excess[worst]:.1f} ULP, {error[worst]:.1e}"
        )


def test_logarithms_of_powers_of_the_base_are_whole():
    for name, base, powers in (("Log2", 2, torch.arange(-149, 128)), ("Log10", 10, torch.arange(-37, 39))):
        x = (base ** powers.double()).float()
        getattr(aclnn, name)(x, x)
        assert x.tolist() == powers.tolist()

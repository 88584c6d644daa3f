"""The instructions that promise 1 ULP, on every float16 value and a million float32 values."""

import numpy as np
import pytest
import torch

import foothill

FUNCTIONS = {
    "Exp": torch.exp,
    "Ln": torch.log,
    "Sin": torch.sin,
    "Cos": torch.cos,
    "Atan": torch.atan,
    "Tanh": torch.tanh,
    "Erf": torch.erf,
    "Sigmoid": torch.sigmoid,
    "Gelu": lambda x: x.clamp(min=-99) * torch.sigmoid(1.5957691216057308 * (x + 0.044715 * x**3)),
}
KERNEL = """
extern "C" __global__ __aicore__ void NAME_TYPE(GM_ADDR x, GM_ADDR out, uint64_t length) {
  foothill::ElementwiseKernel<TYPE, 1>().Run({x}, out, length, [](auto to, auto from, uint32_t count) {
    AscendC::NAME(to, from, count);
  });
}
"""
TYPES = {"half": np.float16, "float": np.float32}


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    source = tmp_path_factory.mktemp("functions") / "kernels.cpp"
    each = (KERNEL.replace("NAME", name).replace("TYPE", kind) for name in FUNCTIONS for kind in TYPES)
    source.write_text('#include "foothill/templates/elementwise.h"\n' + "".join(each))
    return foothill.compile(source)


def inputs(dtype):
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    if dtype == np.float16:
        return halves
    generator = np.random.default_rng(0)
    any_bits = generator.integers(2**32, size=400_000, dtype=np.uint32).view(dtype)
    near_zeros_of_sine = np.arange(50_000) * (np.pi / 2)
    usual = generator.uniform(-1, 1, (4, 125_000)) * [[1], [5], [16], [110]]
    return np.concatenate([halves, any_bits, near_zeros_of_sine, usual.flatten()], dtype=dtype)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_within_one_ulp(kernels, name, kind):
    x = inputs(TYPES[kind])
    out = np.empty_like(x)
    getattr(kernels, f"{name}_{kind}")[3](x, out, len(x))
    exact = FUNCTIONS[name](torch.from_numpy(x.astype(np.float64))).numpy()
    nearest = exact.astype(x.dtype)
    is_special = ~np.isfinite(nearest)
    np.testing.assert_array_equal(out[is_special], nearest[is_special])
    is_close = np.abs(out - exact) < np.spacing(np.minimum(np.abs(nearest), np.finfo(x.dtype).max * 0.75))
    assert (is_close | is_special).all(), x[~(is_close | is_special)]
    np.testing.assert_array_equal(np.signbit(out[nearest == 0]), np.signbit(nearest[nearest == 0]))

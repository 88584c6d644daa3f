"""What the entries cannot compare element by element."""

import math

import pytest
import torch

from foothill import aclnn


def graded(rows, cols):
    """Its singular values fall from 1 to far below float32's precision."""
    left, right = (torch.linalg.qr(torch.randn(size, cols).double()).Q for size in (rows, cols))
    return (left * torch.logspace(0, -12, cols) @ right).float()


MATRICES = {
    "tall": lambda: torch.randn(2, 3, 9, 4),
    "wide": lambda: torch.randn(70, 130),
    "many": lambda: torch.randn(700, 2, 2),
    "zero": lambda: torch.zeros(4, 3),
    "rank 2": lambda: torch.randn(30, 2) @ torch.randn(2, 20),
    "repeated": lambda: torch.eye(5).flip(0),
    "graded": lambda: graded(80, 60),
    "huge": lambda: torch.randn(5, 5) * 1e37,
    "tiny": lambda: torch.randn(5, 5) * 1e-36,
}


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("kind", MATRICES)
def test_singular_vectors_are_orthonormal_and_give_the_matrix_back(kind, full):
    a = MATRICES[kind]()
    u, wanted, vh = torch.linalg.svd(a.double(), full)
    outputs = [torch.empty(each.shape) for each in (wanted, u, vh.mT)]
    aclnn.Svd(a, full, True, *outputs)
    s, u, v = (each.double() for each in outputs)
    count, epsilon = s.shape[-1], torch.finfo().eps
    assert ((s - wanted).abs() <= epsilon * wanted[..., :1]).all()
    rebuilt = u[..., :count] * s.unsqueeze(-2) @ v[..., :count].mT
    assert ((rebuilt - a).abs() <= 2 * epsilon * wanted[..., :1, None]).all()
    for vectors in (u, v):
        assert (vectors.mT @ vectors - torch.eye(vectors.shape[-1])).abs().max() <= 2 * epsilon


def test_nan_stays_in_its_own_matrix():
    a = torch.eye(3).repeat(2, 1, 1)
    a[0, 1, 1] = math.nan
    inverse, q, r, sign, logarithm = *(torch.empty_like(a) for _ in range(3)), torch.empty(2), torch.empty(2)
    aclnn.Inverse(a, inverse)
    aclnn.LinalgQr(a, 0, q, r)
    aclnn.Slogdet(a, sign, logarithm)
    for result in (inverse, r, sign, logarithm):
        assert result[0].isnan().any() and not result[1].isnan().any()


@pytest.mark.parametrize("scale", [1e-160, 1e160])
def test_qr_of_numbers_whose_squares_are_out_of_range(scale):
    a, (q, r) = torch.randn(5, 5, dtype=torch.float64), torch.empty(2, 5, 5, dtype=torch.float64)
    aclnn.LinalgQr(a * scale, 0, q, r)
    torch.testing.assert_close((q, r / scale), tuple(torch.linalg.qr(a)))

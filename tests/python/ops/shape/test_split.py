"""Lists of several tensors, as sharded training passes them."""

import torch

from foothill import aclnn


def test_pieces_may_overwrite_what_later_ones_are_cut_from():
    x = torch.randn(4, 900)
    expected = [each.clone() for each in x.split([500, 0, 399, 1], 1)]
    pieces = [x[:, 400:], torch.empty(4, 0), x[:, 1:400], x[:, :1]]
    aclnn.SplitWithSize(x, [500, 0, 399, 1], 1, pieces)
    assert all(map(torch.equal, pieces, expected))


def test_half_gradients_are_chunked_into_float32():
    gradients = [torch.randn(shape).bfloat16() for shape in [(1001, 300), (5,), (64, 3, 7), (1, 9)]]
    expected = torch._chunk_cat(gradients, 0, 8).float()
    out = torch.full_like(expected, torch.nan)
    aclnn.ChunkCat(gradients, 0, 8, out)
    assert torch.equal(out, expected)

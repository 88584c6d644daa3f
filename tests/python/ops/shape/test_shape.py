"""What the differential suite cannot show of the operators that rearrange, index, pool and gate."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from foothill import Error, aclnn

INDEX = np.array([3, 0, 3, 5, 1, 3])


def result(operator, *arguments, like):
    out = torch.full_like(like, torch.nan)
    operator(*arguments, out)
    return out


def unaligned_and_reversed(values):
    memory = np.zeros(values.nbytes + 1, np.uint8)[1:].view(values.dtype).reshape(values.shape)
    view = np.flip(memory)
    view[...] = values
    return view


def unaligned(values):
    return np.flip(unaligned_and_reversed(np.flip(values)))


@pytest.mark.parametrize("layout", [unaligned, unaligned_and_reversed])
@pytest.mark.parametrize(
    ("name", "arguments", "last_extents"),
    [
        ("Repeat", [[1, 1, 2, 3]], (12, 120)),
        ("Roll", [[7], []], (6, 40)),
        ("Slice", [-1, 1, 40, 3], (6, 13)),
        ("Triu", [2], (6, 40)),
        ("ConstantPadNd", [[-2, 3, 1, 0], 5.0], (7, 41)),
        ("IndexSelect", [2, INDEX], (6, 40)),
        ("IndexSelect", [3, INDEX], (6, 6)),
        ("IndexCopy", [2, INDEX, np.arange(1440, dtype=np.float32).reshape(2, 3, 6, 40)], (6, 40)),
        ("MaxPool", [[2], [2], 0, [0], [1], 0], (3, 20)),
        ("AvgPool2d", [[3], [1], [1], False, True, 0, 0], (6, 40)),
        ("UpsampleNearest2d", [[9, 50]], (9, 50)),
        ("SwiGlu", [-1], (6, 20)),
    ],
)
def test_alignment_and_negative_strides_change_nothing(name, arguments, last_extents, layout):
    arguments = [np.random.default_rng(0).random((2, 3, 6, 40), np.float32), *arguments]
    expected = np.zeros((2, 3, *last_extents), np.float32)
    out = layout(expected)
    getattr(aclnn, name)(*arguments, expected)
    getattr(aclnn, name)(*(layout(each) if isinstance(each, np.ndarray) else each for each in arguments), out)
    np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
@pytest.mark.parametrize("shape", [(1, 2, 301, 257), (3, 700, 7, 7), (600, 1, 8, 9)])
def test_images_that_make_many_tasks(shape, dtype):
    x = torch.randn(shape).to(dtype)
    for operator, arguments, wide in [
        (aclnn.MaxPool, ([3], [2], 0, [1], [2], 1), functional.max_pool2d(x.float(), 3, 2, 1, 2, True)),
        (
            aclnn.AvgPool2d,
            ([3], [1], [1], False, False, 0, 0),
            functional.avg_pool2d(x.float(), 3, 1, 1, False, False),
        ),
        (aclnn.Im2col, ([3], [1], [1], [2]), functional.unfold(x.float(), 3, 1, 1, 2)),
        (
            aclnn.UpsampleNearest2d,
            ([shape[2] * 2 + 1, shape[3] + 4],),
            functional.interpolate(x.float(), [shape[2] * 2 + 1, shape[3] + 4]),
        ),
        (aclnn.Tril, (1,), x.tril(1)),
    ]:
        expected = wide.to(dtype)
        torch.testing.assert_close(result(operator, x, *arguments, like=expected), expected)


@pytest.mark.parametrize("dim", [0, 1])
def test_the_last_of_equal_indices_wins_on_any_number_of_threads(dim):
    source = torch.randn(700, 700)
    expected = source.narrow(dim, 693, 7)
    out = torch.zeros_like(expected)
    aclnn.InplaceIndexCopy(out, dim, torch.arange(700) % 7, source)
    assert torch.equal(out, expected)


def test_the_last_of_many_indices_is_checked_before_any_write():
    index, out = torch.zeros(300_000, dtype=torch.int32), torch.zeros(300_000)
    index[-1] = 5
    with pytest.raises(Error, match=r"aclnnIndexSelect.*index 5 is out of the range \[0, 5\)") as caught:
        aclnn.IndexSelect(torch.ones(5), 0, index, out)
    assert caught.value.code == 507035 and not out.any()


def test_inputs_with_stride_0():
    x, index = torch.randn(9, 1).expand(9, 50), torch.tensor([4]).expand(100)
    assert torch.equal(result(aclnn.IndexSelect, x, 0, index, like=x[index]), x[index])
    expected = functional.max_pool2d(x[None], 2)
    assert torch.equal(result(aclnn.MaxPool, x[None], [2], [], 0, [], [], 0, like=expected), expected)


def test_a_huge_window_costs_only_its_part_inside_the_image():
    x = torch.randn(1, 3, 3)
    assert (result(aclnn.MaxPool, x, [2**31 - 1], [1], 0, [2**30 - 1], [1], 0, like=x) == x.max()).all()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float64], ids=str)
@pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last], ids=str)
@pytest.mark.parametrize("size", [[1, 1], [2, 5], [7, 7], [40, 33]], ids=str)
def test_a_window_that_is_the_whole_image(size, layout, dtype):
    x = torch.randint(-99, 100, (3, 301, *size)).to(dtype).contiguous(memory_format=layout)
    x[1, 5, -1, -1] = torch.nan
    for operator, arguments, wide in [
        (aclnn.MaxPool, ([], 0, [], [], 0), functional.max_pool2d(x.double(), size)),
        (aclnn.AvgPool2d, ([], [0], False, True, 0, 0), functional.avg_pool2d(x.double(), size)),
        (aclnn.AvgPool2d, ([], [0], False, True, 2, 0), x.double().sum([2, 3], keepdim=True) / 2),
    ]:
        expected = wide.to(dtype)
        out = result(operator, x, size, *arguments, like=expected)
        torch.testing.assert_close(out, expected, equal_nan=True)


def test_sums_are_wider_than_float16():
    ones, one = torch.ones(1, 280, 250, dtype=torch.float16), torch.ones(1, 1, 1, dtype=torch.float16)
    assert result(aclnn.AvgPool2d, ones, [280, 250], [], [0], False, True, 0, 0, like=one) == 1
    total = torch.zeros(1, dtype=torch.float16)
    aclnn.InplaceScatter(total, 0, torch.zeros(4096, dtype=torch.int64), ones.flatten(), 1)
    assert total == 4096


def test_arange_keeps_integers_exact():
    out = torch.zeros(3, dtype=torch.int64)
    aclnn.Arange(-(2**63) + 1, 2**63 - 1, 2**63 - 3, out)
    assert out.tolist() == [-(2**63) + 1, -2, 2**63 - 5]


def test_gates_on_every_float16():
    gate = torch.arange(-(2**15), 2**15).to(torch.int16).view(torch.float16)
    wide, ones = gate.double(), torch.ones_like(gate)
    cubic = (8 / torch.pi) ** 0.5 * (wide + 0.044715 * wide**3)
    first = torch.cat([gate, ones])
    results = [
        (result(aclnn.Glu, torch.cat([ones, gate]), 0, like=gate), wide.sigmoid()),
        (result(aclnn.SwiGlu, first, 0, like=gate), wide * wide.sigmoid()),
        (
            result(aclnn.GeGluV3, first, 0, 0, True, ones.clone(), like=gate),
            wide * torch.erfc(-wide / 2**0.5) / 2,
        ),
        (result(aclnn.GeGluV3, first, 0, 1, True, ones.clone(), like=gate), wide * cubic.sigmoid()),
    ]
    for out, expected in results:
        torch.testing.assert_close(out, expected.half(), rtol=2**-10, atol=2**-24, equal_nan=True)


def test_arange_ignores_axes_of_extent_1():
    out = torch.zeros(1, 3, 2)[:, :, :1]
    aclnn.Arange(1, 4, 1, out)
    assert out.flatten().tolist() == [1, 2, 3]

"""Lists of several tensors, and memory that their members share."""

import random

import pytest
import torch

from foothill import aclnn
from ops.core.runner import strided

SHAPES = [(3, 5), (), (0, 2), (40_000,), (7, 1, 3)]


def members(dtype=torch.float32):
    return [strided(torch.randn(shape).to(dtype)) for shape in SHAPES]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
@pytest.mark.parametrize("in_place", [False, True])
def test_each_member_gets_its_own_result(dtype, in_place):
    x, y, scalars = members(dtype), members(dtype), [2, -0.5, 1, 3.0, 8]
    out = x if in_place else members(dtype)
    sums = torch._foreach_add([each.float() for each in x], [each.float() for each in y], alpha=0.5)
    aclnn.ForeachAddListV2(x, y, 0.5, out)
    torch.testing.assert_close(out, [each.to(dtype) for each in sums])
    quotients = torch._foreach_div(x, scalars)
    aclnn.ForeachDivScalarList(x, scalars, out)
    torch.testing.assert_close(out, list(quotients))
    aclnn.ForeachZeroInplace(out)
    assert not any(each.any() for each in out)


def test_every_member_sees_the_inputs_as_they_were():
    """The outputs are disjoint pieces of one buffer. The inputs are any views of it."""
    for _ in range(200):
        count, size = random.randint(2, 12), random.randint(1, 9)
        memory = torch.randint(-99, 99, [2 * count * size])
        pieces = memory.view(size, -1).T if random.random() < 0.3 else memory.view(-1, size)
        out = [pieces[index] for index in random.sample(range(2 * count), count)]

        def view(memory=memory, size=size, out=out):
            step = random.choice([0, 1, 1, 2])
            start = random.randrange(len(memory) - step * (size - 1))
            return random.choice([memory.as_strided([size], [step], start), random.choice(out)])

        x, y = ([view() for _ in out] for _ in range(2))
        expected = [a + 3 * b for a, b in zip(x, y, strict=True)]
        aclnn.ForeachAddListV2(x, y, 3, out)
        assert all(map(torch.equal, out, expected))


def test_a_long_list_that_shifts_a_buffer():
    memory = torch.arange(20_001.0)
    cells = list(memory.split(1))
    aclnn.ForeachAddListV2(cells[:-1], cells[:-1], 1, cells[1:])
    assert torch.equal(memory[1:], 2 * torch.arange(20_000.0))

import random
import zlib

import pytest
import torch

import foothill


@pytest.fixture(autouse=True)
def _seed(request):
    seed = zlib.crc32(request.node.name.encode())
    random.seed(seed)
    torch.manual_seed(seed)


@pytest.fixture(autouse=True)
def _calls_an_operator(request, monkeypatch):
    """A loop over samples that turn out to be none must not pass."""
    kind = type(foothill.aclnn.Add)
    original, calls = kind.__call__, []

    def counted(operator, /, *arguments, **named):
        calls.append(operator)
        return original(operator, *arguments, **named)

    monkeypatch.setattr(kind, "__call__", counted)
    yield
    assert calls or request.node.get_closest_marker("makes_no_call"), "the test called no operator"

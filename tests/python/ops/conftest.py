import random
import zlib

import pytest
import torch


@pytest.fixture(autouse=True)
def _seed(request):
    seed = zlib.crc32(request.node.name.encode())
    random.seed(seed)
    torch.manual_seed(seed)

"""These tests use the torch_npu wheel, so they run in the toolkit's environment: `./dev torch-npu`."""

import os
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
import torch


@pytest.fixture(autouse=True)
def _seed(request):
    torch.manual_seed(zlib.crc32(request.node.name.encode()))


@pytest.fixture(scope="session")
def run_program():
    """Runs a file of programs/ in a process of its own, after the given words of a foothill command.

    With `ranks`, torchrun starts so many.
    """

    def run(name, *command, ranks=0, arguments=(), **variables):
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith("FOOTHILL_CHECK")
        }
        program = Path(__file__).with_name("programs") / name
        launcher = ["--", sys.executable]
        if ranks:
            launcher = [
                f"--devices={ranks}",
                *launcher,
                "-m",
                "torch.distributed.run",
                f"--nproc-per-node={ranks}",
            ]
            launcher += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        return subprocess.run(
            ["foothill", *map(str, command), *launcher, program, *arguments],
            env=inherited | variables,
            capture_output=True,
            text=True,
            timeout=600,
        )

    return run

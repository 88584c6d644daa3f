import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import foothill

SOURCE = Path(__file__).with_name("kernels.cpp")


@pytest.fixture(scope="session")
def kernels():
    return foothill.compile(SOURCE)


@pytest.fixture(scope="session")
def memory():
    """Three arrays of 64 MiB, whose pages exist only once a kernel writes them."""
    return [np.zeros(16 << 20, np.float32) for _ in range(3)]


@pytest.fixture(scope="session")
def profiled(kernels):
    """Launches one kernel, and gives its part of the report."""

    def launch(name, blocks, *arguments):
        with foothill.profile() as profile:
            getattr(kernels, name)[blocks](*arguments)
        return profile.kernels[name]

    return launch


@pytest.fixture(scope="session")
def stream(profiled, memory):
    """With no arguments it has no fault but its one core."""

    def launch(
        blocks=1, tiles=32, tile=7168, buffers=2, adds=1, offset=0, gap=256, extra=0, has_barrier=False
    ):
        return profiled(
            "stream", blocks, *memory, tiles, tile, buffers, adds, offset, gap, extra, has_barrier
        )

    return launch


@pytest.fixture
def command(folder):
    """Runs `foothill profile --json report.json`. The result has that report, if there is one."""

    def run(*arguments, **settings):
        report = Path("report.json")
        report.unlink(missing_ok=True)
        words = ["foothill", "profile", "--json", report, *map(str, arguments)]
        result = subprocess.run(words, capture_output=True, errors="replace", **settings)
        result.report = json.loads(report.read_text()) if report.exists() else None
        return result

    return run

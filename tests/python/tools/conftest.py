import subprocess
from pathlib import Path

import pytest

import foothill


@pytest.fixture
def shell(folder):
    """Runs commands as after `source setenv.bash`, but installs packages in the test's own folder."""

    def run(commands, succeeds=True):
        setup = 'source "$0/bin/setenv.bash"; export ASCEND_OPP_PATH=$PWD/opp\n'
        result = subprocess.run(
            ["bash", "-euc", setup + commands, foothill.ROOT],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        assert (result.returncode == 0) == succeeds and result.returncode < 128, result.stdout
        return result.stdout

    return run


@pytest.fixture
def write(folder):
    def write_file(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return write_file

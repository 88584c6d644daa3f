"""`./dev release-check`: Foothill as a newcomer gets it, in fresh environments outside the checkout."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from conda_forge import CHECKOUT


@pytest.fixture(scope="session")
def wheel():
    (path,) = CHECKOUT.glob("build/dist/*.whl")
    return path


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """The current folder. It is removed at once, since PyTorch takes gigabytes."""
    for name in list(os.environ):
        if name.startswith(("ASCEND_", "FOOTHILL_")) or name in ("PYTHONPATH", "LD_LIBRARY_PATH"):
            monkeypatch.delenv(name)
    path = Path(tempfile.mkdtemp(prefix="foothill-release-"))
    monkeypatch.chdir(path)
    monkeypatch.setenv("FOOTHILL_CACHE_DIR", str(path / "cache"))
    # With these, ccache lets the builds from source share their objects.
    monkeypatch.setenv("TMPDIR", str(path))
    monkeypatch.setenv("CCACHE_BASEDIR", str(path))
    monkeypatch.setenv("SKBUILD_BUILD_DIR", "build/wheel")
    monkeypatch.setenv("PIP_NO_COMPILE", "0")  # pip reads that as --no-compile
    yield path
    shutil.rmtree(path)


@pytest.fixture
def activate(home, monkeypatch):
    """Makes a virtual environment of a Python, puts it first in PATH, and installs into it."""

    def make(python, *requirements):
        subprocess.run([python, "-m", "venv", home / "venv"], check=True)
        monkeypatch.setenv("PATH", f"{home}/venv/bin", prepend=os.pathsep)
        if requirements:
            subprocess.run(["pip", "install", "--quiet", *requirements], check=True)

    return make

import os
import random
import sys
from pathlib import Path

import pytest

# torch_npu may be installed too, and these tests run outside the toolkit's environment.
os.environ["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "0"


def pytest_addoption(parser):
    parser.addoption("--slice", metavar="SEED", help="run only a third of the tests that every operator has")


def pytest_collection_modifyitems(config, items):
    if seed := config.getoption("--slice"):
        items[:] = [item for item in items if is_in_slice(item, seed)]


def is_in_slice(item, seed):
    """Every operator still runs with every dtype, and so does each of its loops."""
    is_sliced = item.path.name == "test_operators.py" and item.originalname != "test_every_claimed_dtype"
    return not is_sliced or random.Random(f"{seed} {item.name}").random() < 1 / 3


@pytest.fixture(scope="session", autouse=True)
def _private_settings(tmp_path_factory):
    os.environ["FOOTHILL_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with a name that is awkward for shells."""
    path = tmp_path / "my 算子's"
    path.mkdir()
    monkeypatch.chdir(path)
    return path


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).resolve().parents[2]

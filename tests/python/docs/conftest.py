import shutil

import pytest


@pytest.fixture
def examples(folder, checkout):
    shutil.copytree(checkout / "examples", "examples")

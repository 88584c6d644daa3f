"""The setting is read once, so each count of threads needs a process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.makes_no_call
def test_results_do_not_depend_on_the_number_of_threads():
    program = Path(__file__).with_name("thread_digests.py")
    one, five = (
        subprocess.check_output(
            [sys.executable, program], env=os.environ | {"FOOTHILL_THREADS": threads}, text=True
        )
        for threads in "15"
    )
    assert one and one.splitlines() == five.splitlines()

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

TESTS = """import os, subprocess, sys, unittest, unittest.mock, pytest
from mistakes import twice, warn
ENV = dict(os.environ)

@pytest.fixture
def careless():
    yield
    twice(False)

def test_first(): twice(True)
# The checker notes repeats only at powers of two, unless the plugin asks.
@pytest.mark.parametrize("turn", range(4))
def test_race(turn): twice(False)
def test_between(): twice(True)
def test_child(): subprocess.run([sys.executable, "-c", "import mistakes; mistakes.twice(False)"], env=ENV)
def test_mocks(monkeypatch):
    twice(False)
    monkeypatch.setattr("builtins.open", unittest.mock.mock_open(read_data="text"))
    monkeypatch.setattr("os.getpid", lambda: 1)
def test_failing_anyway(): twice(False); assert 1 == 2
@pytest.mark.xfail
def test_xfail(): twice(False); assert 1 == 2
def test_tear_down(careless): pass
def test_warning(): warn()
class TestCase(unittest.TestCase):
    def test_method(self): twice(False)
def test_last(): twice(True)
"""
RACES = {
    *(f"test_race[{turn}]" for turn in range(4)),
    "test_child",
    "test_mocks",
    "test_xfail",
    "test_method",
}


def run_pytest(*words, before):
    """Returns the exit status, the output, and the text of each test that did not pass."""
    command = [*before, sys.executable, "-m", "pytest", "--junit-xml=junit.xml", *words]
    result = subprocess.run(command, capture_output=True, text=True)
    cases = ElementTree.parse("junit.xml").iter("testcase")
    bad = {case.get("name"): each.text for case in cases for each in case if each.tag in ("failure", "error")}
    return result.returncode, result.stdout, bad


@pytest.mark.parametrize("options", [[], ["-n2"]], ids=["alone", "xdist"])
def test_a_finding_fails_each_test_that_runs_into_it(project, options):
    Path("test_them.py").write_text(TESTS)
    status, output, bad = run_pytest(*options, before=["foothill", "check", "--"])
    assert (status, set(bad)) == (1, RACES | {"test_failing_anyway", "test_tear_down"})
    assert all("k.cpp:11: error: Muls reads" in bad[name] and "fix: " in bad[name] for name in RACES)
    assert "assert 1 == 2" in bad["test_failing_anyway"] and "- foothill check -" in output


def test_a_warning_fails_its_test_only_in_a_strict_run_and_an_import_fails_none(project):
    Path("test_them.py").write_text(TESTS + "twice(False)\n")
    status, _, bad = run_pytest(
        "-k", "first or warning or last", before=["foothill", "check", "--strict", "--"]
    )
    assert (status, list(bad)) == (1, ["test_warning"]) and "[failed-call]" in bad["test_warning"]


def test_suppressions_hold_for_tests_too(project):
    Path("test_them.py").write_text(TESTS)
    status, _, bad = run_pytest("-k", "race", before=["foothill", "check", "--disable", "pipe-race", "--"])
    assert (status, bad) == (0, {})


@pytest.mark.parametrize("before", [[], ["foothill", "check", "--"]], ids=["plain", "checked"])
def test_the_plugin_loads_nothing_of_foothill(folder, before):
    Path("test_it.py").write_text(
        "import sys\ndef test_it():\n    assert 'pytest_foothill' in sys.modules\n"
        "    assert 'libfoothill_core' not in open('/proc/self/maps').read()\n"
    )
    assert run_pytest(before=before)[0] == 0

"""The pytest plugin. Under `foothill check -- pytest`, a finding fails the test that caused it.

pytest loads this module in every run, on machines with a real CANN too. So it imports nothing of Foothill's,
and reads the journal that src/check/report/journal.h describes.
"""

import contextlib
import os
from collections.abc import Generator
from ctypes import CDLL
from json import loads
from typing import Any, BinaryIO, NamedTuple

import pytest


class Finding(NamedTuple):
    severity: str
    text: str


class Journal:
    """Follows the file to which all processes of a checked run append their findings.

    It is read while a test's mocks may still be in place, so it opens nothing and asks `os` nothing then.
    """

    def __init__(self, file: BinaryIO, owner: str) -> None:
        self._file = file
        self._owner = owner
        self._unfinished = b""
        self._known: dict[str, Finding] = {}

    def new_findings(self) -> list[Finding]:
        """Those of this process and its children since the last call, whether new or repeated."""
        with contextlib.suppress(OSError, AttributeError):  # it is not loaded, or is of an earlier release
            CDLL("libfoothill_core.so", os.RTLD_NOLOAD).FoothillRecordFindings(self._owner.encode())
        *lines, self._unfinished = (self._unfinished + self._file.read()).split(b"\n")
        own = {}
        for line in lines:
            with contextlib.suppress(ValueError, KeyError):  # the command reports a damaged journal
                entry = loads(line)
                if "text" in entry:
                    self._known[entry["identity"]] = Finding(entry["severity"], entry["text"])
                if entry["owner"] == self._owner:
                    own[entry["identity"]] = self._known[entry["identity"]]
        return list(own.values())


class Plugin:
    def __init__(self, journal: Journal, failing_severities: list[str]) -> None:
        self._journal = journal
        self._failing_severities = failing_severities

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self) -> None:
        self._journal.new_findings()  # no test caused these, but an import, say

    # The outermost wrapper, so that it sees what the others have made of an xfail or a unittest case.
    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        findings = self._journal.new_findings()
        text = "".join(each.text for each in findings if each.severity in self._failing_severities).rstrip()
        if text and report.failed:
            report.sections.append(("foothill check", text))
        elif text:
            report.outcome, report.longrepr = "failed", text
            vars(report).pop("wasxfail", None)


def pytest_load_initial_conftests(early_config: "pytest.Config") -> None:
    path, severities = os.environ.get("FOOTHILL_CHECK_JOURNAL"), os.environ.get("FOOTHILL_CHECK_FAILS_ON")
    if not path or not severities:
        return
    # Programs that tests start inherit this, even from a copy of the environment that an import made.
    owner = os.environ["FOOTHILL_CHECK_OWNER"] = str(os.getpid())
    file = open(path, "rb", buffering=0)  # noqa: SIM115
    early_config.add_cleanup(file.close)
    early_config.pluginmanager.register(Plugin(Journal(file, owner), severities.split(",")))

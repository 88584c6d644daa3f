"""The pytest plugin. Under `foothill check -- pytest`, a finding fails the test that caused it.

pytest loads this module in every run, on machines with a real CANN too. So it imports nothing of Foothill's,
and reads the journal that src/check/report/journal.h describes.
"""

import contextlib
import ctypes
import json
import os
from collections.abc import Generator
from typing import Any, NamedTuple

import pytest


class Finding(NamedTuple):
    severity: str
    text: str


class Journal:
    """Follows the file to which all processes of a checked run append their findings."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._offset = 0
        self._known: dict[str, Finding] = {}

    def new_findings(self) -> list[Finding]:
        """Those of this process and its children since the last call, whether new or repeated."""
        with contextlib.suppress(OSError, AttributeError):  # it is not loaded, or is of an earlier release
            ctypes.CDLL("libfoothill_core.so", os.RTLD_NOLOAD).FoothillRecordFindings()
        with open(self._path, "rb") as file:
            file.seek(self._offset)
            *lines, unfinished = file.read().split(b"\n")
            self._offset = file.tell() - len(unfinished)
        own = {}
        for line in lines:
            with contextlib.suppress(ValueError, KeyError):  # the command reports a damaged journal
                entry = json.loads(line)
                if "text" in entry:
                    self._known[entry["identity"]] = Finding(entry["severity"], entry["text"])
                if entry["owner"] == str(os.getpid()):
                    own[entry["identity"]] = self._known[entry["identity"]]
        return list(own.values())


class Plugin:
    def __init__(self, journal: Journal, failing_severities: list[str]) -> None:
        self._journal = journal
        self._failing_severities = failing_severities

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self) -> None:
        # Programs that the test starts inherit this. The controller of pytest-xdist runs no test, so its
        # workers do not.
        os.environ["FOOTHILL_CHECK_OWNER"] = str(os.getpid())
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


def pytest_configure(config: pytest.Config) -> None:
    journal, severities = os.environ.get("FOOTHILL_CHECK_JOURNAL"), os.environ.get("FOOTHILL_CHECK_FAILS_ON")
    if journal and severities:
        config.pluginmanager.register(Plugin(Journal(journal), severities.split(",")))

"""Reads known_failures.toml, whose head describes the format."""

import collections
import re
from dataclasses import dataclass
from pathlib import Path

import tomli

from samples import DTYPES, aspects

PATH = Path(__file__).with_suffix(".toml")
# An entry that fails for several causes counts under the first of them.
CAUSES = ("ours", "device", "wheel")


@dataclass(frozen=True)
class Verdict:
    cause: str
    """One of CAUSES, or "pass"."""
    unexplained: list
    """The failures that no group accounts for."""
    outdated: list
    """The reason of each group that lists the outcome, but accounts for none of its failures."""


class KnownFailures:
    def __init__(self):
        document = tomli.loads(PATH.read_text())
        assert document["version"] == 1
        self._groups = collections.defaultdict(list)
        for group in document["group"]:
            assert group["cause"] in CAUSES and group["reason"] and group["failure"], group
            assert group["cause"] != "wheel" or group["source"], f"no source shows this: {group['reason']}"
            for name, text in group["entries"].items():
                words = set(text.split())
                assert words <= {*DTYPES, "all", "values", "gradients"}, f"{name} = {text}"
                for dtype in DTYPES if "all" in words else words & set(DTYPES):
                    for aspect in words & {"values", "gradients"} or aspects(name, dtype):
                        self._groups[name, dtype, aspect].append(group)

    def judge(self, outcome):
        groups = self._groups[outcome.name, outcome.dtype, outcome.aspect]
        met = [each for each in groups if any(re.search(each["failure"], why) for _, why in outcome.failures)]
        unexplained = [
            (which, why)
            for which, why in outcome.failures
            if outcome.has_crashed or not any(re.search(each["failure"], why) for each in met)
        ]
        causes = ["ours"] if unexplained else [each["cause"] for each in met]
        outdated = [each["reason"] for each in groups if each not in met]
        return Verdict(min(causes, key=CAUSES.index, default="pass"), unexplained, outdated)

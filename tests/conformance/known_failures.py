"""Reads known_failures.toml, whose head describes the format."""

from pathlib import Path

import tomli

from samples import DTYPES, aspects

PATH = Path(__file__).with_suffix(".toml")
CAUSES = ("ours", "wheel", "device")


def known_failures():
    """For each name, dtype and aspect that is known to fail, its group in the file."""
    document, known = tomli.loads(PATH.read_text()), {}
    assert document["version"] == 1
    for group in document.get("group", []):
        assert group["cause"] in CAUSES and group["reason"], group
        assert group["cause"] != "wheel" or group["source"], f"no source shows this: {group['reason']}"
        for name, text in group["entries"].items():
            words = text.split()
            assert set(words) <= {*DTYPES, "all", "values", "gradients"}, f"{name} = {text}"
            for dtype in DTYPES if "all" in words else set(words) & set(DTYPES):
                for aspect in set(words) & {"values", "gradients"} or aspects(name, dtype):
                    if aspect in aspects(name, dtype):
                        assert known.setdefault((name, dtype, aspect), group) is group, (
                            f"{name} is there twice"
                        )
    return known

"""The entries of all operators. Each module of a family's folder, but for its tests, has a list ENTRIES."""

import importlib
from pathlib import Path

ENTRIES = [
    entry
    for path in sorted(Path(__file__).parents[1].glob("*/*.py"))
    if path.parent.name != "core" and not path.name.startswith("test_")
    for entry in importlib.import_module(f"ops.{path.parent.name}.{path.stem}").ENTRIES
]

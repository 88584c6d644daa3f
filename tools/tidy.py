"""Runs clang-tidy over the project's files in a build's compilation database, each file once.

usage: tidy.py BUILD [PART OF A FILE'S NAME]...

Most of a file's time goes to its headers. So the files of a target are checked as one unit, which includes
them all, unless some are chosen by name.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path


@dataclass
class Unit:
    directory: str
    flags: list[str]
    """The compiler too, but neither its input nor its output, nor GCC's own flags for scheduling."""
    files: list[str] = field(default_factory=list)


def compilations(build: Path) -> Iterator[tuple[str, Unit]]:
    """Each with the name of its target. A file that belongs to none of CMake's is a target by itself."""
    databases = [
        build / "compile_commands.json",
        *build.glob("tests/**/.foothill/compile_commands.json"),
        *build.parent.glob("wheel/compile_commands.json"),
    ]
    for entry in (entry for database in databases for entry in json.loads(database.read_text())):
        file = entry["file"]
        words = entry.get("arguments") or shlex.split(entry["command"])
        output = words.pop(words.index("-o") + 1) if "-o" in words else ""
        target = re.match(r".*CMakeFiles/[^/]+\.dir", output)
        flags = [word for word in words if word not in ("-o", "-c", file) and "-fsched" not in word]
        files = re.findall(r'#include "(.*)"', Path(file).read_text()) if "/Unity/" in file else [file]
        ours = [each for each in files if not Path(each).is_relative_to(build.parent)]
        yield target[0] if target else file, Unit(entry["directory"], flags, ours)


def units_of(build: Path, name_parts: list[str]) -> list[Unit]:
    """Of a file that is compiled per instruction set, the AVX2 copy is checked: it has the most code."""
    units: dict[tuple[str, ...], Unit] = {}
    seen: set[str] = set()
    for target, each in sorted(
        compilations(build), key=lambda pair: "-DFOOTHILL_ISA=avx2" not in pair[1].flags
    ):
        for file in each.files:
            if file not in seen and (not name_parts or any(part in file for part in name_parts)):
                seen.add(file)
                key = (file if name_parts else target, *each.flags)
                units.setdefault(key, Unit(each.directory, each.flags)).files.append(file)
    # The largest first, so that no core is left waiting at the end.
    return sorted(units.values(), key=lambda unit: -sum(map(os.path.getsize, unit.files)))


def is_clean(configuration: Path, unit: Unit) -> bool:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as name:
        folder, source = Path(name), unit.files[0]
        if len(unit.files) > 1:
            source = str(folder / "unit.cc")
            lines = (f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in unit.files)
            Path(source).write_text("".join(lines))
        entry = {"directory": unit.directory, "file": source, "arguments": [*unit.flags, "-c", source]}
        (folder / "compile_commands.json").write_text(json.dumps([entry]))
        command = ["clang-tidy-19", "--quiet", f"--config-file={configuration}", "-p", name, source]
        result = subprocess.run(command, capture_output=True, text=True)
    shown = os.path.relpath(os.path.commonpath(unit.files))
    print(f"clang-tidy: {time.monotonic() - start:3.0f} s for {len(unit.files)} of {shown}", flush=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main(build: Path, name_parts: list[str]) -> int:
    units = units_of(build, name_parts)
    configuration = Path(__file__).resolve().parents[1] / ".clang-tidy"
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = sum(pool.map(partial(is_clean, configuration), units))
    files = sum(len(unit.files) for unit in units)
    print(f"clang-tidy: {clean} of {len(units)} units are clean, with {files} files in all")
    return 0 if clean == len(units) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))

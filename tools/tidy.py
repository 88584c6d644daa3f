"""Runs clang-tidy over the project's files in a build's compilation database, each file once."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path


def chosen_commands(build: Path) -> dict[str, dict[str, str]]:
    """Of a file that is compiled per instruction set, the AVX2 copy is checked: it has the most code."""
    chosen: dict[str, dict[str, str]] = {}
    databases = [
        build / "compile_commands.json",
        *build.glob("tests/**/.foothill/compile_commands.json"),
        *build.parent.glob("wheel/compile_commands.json"),
    ]
    for entry in (entry for database in databases for entry in json.loads(database.read_text())):
        is_ours = not Path(entry["file"]).is_relative_to(build.parent)
        if is_ours and (entry["file"] not in chosen or "FOOTHILL_ISA=avx2" in entry.get("command", "")):
            chosen[entry["file"]] = entry
    return chosen


def is_clean(database: str, file: str) -> bool:
    result = subprocess.run(
        ["clang-tidy-19", "--quiet", "-p", database, file], capture_output=True, text=True
    )
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main(build: Path, name_parts: list[str]) -> int:
    commands = chosen_commands(build)
    files = [file for file in commands if not name_parts or any(part in file for part in name_parts)]
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        (Path(database) / "compile_commands.json").write_text(json.dumps(list(commands.values())))
        clean = sum(pool.map(partial(is_clean, database), files))
    print(f"clang-tidy: {clean} of {len(files)} files are clean")
    return 0 if clean == len(files) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), sys.argv[2:]))

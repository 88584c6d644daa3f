"""The toolkit inside this package: building with it, and loading what it builds."""

import contextlib
import ctypes
import functools
import hashlib
import json
import os
import shlex
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from foothill import _cache, _native
from foothill._errors import CompileError, Error
from foothill._progress import run_with_progress

ROOT = Path(__file__).resolve().with_name("toolkit")
"""The toolkit's root, which has include/, lib64/ and bin/."""
COMMAND = ROOT / "bin" / "foothill"

PathLike = str | os.PathLike[str]
Macros = Mapping[str, object]

INVALID_FILE = 100003
# Builds that differ in these are kept apart, so that they do not undo each other.
SETTINGS = ("FOOTHILL_CXX", "CXX", "FOOTHILL_SOC", "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")


def build_options(
    defines: Macros | None, include_dirs: Iterable[PathLike], flags: Iterable[str]
) -> list[str]:
    if isinstance(include_dirs, str | os.PathLike) or isinstance(flags, str):
        raise TypeError("include_dirs and flags are lists")
    macros = [
        name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"
        for name, value in (defines or {}).items()
    ]
    words = shlex.join(flag.replace("\\", "\\\\") for flag in flags)
    return [
        *(f"-D{macro}" for macro in macros),
        *(f"-I{Path(folder).resolve()}" for folder in include_dirs),
        *([f"--flags={words}"] if words else []),
    ]


@contextlib.contextmanager
def build(subcommand: str, source: Path, options: list[str]) -> Iterator[Path]:
    """Lends the output folder. The command locks it, and compares the contents of all that a step read."""
    arguments = [subcommand, str(source), *options]
    settings = [os.environ.get(name, "") for name in SETTINGS]
    if any(option.startswith("--flags=") for option in options):  # they may have relative paths
        settings.append(os.getcwd())
    key = hashlib.sha256(repr([str(ROOT), arguments, settings]).encode(errors="backslashreplace")).hexdigest()
    limit = _native.cache_size_limit()
    output = _cache.folder() / "builds" / key[:24]
    command = [str(COMMAND), *arguments, "--cache", "-o", str(output)]
    steps: list[str] = []
    try:
        with _cache.in_use(output):
            steps, rest = run_with_progress(command, f"foothill: building {source}")
            # The status is always 0 in a program that ignores SIGCHLD.
            if not rest.endswith("foothill: built\n"):
                raise CompileError(f"{source} did not build:\n{rest}".rstrip())
            yield output
    finally:
        if steps:
            _cache.trim(limit)


def functions_in(output: Path) -> list[str]:
    functions: list[str] = json.loads((output / "foothill_package.json").read_text())["functions"]
    return functions


@functools.cache
def _private_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="foothill-")


def _copy_in(folder: Path, name: str, contents: bytes) -> Path:
    copy = folder / name
    if not copy.exists() or copy.read_bytes() != contents:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as unfinished:
            unfinished.write(contents)
        os.replace(unfinished.name, copy)
        _cache.trim(_native.cache_size_limit())
    return copy


@functools.cache
def _load_toolkit() -> None:
    """A package knows the toolkit that built it, and would take from there any library that is not loaded."""
    for library in sorted((ROOT / "lib64").glob("*.so")):
        ctypes.CDLL(str(library))


def open_library(path: Path) -> ctypes.CDLL:
    """Loads a copy named by its contents, since the loader takes a rebuilt file for the one it has."""
    _load_toolkit()
    _native.check_library(os.fsencode(path))
    contents = path.read_bytes()
    name = f"{path.stem}.{hashlib.sha256(contents).hexdigest()[:24]}.so"
    cached = _cache.folder() / "loaded"
    _cache.hold(cached / name)  # for good, since a report reads source lines from the file
    try:
        copy = _copy_in(cached, name, contents)
    except OSError:  # the cache may be read-only
        copy = _copy_in(Path(_private_folder().name), name, contents)
    try:
        return ctypes.CDLL(str(copy))
    except OSError as error:
        raise Error(f"cannot load {path}: {error}", INVALID_FILE) from None


def address_of(library: ctypes.CDLL, function: str) -> int:
    return ctypes.cast(library[function], ctypes.c_void_p).value or 0

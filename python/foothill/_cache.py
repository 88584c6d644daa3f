"""The build cache. When it outgrows its limit, the entries that were used longest ago are removed.

An entry is a folder in builds/ or a file in loaded/. A process that uses one holds a shared lock on that
entry's byte of one lock file, so that no other process removes the entry meanwhile.
"""

import collections
import contextlib
import fcntl
import functools
import os
import shutil
import threading
import zlib
from collections.abc import Iterator
from pathlib import Path

FORMAT = "v1"

# A process's own locks do not exclude each other, so they are counted here.
_held: collections.Counter[Path] = collections.Counter()
_mutex = threading.Lock()
os.register_at_fork(before=_mutex.acquire, after_in_parent=_mutex.release, after_in_child=_mutex.release)


def folder() -> Path:
    if chosen := os.environ.get("FOOTHILL_CACHE_DIR"):
        return Path(chosen).absolute() / FORMAT
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "foothill" / FORMAT


@functools.cache
def _lock_file(cache: Path) -> int:
    """It stays open, since closing it would drop all of this process's locks."""
    cache.mkdir(parents=True, exist_ok=True)
    return os.open(cache / "in-use", os.O_RDWR | os.O_CREAT, 0o666)


def _lock(entry: Path, how: int) -> None:
    fcntl.lockf(_lock_file(entry.parents[1]), how, 1, zlib.crc32(os.fsencode(entry.name)))


def hold(entry: Path) -> None:
    with _mutex, contextlib.suppress(OSError):  # the cache may be read-only, and the entry new
        _held[entry] += 1
        _lock(entry, fcntl.LOCK_SH)
        os.utime(entry)


@contextlib.contextmanager
def in_use(entry: Path) -> Iterator[None]:
    hold(entry)
    try:
        yield
    finally:
        with _mutex, contextlib.suppress(OSError):
            _held[entry] -= 1
            if not _held[entry]:
                _lock(entry, fcntl.LOCK_UN)


def _remove_unless_used(entry: Path) -> bool:
    with _mutex, contextlib.suppress(OSError):
        if not _held[entry]:
            _lock(entry, fcntl.LOCK_EX | fcntl.LOCK_NB)
            try:
                shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
            finally:
                _lock(entry, fcntl.LOCK_UN)
            return True
    return False


def trim(limit: int) -> None:
    entries = []
    # Anything else is not ours, or is a copy that is still being written.
    digest = "[0-9a-f]" * 24
    for entry in (*folder().glob(f"builds/{digest}"), *folder().glob(f"loaded/*.{digest}.so")):
        with contextlib.suppress(OSError):  # another process may be changing it
            size = sum(path.lstat().st_size for path in (entry, *entry.rglob("*")))
            entries.append((entry.stat().st_mtime, size, entry))
    excess = sum(size for _, size, _ in entries) - limit
    for _, size, entry in sorted(entries):
        if excess > 0 and _remove_unless_used(entry):
            excess -= size

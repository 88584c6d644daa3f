"""The cache of builds from Python: when it rebuilds, how large it grows, and what a build shows."""

import multiprocessing
import os
import pty
import select
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import foothill


def value_of(source, **options):
    out = np.zeros(1, np.int32)
    foothill.compile(source, **options).get[1](out)
    return int(out[0])


@pytest.fixture
def compilations(folder, monkeypatch):
    """Counts how often the compiler preprocesses a source in order to compile it."""
    Path("get.cpp").write_text(
        '#include "value.h"\n__global__ __aicore__ void get(int32_t* out) { *out = Value(); }'
    )
    Path("value.h").write_text("inline int Value() { static int value = 1; return value; }")
    Path("compiler").write_text(
        '#!/bin/sh\ncase " $* " in *"/scan.ii "*) ;; *" -E "*) echo >> "$0.log";; esac\nexec c++ "$@"\n'
    )
    Path("compiler").chmod(0o755)
    monkeypatch.setenv("FOOTHILL_CXX", str(folder / "compiler"))
    return lambda: len(Path("compiler.log").read_text())


def test_the_cache_goes_by_contents(compilations):
    assert value_of("get.cpp") == 1
    os.utime("get.cpp")
    assert (value_of("get.cpp"), compilations()) == (1, 1)
    Path("value.h").write_text("inline int Value() { static int value = 2 + sizeof(TEXT); return value; }")
    assert (value_of("get.cpp", defines={"TEXT": '"a b"'}), compilations()) == (6, 2)
    assert value_of("get.cpp", flags=['-DTEXT="\\\\ \'"']) == 6


def test_the_cache_follows_what_an_include_finds(folder, monkeypatch):
    source = folder / "get.cpp"
    source.write_text('#include "value.h"\n__global__ __aicore__ void get(int32_t* out) { *out = VALUE; }')
    for number in (1, 2):
        Path(f"{number}/inc").mkdir(parents=True)
        Path(f"{number}/inc/value.h").write_text(f"#define VALUE {number}")
    for number in (1, 2):
        monkeypatch.chdir(folder / str(number))
        assert value_of(source, flags=["-Iinc"]) == number
    for number in (1, 2):
        monkeypatch.setenv("CPLUS_INCLUDE_PATH", str(folder / f"{number}/inc"))
        assert value_of(source) == number
    (folder / "value.h").write_text("#define VALUE 3")
    assert value_of(source) == 3


@pytest.mark.parametrize("pattern", ["*.so", "*"])
def test_a_damaged_cache_is_rebuilt(compilations, monkeypatch, pattern):
    monkeypatch.setenv("FOOTHILL_CACHE_DIR", "cache")
    command = [sys.executable, "-c", "import foothill; foothill.compile('get.cpp').get"]
    subprocess.run(command, check=True)
    for file in filter(Path.is_file, Path("cache").rglob(pattern)):
        os.truncate(file, file.stat().st_size // 4)
    subprocess.run(command, check=True)
    assert compilations() == 2


def test_a_cache_that_has_the_build_may_be_read_only(compilations, monkeypatch):
    monkeypatch.setenv("FOOTHILL_CACHE_DIR", "cache")
    command = [sys.executable, "-c", "import foothill; foothill.compile('get.cpp').get"]
    subprocess.run(command, check=True)
    shutil.rmtree("cache/v1/loaded")
    subprocess.run(["chmod", "-R", "a-w", "cache"], check=True)
    # Permissions bind root only without this capability.
    bound = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    result = subprocess.run([*bound, *command])
    subprocess.run(["chmod", "-R", "u+w", "cache"], check=True)
    assert (result.returncode, compilations(), Path("cache/v1/loaded").exists()) == (0, 1, False)


def test_processes_may_compile_one_file_at_once(compilations):
    with multiprocessing.get_context("fork").Pool(4) as workers:
        assert workers.map_async(value_of, ["get.cpp"] * 4, 1).get(120) == [1] * 4
    assert compilations() == 1


def build_elsewhere(name, then="", **options):
    """In a process of its own."""
    Path(name).write_text(f'__global__ void get(int* out) {{ *out = sizeof("{name}"); }}')
    return subprocess.Popen(
        [sys.executable, "-c", f"import foothill; foothill.compile('{name}'); {then}"], **options
    )


def cached_sources():
    """Of the builds, and of the loaded copies."""
    names = [path.name for path in Path().glob("*.cpp")]
    return [
        {
            name
            for path in Path("cache/v1").glob(pattern)
            for name in names
            if name.encode() in path.read_bytes()
        }
        for pattern in ("builds/*/libkernels.so", "loaded/*")
    ]


def cache_size():
    return sum(path.lstat().st_size for path in Path("cache/v1").glob("*/**/*"))


def test_the_cache_drops_what_was_used_longest_ago(folder, monkeypatch):
    monkeypatch.setenv("FOOTHILL_CACHE_DIR", "cache")
    assert [build_elsewhere(name).wait() for name in ("one.cpp", "two.cpp", "one.cpp")] == [0] * 3
    limit = cache_size() + 1000
    monkeypatch.setenv("FOOTHILL_CACHE_SIZE", str(limit))
    assert build_elsewhere("six.cpp").wait() == 0
    assert cached_sources() == [{"one.cpp", "six.cpp"}] * 2 and cache_size() <= limit


def test_the_cache_keeps_what_a_process_has_loaded(folder, monkeypatch):
    monkeypatch.setenv("FOOTHILL_CACHE_DIR", "cache")
    monkeypatch.setenv("FOOTHILL_CACHE_SIZE", "1K")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with build_elsewhere("one.cpp", "print(flush=True); open(0).read()", **pipes) as running:
        running.stdout.readline()
        others = [build_elsewhere(name) for name in ("two.cpp", "six.cpp")]
        assert [each.wait() for each in others] == [0, 0] and "one.cpp" in cached_sources()[1]
    Path("cache/v1/builds/notes.txt").write_text("not the cache's")
    assert build_elsewhere("ten.cpp").wait() == 0
    assert cached_sources() == [set(), {"ten.cpp"}] and Path("cache/v1/builds/notes.txt").exists()


def test_a_bad_size_is_refused_before_anything_is_written(compilations, monkeypatch):
    monkeypatch.setenv("FOOTHILL_CACHE_DIR", "cache")
    monkeypatch.setenv("FOOTHILL_CACHE_SIZE", "lots")
    with pytest.raises(foothill.Error, match='FOOTHILL_CACHE_SIZE is "lots", but must be a size'):
        foothill.compile("get.cpp")
    assert not Path("cache").exists()


def test_progress_is_shown_on_request_for_the_steps_that_run(compilations, monkeypatch, capfd):
    monkeypatch.setenv("FOOTHILL_PROGRESS", "1")
    foothill.compile("get.cpp")
    assert capfd.readouterr() == (
        "",
        f"foothill: building {Path('get.cpp').resolve()}\n[kernels 1/1] get.cpp\n",
    )
    foothill.compile("get.cpp")
    assert capfd.readouterr() == ("", "")


def test_a_long_build_shows_progress_on_a_terminal(compilations):
    Path("compiler").write_text(
        '#!/bin/sh\ncase " $* " in *" -E "*) until [ -e seen ]; do sleep 0.1; done;; esac\nexec c++ "$@"\n'
    )
    screen, terminal = pty.openpty()
    with build_elsewhere("one.cpp", stderr=terminal) as build, open(screen) as lines:
        os.close(terminal)
        was_shown = select.select([lines], [], [], 60)[0]
        Path("seen").touch()
        assert was_shown and lines.readline().startswith("foothill: building ") and build.wait() == 0

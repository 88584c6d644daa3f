"""What `foothill info` finds wrong with an installation."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import foothill


def problems(*before, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("ASCEND_")}
    environment |= {name: str(value) for name, value in variables.items()}
    plain, strict = (
        subprocess.run(
            [*before, "foothill", "info", *options], env=environment, capture_output=True, text=True
        )
        for options in ([], ["--strict"])
    )
    found = [line.split(None, 1)[1] for line in plain.stdout.splitlines() if line.startswith("problem:")]
    assert (plain.returncode, strict.returncode) == (0, 1 if found else 0), plain.stderr
    return found


def test_a_sound_installation_has_no_problem():
    assert problems() == problems("foothill", "run") == []
    output = subprocess.check_output([sys.executable, "-m", "foothill", "info"], text=True)
    assert f"python:           {sys.executable}\ntorch:            2.13." in output


def test_the_own_toolkit_under_another_name_is_no_other_cann(folder):
    Path("latest").symlink_to(foothill.ROOT)
    assert problems(ASCEND_HOME_PATH=f"{folder}/latest/", LD_LIBRARY_PATH=folder / "latest/lib64") == []


def test_another_cann_is_named_and_does_not_break_the_command(folder):
    for name in ("lib64/libascendcl.so", "lib64/libopapi.so", "lib64/libnnopbase.so", "bin/ccec"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("no library")
    home, libraries, tools = problems(
        ASCEND_HOME_PATH=folder,
        ASCEND_TOOLKIT_HOME=folder,
        LD_LIBRARY_PATH=folder / "lib64",
        PATH=f"{os.environ['PATH']}:{folder}/bin",
    )
    assert f"another CANN at {folder} (ASCEND_TOOLKIT_HOME, ASCEND_HOME_PATH)" in home
    assert libraries.startswith(f"LD_LIBRARY_PATH has libascendcl.so of another CANN, in {folder}/lib64;")
    assert tools.startswith(f"PATH has ccec of another CANN, in {folder}/bin;")


@pytest.mark.parametrize(
    ("compiler", "words"),
    [
        ("no-such-g++", 'cannot run "no-such-g++": No such file or directory; install a C++ compiler'),
        ("false", '"false" cannot compile C++17; install a C++ compiler'),
        ("g++ -U__GNUC__ -D__GNUC__=8", "is too old: Foothill needs GCC 9 or Clang 11"),
    ],
)
def test_an_unusable_compiler_is_named_by_every_build(compiler, words, folder, checkout, monkeypatch):
    (found,) = problems(FOOTHILL_CXX=compiler)
    assert words in found
    monkeypatch.setenv("FOOTHILL_CXX", compiler)
    source = checkout / "examples" / "add.cpp"
    for command in (["cc", "-c", source], ["build", checkout / "examples" / "baddbmm_op", "-o", "out"]):
        result = subprocess.run(["foothill", *command], capture_output=True, text=True)
        assert result.returncode == 1 and words in result.stderr.splitlines()[-1]
    with pytest.raises(foothill.CompileError) as caught:
        foothill.compile(source)
    assert words in str(caught.value)


def test_a_compiler_must_link_and_have_binutils(folder):
    (found,) = problems(FOOTHILL_CXX="gcc")
    assert '"gcc" cannot link a C++ program to this toolkit' in found
    Path("objcopy").write_text("#!/bin/sh\nexit 127")
    Path("objcopy").chmod(0o755)
    assert problems(PATH=f"{folder}:{os.environ['PATH']}") == [
        "kernels and operators cannot be built: there is no objcopy; install binutils"
    ]


def test_a_python_that_was_named_must_run():
    result = subprocess.run(
        ["foothill", "info", "--strict", "--python", "no-such"], capture_output=True, text=True
    )
    assert result.returncode == 1 and '"no-such" does not run' in result.stdout


@pytest.mark.parametrize(
    ("torch", "torch_npu", "words"),
    [
        ("2.13.1+cpu", "2.13.0.post1", None),
        ("2.1.0", "2.13.0", "torch_npu 2.13.0 needs torch 2.13, but torch 2.1.0 is installed"),
        ("2.6.0", "2.6.0rc1", "made for torch_npu 2.13, and 2.6.0rc1 may not load or run"),
    ],
)
def test_torch_and_torch_npu_must_match(torch, torch_npu, words, folder):
    for name, version in (("torch", torch), ("torch_npu", torch_npu)):
        Path(f"site/{name}-{version}.dist-info").mkdir(parents=True)
        Path(f"site/{name}-{version}.dist-info/METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    Path("email.py").write_text("raise SystemExit('a file of the user ran')")
    assert [words in each for each in problems(PYTHONPATH=folder / "site")] == ([True] if words else [])

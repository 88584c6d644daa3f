"""`./dev compilers`: the oldest compilers that the manual names work, and older ones are refused."""

import os
import subprocess
import sys

import conda_forge
import pytest
from conda_forge import CHECKOUT

RELEASE = CHECKOUT / "build" / "release"
FOOTHILL = RELEASE / "bin" / "foothill"


def compiler(name):
    """Each Clang has the C++ library of the oldest GCC for the same job."""
    kind, version = name.split("-")
    return (
        conda_forge.gcc(version)
        if kind == "gcc"
        else conda_forge.clang(version, "11.1" if version == "14" else "9.3")
    )


def run(*command, cwd=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        command, cwd=cwd, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout[-5000:]
    return result.stdout


@pytest.fixture(scope="module")
def portable_foothill(tmp_path_factory):
    """The wheel's command. An old compiler cannot link to libraries that were built for this system."""
    folder = tmp_path_factory.mktemp("wheel")
    succeed(sys.executable, "-m", "pip", "install", "--target", folder, *CHECKOUT.glob("build/dist/*.whl"))
    return folder / "foothill/toolkit/bin/foothill"


@pytest.mark.parametrize("name", ["gcc-9.3", "clang-11"])
def test_all_kernel_tests_pass(name, tmp_path):
    headers = tmp_path / "include"
    headers.mkdir()
    for library in ("gtest", "gmock"):
        (headers / library).symlink_to(f"/usr/include/{library}")
    compile_all = ["-fPIC", f"-I{CHECKOUT}/tests", f"-I{headers}", "-c", RELEASE / "tests/other.cc"]
    succeed(FOOTHILL, "cc", *compile_all, "-o", tmp_path / "all.o", FOOTHILL_CXX=compiler(name))
    support = [RELEASE / "tests/libtest_support.a", "-lgtest"]
    succeed(FOOTHILL, "cc", tmp_path / "all.o", *support, "-o", tmp_path / "all")
    assert "[  PASSED  ]" in succeed(
        tmp_path / "all", "--gtest_filter=-Timeout.*:Stall.*", FOOTHILL_DEVICES=2
    )


@pytest.mark.parametrize("name", ["gcc-9.3", "clang-11"])
@pytest.mark.parametrize("project", ["baddbmm_op", "new"])
def test_an_operator_builds_and_passes_under_checking(name, project, portable_foothill, tmp_path):
    succeed(portable_foothill, "new", tmp_path / "my_op")
    folder = tmp_path / "my_op" if project == "new" else CHECKOUT / "examples" / project
    succeed(portable_foothill, "test", "--check", folder, "-o", tmp_path / "out", FOOTHILL_CXX=compiler(name))


def test_constants_have_the_same_bits_without_a_builtin_bit_cast():
    source = CHECKOUT / "tests/compilers/constants.cc"
    for each in (compiler("gcc-9.3"), compiler("gcc-10.4"), "c++"):
        succeed(each, "-std=c++17", "-fsyntax-only", f"-I{CHECKOUT}/include", source)


@pytest.mark.parametrize("name", ["gcc-7.5", "gcc-8.5", "clang-10"])
def test_an_older_compiler_of_kernels_is_refused(name, tmp_path):
    result = run(
        FOOTHILL, "cc", "-c", CHECKOUT / "examples/add.cpp", cwd=tmp_path, FOOTHILL_CXX=compiler(name)
    )
    assert result.returncode == 1 and "is too old: Foothill needs GCC 9 or Clang 11" in result.stdout


def configure(name, build):
    cxx = compiler(name)
    c = cxx.with_name(cxx.name.replace("g++", "gcc") if name.startswith("gcc") else "clang")
    options = [*conda_forge.dependency_options(), "-DFOOTHILL_BUILD_EXAMPLES=OFF"]
    # In GCC 11.1's package the link to libstdc++.so is broken, and the linker would take the static one.
    options += [f"-DCMAKE_{kind}_LINKER_FLAGS=-L{cxx.parents[1]}/lib" for kind in ("EXE", "SHARED")]
    return run("cmake", "-G", "Ninja", "-S", CHECKOUT, "-B", build, *options, CC=c, CXX=cxx)


def run_api_tests(root):
    """The usual build's test programs, on the libraries of another toolkit root."""
    settings = {"LD_LIBRARY_PATH": root / "lib64", "FOOTHILL_DEVICES": 2, "FOOTHILL_DEVICE_MEMORY": "1G"}
    assert f"{root}/lib64/libfoothill_core.so" in succeed("ldd", RELEASE / "tests/ops_test", **settings)
    for program in ("runtime", "opbase", "ops", "ascendc"):
        left_out = "--gtest_filter=-Large.*:Timeout.*:Stall.*:Blocking.*:Fork.*"
        assert "[  PASSED  ]" in succeed(RELEASE / f"tests/{program}_test", left_out, **settings)


@pytest.mark.parametrize("name", ["gcc-11.1", "clang-14"])
def test_foothill_builds_and_passes_the_tests_of_its_api(name):
    build = CHECKOUT / "build" / name
    configured = configure(name, build)
    assert configured.returncode == 0, configured.stdout
    succeed("cmake", "--build", build)
    run_api_tests(build)


def test_the_wheel_passes_them_too(portable_foothill):
    run_api_tests(portable_foothill.parents[1])


def test_an_older_compiler_of_foothill_is_refused(tmp_path):
    result = configure("gcc-10.4", tmp_path)
    assert result.returncode != 0 and "Building Foothill needs GCC 11 or Clang 14" in result.stdout

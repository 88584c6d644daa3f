"""Compilers and system libraries from conda-forge, which reach further back than a distribution's."""

import platform
import shutil
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SUBDIR = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}[platform.machine()]
TRIPLE = f"{platform.machine()}-conda-linux-gnu"
OLDEST_GLIBC = "2.28"
HEADER_LIBRARIES = ("libhwy=1.4.0", "eigen=3.4.0", "nlohmann_json=3.11.3", "cli11=2.4.2")


def prefix_with(name: str, *arguments: str) -> Path:
    """The folder build/conda/NAME, with these packages in it."""
    prefix = CHECKOUT / "build" / "conda" / name
    stamp = prefix / "requirements"
    if not stamp.exists() or stamp.read_text() != " ".join(arguments):
        print(f"installing {' '.join(arguments)} into {prefix}", flush=True)
        shutil.rmtree(prefix, ignore_errors=True)
        options = ["--quiet", "--yes", "--override-channels", "--channel", "conda-forge"]
        subprocess.run(["micromamba", "create", *options, "--prefix", prefix, *arguments], check=True)
        stamp.write_text(" ".join(arguments))
    return prefix


def gcc(version: str) -> Path:
    """Its g++, which builds against the oldest C library."""
    packages = f"gxx_impl_{SUBDIR}={version}", f"sysroot_{SUBDIR}={OLDEST_GLIBC}"
    return prefix_with(f"gcc-{version}", *packages) / "bin" / f"{TRIPLE}-g++"


def clang(version: str, gcc_version: str) -> Path:
    """Its clang++, with the C++ library of that GCC."""
    packages = f"clangxx={version}", f"gxx_impl_{SUBDIR}={gcc_version}", f"sysroot_{SUBDIR}={OLDEST_GLIBC}"
    return prefix_with(f"clang-{version}", *packages) / "bin" / "clang++"


def header_libraries() -> Path:
    return prefix_with("headers", "--no-deps", *HEADER_LIBRARIES)


def libbacktrace() -> Path:
    """conda-forge's GCC has none. The system's is plain C, and links to an older C library too."""
    return Path(subprocess.check_output(["g++", "-print-file-name=libbacktrace.a"], text=True).strip())


def dependency_options() -> list[str]:
    """For CMake, to build Foothill with one of these compilers, which do not see the system's headers."""
    return [
        f"-DCMAKE_INCLUDE_PATH={header_libraries()}/include",
        f"-Dlibbacktrace_LIBRARY={libbacktrace()}",
        f"-Dlibbacktrace_HEADER={libbacktrace().parent}/include/backtrace.h",
        # conda-forge has no Gloo, and the system's needs the system's C library.
        "-DFOOTHILL_GLOO=OFF",
    ]


def oldest_cxx_runtime() -> Path:
    """The folder of a libstdc++ and a libgcc_s that have only the symbols which manylinux_2_28 allows."""
    return prefix_with("cxx-runtime", "--no-deps", "libstdcxx-ng=7.5.0", "libgcc-ng=7.5.0") / "lib"

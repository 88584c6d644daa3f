"""Builds the sdist and the manylinux wheel of this machine's architecture, into build/dist."""

import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import conda_forge
from conda_forge import CHECKOUT

PLATFORM = f"manylinux_{conda_forge.OLDEST_GLIBC.replace('.', '_')}_{platform.machine()}"
LARGEST_WHEEL = 20_000_000
# The benchmark's figures come from this major version.
GCC_VERSION = "12.4"
WORK = CHECKOUT / "build" / "portable"
DIST = CHECKOUT / "build" / "dist"


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def link_against_oldest_runtime(compiler: Path) -> str:
    """Returns a flag that links to an old libstdc++, and copies in only what that one lacks.

    A wholly static libstdc++ would not do: exceptions cross between our libraries, users' operators and
    nanobind's back end, so a process must have one C++ runtime.
    """
    folder, old = WORK / "runtime", conda_forge.oldest_cxx_runtime()
    folder.mkdir(parents=True)
    newer_parts = output_of(compiler, "-print-file-name=libstdc++.a")
    (folder / "libstdc++.so").write_text(f'INPUT("{old}/libstdc++.so.6" "{newer_parts}")\n')
    (folder / "libgcc_s.so").write_text(f'GROUP("{old}/libgcc_s.so.1" -lgcc)\n')
    # The built-in specs. Those of conda-forge would put their own folder into each run path.
    (folder / "specs").write_text(output_of(compiler, "-dumpspecs") + "\n\n")
    return f"-B{folder}"


def gather_licenses() -> Path:
    """Of the libraries that are compiled into the wheel."""
    folder = WORK / "licenses"
    for record in conda_forge.header_libraries().glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        shutil.copytree(Path(package["extracted_package_dir"], "info", "licenses"), folder / package["name"])
    (notice,) = (
        file for file in metadata.files("nanobind") or () if file.parts[-2:] == ("licenses", "LICENSE")
    )
    (folder / "nanobind").write_text(notice.read_text())
    header = conda_forge.libbacktrace().with_name("include") / "backtrace.h"
    (folder / "libbacktrace").write_text(header.read_text().partition("*/")[0])
    return folder


def build_settings() -> dict[str, str]:
    compiler = conda_forge.gcc(GCC_VERSION)
    runtime = link_against_oldest_runtime(compiler)
    options = [*conda_forge.dependency_options(), f"-DFOOTHILL_THIRD_PARTY_LICENSES={gather_licenses()}"]
    # A symbol that the old libraries lack must fail here, and not on a user's machine.
    options.append("-DCMAKE_SHARED_LINKER_FLAGS_RELEASE=-Wl,-z,defs")
    return {
        "CC": str(compiler.with_name(f"{conda_forge.TRIPLE}-gcc")),
        "CXX": str(compiler),
        "CFLAGS": "",
        "CXXFLAGS": "",
        "LDFLAGS": shlex.join([runtime, "-s"]),
        "CMAKE_ARGS": shlex.join(options),
        # With these, ccache knows the objects of an earlier run.
        "TMPDIR": str(WORK),
        "CCACHE_BASEDIR": str(WORK),
        "SKBUILD_BUILD_DIR": "build/wheel",
    }


def main() -> None:
    for folder in (WORK, DIST):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    environment = {**os.environ, **build_settings()}
    subprocess.run([sys.executable, "-m", "build", "--outdir", WORK, CHECKOUT], env=environment, check=True)
    (built,), (sdist,) = WORK.glob("*.whl"), WORK.glob("*.tar.gz")
    shutil.move(sdist, DIST)
    repair = ["repair", "--plat", PLATFORM, "--only-plat", "--wheel-dir", str(DIST), str(built)]
    subprocess.run([sys.executable, "-m", "auditwheel", *repair], check=True)
    (wheel,) = DIST.glob("*.whl")
    subprocess.run([sys.executable, "-m", "abi3audit", "--strict", "--summary", wheel], check=True)
    if wheel.stat().st_size > LARGEST_WHEEL:
        sys.exit(f"{wheel} is larger than {LARGEST_WHEEL} bytes")
    print(f"{wheel.relative_to(CHECKOUT)}: {wheel.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()

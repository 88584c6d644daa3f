"""Installs Foothill in each of the three ways, outside the checkout, and uses it there.

The install from git sees committed work only.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
# Nothing may be found through the caller's own settings.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("ASCEND_", "FOOTHILL_")) and name not in ("PYTHONPATH", "LD_LIBRARY_PATH")
}


def run(folder: Path, *command: str | Path) -> None:
    subprocess.run(
        command, cwd=folder, env={**ENVIRONMENT, "FOOTHILL_CACHE_DIR": str(folder / "cache")}, check=True
    )


def environment(folder: Path, *requirements: str | Path) -> Path:
    """Returns its Python."""
    run(folder.parent, sys.executable, "-m", "venv", folder)
    run(folder, folder / "bin" / "pip", "install", "--quiet", *requirements)
    return folder / "bin" / "python"


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="foothill-release-") as name:
        scratch = Path(name)
        # With these, ccache lets the three builds share their objects.
        ENVIRONMENT.update(TMPDIR=name, CCACHE_BASEDIR=name, SKBUILD_BUILD_DIR="build/wheel")
        print("release-check: building the sdist, and the wheel from it", flush=True)
        run(
            scratch,
            environment(scratch / "builder", "build"),
            "-m",
            "build",
            "--outdir",
            scratch / "dist",
            CHECKOUT,
        )
        wheel, sdist = next(scratch.glob("dist/*.whl")), next(scratch.glob("dist/*.tar.gz"))
        for way, source in (
            ("wheel", str(wheel)),
            ("sdist", str(sdist)),
            ("git", f"git+{CHECKOUT.as_uri()}"),
        ):
            print(f"release-check: installing from the {way}", flush=True)
            python = environment(scratch / way, source, "numpy", "pytest")
            ENVIRONMENT["FOOTHILL_WHEEL"] = str(wheel)
            run(
                scratch / way, python, "-m", "pytest", "-q", CHECKOUT / "tests" / "python" / "test_install.py"
            )
    print("release-check: the wheel, the sdist and the install from git all work")


if __name__ == "__main__":
    main()

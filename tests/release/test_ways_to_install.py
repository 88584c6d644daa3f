"""An install from git sees committed work only."""

import os
import subprocess
import sys
from pathlib import Path

import conda_forge
import pytest
from conda_forge import CHECKOUT

from docs.pages import follow

TESTS = CHECKOUT / "tests"


def run_tests(*words, before=()):
    subprocess.run([*before, "python", "-m", "pytest", "-q", *words], check=True)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_c_a_kernel_and_a_model_on_torch_npu_run(way, wheel, activate):
    # Older versions of pip want a host in a git URL.
    source = (
        wheel.as_uri() if way == "wheel" else CHECKOUT.as_uri().replace("file://", "git+file://localhost")
    )
    activate(sys.executable, f"foothill[torch] @ {source}", "numpy", "pytest")
    subprocess.run(["foothill", "info", "--strict"], check=True)
    run_tests(TESTS / "python/test_install.py")
    run_tests(TESTS / "python/docs/test_guides.py", "-k", "walk_through")


@pytest.mark.parametrize("version", ["3.10", "3.14"])
def test_the_one_wheel_serves_the_oldest_and_a_new_python(version, wheel, activate):
    python = conda_forge.prefix_with(f"python-{version}", f"python={version}") / "bin/python"
    activate(python, wheel, "numpy", "pytest")
    run_tests(TESTS / "python/test_install.py")


def test_the_readme_works_when_pasted(monkeypatch):
    """But for `./dev demo` and `./dev test`, which `./dev bare-root` runs."""
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, "foothill"], check=True)
    monkeypatch.chdir("foothill")
    outputs = follow(Path("README.md"), skip=("./dev demo", "./dev test"))
    assert "Successfully installed" in outputs[0]


def test_the_wheel_runs_on_the_oldest_c_and_cxx_libraries(wheel, activate, monkeypatch):
    activate(sys.executable, wheel)
    root = subprocess.check_output(["foothill", "env", "--prefix"], text=True).strip()
    compiler = conda_forge.gcc("9.3")
    sysroot = Path(subprocess.check_output([compiler, "-print-sysroot"], text=True).strip())
    monkeypatch.setenv("FOOTHILL_CXX", str(compiler))
    examples = CHECKOUT / "examples"
    for source in ("baddbmm.c", "elementwise.cpp"):
        # With this, the compiler's own libstdc++ comes after the folders below.
        flags = ["-O2", "-Wl,--enable-new-dtags"]
        subprocess.run(["foothill", "cc", *flags, examples / source, "-o", Path(source).stem], check=True)

    def run(*command, **variables):
        (loader,) = sysroot.glob("lib64/ld-linux*")
        path = f"{conda_forge.oldest_cxx_runtime()}:{sysroot}/lib64:{sysroot}/usr/lib64"
        words = [loader, "--inhibit-cache", "--library-path", path, *command]
        # Every symbol is looked up at once, and not only those that these programs reach.
        environment = os.environ | {"LD_BIND_NOW": "1"} | variables
        return subprocess.check_output(words, env=environment, text=True, stderr=subprocess.STDOUT)

    loaded = run("--list", "./elementwise")
    assert (
        f"{sysroot}/lib64/libc.so.6" in loaded and f"{conda_forge.oldest_cxx_runtime()}/libstdc++" in loaded
    )
    every_library = " ".join(map(str, Path(root).glob("lib64/*.so")))
    assert run("./baddbmm", LD_PRELOAD=every_library).startswith("Baddbmm: 6 8.2")
    assert run("./elementwise", FOOTHILL_CHECK="strict") == run("./elementwise")

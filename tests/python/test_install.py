"""What an install must do. It needs no PyTorch, since the release check runs it too."""

import re
import shutil
import subprocess
import sys
import zlib
from importlib import metadata

import numpy as np

import foothill


def shell(command):
    return subprocess.run(["sh", "-ec", command], check=True, stdout=subprocess.PIPE, text=True).stdout


def test_baddbmm():
    addend = np.arange(8, dtype=np.float32).reshape(1, 2, 4)
    a = np.float32([[[1, 1, 1], [2, 2, 2]]])
    b = np.float32([[[1, 1, 1, 2], [2, 2, 3, 3], [3, 4, 4, 4]]])
    out = np.empty_like(addend)
    foothill.aclnn.Baddbmm(addend, a, b, 1.2, 1.0, out, 0)
    np.testing.assert_allclose(out.ravel(), [6, 8.2, 10.4, 12.6, 16.8, 20, 23.2, 26.4], rtol=1e-6)


def test_a_kernel_compiles_and_runs(folder, checkout):
    x, y, z = np.float32([1, 2, 3]), np.float32([10, 20, 30]), np.zeros(3, np.float32)
    foothill.compile(shutil.copy(checkout / "examples" / "add.cpp", folder)).add_custom[2](x, y, z, 3)
    assert z.tolist() == [11, 22, 33]


def test_baddbmm_from_c(folder, checkout):
    shutil.copy(checkout / "examples" / "baddbmm.c", folder)
    output = shell(
        'eval "$(foothill env)"; P=$ASCEND_TOOLKIT_HOME; '
        'cc baddbmm.c -I"$P/include" -L"$P/lib64" -lascendcl -lnnopbase -lopapi; ./a.out'
    )
    assert output == "Baddbmm: 6 8.2 10.4 12.6 16.8 20 23.2 26.4\n"


def test_a_cann_program_builds_against_the_root(folder, checkout):
    shutil.copy(checkout / "examples" / "ones_like.cc", folder)
    assert shell("foothill env --prefix") == f"{foothill.ROOT}\n"
    output = shell(
        'eval "$(foothill env)"; P=$ASCEND_TOOLKIT_HOME; '
        'c++ ones_like.cc -I"$P/include" -L"$P/lib64" -lascendcl -lnnopbase -lopapi; ./a.out'
    )
    assert output == "OnesLike: 2048 of 2048 elements are 1\n"


def test_a_new_operator_builds_with_cmake_too(folder):
    output = shell(
        'eval "$(foothill env)"; foothill new my_op; cmake -S my_op -B out; '
        "cmake --build out; out/my_op_example"
    )
    assert output.endswith("MyOp: 6 12 18 24\n")


def test_the_wheel_is_small_and_needs_only_the_runtimes():
    packed = (zlib.compress(file.read_binary()) for file in metadata.files("foothill"))
    assert sum(map(len, packed)) < 20e6
    binaries = [*foothill.ROOT.parent.rglob("*.so"), foothill.ROOT / "bin" / "foothill"]
    binaries = [each for each in binaries if each.name != "libfoothill_gloo.so"]  # nothing needs this module
    dynamic = subprocess.check_output(["readelf", "--dynamic", *binaries], text=True)
    needed = set(re.findall(r"Shared library: \[(.*)\]", dynamic)) - {binary.name for binary in binaries}
    assert "libc.so.6" in needed
    assert all(
        re.match(r"(libc|libm|libdl|libpthread|libstdc\+\+|libgcc_s)\.so|ld-linux", name) for name in needed
    )


def test_importing_brings_in_no_framework():
    program = "import sys, foothill; foothill.aclnn.Add; "
    program += "print({'torch', 'numpy'} & set(sys.modules), foothill.__version__)"
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True)
        == f"set() {shell('foothill --version')}"
    )


def test_the_stubs_have_every_operator():
    stubs = (foothill.ROOT.parent / "aclnn.pyi").read_text()
    compile(stubs, "aclnn.pyi", "exec")
    assert sorted(re.findall(r"^def (\w+)\(", stubs, re.MULTILINE)) == dir(foothill.aclnn)
    assert (foothill.ROOT.parent / "py.typed").exists()


def test_npu_smi_tells_a_build_the_chip():
    table = shell(
        'eval "$(foothill env)"; FOOTHILL_SOC=Ascend310P3 FOOTHILL_DEVICES=2 npu-smi info'
    ).splitlines()
    assert [line.split()[1:3] for line in table[6:8]] == [["0", "310P3"], ["1", "310P3"]]
    assert "simulated" in table[1]

"""foothill.compile and foothill.load."""

import ctypes
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import torch

import foothill

KERNELS = """\ufeff// 核函数\r
#include "kernel_operator.h"\r
using namespace AscendC;
struct Pair { int32_t first; float second; };

extern "C" __global__ __aicore__ void copy(GM_ADDR x, GM_ADDR out, uint32_t reads, uint32_t writes) {
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 1024);
  GlobalTensor<float> source, target;
  source.SetGlobalBuffer((__gm__ float*)x);
  target.SetGlobalBuffer((__gm__ float*)out);
  DataCopy(buffer.Get<float>(), source, reads);
  DataCopy(target, buffer.Get<float>(), writes);
}

namespace inner {
__global__ void show(double* out, int8_t a, uint64_t b, half c, double d, bool e, Pair f, const Pair* g) {
  const double values[] = {double(a), double(b), c, d, double(e), f.first + f.second, g ? g->second : -1};
  for (int at = 0; at < 7; ++at) out[at] = values[at];
}
}

extern "C" __global__ __aicore__ void handshake(volatile int32_t* flags) {
  flags[0] = 1;
  while (flags[1] == 0) {}
}

extern "C" __global__ __aicore__ void crash() { *(volatile int*)8 = 1; }
"""


class Pair(ctypes.Structure):
    _fields_ = (("first", ctypes.c_int32), ("second", ctypes.c_float))


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    source = tmp_path_factory.mktemp("my 算子") / "kernels.cpp"
    source.write_bytes(KERNELS.encode())
    return foothill.compile(source)


def test_every_kind_of_argument(kernels):
    out = torch.zeros(7, dtype=torch.float64)
    kernels.show[1](out, -128, 2**63, 0.5, 0.1, True, Pair(3, 0.25), Pair(0, 7))
    assert out.tolist() == [-128, 2**63, 0.5, 0.1, 1, 3.25, 7]
    record = np.array((1, 2), [("first", "i4"), ("second", "f4")])
    kernels.show[1](out, np.int8(1), 2, 3, 4, e=False, g=None, f=record)
    assert out.tolist() == [1, 2, 3, 4, 0, 3, -1]


def test_a_copy_off_the_end_is_an_exception_and_writes_nothing(kernels):
    whole, x = np.zeros(32, np.float32), np.ones(16, np.float32)
    with pytest.raises(
        foothill.Error, match=r"kernels.cpp:14.*bytes 0 to 64 of the array out, which has 60;.*to_device"
    ) as caught:
        kernels.copy[1](x, whole[:15], 16, 16)
    assert caught.value.code == 507035
    with pytest.raises(foothill.Error, match=r"kernels.cpp:13.*the array x, which has 0"):
        kernels.copy[1](x[:0], whole, 8, 8)
    assert not whole.any()
    kernels.copy[4](x, whole[16:], 16, 16)
    assert whole.tolist() == [0] * 16 + [1] * 16


@pytest.mark.parametrize("x", [np.float32([1, 2, 3]), torch.tensor([1.0, 2, 3])])
def test_device_memory_has_the_padding(kernels, x):
    out = foothill.to_device(x * 0)
    kernels.copy[1](foothill.to_device(x), out, 8, 8)
    assert type(out) is type(x) and out.tolist() == [1, 2, 3]
    with pytest.raises(foothill.Error, match="device allocation of 12 bytes"):
        kernels.copy[1](out, out, 64, 8)


def test_bad_launches(kernels):
    x, doubles = np.ones(16, np.float32), np.zeros(7)
    for call, error, text in [
        (lambda: kernels.copy(x, x, 8, 8), TypeError, r"copy\[blocks\]\(x, out, reads, writes\)"),
        (lambda: kernels.copy[1](x, x, 8), TypeError, "takes 4 arguments"),
        (lambda: kernels.copy[0](x, x, 8, 8), foothill.Error, "blockDim is 0"),
        (lambda: kernels.copy[-1](x, x, 8, 8), ValueError, "does not fit in uint32_t"),
        (lambda: kernels.copy[1](x, 5, 8, 8), TypeError, "out must be an array"),
        (lambda: kernels.copy[1](x, x, 8.0, 8), TypeError, "reads must be an integer"),
        (lambda: kernels.copy[1](x[::2], x, 8, 8), ValueError, "x is not contiguous"),
        (lambda: kernels.copy[1](x, bytes(64), 8, 8), foothill.Error, "the array out, which is read-only"),
        (lambda: kernels.copy[1](x, None, 8, 8), foothill.Error, "is null"),
        (lambda: kernels.show[1](x, 0, 0, 0, 0, 0, Pair(), None), TypeError, "pointer to float64"),
        (lambda: kernels.show[1](doubles, 0, 0, 0, 0, 0, bytes(4), None), ValueError, "struct has 8"),
        (lambda: kernels.crash[2](), foothill.Error, "kernels.cpp:29"),
        (lambda: kernels.missing, AttributeError, "copy, inner::show, handshake, crash"),
    ]:
        with pytest.raises(error, match=text):
            call()
        kernels.copy[1](x, x, 8, 8)


def test_python_runs_while_a_kernel_does(kernels):
    flags = np.zeros(2, np.int32)
    launch = threading.Thread(target=kernels.handshake[1], args=[flags])
    launch.start()
    while flags[0] == 0 and launch.is_alive():
        pass
    was_running = launch.is_alive()
    flags[1] = 1
    launch.join()
    assert was_running


def test_kernels_of_two_namespaces_and_of_a_second_source(folder):
    kernel = "__global__ void {}(int* out) {{ *out = {}; }}"
    prelude = '#include "kernel_operator.h"\n'
    first, second = kernel.format("get", 1), kernel.format("get", 2)
    Path("one.cpp").write_text(f"{prelude}namespace a {{ {first} }}\nnamespace b::c {{ {second} }}")
    Path("two.cpp").write_text(prelude + kernel.format("other", 3))
    kernels, out = foothill.compile("one.cpp", flags=["two.cpp"]), np.zeros(3, np.int32)
    for at, each in enumerate([kernels["a::get"], kernels["b::c::get"], kernels.other]):
        each[1](out[at:])
    assert out.tolist() == [1, 2, 3]
    with pytest.raises(AttributeError, match="several kernels are named get"):
        kernels.get[1](out)


def test_a_fault_is_an_exception_whatever_handlers_come_and_go(folder):
    Path("k.cpp").write_text(KERNELS)
    script = """import ctypes, faulthandler, foothill, signal
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
kernels = foothill.compile("k.cpp")
for change in [int, faulthandler.enable, faulthandler.disable] * 6 + [faulthandler.enable]:
    change()
    try:
        kernels.crash[1]()
    except foothill.Error:
        print(end="x", flush=True)
try:
    foothill.compile("k.cpp", flags=["-Dcopy=1"])
except foothill.CompileError:
    print(end="!", flush=True)
ctypes.string_at(8)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=300)
    assert (result.returncode, result.stdout) == (-signal.SIGSEGV, "x" * 19 + "!")
    assert result.stderr.count("Fatal Python error") == 1
    assert "failed" not in result.stderr


def test_what_does_not_compile(folder):
    Path("bad.cpp").write_text('#include "kernel_operator.h"\n__global__ void bad() { nonsense(); }')
    with pytest.raises(foothill.CompileError, match=r"bad.cpp:2:.*nonsense"):
        foothill.compile("bad.cpp")
    Path("none.cpp").write_text("template <class T> __global__ void generic(T) {}")
    with pytest.raises(foothill.CompileError, match="no __global__ function"):
        foothill.compile("none.cpp")
    with pytest.raises(FileNotFoundError):
        foothill.compile("missing.cpp")
    with pytest.raises(foothill.CompileError, match="has no op_host"):
        foothill.load(".")


def test_a_project_loads_and_reloads(folder):
    subprocess.run([sys.executable, "-m", "foothill", "new", "my_op"], check=True)
    x, y, out = torch.randn(50, 70), torch.randn(70, 50).T, torch.zeros(70, 50).T
    first = foothill.load("my_op")
    kernel = Path("my_op/op_kernel/my_op.cpp")
    kernel.write_text(kernel.read_text().replace("AscendC::Add(", "AscendC::Sub("))
    foothill.load("my_op").MyOp(x, y, 0.5, out)
    torch.testing.assert_close(out, x - 0.5 * y)
    first.MyOp(x, y, alpha=0.5, out=out)
    torch.testing.assert_close(out, x + 0.5 * y)
    with pytest.raises(foothill.Error, match="must have the same shape") as caught:
        first.MyOp(x, y[1:], 1, out)
    assert caught.value.code == 561001
    with pytest.raises(ValueError, match="out is read-only"):
        first.MyOp(x, y, 1, np.broadcast_to(np.ones((50, 70), np.float32), (50, 70)))

    # What is left out comes from the definition.
    torch.testing.assert_close(first.MyOp(x, y), x + y)
    halves = first.MyOp(np.float16([[1], [2]]), np.float16([[4], [8]]), alpha=0.25)
    assert (type(halves), halves.dtype, halves.tolist()) == (np.ndarray, np.float16, [[2], [4]])
    assert first.MyOp(x[:0], y[:0]).shape == (0, 70)
    assert first.MyOp(x, y, out=out) is None
    torch.testing.assert_close(out, x + y)
    with pytest.raises(foothill.Error, match="x and y must have the same shape"):
        first.MyOp(x, y[1:])
    with pytest.raises(foothill.Error, match="MyOp takes only"):
        first.MyOp(x.int(), y)
    for arguments, named, cause in [
        ((x,), {}, "needs y"),
        ((x, y), {"x": x}, "was given x twice"),
        ((x, y), {"beta": 1}, "has no parameter beta; it has x, y, alpha, out"),
        ((x, y, 1, out, 0), {}, "takes 4 arguments"),
    ]:
        with pytest.raises(TypeError, match=cause):
            first.MyOp(*arguments, **named)


def test_a_built_package_with_every_kind_of_parameter(folder, checkout):
    subprocess.run(["foothill", "build", "-q", checkout / "tests/authoring/probes", "-o", "out"], check=True)
    probes = foothill.load("out")
    seen = np.zeros(13, np.float32)
    probes.EchoV2(None, [5, -6], -4, 0.5, True, "hi", (1, 2), [1.5], seen)
    assert seen.tolist() == [-4, ord("h"), ord("i"), 1, 2, 1.5, -1, 5, -6, 0.5, 11, 0, 5]
    for output in ({"seen": seen}, {"out": seen}):
        seen[:] = 0
        probes.Echo(sizes=[5], default=3, scale=2, flag=False, **output)
        assert seen[:7].tolist() == [3, ord("a"), 7, 8, 0.25, -1, 5]
    with pytest.raises(
        foothill.Error, match="Echo has no shape inference, so the output seen must be passed"
    ):
        probes.Echo(sizes=[5], default=3, scale=2, flag=False)
    total = np.float32([100])
    probes.Accumulate(total, [np.ones((2, 3), np.float32)[:, ::2], torch.ones(5)])
    assert total[0] == 109
    with pytest.raises(foothill.Error, match="of the array x"):
        probes.Shift(seen, seen, "overrun", seen.copy())


def test_floats_and_integers_past_the_registers(folder):
    types = ["double", "int32_t", "float", "int8_t"] * 6
    parameters = ", ".join(f"{c_type} p{index}" for index, c_type in enumerate(types))
    prototype = f'extern "C" aclnnStatus aclnnManyGetWorkspaceSize({parameters}, uint64_t*, aclOpExecutor**)'
    in_order = " && ".join(f"p{index} == {index - 9}" for index in range(len(types)))
    subprocess.run(["foothill", "new", "my_op"], check=True)
    Path("my_op/op_api").mkdir()
    Path("my_op/op_api/aclnn_many.h").write_text(f'#include "aclnn/aclnn_base.h"\n{prototype};')
    Path("my_op/op_api/many.cpp").write_text(
        f'#include "aclnn_many.h"\n{prototype} {{ return {in_order} ? 42 : 1; }}\n'
        'extern "C" int aclnnMany() { return 0; }'
    )
    with pytest.raises(foothill.Error) as caught:
        foothill.load("my_op").Many(*range(-9, 15))
    assert caught.value.code == 42


def test_a_package_from_another_toolkit_runs_on_this_one_alone(folder):
    other = shutil.copytree(foothill.ROOT, folder / "other")
    for arguments in (["new", "my_op"], ["build", "-q", "my_op", "-o", "out"]):
        subprocess.run([other / "bin" / "foothill", *arguments], check=True)
    script = """import foothill, numpy as np
x = np.ones(8, np.float32)
foothill.load("out").MyOp(x, x, 2.0, x)
assert (x == 3).all()
print(open("/proc/self/maps").read())
"""
    libraries = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "libnnopbase.so" in libraries
    assert str(other) not in libraries

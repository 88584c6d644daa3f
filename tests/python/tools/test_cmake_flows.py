"""Kernels that are built with the vendor's CMake packages, from the installed wheel."""

import ctypes
import json
import platform
import shutil
from pathlib import Path

import pytest

import foothill


@pytest.mark.parametrize("mode", ["npu", "cpu"])
def test_kernel_launch(shell, checkout, mode):
    shutil.copytree(checkout / "examples/kernel_launch", "project")
    output = shell(f"CXX='env c++' foothill check --strict -- project/run.sh {mode}")
    assert f"40 blocks: the sum is {3 * sum(range(40 * 64 + 1))}\n" in output
    (report,) = Path("project/profiles").glob("OPPROF_*/profile.json")
    (kernel,) = json.loads(report.read_text())["kernels"]
    assert (kernel["name"], kernel["launches"], kernel["longest_launch"]["blocks"]) == ("triple", 1, 40)
    shell("cd project; LD_LIBRARY_PATH=out/lib:out/lib64:$LD_LIBRARY_PATH msprof out/bin/triple_demo")
    (trace,) = Path("project").glob("PROF_*/trace.json")
    ends = [event for event in json.loads(trace.read_text()) if event["ph"] == "E"]
    assert [event["args"]["ran_on"] for event in ends if event["name"] == "triple"] == ["AI Core"]
    database = json.loads(Path(f"project/build/{mode}/compile_commands.json").read_text())
    (command,) = (entry["command"] for entry in database if entry["file"].endswith("triple.cpp"))
    assert "-DFACTOR=3" in command and " cc " not in command


def test_the_asc_language(shell, checkout):
    shutil.copytree(checkout / "examples/asc_language", "project")
    output = shell(
        "cd project; cmake -B build; cmake --build build; foothill check --strict -- build/squares"
    )
    assert "squares: 0 1 4 9\n" in output


def test_asc_libraries_follow_their_headers_and_their_chip(shell, write):
    write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.16)
project(mixed CXX)
find_package(ASC REQUIRED PATHS "$ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake" NO_DEFAULT_PATH)
enable_language(ASC)
add_library(first STATIC show.asc)
add_library(second SHARED show.asc)
target_compile_definitions(first PRIVATE NAME=First)
target_compile_definitions(second PRIVATE NAME=Second)
target_compile_options(second PRIVATE --npu-arch=dav-2002)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE first second)
""",
    )
    write("number.h", "constexpr int kNumber = 1;\n")
    write(
        "show.asc",
        '#include "acl/acl.h"\n#include "number.h"\n#include <cstdio>\n'
        'void NAME() { printf("%d %d %s\\n", kNumber, __CCE_AICORE__, aclrtGetSocName()); }\n',
    )
    write("main.cpp", "void First(); void Second(); int main() { First(); Second(); }\n")
    output = shell("CXX='env c++' cmake -B build -G Ninja; ninja -C build; build/app")
    assert output.endswith("1 220 Ascend910B3\n1 200 Ascend910B3\n")
    write("number.h", "constexpr int kNumber = 2;\n")
    assert shell("ninja -C build; build/app").endswith("2 220 Ascend910B3\n2 200 Ascend910B3\n")


def test_a_fatbin_is_launched_by_name(shell, write):
    write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.16)
project(fat NONE)
enable_language(CXX)
include("$ENV{ASCEND_HOME_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake")
ascendc_fatbin_library(kernels show.cpp other.cpp)
set(chips Ascend310P1 Ascend310P3)
ascendc_compile_definitions(kernels PRIVATE $<$<IN_LIST:Ascend910B3,${chips}>:BROKEN> $<1:-DONE=1> $<1:TWO=2>)
ascendc_fatbin_library(rebuilt show.cpp)
ascendc_compile_options(rebuilt PRIVATE -DONE=1 -UONE)
ascendc_compile_definitions(rebuilt PRIVATE ONE=100 TWO=0)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE host_intf_pub)
""",
    )
    write(
        "show.cpp",
        '#include "kernel_operator.h"\n#ifndef BROKEN\n'
        "__global__ __aicore__ void show(GM_ADDR x, int16_t n) {"
        ' printf("%d %d\\n", !x, n + ONE + TWO); }\n#endif\n',
    )
    write("other.cpp", "__global__ __aicore__ void other() {}\n")
    write(
        "main.cpp",
        r"""#include <cstdio>
#include "acl/acl.h"
#define TRY(call) if ((call) != 0) std::puts(aclGetRecentErrMsg())
int main() {
  void *binary, *show, *other, *arguments, *parameter, *x = nullptr;
  short n = 4;
  aclrtSetDevice(0);
  TRY(aclrtBinaryLoadFromFile("absent.o", nullptr, &binary));
  TRY(aclrtBinaryLoadFromFile("main.cpp", nullptr, &binary));
  TRY(aclrtBinaryLoadFromFile("out/fatbin/kernels/kernels.o", nullptr, &binary));
  TRY(aclrtBinaryGetFunction(binary, "absent", &show));
  TRY(aclrtBinaryGetFunction(binary, "show", &show));
  TRY(aclrtBinaryGetFunction(binary, "other", &other));
  TRY(aclrtKernelArgsInit(show, &arguments));
  TRY(aclrtKernelArgsAppend(arguments, &x, sizeof(x), &parameter));
  TRY(aclrtKernelArgsFinalize(arguments));
  TRY(aclrtKernelArgsAppend(arguments, &x, sizeof(x), &parameter));
  TRY(aclrtKernelArgsAppend(arguments, &n, sizeof(n), &parameter));
  TRY(aclrtKernelArgsAppend(arguments, &n, sizeof(n), &parameter));
  TRY(aclrtLaunchKernelWithConfig(show, 1, nullptr, nullptr, arguments, nullptr));
  for (n = 10; n <= 20; n += 10) {
    TRY(aclrtKernelArgsParaUpdate(arguments, parameter, &n, sizeof(n)));
    TRY(aclrtKernelArgsFinalize(arguments));
    TRY(aclrtLaunchKernelWithConfig(show, 1, nullptr, nullptr, arguments, nullptr));
  }
  TRY(aclrtSynchronizeStream(nullptr));
  TRY(aclrtLaunchKernelWithConfig(other, 1, nullptr, nullptr, arguments, nullptr));
  TRY(aclrtBinaryUnLoad(binary));
  TRY(aclrtKernelArgsFinalize(arguments));
  std::rename("out/fatbin/rebuilt/rebuilt.o", "out/fatbin/kernels/kernels.o");
  TRY(aclrtBinaryLoadFromFile("out/fatbin/kernels/kernels.o", nullptr, &binary));
  TRY(aclrtBinaryGetFunction(binary, "show", &show));
  TRY(aclrtKernelArgsInit(show, &arguments));
  TRY(aclrtKernelArgsAppend(arguments, &x, sizeof(x), &parameter));
  TRY(aclrtKernelArgsAppend(arguments, &n, sizeof(n), &parameter));
  TRY(aclrtKernelArgsFinalize(arguments));
  TRY(aclrtLaunchKernelWithConfig(show, 1, nullptr, nullptr, arguments, nullptr));
  TRY(aclrtSynchronizeStream(nullptr));
}
""",
    )
    shell("cmake -B build; cmake --build build; cmake --install build --prefix out")
    expected = [
        "there is no file",
        "must come from Foothill's ascendc_fatbin_library",
        "has no kernel named absent",
        "show has 2 parameters, but only 1 were appended",
        "paramSize is 8, but the parameter n of show has 2 bytes",
        "show has only 2 parameters",
        "needs aclrtKernelArgsFinalize first",
        "1 13",
        "1 23",
        "was made for show, not for other",
        "its binary was unloaded",
        "1 130",
    ]
    for part, line in zip(expected, shell("build/app").splitlines(), strict=True):
        assert part in line


def test_the_compilers_names_take_the_vendors_options(shell, write):
    write(
        "old.cce",
        '#include "kernel_operator.h"\nnamespace tik2 { constexpr int kBlock = ONE_BLK_SIZE; }\n'
        'int main() { printf("%d %d\\n", __CCE_AICORE__, AscendC::kBlock); }\n',
    )
    assert (
        shell(
            "ccec -x cce old.cce --cce-aicore-arch=dav-c100 -mllvm -cce-aicore-fp-ceiling=2 -lruntime "
            '-I"$ASCEND_HOME_DIR/acllib/include" -lc_sec -lascendalog -lregister -lgraph_base; ./a.out'
        )
        == "100 32\n"
    )
    assert 'no architecture "dav-9"; it has dav-2201' in shell(
        "bisheng --npu-arch=dav-9 old.cce", succeeds=False
    )
    assert "--npu-arch=ARCH" in shell("foothill cc --help")


def test_a_script_can_ask_for_the_chip():
    name = ctypes.create_string_buffer(32)
    runtime = ctypes.CDLL(str(foothill.ROOT / "lib64/libruntime.so"))
    assert runtime.rtGetSocVersion(name, 11) != 0 and name.value == b""
    assert runtime.rtGetSocVersion(name, 12) == 0 and name.value == b"Ascend910B3"
    settings = foothill.ROOT / f"{platform.machine()}-linux/data/platform_config/Ascend910B3.ini"
    assert "\nShort_SoC_version=Ascend910B\n" in settings.read_text()


def test_msprof_runs_the_program_in_each_of_its_forms(shell):
    assert "--launch-count has no effect" in shell("msprof op simulator --launch-count 2 --output=a echo -n")
    assert shell("""msprof --application="echo 'b  c'" --output a""").startswith("b  c\n")
    assert sorted(path.parent.name.split("_")[0] for path in Path("a").glob("*/trace.json")) == [
        "OPPROF",
        "PROF",
    ]
    assert shell("msprof op --output=a sh -c 'exit 7' 2>&- || echo $?") == "7\n"
    assert "needs a program" in shell("msprof op --output=b", succeeds=False)
    assert "no such program" in shell("msprof op --output=b --application=./absent", succeeds=False)
    assert not Path("b").exists()

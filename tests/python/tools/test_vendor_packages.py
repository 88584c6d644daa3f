"""Operator packages that are built and installed as with the vendor's toolkit."""

import shutil
from pathlib import Path

import numpy as np

import foothill


def test_framework_launch_and_its_installer(shell, write, checkout):
    shutil.copytree(checkout / "examples/framework_launch", "example")
    write("opp/vendors/config.ini", "# 注释\r\nload_priority=other,customize\r\n")
    assert "NegateCustom: -1 2 -3\n" in shell(
        "foothill check --strict -- bash -c 'ASCEND_OPP_PATH=$PWD/opp example/run.sh'"
    )
    assert Path("opp/vendors/config.ini").read_bytes().decode() == "# 注释\r\nload_priority=customize,other\n"

    installer = Path(
        shutil.copy(next(Path("example/build/project/build_out").glob("custom_opp_*.run")), "a.run")
    )
    assert shell("./a.run --quiet --install-path=elsewhere") == ""
    assert foothill.load("elsewhere/vendors/customize").NegateCustom(np.float16([1, -2])).tolist() == [-1, 2]

    assert "--install-path" in shell("./a.run --install-path=", succeeds=False)
    write("theirs/vendors/customize/op_api/lib/libcust_opapi.so", "for a device")
    assert "no earlier build wrote it" in shell("./a.run --install-path=theirs", succeeds=False)
    assert Path("theirs/vendors/customize/op_api/lib/libcust_opapi.so").read_text() == "for a device"

    whole = installer.read_bytes()
    for damaged, cause in [
        (whole[:-1], "damaged or cut short"),
        (whole[:-9] + b"x" + whole[-8:], "damaged or cut short"),
        (whole[: whole.index(b'{"') + 9], "damaged or cut short"),
        (whole.replace(b'"bin/', b'"../b', 1), "damaged or cut short"),
        (whole.replace(b'"customize"', b'"../x"', 1), "cannot name a vendor"),
        (whole.replace(b'"version":1', b'"version":2', 1), "has version 2"),
    ]:
        installer.write_bytes(damaged)
        assert cause in shell("./a.run --install-path=new", succeeds=False)
    assert not Path("new").exists()
    assert "and no earlier build wrote it" in shell(
        "foothill build example/build/project -o new --installer example/run.sh", succeeds=False
    )
    assert not Path("new").exists()


def test_two_vendors_link_into_one_program_with_their_own_flags(shell, write):
    """The sources lie in one folder, and both vendors have a function and a class of one name."""
    write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.16)
project(flat)
find_package(ASC REQUIRED)
foreach(name One Two)
  npu_op_package(${name} TYPE STATIC)
  npu_op_library(${name}_tiling TILING ${ASCEND_AUTOGEN_PATH}/op_proto.cc)
  target_sources(${name}_tiling PRIVATE host.cpp)
  target_compile_definitions(${name}_tiling PRIVATE _GLIBCXX_USE_CXX11_ABI=0)
  target_compile_options(${name}_tiling PRIVATE -std=c++11 -fsanitize=address)
  target_compile_options(${name}_tiling PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-D TYPE=${name}>")
  npu_op_kernel_library(${name}_kernels SRC_BASE . TILING_LIBRARY ${name}_tiling)
  npu_op_kernel_sources(${name}_kernels OP_TYPE ${name} KERNEL_FILE kernels.cpp)
  npu_op_kernel_sources(${name}_kernels COMPUTE_UNIT Ascend310P3 KERNEL_FILE absent.cpp)
  npu_op_kernel_options(${name}_kernels ${name} OPTIONS -D WORD="${name}" -sanitizer --cce-auto-sync=off)
  npu_op_kernel_options(${name}_kernels Another OPTIONS -no-such-flag)
  npu_op_package_add(${name} LIBRARY ${name}_tiling ${name}_kernels)
endforeach()
""",
    )
    write(
        "host.cpp",
        """#include "register/op_def_registry.h"
#define ADD(Type) OP_ADD(Type)
ge::graphStatus Tile(gert::TilingContext* context) { return context->SetBlockDim(1); }
namespace ops {
struct TYPE : OpDef {
  explicit TYPE(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT});
    AICore().SetTiling(::Tile).AddConfig("ascend910b");
  }
};
ADD(TYPE);
}
""",
    )
    write(
        "kernels.cpp",
        '#include "kernel_operator.h"\n'
        '__global__ void one(GM_ADDR, GM_ADDR, GM_ADDR) { printf("1 %s\\n", WORD); }\n'
        '__global__ void two(GM_ADDR, GM_ADDR, GM_ADDR) { printf("2 %s\\n", WORD); }\n',
    )
    write(
        "app/CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.16)
project(app CXX)
foreach(name One Two)
  find_package(${name} REQUIRED PATHS ../out/op_api NO_DEFAULT_PATH)
endforeach()
add_executable(app main.cpp)
target_link_libraries(app PRIVATE One::static Two::static)
""",
    )
    write(
        "app/main.cpp",
        """#include "aclnn_one.h"
#include "aclnn_two.h"
#include "foothill/testing/device_tensor.h"
int main() {
  const foothill::testing::DeviceTensor x(ACL_FLOAT, {1});
  FOOTHILL_RUN(aclnnOne, x);
  FOOTHILL_RUN(aclnnTwo, x);
}
""",
    )
    output = shell(
        "cmake -B build -DASCEND_COMPUTE_UNIT='ascend310p;ascend910b'; cmake --build build; "
        "cmake --install build --prefix out; "
        "cmake -S app -B app/build; cmake --build app/build; app/build/app"
    )
    assert output.endswith("1 One\n2 Two\n") and "there is no operator Another" in output


def test_a_portable_project_needs_nothing_of_foothills(shell):
    shell("foothill new --portable my_op")
    sources = [
        path for path in Path("my_op").rglob("*") if path.suffix in (".h", ".cpp", ".sh", ".py", ".json")
    ]
    assert len(sources) > 9 and not [path for path in sources if "foothill" in path.read_text().lower()]
    output = shell("foothill test my_op -o out --strict --flags='-Wall -Wextra -Werror'")
    assert "MyOp: 6 12 18 24\n" in output and "float16, 30011 elements: passed\n" in output
    x = np.arange(300007, dtype=np.float32)
    np.testing.assert_array_equal(foothill.load("out").MyOp(x, x, 2), 3 * x)

    # Its JSON describes the operator that it has.
    shell(
        "msopgen gen -i my_op/my_op.json -c ai_core-Ascend910B3 -f aclnn -out generated; generated/build.sh"
    )
    header = "op_api/include/aclnn_my_op.h"
    assert Path("generated/build_out", header).read_text() == Path("out", header).read_text()

    kernel = Path("my_op/op_kernel/my_op.h")
    kernel.write_text(kernel.read_text().replace("AscendC::Add(", "AscendC::Sub("))
    output = shell("cd my_op; cmake -S tests -B build; cmake --build build; build/my_op_test", succeeds=False)
    assert "out[0] is " in output and "7 of 7 float32 elements differ" in output

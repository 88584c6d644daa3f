// Builds programs against an install that has been moved, in each of the ways that users do.
#include <gtest/gtest.h>

#include "support/shell.h"

namespace test {
namespace {

constexpr const char* kBaddbmmOutput = "Baddbmm: 6 8.2 10.4 12.6 16.8 20 23.2 26.4\n";

class Install : public testing::Test {
 protected:
  void SetUp() override {
    const Outcome outcome =
        folder_.Run(Quoted(CMAKE_COMMAND) + " --install " + Quoted(TOOLKIT_ROOT) +
                    " --prefix first && mv first moved && cp -r " + Quoted(SOURCE_ROOT "/examples") + " .");
    ASSERT_EQ(outcome.status, 0) << outcome;
  }

  Outcome Run(const std::string& command) const {
    return folder_.Run("unset LD_LIBRARY_PATH; P=\"$PWD/moved\"; " + command);
  }

  ScratchFolder folder_;
};

TEST_F(Install, PlainFlagsBuildCAndCxx) {
  for (const std::string compiler : {"cc -std=c99", "c++ -std=c++11 -x c++"}) {
    const Outcome outcome =
        Run(compiler +
            " -Wall -Wextra -pedantic -Werror examples/baddbmm.c -I\"$P/include\" -L\"$P/lib64\" -lascendcl "
            "-lnnopbase -lopapi && LD_LIBRARY_PATH=\"$P/lib64\" ./a.out");
    EXPECT_EQ(outcome.output, kBaddbmmOutput);
  }
}

TEST_F(Install, EachVendorHeaderCompilesAloneAsC) {
  const Outcome outcome =
      Run("cc -std=c99 -Wall -Wextra -Werror -fsyntax-only -I\"$P/include\" -x c \"$P\"/include/acl/*.h "
          "\"$P\"/include/aclnn/*.h \"$P\"/include/hccl/*.h "
          "\"$P\"/include/aclnnop/*.h \"$P\"/include/aclnnop/level2/*.h");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST_F(Install, TheLibrariesLoadThroughDlopen) {
  folder_.Write("load.c", R"(#include <dlfcn.h>
#include <stdio.h>
int main(int count, char** arguments) {
  void* library = dlopen(arguments[1], RTLD_NOW);
  puts(library != NULL ? ((const char* (*)(void))dlsym(library, "aclrtGetSocName"))() : dlerror());
}
)");
  EXPECT_EQ(Run("cc load.c -ldl && ./a.out \"$P/lib64/libopapi.so\"").output, "Ascend910B3\n");
}

TEST_F(Install, ANewOperatorBuildsAndPassesItsTests) {
  Outcome outcome =
      Run("PATH=\"$P/bin:$PATH\"; foothill new my_op && foothill build my_op -o out && foothill test my_op "
          "-o out && "
          "cc -std=c99 -Wall -Werror -fsyntax-only -I\"$P/include\" -x c out/op_api/include/aclnn_my_op.h && "
          "c++ my_op/examples/*.cpp -Iout/op_api/include -I\"$P/include\" -Lout/op_api/lib -L\"$P/lib64\" "
          "-lcust_opapi "
          "-lnnopbase -lascendcl && LD_LIBRARY_PATH=\"out/op_api/lib:$P/lib64\" ./a.out");
  EXPECT_TRUE(outcome.output.ends_with("2 of 2 programs passed\nMyOp: 6 12 18 24\n")) << outcome;
  const std::string cmake = Quoted(CMAKE_COMMAND);
  outcome = Run(cmake + " -S my_op -B by_cmake -DCMAKE_PREFIX_PATH=\"$P\" && " + cmake +
                " --build by_cmake && " + cmake + " --build by_cmake --target test");
  EXPECT_TRUE(outcome.Says("0 tests failed out of 2")) << outcome;
}

TEST_F(Install, EachAuthoringHeaderCompilesAlone) {
  const Outcome outcome =
      Run("cd \"$P/include\" && find register opdev/[a-dmnops]* opdev/tensor* opdev/format* aclnn_kernels "
          "exe_graph graph tiling log cpu_kernel.h "
          "foothill/testing -name '*.h' | xargs -P2 -n1 c++ -std=c++17 -Wall -Wextra -Werror -fsyntax-only "
          "-I. -xc++ /dev/null -include");
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST_F(Install, FindPackage) {
  const Outcome outcome = Run(Quoted(CMAKE_COMMAND) + " -S examples -B out -DCMAKE_PREFIX_PATH=\"$P\" && " +
                              Quoted(CMAKE_COMMAND) + " --build out && out/baddbmm && out/ones_like");
  EXPECT_TRUE(outcome.Says(kBaddbmmOutput) && outcome.Says("2048 of 2048")) << outcome;
}

TEST_F(Install, SetEnvAndPkgConfig) {
  folder_.Write("script.sh", R"sh(set -eu
source moved/set_env.sh
test "$ASCEND_TOOLKIT_HOME" = "$PWD/moved" -a "$ASCEND_HOME_PATH" = "$PWD/moved"
test -d "$ASCEND_OPP_PATH" -a -d moved/runtime -a -d moved/compiler
foothill info > /dev/null
# pkg-config garbles paths that are not ASCII.
export PKG_CONFIG_PATH=${PKG_CONFIG_PATH#"$PWD/"}
cc examples/baddbmm.c $(pkg-config --cflags --libs foothill)
./a.out
)sh");
  EXPECT_EQ(Run("bash script.sh").output, kBaddbmmOutput);
}

TEST_F(Install, AscendcLibrary) {
  folder_.Write("project/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(user CXX)
include(${TOOLKIT}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
ascendc_library(kernels ${KIND} kernels.cpp)
ascendc_compile_definitions(kernels PRIVATE -DFIRST=1 SECOND=2)
ascendc_include_directories(kernels PRIVATE "my headers")
ascendc_compile_options(kernels PRIVATE ${OPTIONS})
add_library(host_intf_pub INTERFACE)  # a project may have its own
add_executable(app main.cpp)
set_property(TARGET app PROPERTY CXX_STANDARD 11)
target_link_libraries(app PRIVATE kernels host_intf_pub)
)");
  folder_.Write("project/my headers/tiling.h", "struct Tiling { int count; };\n");
  folder_.Write("project/kernels.cpp", R"(#include "kernel_operator.h"
#include "tiling.h"
template <class T> __global__ __aicore__ void no_launcher(T) {}
extern "C" __global__ __aicore__ void show(GM_ADDR x, const uint32_t n, Tiling tiling);
extern "C" __global__ __aicore__ void show(GM_ADDR x, const uint32_t n, Tiling tiling) {
  printf("%d %u %d %d\n", x == nullptr, n, tiling.count, FIRST + SECOND);
}
namespace inner { __global__ __aicore__ void bare() noexcept { printf("bare\n"); } }
__global__ __aicore__ void chain() {
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, 256);
  Duplicate(buffer.Get<float>(), 1.0f, 64);
  Exp(buffer.Get<float>(), buffer.Get<float>(), 64);
}
using Text = const char*;
using Length = int64_t;
__global__ __aicore__ void aliased(Text text, Length length, half value) { printf("%s %ld %.1f\n", text, length, value); }
)");
  folder_.Write("project/main.cpp", R"(#include <cstdio>
#include "acl/acl.h"
#include "aclrtlaunch_bare.h"
#include "aclrtlaunch_show.h"
#include "my headers/tiling.h"
int main() {
  aclrtSetDevice(0);
  Tiling tiling = {7};
  ACLRT_LAUNCH_KERNEL(show)(1, nullptr, nullptr, 5, &tiling);
  aclrtlaunch_show(1, nullptr, nullptr, 6, Tiling{8});
  aclrtlaunch_bare(1, nullptr);
  aclrtlaunch_chain(1, nullptr);
  aclrtlaunch_aliased(1, nullptr, static_cast<const char*>("text"), 5, short{2});
  aclrtSynchronizeStream(nullptr);
  if (aclrtlaunch_show(1, nullptr, nullptr, 6, 'x') != 0) std::puts(aclGetRecentErrMsg());
}
)");
  for (const std::string variant : {"-B static -DKIND=STATIC -G 'Unix Makefiles'",
                                    "-B shared -DKIND=SHARED -G Ninja -DOPTIONS=--cce-auto-sync=off"}) {
    const std::string out = variant.substr(3, 6);
    const Outcome outcome = Run(Quoted(CMAKE_COMMAND) + " -S project -DTOOLKIT=\"$P\" " + variant + " && " +
                                Quoted(CMAKE_COMMAND) + " --build " + out + " && " + out + "/app");
    EXPECT_TRUE(outcome.Says("1 5 7 3\n1 6 8 3\nbare\ntext 5 2.0\nshow: tiling takes a value of 4 bytes"))
        << outcome;
    EXPECT_EQ(Run("FOOTHILL_CHECK=1 " + out + "/app").Says("[vector-race]"), out == "shared");
  }
}

TEST_F(Install, HasNoLinksAndNeedsOnlyTheCAndCxxRuntimes) {
  EXPECT_EQ(Run("find moved -type l").output, "");
  const Outcome needed =
      Run("objdump -p $(ls moved/lib64/*.so | grep -v libfoothill_gloo) moved/bin/foothill | awk '/NEEDED/ { "
          "print $2 }' | sort -u | "
          "grep -Ev '^(libc|libm|libstdc\\+\\+|libgcc_s|libpthread|libdl|ld-linux.*)\\.so'");
  EXPECT_EQ(needed.output,
            "libascendcl.so\nlibfoothill_core.so\nlibfoothill_torch_npu.so\nlibnnopbase.so\nlibopapi.so\n");
}

}  // namespace
}  // namespace test

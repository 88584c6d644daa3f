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
          "\"$P\"/include/aclnn/*.h "
          "\"$P\"/include/aclnnop/*.h \"$P\"/include/aclnnop/level2/*.h");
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
foothill info > /dev/null
# pkg-config garbles paths that are not ASCII.
export PKG_CONFIG_PATH=${PKG_CONFIG_PATH#"$PWD/"}
cc examples/baddbmm.c $(pkg-config --cflags --libs foothill)
./a.out
)sh");
  EXPECT_EQ(Run("bash script.sh").output, kBaddbmmOutput);
}

TEST_F(Install, HasNoLinksAndNeedsOnlyTheCAndCxxRuntimes) {
  EXPECT_EQ(Run("find moved -type l").output, "");
  const Outcome needed =
      Run("objdump -p moved/lib64/*.so moved/bin/foothill | awk '/NEEDED/ { print $2 }' | sort -u | "
          "grep -Ev '^(libc|libm|libstdc\\+\\+|libgcc_s|libpthread|libdl|ld-linux.*)\\.so'");
  EXPECT_EQ(needed.output, "libascendcl.so\nlibfoothill_core.so\nlibnnopbase.so\nlibopapi.so\n");
}

}  // namespace
}  // namespace test

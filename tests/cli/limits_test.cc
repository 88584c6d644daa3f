// Files that are too large or too deep, and what the fuzzers have found.
#include <gtest/gtest.h>

#include "support/shell.h"

namespace test {
namespace {

std::string Repeated(const std::string& text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

class Limits : public testing::Test {
 protected:
  // The time only ends a hang.
  Outcome Run(const std::string& arguments) const {
    return folder_.Run("timeout 120 " + Quoted(TOOLKIT_ROOT "/bin/foothill") + " " + arguments);
  }

  testing::AssertionResult Refuses(const std::string& arguments, const std::string& cause) const {
    Outcome outcome = Run(arguments);
    if (outcome.status == 1 && outcome.Says(cause)) return testing::AssertionSuccess();
    outcome.output.resize(std::min<size_t>(outcome.output.size(), 1000));
    return testing::AssertionFailure() << outcome;
  }

  ScratchFolder folder_;
};

TEST_F(Limits, OfASource) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {"\n" + Repeated("(", 1025), "k.cpp:2: error: brackets are nested more than 1024 deep"},
           {Repeated("a.", 100000) + "k<<<1>>>();", "no kernel is named before <<<"},
           {Repeated("(", 500) + "k" + Repeated("<<<1>>>())", 500) + ";", "has a launch in it"},
           {Repeated("k<<<", 100000), "<<< has no matching >>>"}}) {
    folder_.Write("k.cpp", text);
    EXPECT_TRUE(Refuses("cc -c k.cpp", cause));
  }
}

TEST_F(Limits, StringsInALaunchMoveNoLine) {
  folder_.Write("k.cpp", "void f() {\n  pick(R\"(a\nb)\")<<<1>>>();\n}\n");
  EXPECT_TRUE(Refuses("cc -c k.cpp", "k.cpp:3: error: what names the kernel has a string of several lines"));
  folder_.Write("k.cpp", "void f() {\n  pick(\"open\n)<<<1>>>();\n}\nstatic_assert(false);\n");
  EXPECT_TRUE(Refuses("cc -c k.cpp", "k.cpp:5:"));
}

TEST_F(Limits, OfResponseFiles) {
  folder_.Write("self", "@self");
  EXPECT_TRUE(Refuses("cc @self", "nested more than 16 deep"));
  for (int level = 0; level < 15; ++level)
    folder_.Write(std::to_string(level), Repeated(" @" + std::to_string(level + 1), 10));
  EXPECT_TRUE(Refuses("cc @0", "add up to more than 16 MiB"));
  EXPECT_TRUE(Refuses("cc @/dev/zero", "larger than 16 MiB"));
}

TEST_F(Limits, OfAProject) {
  ASSERT_EQ(Run("new my_op").status, 0);
  folder_.Run(
      "truncate -s 65M my_op/op_kernel/big.h; echo '#include \"big.h\"' >> my_op/op_kernel/my_op.cpp");
  EXPECT_TRUE(Refuses("build my_op -o out", "big.h\" is larger than 64 MiB"));
  folder_.Write("my_op/op_kernel/big.h", Repeated("{", 2000));
  EXPECT_TRUE(Refuses("build my_op -o out", "big.h: error: brackets are nested more than 1024 deep"));
  // A macro that only names a file does not make it a source.
  folder_.Run("truncate -s 65M my_op/op_kernel/data.bin");
  folder_.Write("my_op/op_kernel/big.h", "#define WEIGHTS \"data.bin\"\n");
  EXPECT_EQ(Run("build my_op -o out").status, 0);

  folder_.Write("out/foothill_package.json", Repeated("[", 1000000));
  EXPECT_TRUE(Refuses("build my_op -o out", "foothill_package.json is damaged"));
  folder_.Run("truncate -s 1G out/foothill_package.json");
  EXPECT_TRUE(Refuses("build my_op -o out", "is larger than 16 MiB"));
}

}  // namespace
}  // namespace test

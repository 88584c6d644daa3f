// `foothill new`, `foothill build` and `foothill test`.
#include <gtest/gtest.h>

#include "support/shell.h"

namespace test {
namespace {

class Package : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(Run("foothill new my_op").status, 0); }

  Outcome Run(const std::string& commands) const {
    return folder_.Run("unset LD_LIBRARY_PATH; export PATH=" + Quoted(TOOLKIT_ROOT "/bin") + ":\"$PATH\"; " +
                       commands);
  }

  Outcome Build() const { return Run("foothill build my_op -o out"); }

  void Edit(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = Run("cat my_op/" + file).output;
    ASSERT_NE(text.find(from), std::string::npos) << from;
    folder_.Write("my_op/" + file, text.replace(text.find(from), from.size(), to));
  }

  std::string Published() const { return Run("cd out && find * -type f | sort | xargs cksum").output; }

  ScratchFolder folder_;
};

testing::AssertionResult Refuses(const Outcome& outcome, const std::vector<std::string>& parts) {
  for (const std::string& part : parts) {
    if (outcome.status != 1 || !outcome.Says(part))
      return testing::AssertionFailure() << "no \"" << part << "\" in " << outcome;
  }
  return testing::AssertionSuccess();
}

TEST_F(Package, WorksUnderClangWithFilesAsWindowsSavesThem) {
  const Outcome outcome = Run(
      R"(for file in my_op/*/*.cpp my_op/*/*.h; do sed -i -e '1s|^|\xEF\xBB\xBF// 算子，don'"'"'t\n|' "$file"; sed -i 's/$/\r/' "$file"; done; )"
      "FOOTHILL_CXX=" +
      Quoted(CLANG) + " foothill test my_op/ -o 'my out' --flags='-Wall -Wextra -Werror'");
  EXPECT_TRUE(outcome.Says("MyOp: 6 12 18 24\n") && outcome.Says("2 of 2 programs passed")) << outcome;
}

TEST_F(Package, RebuildsOnlyWhatChanged) {
  ASSERT_EQ(Build().status, 0);
  EXPECT_EQ(Run("touch my_op/*/*; foothill new neighbour >/dev/null; foothill build my_op -o out").output,
            "out is up to date: aclnnMyOp\n");

  Edit("op_kernel/my_op.cpp", "AscendC::Add(", "AscendC::Sub(");
  Outcome outcome = Build();
  EXPECT_TRUE(outcome.Says("[operators 3/3] my_op/op_kernel/my_op.cpp for float16") && !outcome.Says("[host"))
      << outcome;
  outcome = Run("foothill test my_op -o out");
  EXPECT_TRUE(
      Refuses(outcome, {"MyOp: -4 -8 -12 -16", "FAILED MatchesTheReference", "1 of 2 programs failed"}));

  Edit("op_host/my_op.cpp", "= 4096", "= 2048");
  outcome = Build();
  EXPECT_TRUE(outcome.Says("[host 1/1]") && !outcome.Says("[operators")) << outcome;

  Edit("op_host/my_op_tiling.h", "TILING_DATA_FIELD_DEF(",
       "TILING_DATA_FIELD_DEF(char, first); TILING_DATA_FIELD_DEF(");
  outcome = Run("foothill test my_op -o out");
  EXPECT_TRUE(outcome.Says("[host 1/1]") && outcome.Says("[operators 3/3]") &&
              outcome.Says("MyOp: -4 -8 -12 -16"))
      << outcome;

  outcome = Run(
      "foothill build my_op neighbour -o out && foothill build neighbour -o out && ls out/op_api/include");
  EXPECT_TRUE(outcome.Says("aclnnMyOp, aclnnNeighbour\n") &&
              outcome.output.ends_with(": aclnnNeighbour\naclnn_neighbour.h\n"))
      << outcome;
}

TEST_F(Package, ABrokenProjectIsNamedAndLeavesThePackageAlone) {
  ASSERT_EQ(Build().status, 0);
  const std::string before = Published();
  struct Break {
    const char* file;
    const char* from;
    const char* to;
    std::vector<std::string> says;
  };
  const char* const host = "op_host/my_op.cpp";
  const char* const kernel = "op_kernel/my_op.cpp";
  const Break breaks[] = {
      {kernel,
       "void my_op(",
       "void other(",
       {"my_op/op_kernel/my_op.cpp: there is no function my_op", "has: other",
        "void my_op(GM_ADDR x, GM_ADDR y, GM_ADDR out, GM_ADDR workspace, GM_ADDR tiling)"}},
      {kernel,
       "GM_ADDR /*workspace*/,",
       "",
       {"the entry must be my_op(GM_ADDR x,", "could not build my_op/op_kernel/my_op.cpp"}},
      {kernel, "data.length", "data.size", {"my_op/op_kernel/my_op.cpp:", "size"}},
      {host,
       "Output(\"out\").ParamType(REQUIRED).DataType(dtypes)",
       "Output(\"out\").DataType({ge::DT_FLOAT})",
       {"op_host/my_op.cpp: in the definition of MyOp", "the DataType list of \"out\" has 1",
        "repeat entries"}},
      {host, "Input(\"y\")", "Input(\"y); abort(\")", {"op_host/my_op.cpp", "cannot name a parameter"}},
      {host, ".SetTiling(::Tile)", "", {"op_host/my_op.cpp", "SetTiling"}},
      {host, "OP_ADD(MyOp);", "", {"my_op/op_host: no source there adds an operator"}},
      {host,
       "OP_ADD(MyOp);",
       "OP_ADD(MyOp); int crash = (abort(), 0);",
       {"my_op/op_host: the host code ends with status 134"}},
      {"op_host/my_op_tiling.h",
       "REGISTER_TILING_DATA_CLASS(MyOp,",
       "REGISTER_TILING_DATA_CLASS(Myop,",
       {"op_kernel/my_op.cpp", "REGISTER_TILING_DATA_CLASS(MyOp, Class)"}}};
  for (const Break& each : breaks) {
    Run("cp my_op/" + std::string(each.file) + " saved");
    Edit(each.file, each.from, each.to);
    EXPECT_TRUE(Refuses(Build(), each.says));
    Run("mv saved my_op/" + std::string(each.file));
  }
  EXPECT_TRUE(Refuses(Run("rm -r my_op/op_kernel; foothill build my_op -o out"),
                      {"my_op/op_kernel/my_op.cpp: there is no such file"}));
  EXPECT_EQ(Published(), before);
}

TEST_F(Package, TilingClassesOfOneNameMustAgree) {
  Run("foothill new twin && sed -i s/TwinTilingData/MyOpTilingData/ twin/*/*");
  EXPECT_EQ(Run("foothill build my_op twin -o out").status, 0);
  Edit("op_host/my_op_tiling.h", "uint64_t, length", "uint32_t, length");
  EXPECT_TRUE(Refuses(Run("foothill build my_op twin -o out"),
                      {"the tiling class MyOpTilingData of Twin has other fields than that of MyOp"}));
}

TEST_F(Package, DependenciesOfAKernelAreFoundHoweverItIncludesThem) {
  folder_.Write(
      "elsewhere/element.h",
      "#if ORIG_DTYPE_X == DT_FLOAT16\nusing Element = half;\n#else\nusing Element = float;\n#endif\n"
      "namespace keys { constexpr int kOnly = 0; }\n");
  folder_.Write("my_op/tests/helper.cpp", "int Helper() { return 1; }\n");
  Edit("op_kernel/my_op.cpp", "#include \"kernel_operator.h\"",
       "#define ELEMENT \"element.h\"\n#include ELEMENT");
  Edit("op_kernel/my_op.cpp", "DTYPE_X, 2> kernel;",
       "Element, 2> kernel; if constexpr (TILING_KEY_VAR == keys::kOnly)");
  const Outcome outcome =
      Run("foothill test my_op -o a:b --flags='-isystem elsewhere' -D_GLIBCXX_USE_CXX11_ABI=0");
  EXPECT_TRUE(outcome.Says("for float16, key keys::kOnly") && outcome.Says("2 of 2 programs passed"))
      << outcome;
}

TEST_F(Package, NothingOfTheUsersIsOverwritten) {
  EXPECT_TRUE(Refuses(Run("echo mine > my_op/README.md; foothill new my_op"), {"\"my_op\" exists already"}));
  EXPECT_EQ(Run("cat my_op/README.md").output, "mine\n");
  folder_.Write("out/op_api/include/aclnn_my_op.h", "mine");
  EXPECT_TRUE(Refuses(Build(), {"out/op_api/include/aclnn_my_op.h exists, and no earlier build wrote it"}));
  EXPECT_EQ(Run("find out/* -type f | xargs cat").output, "mine");
  folder_.Write("out/foothill_package.json", R"({"version": 1, "files": ["../my_op/README.md"]})");
  EXPECT_TRUE(Refuses(Build(), {"foothill_package.json is damaged"}));
  EXPECT_TRUE(Refuses(Run("foothill build my_op -o my_op/README.md"), {"is not a folder"}));
  EXPECT_TRUE(Refuses(Run("foothill build missing -o new"), {"\"missing\" is not a folder"}));
  EXPECT_TRUE(Refuses(Run("foothill build my_op/tests -o new"), {"has no op_host/"}));
  EXPECT_TRUE(Refuses(Run("foothill build my_op -o new --kernel-flag=-g"), {"write --kernel-flag=ALL:-g"}));
  EXPECT_EQ(Run("ls; cat my_op/README.md").output, "my_op\nout\nmine\n");
}

TEST_F(Package, ANameMustWorkAsCode) {
  for (const char* name : {"2fast", "my op", "算子", "a;b", "_x", "x__y", "class", "exp", "add", ".", ""}) {
    EXPECT_TRUE(Refuses(Run("foothill new " + Quoted(name)), {std::string("\"") + name + "\" "}));
  }
  EXPECT_EQ(Run("ls").output, "my_op\n");
  const Outcome outcome = Run("foothill new ops/Fused-MLP_2d/ && foothill test ops -o out");
  EXPECT_TRUE(outcome.Says("FusedMLP2d: 6 12 18 24") && outcome.status == 0) << outcome;
}

TEST_F(Package, AutoSyncCanBeTurnedOff) {
  Edit("op_kernel/my_op.cpp", "AscendC::PipeBarrier<PIPE_V>();", "");
  const std::string check = "rm -rf my_op/tests; foothill check --strict -- foothill test my_op -o out ";
  EXPECT_EQ(Run(check).status, 0);
  for (const std::string option : {"--cce-auto-sync=off", "--flags=--cce-auto-sync=off"})
    EXPECT_TRUE(Refuses(Run(check + option), {"[vector-race]"}));
}

TEST_F(Package, FollowsALibraryThatAFlagNamesAndSurvivesDamage) {
  Edit("op_host/my_op.cpp", "OP_ADD(MyOp);",
       "OP_ADD(MyOp); }\nint Greet(), greeted = Greet();\nnamespace ops {");
  const auto test_with = [&](const std::string& word) {
    folder_.Write("greet.cpp", "#include <cstdio>\nint Greet() { return fputs(\"" + word + "\", stderr); }");
    return Run(
        "c++ -fPIC -c greet.cpp && ar rcs libgreet.a greet.o && foothill test my_op -o out --flags='-L. "
        "-lgreet'");
  };
  EXPECT_TRUE(test_with("hello").Says("hello"));
  const Outcome changed = test_with("ciao");
  EXPECT_TRUE(changed.status == 0 && changed.Says("ciao") && !changed.Says("hello")) << changed;

  folder_.Write("load.cpp", R"(#include "foothill/testing/operator_case.h"
int main() try { foothill::testing::OperatorCase("MyOp").Tile(); } catch (const std::exception& error) { puts(error.what()); })");
  Run("find out -name '*.so' | xargs -d '\\n' truncate -s 8K");
  const Outcome loaded = Run("foothill cc load.cpp && bash -c '. out/bin/set_env.bash && ./a.out'");
  EXPECT_TRUE(loaded.Says("the file is cut short")) << loaded;
  EXPECT_EQ(test_with("ciao").status, 0);
}

TEST_F(Package, InferenceCanBeSkipped) {
  Edit("op_host/my_op.cpp", "*context->GetOutputShape(0) = x;", "return ge::GRAPH_FAILED;");
  EXPECT_TRUE(
      Refuses(Run("rm -r my_op/tests; foothill test my_op -o out"), {"error 561001", "--skip-inference"}));
  EXPECT_EQ(Run("foothill test my_op -o out --skip-inference").status, 0);
}

TEST_F(Package, NothingIsInferredForAnOperatorWithoutOutputs) {
  Edit("op_host/my_op.cpp", "Output(\"out\")", "Input(\"out\")");
  Edit("op_host/my_op.cpp", "|| *context->GetOutputShape(0) != x", "");
  Edit("examples/my_op_example.cpp", "0.5, out.descriptor", "out.descriptor, 0.5");
  const Outcome outcome = Run("rm -r my_op/tests; foothill test my_op -o out");
  EXPECT_TRUE(outcome.status == 0 && outcome.Says("MyOp: 6 12 18 24\n")) << outcome;
}

TEST_F(Package, OtherCodeFindsItThroughTheEnvironment) {
  folder_.Write("tile.cpp", R"(#include "acl/acl.h"
#include "foothill/testing/operator_case.h"
int main() {
  foothill::testing::OperatorCase call("MyOp");
  const gert::Shape shape = {8192};
  ACL_APP_LOG(ACL_DEBUG, "hidden");
  ACL_APP_LOG(ACL_INFO, "%u blocks", call.Input(ge::DT_FLOAT, shape).Input(ge::DT_FLOAT, shape).Output(ge::DT_FLOAT, shape).Tile().block_dim);
})");
  EXPECT_EQ(Run("foothill build -q my_op -o out && mv out moved && foothill cc tile.cpp && "
                "ASCEND_GLOBAL_LOG_LEVEL=1 bash -c '. moved/bin/set_env.bash && ./a.out'")
                .output,
            "[INFO] main: 2 blocks [tile.cpp:7]\n");
  EXPECT_EQ(Run("export ASCEND_OPP_PATH=opp ASCEND_GLOBAL_LOG_LEVEL=1; foothill build -q my_op -o moved "
                "--vendor mine "
                "--installer a.run && ./a.run --quiet && rm -r moved && ./a.out")
                .output,
            "[INFO] main: 2 blocks [tile.cpp:7]\n");
}

}  // namespace
}  // namespace test

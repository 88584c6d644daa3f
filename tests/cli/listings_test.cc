#include <gtest/gtest.h>

#include "support/shell.h"

namespace test {
namespace {

Outcome Foothill(const std::string& settings, const std::string& arguments) {
  return Shell(settings + " " + Quoted(TOOLKIT_ROOT "/bin/foothill") + " " + arguments);
}

TEST(Info, ShowsTheSettingsWhateverTheirCaseAndSpaces) {
  const Outcome outcome = Foothill(
      "FOOTHILL_SOC=' ascend310p3 ' FOOTHILL_DEVICES=3 FOOTHILL_THREADS='5\r' FOOTHILL_ISA=BASELINE "
      "ASCEND_LAUNCH_BLOCKING=1",
      "info");
  EXPECT_EQ(outcome.status, 0);
  for (const char* line :
       {"chip:             Ascend310P3 (Atlas inference", "devices:          3\n", "threads:          5\n",
        "instruction set:  baseline", "launches:         blocking"}) {
    EXPECT_TRUE(outcome.Says(line)) << outcome;
  }
  EXPECT_TRUE(Foothill("FOOTHILL_SOC=", "info").Says("Ascend910B3"));
}

TEST(Info, CountsTheVisibleDevicesUnlessTold) {
  EXPECT_TRUE(Foothill("ASCEND_RT_VISIBLE_DEVICES=4,5,7", "info").Says("devices:          3\n"));
  EXPECT_TRUE(
      Foothill("ASCEND_RT_VISIBLE_DEVICES=4,5 FOOTHILL_DEVICES=1", "info").Says("devices:          1\n"));
}

TEST(Run, SetsWhatEnvPrints) {
  const std::string show = " printenv ASCEND_HOME_PATH ASCEND_OPP_PATH LD_LIBRARY_PATH PATH PKG_CONFIG_PATH";
  const ScratchFolder folder;
  const std::string before =
      "cd " + Quoted(folder.path()) + "; export LD_LIBRARY_PATH='/my libs' PKG_CONFIG_PATH=;";
  const Outcome printed = Foothill(before + " eval \"$(", "env)\";" + show);
  EXPECT_TRUE(printed.Says(TOOLKIT_ROOT "/opp\n" TOOLKIT_ROOT "/lib64:/my libs\n")) << printed;
  for (const char* command : {"run", "run --", "check --", "trace -o trace.json --"})
    EXPECT_TRUE(Foothill(before, command + show).output.starts_with(printed.output)) << command;
}

TEST(Run, PassesArgumentsAndTheStatusOn) {
  const Outcome outcome = Foothill("", R"(run sh -c 'echo "$@"; exit 7' name --help -- 'a b')");
  EXPECT_EQ(std::pair(outcome.status, outcome.output), std::pair(7, std::string("--help -- a b\n")));
  EXPECT_TRUE(Foothill("", "run no-such-program").Says("cannot run \"no-such-program\""));
  EXPECT_TRUE(Foothill("", "run /dev/null").Says("it is not an executable file"));
  EXPECT_EQ(Foothill("", "run").status, 2);
  EXPECT_TRUE(Foothill("", "run --fast true").Says("\"--fast\" is no option"));
}

TEST(Run, SharesOutDevicesAndCores) {
  const std::string show = " printenv FOOTHILL_DEVICES FOOTHILL_THREADS OMP_NUM_THREADS";
  const std::string unset = "env -u FOOTHILL_THREADS -u OMP_NUM_THREADS";
  const int cores = std::stoi(Foothill(unset, "info | sed -n 's/^threads://p'").output);
  for (const int devices : {1, 2, 64}) {
    const std::string threads = std::to_string(std::max(cores / devices, 1)) + "\n";
    for (const char* command : {"run --devices ", "run --devices="}) {
      EXPECT_EQ(Foothill(unset, command + std::to_string(devices) + show).output,
                std::to_string(devices) + "\n" + threads + threads);
    }
  }
  EXPECT_TRUE(Foothill("FOOTHILL_THREADS=7 OMP_NUM_THREADS=5", "check --devices 3 --" + show)
                  .output.starts_with("3\n7\n5\n"));
  for (const char* bad :
       {"run --devices 0 true", "run --devices 65 true", "run --devices true", "run --devices"})
    EXPECT_TRUE(Foothill("", bad).Says("--devices")) << bad;
}

TEST(Info, ThreadsFollowTheAffinity) {
  const Outcome outcome =
      Foothill("FOOTHILL_THREADS= taskset -c $(taskset -cp $$ | grep -o '[0-9]*$')", "info");
  EXPECT_TRUE(outcome.Says("threads:          1\n")) << outcome;
}

TEST(Info, ReadsSizes) {
  for (const auto& [given, shown] : {std::pair{"8G", "8 GiB"},
                                     {"8GiB", "8 GiB"},
                                     {"'1.5 gb'", "1.5 GiB"},
                                     {"512m", "512 MiB"},
                                     {"4096", "4 KiB"}}) {
    const Outcome outcome = Foothill(std::string("FOOTHILL_DEVICE_MEMORY=") + given, "info");
    EXPECT_TRUE(outcome.Says(std::string(shown) + " each")) << outcome;
  }
}

TEST(Info, ABadSettingListsTheValidOnes) {
  for (const auto& [setting, advice] :
       {std::pair{"FOOTHILL_SOC=A100", "FOOTHILL_SOC is \"A100\", but must be one of Ascend910B3, "},
        {"FOOTHILL_DEVICES=0", "from 1 to 64"},
        {"FOOTHILL_THREADS=2x", "from 1 to 1024"},
        {"FOOTHILL_THREADS=99999999999999999999", "from 1 to 1024"},
        {"FOOTHILL_ISA=mmx", "baseline"},
        {"FOOTHILL_DEVICE_MEMORY=8X", "such as 512M"},
        {"FOOTHILL_DEVICE_MEMORY=-1G", "such as 512M"},
        {"FOOTHILL_DEVICE_MEMORY=nan", "such as 512M"},
        {"FOOTHILL_DEVICE_MEMORY=99999999T", "such as 512M"},
        {"ASCEND_LAUNCH_BLOCKING=2", "one of 0, 1"}}) {
    const Outcome outcome = Foothill(setting, "info");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(outcome.Says(advice)) << outcome;
  }
  const Outcome program = Shell("FOOTHILL_SOC=A100 " + Quoted(TOOLKIT_ROOT "/examples/ones_like"));
  EXPECT_TRUE(program.Says("aclInit: FOOTHILL_SOC") && program.Says("(error 100000)")) << program;
}

TEST(Ops, ListsTheDTypesOfTheChip) {
  EXPECT_EQ(Foothill("", "ops inplacebadd").output, "aclnnInplaceBaddbmm  float32, float16, bfloat16\n");
  EXPECT_EQ(Foothill("FOOTHILL_SOC=Ascend910A", "ops InplaceBadd").output,
            "aclnnInplaceBaddbmm  float32, float16\n");
  EXPECT_EQ(Foothill("", "ops nothing").status, 1);
  EXPECT_TRUE(Foothill("", "ops aclnnMse").Says("aclnnMseLoss"));
  EXPECT_FALSE(Foothill("", "ops Nms").Says("aclnnMseLoss"));
}

TEST(Ops, ListsExactlyWhatIsExported) {
  const Outcome exported = Shell("nm -D --defined-only -j " + Quoted(TOOLKIT_ROOT "/lib64/libopapi.so") +
                                 " | grep -v -e GetWorkspaceSize -e CalculateMatmulWeightSize -e aclStft -e "
                                 "'^_Z.*[aA]clop' | LC_ALL=C sort");
  EXPECT_TRUE(exported.Says("aclnnAdd\n"));
  EXPECT_EQ(Foothill("", "ops | cut -d' ' -f1").output, exported.output);
}

TEST(CommandLine, MisuseGivesStatus2) {
  EXPECT_EQ(Foothill("", "").status, 2);
  EXPECT_EQ(Foothill("", "frobnicate").status, 2);
  EXPECT_EQ(Foothill("", "--help").status, 0);
}

}  // namespace
}  // namespace test

// `foothill check` and its settings.
#include <gtest/gtest.h>

#include <csignal>

#include "checking.h"

namespace test {
namespace {

const std::string kMistaken = kCases + " CopyTheWrongWayRound";
const std::string kDoubtful = kCases + " ChainWithoutBarrier";

TEST(Status, IsTheProgramsOwnIfItFailed) {
  const Checked checked = Check(ScratchFolder(), kCases + " Fails");
  EXPECT_EQ(checked.status, 7);
  ASSERT_EQ(checked.findings().size(), 1U) << "a program that gives up has no leaks: " << checked;
  EXPECT_EQ(checked.report.at("version"), 1);
  EXPECT_EQ(checked.report.at("command")[1], "Fails");
}

TEST(Status, WarningsFailOnlyIfStrict) {
  const ScratchFolder folder;
  EXPECT_EQ(Check(folder, kDoubtful).status, 0);
  EXPECT_EQ(Check(folder, kDoubtful, "--strict").status, 1);
  EXPECT_EQ(Shell("FOOTHILL_CHECK=1 " + kDoubtful).status, 0);
  EXPECT_EQ(Shell("FOOTHILL_CHECK=Strict " + kDoubtful).status, 1);
}

TEST(Status, TheVariableAloneChecksAndFails) {
  const Outcome checked = Shell("FOOTHILL_CHECK=1 " + kCases + " Repeats");
  EXPECT_EQ(checked.status, 1);
  EXPECT_TRUE(checked.Says("foothill check: 1 error and 0 warnings\n  2000x ")) << checked;
  EXPECT_EQ(Shell("FOOTHILL_CHECK=1 " + kCases + " Fails").status, 7);
  const Outcome plain = Shell("FOOTHILL_CHECK=0 " + kMistaken);
  EXPECT_EQ(plain.status, 0);
  EXPECT_EQ(plain.output, "");
  EXPECT_TRUE(Shell("FOOTHILL_CHECK=maybe " + kMistaken).Says("strict"));
}

TEST(Status, AnErrorCountsThoughAScriptHidesIt) {
  const Checked checked =
      Check(ScratchFolder(), "sh -c \"" + kMistaken + " 2>/dev/null; " + kMistaken + "; true\"");
  EXPECT_EQ(checked.status, 1);
  EXPECT_EQ(checked.report.at("checked_processes"), 2);
  EXPECT_EQ(checked.findings().size(), 1U);
}

TEST(Status, IsKnownThoughTheParentIgnoresSigchld) {
  const ScratchFolder folder;
  folder.Write("bad.cpp", "int main() { return undeclared; }");
  const std::string ignoring = "env --ignore-signal=CHLD " + kFoothill;
  EXPECT_EQ(folder.Run(ignoring + " check -- sh -c 'exit 7'").status, 7);
  EXPECT_EQ(folder.Run(ignoring + " trace -o out.json -- sh -c 'exit 7'").status, 7);
  EXPECT_EQ(folder.Run(ignoring + " cc bad.cpp").status, 1);
  const Outcome alone = folder.Run("FOOTHILL_CHECK=1 env --ignore-signal=CHLD " + kMistaken);
  EXPECT_TRUE(alone.status == 1 && alone.Says("memory.cc:")) << alone;
}

TEST(Status, FailsIfFindingsMayBeLost) {
  for (const char* entry : {R"({"kind":"leak","iden)", R"({"kind":"leak","identity":1})"}) {
    const Checked checked =
        Check(ScratchFolder(), "sh -c 'echo \"$0\" >> \"$FOOTHILL_CHECK_JOURNAL\"' " + Quoted(entry));
    EXPECT_TRUE(checked.status == 1 && checked.Says("findings may be lost")) << checked;
  }
}

TEST(Findings, RepeatsAreCounted) {
  const ScratchFolder folder;
  EXPECT_EQ(Check(folder, kCases + " ScalarsInALoop").findings().at(0).at("count"), 5);
  // Each copy has both sides wrong.
  EXPECT_EQ(Check(folder, kCases + " Repeats").findings().at(0).at("count"), 2000);
  const Checked forked = Check(folder, kCases + " Forks");
  ASSERT_EQ(forked.findings().size(), 1U) << forked;
  EXPECT_EQ(forked.findings()[0].at("count"), 6);
}

TEST(Findings, OutliveTheProgram) {
  for (const auto& [name, signal] :
       {std::pair("Crashes", SIGSEGV), {"IsKilled", SIGKILL}, {"Hangs", SIGTERM}}) {
    const Checked checked = Check(ScratchFolder(), kCases + " " + name);
    EXPECT_EQ(checked.status, 128 + signal) << checked;
    EXPECT_EQ(checked.findings().at(0).at("kind"), "copy-kind");
    EXPECT_TRUE(checked.Says("foothill check: 1 error")) << checked;
  }
}

TEST(Findings, NeedNoDebugInformation) {
  const ScratchFolder folder;
  ASSERT_EQ(folder.Run("strip -g -o bare " + kCases).status, 0);
  const Checked checked = Check(folder, "./bare CopyTheWrongWayRound");
  EXPECT_TRUE(checked.Says("bare+0x") && checked.Says("that is in CopyTheWrongWayRound")) << checked;
  EXPECT_EQ(checked.status, 1);
}

TEST(Findings, MemoryStaysBounded) {
  const Checked checked = Check(ScratchFolder(), kCases + " RunsForLong");
  ASSERT_EQ(checked.status, 0) << checked;
  EXPECT_LT(std::stol(checked.output), 4096) << "KiB of growth";
}

TEST(Command, ArgumentsReachTheProgramUntouched) {
  const ScratchFolder folder;
  const Checked checked =
      Check(folder, R"sh(printf '<%s>' --help -- '' '[a,b]' '$x "y"' "$(printf '\377')")sh");
  EXPECT_TRUE(checked.Says(R"(<--help><--><><[a,b]><$x "y">)")) << checked;
  EXPECT_EQ(checked.report.at("command")[6], R"($x "y")");
  EXPECT_TRUE(checked.Says("made no call to Foothill")) << checked;
  EXPECT_EQ(checked.status, 0);
}

TEST(Command, MistakesAreRefusedBeforeTheProgramRuns) {
  const ScratchFolder folder;
  folder.Write("old.json", "kept");
  for (const auto& [arguments, cause] :
       {std::pair("check", "after --"),
        {"check touch ran", "\"touch\" is no option"},
        {"check --disable leek -- touch ran", "\"leek\" is no kind"},
        {"check --json no/such.json -- touch ran", "cannot write no/such.json"},
        {"check --json . -- touch ran", "cannot write ."},
        {"check --suppressions none -- touch ran", "cannot read the suppression file none"},
        {"check --suppressions . -- touch ran", "cannot read the suppression file ."},
        {"check --suppressions /dev/zero -- touch ran", "1 MiB"},
        {"check --json old.json -- ./none", "no such program"},
        {"trace -o old.json -- none", "no such program"},
        {"trace -o no/such.json -- touch ran", "cannot write no/such.json"},
        {"trace -- touch ran", "--output"}}) {
    const Outcome outcome = folder.Run(kFoothill + " " + arguments);
    EXPECT_TRUE(outcome.status != 0 && outcome.Says(cause)) << arguments << ": " << outcome;
  }
  EXPECT_FALSE(exists(folder.path() / "ran"));
  EXPECT_EQ(TextOf(folder.path() / "old.json"), "kept");
}

TEST(Suppressions, AKindCanBeSwitchedOff) {
  const ScratchFolder folder;
  EXPECT_EQ(Check(folder, kMistaken, "--disable leak,Copy-Kind").status, 0);
  EXPECT_EQ(Check(folder, kMistaken, "--disable leak", "FOOTHILL_CHECK_DISABLE=copy-kind").status, 0);
  EXPECT_EQ(Check(folder, kMistaken, "--disable leak --disable dtype").status, 1);
  // What a checker shares with one that is off still works.
  EXPECT_EQ(Check(folder, kCases + " PinnedResultReadEarly", "--disable host-access,uninitialized").status,
            1);
  EXPECT_EQ(Check(folder, kCases + " HostReadsAResult", "--disable missing-sync,freed-in-use").status, 1);
}

TEST(Suppressions, MatchACallAFunctionAFileOrALine) {
  const ScratchFolder folder;
  const std::string line = Check(folder, kMistaken).findings().at(0).at("stack")[0].at("line").dump();
  for (const auto& [rule, matches] : {std::pair<std::string, bool>("copy-kind:aclrtMemcpy", true),
                                      {"copy-kind:CopyTheWrongWayRound", true},
                                      {"leak, copy-kind : main", true},
                                      {"*:Copy*Way*", true},
                                      {"copy-kind:programs/memory.cc", true},
                                      {"copy-kind:memory.cc:" + line, true},
                                      {"copy-kind:check_cases", true},
                                      {"copy-kind:memory.cc:" + line + "0", false},
                                      {"copy-kind:Copy", false},
                                      {"copy-kind:ory.cc", false},
                                      {"leak:*", false}}) {
    folder.Write("known issues", rule);
    EXPECT_EQ(Check(folder, kMistaken, "--suppressions 'known issues'").status, matches ? 0 : 1) << rule;
  }
}

// The debug information has the path relative to the compiler's folder. No tool is needed to read it.
TEST(Findings, NameTheWholePathOfASourceThatWasCompiledByARelativeOne) {
  const ScratchFolder folder;
  folder.Write("project/src/main.c",
               "#include \"acl/acl.h\"\nint main() {\n  aclrtSetDevice(99);\n  return 0;\n}\n");
  folder.Write("known", "failed-call: project/src/main.c:3");
  const Outcome built =
      folder.Run("cd project && mkdir out && " + kFoothill + " cc -gdwarf-5 src/main.c -o out/app");
  ASSERT_EQ(built.status, 0) << built;
  EXPECT_TRUE(Check(folder, "project/out/app", "", "PATH=").Says("/project/src/main.c:3: "));
  EXPECT_TRUE(Check(folder, "project/out/app", "--suppressions known").findings().empty());
  ASSERT_EQ(folder.Run("rm project/src/main.c").status, 0);
  EXPECT_EQ(Check(folder, "project/out/app").findings().at(0).at("stack")[0].at("file"), "src/main.c");
  EXPECT_TRUE(Check(folder, "project/out/app", "--suppressions known").findings().empty());
}

TEST(Suppressions, AreReadAsPeopleSaveThem) {
  const ScratchFolder folder;
  folder.Write("known", "\xEF\xBB\xBFversion: 1\r\n# 已知问题\r\n\r\n\tCOPY-KIND：　memory.cc  # 待修复\r\n");
  EXPECT_EQ(Check(folder, "sh -c \"cd / && " + kMistaken + "\"", "--suppressions known").status, 0);
  EXPECT_EQ(folder.Run("FOOTHILL_CHECK=1 FOOTHILL_CHECK_SUPPRESSIONS=known " + kMistaken).status, 0);
}

TEST(Suppressions, ABadLineIsRefusedWithItsNumber) {
  const ScratchFolder folder;
  for (const auto& [text, cause] :
       {std::pair<std::string, const char*>("# fine\n\nleak\n", "bad:3: a suppression is KIND:PATTERN"),
        {"leak:a\r\nleek:b", "bad:2: \"leek\" is no kind"},
        {":main", "bad:1: a suppression is"},
        {"version: 2", "bad:1: the version is 2"},
        {std::string("\xFF\xFEl\0e\0", 6), "bad:1: this is UTF-16"}}) {
    folder.Write("bad", text);
    for (const std::string& way : {kFoothill + " check --suppressions bad -- ",
                                   std::string("FOOTHILL_CHECK=1 FOOTHILL_CHECK_SUPPRESSIONS=bad ")}) {
      const Outcome outcome = folder.Run(way + kMistaken + " fixed");
      EXPECT_TRUE(outcome.status != 0 && outcome.Says(cause)) << outcome;
    }
  }
}

}  // namespace
}  // namespace test

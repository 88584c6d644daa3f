// The programs of programs/, against what their source says of them.
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <sstream>

#include "checking.h"

namespace test {
namespace {

namespace fs = std::filesystem;

struct Case {
  std::string name;
  std::string kind;
  std::string file;
  int reported = 0;
  std::vector<int> noted{};
};

std::vector<Case> ReadCases() {
  std::vector<Case> cases;
  for (const auto& entry : fs::directory_iterator(SOURCE_ROOT "/tests/check/programs")) {
    std::ifstream source(entry.path());
    int number = 1;
    for (std::string line; entry.path().extension() == ".cc" && std::getline(source, line); ++number) {
      if (line.starts_with("CASE(") || line.starts_with("KERNEL_CASE(")) {
        const size_t name = line.find('(') + 1;
        const size_t kind = line.find('"') + 1;
        cases.push_back({line.substr(name, line.find(',') - name), line.substr(kind, line.rfind('"') - kind),
                         entry.path().filename()});
      }
      if (line.ends_with("// reported")) cases.back().reported = number;
      if (line.ends_with("// noted")) cases.back().noted.push_back(number);
    }
  }
  return cases;
}

// By name.
std::map<std::string, std::string> Severities() {
  std::map<std::string, std::string> severities;
  std::istringstream lines(Shell(kFoothill + " check --list").output);
  for (std::string name, severity, rest; lines >> name >> severity && std::getline(lines, rest);)
    severities[name] = severity;
  return severities;
}

bool IsAt(const nlohmann::json& remark, const std::string& file, int line) {
  const nlohmann::json& stack = remark.at("stack");
  return !stack.empty() && stack[0].at("line") == line &&
         fs::path(stack[0].at("file").get<std::string>()).filename() == file;
}

void ExpectReports(int runs) {
  const ScratchFolder folder;
  const auto severities = Severities();
  for (const Case& each : ReadCases()) {
    for (int run = 0; run < runs && !each.kind.empty(); ++run) {
      const Checked checked =
          Check(folder, kCases + " " + each.name, "", "FOOTHILL_THREADS=" + std::to_string(3 - run % 3));
      const bool is_right =
          checked.findings().size() == 1 && checked.findings()[0].at("kind") == each.kind &&
          IsAt(checked.findings()[0], each.file, each.reported) &&
          checked.status == (severities.at(each.kind) == "error" ? 1 : 0) &&
          checked.report.at("program_status") == 0 && std::ranges::all_of(each.noted, [&](int line) {
            return std::ranges::any_of(checked.findings()[0].at("notes"),
                                       [&](const auto& note) { return IsAt(note, each.file, line); });
          });
      EXPECT_TRUE(is_right) << each.name << " should give " << each.kind << " at line " << each.reported
                            << ", but gave " << checked;
      if (!is_right) break;
    }
  }
}

TEST(Faults, AreReportedWithTheirKindAndLines) { ExpectReports(1); }

TEST(Faults, ComeInEachOfTwentyRuns) { ExpectReports(20); }

TEST(Faults, EveryKindHasTwoProgramsAndAReportInTheManual) {
  const std::string manual = TextOf(SOURCE_ROOT "/docs/findings.md");
  const std::vector<Case> cases = ReadCases();
  const auto severities = Severities();
  ASSERT_GE(severities.size(), 35U);
  for (const auto& [kind, severity] : severities) {
    EXPECT_GE(std::ranges::count(cases, kind, &Case::kind), 2) << kind;
    EXPECT_NE(manual.find(" [" + kind + "]\n"), std::string::npos) << kind;
  }
}

TEST(Twins, AreSilent) {
  const ScratchFolder folder;
  for (const Case& each : ReadCases()) {
    if (each.kind.empty() && !each.name.starts_with("Correct")) continue;
    const Checked checked = Check(folder, kCases + " " + each.name + " mended", "--strict");
    EXPECT_EQ(checked.output, "foothill check: 0 errors and 0 warnings\n") << each.name;
    EXPECT_EQ(checked.status, 0) << each.name;
  }
}

TEST(Twins, PollingIsRecognisedOnOneThreadToo) {
  const Checked checked =
      Check(ScratchFolder(), kCases + " CorrectPolling", "--strict", "FOOTHILL_THREADS=1");
  EXPECT_EQ(checked.status, 0) << checked;
}

}  // namespace
}  // namespace test

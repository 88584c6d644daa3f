// The programs of programs/, against what their source says of them.
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "checking.h"

namespace test {
namespace {

namespace fs = std::filesystem;

struct Case {
  std::string name;
  std::string kind;
  std::string file;
  bool is_missed;
  int reported = 0;
  std::vector<int> noted{};
};

std::vector<Case> ReadCases() {
  std::vector<Case> cases;
  for (const auto& entry : fs::directory_iterator(SOURCE_ROOT "/tests/check/programs")) {
    std::ifstream source(entry.path());
    int number = 1;
    for (std::string line; entry.path().extension() == ".cc" && std::getline(source, line); ++number) {
      const bool is_missed = line.starts_with("MISS(") || line.starts_with("KERNEL_MISS(");
      if (is_missed || line.starts_with("CASE(") || line.starts_with("KERNEL_CASE(")) {
        const size_t name = line.find('(') + 1;
        const size_t kind = line.find('"') + 1;
        cases.push_back({line.substr(name, line.find(',') - name), line.substr(kind, line.rfind('"') - kind),
                         entry.path().filename(), is_missed});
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
    const bool is_note = each.kind == "unchecked";
    for (int run = 0; run < (is_note ? std::min(runs, 3) : runs) && !each.kind.empty() && !each.is_missed;
         ++run) {
      // An undefined index may also be out of range.
      const char* options = is_note                        ? "--strict"
                            : each.kind == "uninitialized" ? "--disable failed-call"
                                                           : "";
      const Checked checked =
          Check(folder, kCases + " " + each.name, options, "FOOTHILL_THREADS=" + std::to_string(3 - run % 3));
      const nlohmann::json& found = is_note ? checked.report.at("unchecked") : checked.findings();
      const bool is_right =
          found.size() == 1 && found[0].at("kind") == each.kind && IsAt(found[0], each.file, each.reported) &&
          checked.status == (severities.at(each.kind) == "error" ? 1 : 0) &&
          checked.report.at("program_status") == 0 && std::ranges::all_of(each.noted, [&](int line) {
            return std::ranges::any_of(found[0].at("notes"),
                                       [&](const auto& note) { return IsAt(note, each.file, line); });
          });
      EXPECT_TRUE(is_right) << each.name << " should give " << each.kind << " at line " << each.reported
                            << ", but gave " << checked;
      if (!is_right) break;
    }
  }
}

TEST(Faults, AreReportedWithTheirKindAndLines) { ExpectReports(1); }

TEST(Faults, ComeWithAnyNumberOfThreads) { ExpectReports(3); }

// `./dev generate` runs this one.
TEST(Faults, ComeInEachOfTwentyRuns) { ExpectReports(20); }

TEST(Faults, EveryKindHasTwoProgramsAndAReportInTheManual) {
  const std::string manual = TextOf(SOURCE_ROOT "/docs/reference/findings.md");
  const std::vector<Case> cases = ReadCases();
  const auto severities = Severities();
  ASSERT_GE(severities.size(), 40U);
  for (const auto& [kind, severity] : severities) {
    EXPECT_GE(
        std::ranges::count_if(
            cases, [&, &name = kind](const Case& each) { return each.kind == name && !each.is_missed; }),
        2)
        << kind;
    EXPECT_NE(manual.find(" [" + kind + "]\n"), std::string::npos) << kind;
  }
}

TEST(Twins, AreSilent) {
  const ScratchFolder folder;
  for (const Case& each : ReadCases()) {
    if (each.is_missed) continue;
    if (each.kind.empty() && !each.name.starts_with("Correct")) continue;
    const Checked checked = Check(folder, kCases + " " + each.name + " fixed", "--strict");
    EXPECT_EQ(checked.output, "foothill check: 0 errors and 0 warnings\n") << each.name;
    EXPECT_EQ(checked.status, 0) << each.name;
  }
}

TEST(Misses, GoUnreportedThoughTheSameMistakeInSightDoesNot) {
  const ScratchFolder folder;
  for (const Case& each : ReadCases()) {
    if (!each.is_missed) continue;
    const Checked missed = Check(folder, kCases + " " + each.name, "--strict");
    EXPECT_EQ(missed.status, 0) << each.name << ": " << missed;
    const Checked caught = Check(folder, kCases + " " + each.name + " in-sight");
    EXPECT_TRUE(caught.findings().size() == 1 && caught.findings()[0].at("kind") == each.kind)
        << each.name << ": " << caught;
  }
}

TEST(Misses, OfUnprotectedMemoryAreInTheSummary) {
  const ScratchFolder folder;
  const Checked checked = Check(folder, kCases + " MuchUnprotectedMemory", "--strict --disable host-access");
  EXPECT_TRUE(checked.status == 0 && checked.Says("0 errors and 0 warnings; 1 place not fully checked\n") &&
              checked.Says("past the first 256 MiB"))
      << checked;
  EXPECT_TRUE(Check(folder, kCases + " MuchUnprotectedMemory").report.at("unchecked").empty());
  EXPECT_EQ(Check(folder, kCases + " TailNeverWritten", "--disable host-access").status, 1);
  EXPECT_EQ(Check(folder, kCases + " CorrectRawPointers", "--disable host-access").status, 0);
}

// Each item of that section ends with a comment that names its programs.
TEST(Misses, AreThoseOfTheManual) {
  const std::string manual = TextOf(SOURCE_ROOT "/docs/guide/checking.md");
  const size_t start = manual.find("## What it misses");
  const std::string section = manual.substr(start, manual.find("\n## ", start) - start);
  std::set<std::string> listed;
  size_t comments = 0;
  const std::regex comment("<!-- ([^>]*) -->");
  for (auto match = std::sregex_iterator(section.begin(), section.end(), comment);
       match != std::sregex_iterator(); ++match, ++comments) {
    std::istringstream names((*match)[1]);
    for (std::string name; names >> name;) listed.insert(name);
  }
  size_t items = 0;
  for (size_t at = 0; (at = section.find("\n- ", at + 1)) != std::string::npos;) ++items;
  EXPECT_EQ(comments, items);
  std::set<std::string> tested;
  for (const Case& each : ReadCases()) {
    if (each.is_missed || each.file == "misses.cc" || each.file == "limits.cc") tested.insert(each.name);
  }
  EXPECT_EQ(listed, tested);
}

}  // namespace
}  // namespace test

#include "cli/package/test_programs.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "base/system/files.h"
#include "base/system/subprocess.h"
#include "base/util/error.h"
#include "cli/cc/tokens.h"

namespace foothill::cli {
namespace {

constexpr std::array kTestMacros = {"FOOTHILL_TEST", "TEST", "TEST_F", "TEST_P"};

// GoogleTest's are Suite.Name.
Words TestNamesIn(const fs::path& source) {
  const std::string text = ReadFile(source);
  const Tokens tokens(text);
  Words names;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (std::ranges::count(kTestMacros, tokens[at]) == 0 || tokens[at + 1] != "(") continue;
    names.push_back(tokens[at + 3] == "," ? Format("{}.{}", tokens[at + 2], tokens[at + 4])
                                          : std::string(tokens[at + 2]));
  }
  return names;
}

int RunOne(const TestProgram& program, const TestOptions& options) {
  if (!options.filter.empty()) {
    const std::string filter = program.runs_whole ? "" : options.filter;
    setenv("FOOTHILL_TEST_FILTER", filter.c_str(), 1);
    setenv("GTEST_FILTER", Format("*{}*", filter).c_str(), 1);
  }
  if (options.is_strict) return RunProgram({ThisProgram(), "check", "--strict", "--", program.executable});
  if (options.checks) return RunProgram({ThisProgram(), "check", "--", program.executable});
  return RunProgram({program.executable});
}

}  // namespace

TestPrograms::TestPrograms(const Project& project, const std::string& filter) {
  const auto has_filter = [&](const std::string& name) { return name.find(filter) != std::string::npos; };
  Words known;
  for (const fs::path& source : project.programs) {
    const SourceScan scan = project.Scan(source, "op_host");
    if (!scan.Mentions("main") &&
        std::ranges::none_of(kTestMacros, [&](const char* macro) { return scan.Mentions(macro); })) {
      helpers.push_back(source);
      continue;
    }
    known.push_back(source.lexically_relative(project.FolderOf(source)));
    if (has_filter(known.back())) {
      chosen.push_back({source});
      continue;
    }
    const Words tests = TestNamesIn(source);
    if (std::ranges::any_of(tests, has_filter)) chosen.push_back({source, /*runs_whole=*/false});
    Append(known, tests);
  }
  if (known.empty()) {
    Fail(ACL_ERROR_INVALID_FILE, "{} has no program in examples/ or tests/, so there is nothing to run",
         Shown(project.roots[0]));
  }
  if (chosen.empty()) {
    Fail(ACL_ERROR_INVALID_PARAM, "no program or test has \"{}\" in its name; there are:\n  {}", filter,
         Join(known, "\n  "));
  }
}

void TestPrograms::Run(const TestOptions& options) const {
  Words failed;
  for (const TestProgram& program : chosen) {
    std::cout << Format("== {}\n   built as {}\n", Shown(program.source), Shown(program.executable))
              << std::flush;
    if (const int status = RunOne(program, options); status != 0)
      failed.push_back(Format("{} (status {})", Shown(program.source), status));
  }
  if (!failed.empty())
    Fail(ACL_ERROR_FAILURE, "{} of {} programs failed: {}", failed.size(), chosen.size(), Join(failed));
  std::cout << Format("{} of {} programs passed\n", chosen.size(), chosen.size());
}

}  // namespace foothill::cli

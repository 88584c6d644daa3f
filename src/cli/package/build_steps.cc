#include "cli/package/build_steps.h"

#include <algorithm>
#include <iostream>
#include <sstream>
#include <thread>

#include "base/error.h"
#include "base/files.h"
#include "base/host.h"
#include "base/subprocess.h"

namespace foothill::cli {
namespace {

// It has the recipe, and then a line "fingerprint path" for each file.
fs::path StampFile(const fs::path& output) { return fs::path(output) += ".stamp"; }

// What follows the target in a rule as compilers write it for make.
Paths Prerequisites(std::string_view rule) {
  Paths files;
  std::string word;
  for (size_t at = std::min(rule.find(": "), rule.size()) + 1; at <= rule.size(); ++at) {
    const std::string_view pair = rule.substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$" || pair == "\\\t") {
      word += rule[++at];
    } else if (pair.empty() || pair == "\\\n" || pair[0] == ' ' || pair[0] == '\n') {
      if (!word.empty()) files.push_back(fs::absolute(std::exchange(word, "")));
    } else {
      word += pair[0];
    }
  }
  return files;
}

}  // namespace

fs::path DependencyFile(const fs::path& output) { return fs::path(output) += ".d"; }

Words Into(const fs::path& output) {
  return {"-MD", "-MF", DependencyFile(output), "-MT", "target", "-o", output};
}

Words UserFlags(const BuildOptions& options) {
  Words flags;
  for (const std::string& definition : options.definitions) flags.push_back("-D" + definition);
  Append(flags, SplitWords(options.flags));
  // Projects set this for the vendor's libraries. Ours have the other, and a package's callers see only C.
  std::erase(flags, "-D_GLIBCXX_USE_CXX11_ABI=0");
  return flags;
}

std::string Fingerprint(std::string_view text) {
  std::ostringstream digits;
  digits << std::hex << std::hash<std::string_view>()(text);
  return digits.str();
}

StepRunner::StepRunner(const BuildOptions& options)
    : jobs_(options.jobs > 0 ? options.jobs : UsableCpuCount()),
      is_quiet_(options.is_quiet),
      compiler_version_(OutputOf(Joined({Compiler(), {"--version"}}))),
      toolchain_(Join(Joined({Compiler(), {compiler_version_, Fingerprint(ReadFile(ThisProgram()))}}))) {}

Words StepRunner::NoUniqueSymbols() const {
  return compiler_version_.find("clang") == std::string::npos ? Words{"-fno-gnu-unique"} : Words{};
}

std::string StepRunner::FingerprintOf(const fs::path& file) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = fingerprints_.try_emplace(file);
  if (is_new) entry->second = fs::is_regular_file(file) ? Fingerprint(ReadFile(file)) : "missing";
  return entry->second;
}

std::string StepRunner::RecipeOf(const BuildStep& step) const {
  std::string recipe = toolchain_;
  for (const Words& command : step.commands) recipe += Join(command, "\n");
  return Fingerprint(recipe);
}

bool StepRunner::IsCurrent(const BuildStep& step) {
  // Every file is read now, before any compiler starts, so that an edit during the build shows in the next.
  for (const fs::path& input : step.inputs) FingerprintOf(input);
  if (!fs::exists(StampFile(step.output))) return false;
  std::istringstream stamp(ReadFile(StampFile(step.output)));
  std::string line;
  bool is_current = std::getline(stamp, line) && line == RecipeOf(step) && fs::exists(step.output);
  while (std::getline(stamp, line) && line != "end") {
    const size_t space = line.find(' ');
    is_current = FingerprintOf(line.substr(space + 1)) == line.substr(0, space) && is_current;
  }
  return is_current && line == "end";
}

bool StepRunner::Execute(const BuildStep& step, std::string& output) try {
  fs::create_directories(step.output.parent_path());
  for (const fs::path& stale : {StampFile(step.output), DependencyFile(step.output), step.output})
    fs::remove(stale);
  const auto start = fs::file_time_type::clock::now();
  for (const Words& command : step.commands) {
    if (RunProgram(command, output) != 0) return false;
  }
  Paths files = step.inputs;
  if (fs::exists(DependencyFile(step.output))) {
    std::ranges::copy(Prerequisites(ReadFile(DependencyFile(step.output))), std::back_inserter(files));
  }
  std::string stamp = RecipeOf(step) + "\n";
  for (const fs::path& file : files) {
    const std::string fingerprint = FingerprintOf(file);
    // Neither a name that the compiler's rule garbled, nor a file that was saved meanwhile, may count as
    // unchanged.
    const bool is_unknown =
        fingerprint == "missing" ||
        (fs::last_write_time(file) > start && fs::last_write_time(file) <= fs::file_time_type::clock::now());
    stamp += Format("{} {}\n", is_unknown ? "unknown" : fingerprint, file.string());
  }
  WriteIfChanged(StampFile(step.output), stamp + "end\n");
  return true;
} catch (const std::exception& error) {
  output += Format("{}\n", error.what());
  return false;
}

void StepRunner::Run(const char* stage, const std::vector<BuildStep>& steps) {
  std::vector<const BuildStep*> due;
  for (const BuildStep& step : steps) {
    if (!IsCurrent(step)) due.push_back(&step);
  }
  size_t next = 0;
  const BuildStep* failed = nullptr;
  const auto work = [&] {
    std::unique_lock lock(mutex_);
    while (next < due.size() && failed == nullptr) {
      const BuildStep& step = *due[next++];
      if (!is_quiet_)
        std::cout << Format("[{} {}/{}] {}\n", stage, next, due.size(), step.description) << std::flush;
      lock.unlock();
      std::string output;
      const bool has_succeeded = Execute(step, output);
      lock.lock();
      fingerprints_.erase(step.output);
      // The builds of one kernel tend to fail alike.
      if (failed == nullptr) std::cerr << output << std::flush;
      if (!has_succeeded && failed == nullptr) failed = &step;
    }
  };
  std::vector<std::thread> workers(std::min<size_t>(jobs_, due.size()));
  for (std::thread& worker : workers) worker = std::thread(work);
  for (std::thread& worker : workers) worker.join();
  steps_run_ += static_cast<int>(due.size());
  if (failed != nullptr)
    Fail(ACL_ERROR_FAILURE, "could not build {}; the cause is above", failed->description);
}

}  // namespace foothill::cli

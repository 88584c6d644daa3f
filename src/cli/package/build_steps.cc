#include "cli/package/build_steps.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <thread>

#include "base/system/files.h"
#include "base/system/host.h"
#include "base/system/subprocess.h"
#include "base/util/error.h"
#include "base/util/integer.h"
#include "cli/scan/device_scan.h"

namespace foothill::cli {
namespace {

constexpr const char* kAutoSync = "--cce-auto-sync";

// It has the state of the step's inputs, and then that of its outputs.
fs::path StampFile(const fs::path& output) { return fs::path(output) += ".stamp"; }

// What follows the targets in rules as compilers write them for make.
Paths Prerequisites(std::string_view rules) {
  Paths files;
  std::string word;
  for (size_t at = 0; at <= rules.size(); ++at) {
    const std::string_view pair = rules.substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$" || pair == "\\\t") {
      word += rules[++at];
    } else if (pair.empty() || pair == "\\\n" || pair[0] == ' ' || pair[0] == '\n') {
      if (!word.empty() && word != "target:") files.push_back(fs::absolute(word));
      word.clear();
    } else {
      word += pair[0];
    }
  }
  return files;
}

// The step's first command, changed to print the rules of its sources and do nothing else.
Words ListingCommand(const BuildStep& step) {
  Words command = step.commands[0];
  const Words output = {"-o", step.output};
  const auto flag = std::search(command.begin(), command.end(), output.begin(), output.end());
  command.insert(flag == command.end() ? flag : command.erase(flag, flag + 2), {"-M", "-MT", "target", "-w"});
  return command;
}

std::string FingerprintOfFile(const fs::path& file) {
  return fs::is_regular_file(file) ? Fingerprint(ReadFile(file)) : "missing";
}

std::string StateOfOutputs(const BuildStep& step) {
  std::string state;
  for (const Paths& outputs : {Paths{step.output}, step.more_outputs}) {
    for (const fs::path& file : outputs) state += FingerprintOfFile(file) + "\n";
  }
  return state;
}

}  // namespace

Paths FilesNamedBy(const Words& flags) {
  Paths files;
  Paths folders;
  Words libraries;
  for (size_t at = 0; at < flags.size(); ++at) {
    const std::string& flag = flags[at];
    const std::string value = flag.size() == 2 && at + 1 < flags.size()
                                  ? flags[at + 1]
                                  : flag.substr(std::min<size_t>(flag.size(), 2));
    if (flag.starts_with("-L")) folders.emplace_back(value);
    if (flag.starts_with("-l"))
      Append(libraries, value.starts_with(':') ? Words{value.substr(1)}
                                               : Words{"lib" + value + ".so", "lib" + value + ".a"});
    for (const std::string& word : flag.starts_with("-Wl,") ? Split(flag, ',') : Words{flag})
      files.emplace_back(word);
  }
  if (const char* more = std::getenv("LIBRARY_PATH"))
    std::ranges::copy(Split(more, ':'), std::back_inserter(folders));
  for (const fs::path& folder : folders) {
    for (const std::string& library : libraries) files.push_back(folder / library);
  }
  std::error_code unusable;
  std::erase_if(files, [&](const fs::path& file) { return !fs::is_regular_file(file, unusable); });
  for (fs::path& file : files) file = fs::absolute(file);
  return files;
}

Words KernelFlags(const BuildOptions& options) {
  Words flags = WithResponseFilesRead(SplitWords(options.flags));
  std::erase_if(flags, [](const std::string& flag) { return !flag.starts_with(kAutoSync); });
  if (!options.auto_sync.empty()) flags.push_back(Format("{}={}", kAutoSync, options.auto_sync));
  if (!options.device_rules.empty()) flags.push_back("--device-rules=" + options.device_rules);
  return flags;
}

Words UserFlags(const BuildOptions& options) {
  Words flags;
  for (const std::string& definition : options.definitions) flags.push_back("-D" + definition);
  Append(flags, WithResponseFilesRead(SplitWords(options.flags)));
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with(kAutoSync); });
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

std::string StepRunner::FingerprintOf(const fs::path& file) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = fingerprints_.try_emplace(file);
  if (is_new) entry->second = FingerprintOfFile(file);
  return entry->second;
}

bool StepRunner::HasChangedSinceRead(const Paths& files) {
  return std::ranges::any_of(
      files, [&](const fs::path& file) { return FingerprintOfFile(file) != FingerprintOf(file); });
}

// Of all that the step would read, which is put in `files`. Nothing if that cannot be known: the source is
// wrong, or a rule has garbled the name of a file.
std::optional<std::string> StepRunner::StateOf(const BuildStep& step, Paths& files) {
  std::string state = toolchain_;
  for (const Words& command : step.commands) state += Join(command, "\n");
  files = step.inputs;
  if (step.reads_headers) {
    const std::optional<std::string> rules = OutputOfSuccess(ListingCommand(step));
    if (!rules) return std::nullopt;
    std::ranges::copy(Prerequisites(*rules), std::back_inserter(files));
  }
  for (const fs::path& file : files) {
    const std::string fingerprint = FingerprintOf(file);
    if (fingerprint == "missing") return std::nullopt;
    state += Format("\n{} {}", fingerprint, file.string());
  }
  return Fingerprint(state) + "\n";
}

// The inputs are read before the compiler starts, so that an edit during the build shows in the next.
bool StepRunner::Update(const BuildStep& step, FunctionRef<void()> announce, std::string& output) try {
  const fs::path stamp = StampFile(step.output);
  Paths files;
  const std::optional<std::string> state = StateOf(step, files);
  if (std::error_code absent;
      state && fs::file_size(stamp, absent) < kKiB && ReadFile(stamp) == *state + StateOfOutputs(step))
    return true;
  announce();
  fs::create_directories(step.output.parent_path());
  for (const fs::path& stale : {stamp, step.output}) fs::remove(stale);
  for (const Words& command : step.commands) {
    if (RunProgram(command, output) != 0) return false;
  }
  // A file that was saved meanwhile, and is later put back, must not make this output pass for that of the
  // old one.
  if (state && !HasChangedSinceRead(files)) WriteIfChanged(stamp, *state + StateOfOutputs(step));
  return true;
} catch (const std::exception& error) {
  output += Format("{}\n", error.what());
  return false;
}

void StepRunner::Run(const char* stage, const std::vector<BuildStep>& steps) {
  size_t next = 0;
  const BuildStep* failed = nullptr;
  std::set<std::string> diagnostics;
  const auto work = [&] {
    std::unique_lock lock(mutex_);
    while (next < steps.size() && failed == nullptr) {
      const BuildStep& step = steps[next++];
      const auto announce = [&, number = next] {
        const std::lock_guard announcing(mutex_);
        ++steps_run_;
        if (!is_quiet_)
          std::cout << Format("[{} {}/{}] {}\n", stage, number, steps.size(), step.description) << std::flush;
      };
      lock.unlock();
      std::string output;
      const bool has_succeeded = Update(step, announce, output);
      lock.lock();
      fingerprints_.erase(step.output);
      // The builds of one kernel tend to fail alike.
      if (failed == nullptr) std::cerr << WithoutRepeatedDiagnostics(output, diagnostics) << std::flush;
      if (!has_succeeded && failed == nullptr) failed = &step;
    }
  };
  std::vector<std::thread> workers(std::min<size_t>(jobs_, steps.size()));
  for (std::thread& worker : workers) worker = std::thread(work);
  for (std::thread& worker : workers) worker.join();
  if (failed == nullptr) return;
  RequireCompiler();
  Fail(ACL_ERROR_FAILURE, "could not build {}; the cause is above", failed->description);
}

}  // namespace foothill::cli

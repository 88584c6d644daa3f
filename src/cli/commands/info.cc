// `foothill info`: what a program would get, and what would get in its way.
#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <map>

#include "base/settings.h"
#include "base/system/files.h"
#include "base/system/subprocess.h"
#include "base/util/error.h"
#include "cli/cc/toolchain.h"
#include "cli/commands/commands.h"
#include "cli/temporary_folder.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

// The release of torch_npu that libfoothill_torch_npu is made for.
constexpr const char* kTorchRelease = "2.13";

// Importing the packages would take seconds, and fails in just the cases that matter here.
constexpr const char* kPrintVersions = R"(import sys
sys.path = [folder for folder in sys.path if folder]
from importlib import metadata
print(sys.executable)
for name in ("torch", "torch_npu"):
    print(next((each.version for each in metadata.distributions(name=name)), "none"))
)";

void ShowLine(const char* label, const std::string& value) {
  std::cout << std::left << std::setw(18) << label << value << '\n';
}

void ShowSettings() {
  const Settings& settings = GetSettings();
  std::vector<const char*> isas;
  for (const Isa isa : UsableIsas()) isas.push_back(NameOf(isa));
  ShowLine("version:", FOOTHILL_VERSION);
  ShowLine("chip:",
           Format("{} ({}, simulated on the CPU)", settings.chip->name, settings.chip->family->name));
  ShowLine("devices:", ToText(settings.device_count));
  ShowLine("device memory:", SizeText(settings.device_memory_bytes) + " each");
  ShowLine("threads:", ToText(settings.thread_count));
  ShowLine("instruction set:", Format("{} (available: {})", NameOf(settings.isa), Join(isas)));
  ShowLine("launches:", settings.launch_blocking ? "blocking" : "asynchronous");
  ShowLine("cache limit:", SizeText(ReadCacheSize()));
  ShowLine("toolkit:", ToolkitRoot());
  ShowLine("collectives:", fs::exists(ToolkitRoot() / "lib64" / "libfoothill_gloo.so")
                               ? "on one machine or several"
                               : "on one machine (built without Gloo)");
}

// The rest of what a build needs. A C compiler, for one, compiles C++ but does not link it.
void RequireLinkerAndBinutils() {
  const TemporaryFolder folder("info");
  WriteIfChanged(folder.path / "probe.cc", "int main() { throw 0; }\n");
  std::string output;
  const Words link = {folder.path / "probe.cc", "-o", folder.path / "probe", "-Wl,--no-as-needed"};
  if (RunProgram(Joined({Compiler(), link, ToolkitLibraries()}), output) != 0) {
    Fail(ACL_ERROR_FAILURE, "\"{}\" cannot link a C++ program to this toolkit. It says:\n{}",
         Join(Compiler(), " "), Trim(output).substr(0, 500));
  }
  for (const char* tool : {"objcopy", "objdump"}) {
    if (!OutputOfSuccess({ToolOfCompiler(tool), "--version"}))
      Fail(ACL_ERROR_FAILURE, "there is no {}; install binutils", tool);
  }
}

void ShowCompiler(Words& problems) {
  const std::string version = OutputOf(Joined({Compiler(), {"--version"}}));
  ShowLine("compiler:", version.empty() ? "none" : version.substr(0, version.find('\n')));
  try {
    RequireCompiler();
    RequireLinkerAndBinutils();
  } catch (const Error& error) {
    problems.push_back(Format("kernels and operators cannot be built: {}", error.what()));
  }
}

// "2.13" of "2.13.0.post1+cpu".
std::string ReleaseOf(const std::string& version) {
  return version.substr(0, version.find('.', version.find('.') + 1));
}

void ShowTorch(const std::string& python, Words& problems) {
  const Words lines =
      Split(OutputOfSuccess({python.empty() ? "python3" : python, "-c", kPrintVersions}).value_or(""), '\n');
  if (lines.size() < 3) {
    if (!python.empty()) problems.push_back(Format("\"{}\" does not run, or is no recent Python", python));
    return ShowLine("python:", "none");
  }
  // Start-up code may have printed something first.
  const std::string &path = lines.end()[-3], &torch = lines.end()[-2], &torch_npu = lines.back();
  ShowLine("python:", path);
  ShowLine("torch:", torch);
  ShowLine("torch_npu:", torch_npu);
  if (torch_npu == "none") return;
  const std::string fix =
      Format(R"(run: pip install "torch=={}.*" "torch-npu=={}.*")", kTorchRelease, kTorchRelease);
  if (ReleaseOf(torch) != ReleaseOf(torch_npu)) {
    problems.push_back(Format("torch_npu {} needs torch {}, but {} is installed; {}", torch_npu,
                              ReleaseOf(torch_npu), torch == "none" ? "no torch" : "torch " + torch, fix));
  } else if (ReleaseOf(torch_npu) != kTorchRelease) {
    problems.push_back(Format("Foothill is made for torch_npu {}, and {} may not load or run; {}",
                              kTorchRelease, torch_npu, fix));
  }
}

// The vendor's set_env.sh, or that of another Foothill, may have been sourced.
void FindOtherToolkits(Words& problems) {
  std::error_code unreadable;
  const auto is_foreign = [&](const fs::path& path) {
    const fs::path within = fs::weakly_canonical(path, unreadable).lexically_relative(ToolkitRoot());
    return fs::exists(path, unreadable) && (within.empty() || *within.begin() == "..");
  };
  std::map<std::string, Words> variables_by_root;
  for (const char* name :
       {"ASCEND_TOOLKIT_HOME", "ASCEND_HOME_PATH", "ASCEND_HOME_DIR", "ASCEND_INSTALL_PATH"}) {
    const std::string root = VariableText(name);
    if (!root.empty() && !fs::equivalent(root, ToolkitRoot(), unreadable))
      variables_by_root[root].push_back(name);
  }
  for (const auto& [root, names] : variables_by_root) {
    problems.push_back(Format("builds will look for another CANN at {} ({}); run: eval \"$(foothill env)\"",
                              root, Join(names)));
  }
  // Even one that comes after ours supplies the libraries and tools that we lack, which do not work with
  // ours.
  const std::pair<const char*, Words> search_paths[] = {
      {"LD_LIBRARY_PATH", {"libascendcl.so", "libopapi.so", "libhccl.so", "libascend_hal.so"}},
      {"PATH", {"bisheng", "ccec", "msopgen"}},
      {"PYTHONPATH", {"acl.so", "tbe", "op_compile_tool"}}};
  for (const auto& [name, files] : search_paths) {
    for (const fs::path folder : Split(VariableText(name), ':')) {
      const auto found =
          std::ranges::find_if(files, [&](const std::string& file) { return is_foreign(folder / file); });
      if (found == files.end()) continue;
      problems.push_back(
          Format("{} has {} of another CANN, in {}; remove that folder from it, or use a shell that "
                 "has not sourced that toolkit's set_env.sh",
                 name, *found, folder.string()));
    }
  }
}

}  // namespace

int ShowInfo(const InfoOptions& options) {
  Words problems;
  ShowSettings();
  ShowCompiler(problems);
  ShowTorch(options.python, problems);
  FindOtherToolkits(problems);
  if (problems.empty()) ShowLine("problems:", "none found");
  for (const std::string& problem : problems) ShowLine("problem:", problem);
  return options.is_strict && !problems.empty() ? 1 : 0;
}

}  // namespace foothill::cli

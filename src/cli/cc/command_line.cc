#include "cli/cc/command_line.h"

#include <set>

#include "base/util/error.h"
#include "cli/cc/tokens.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

// The value of __CCE_AICORE__ for one of the vendor's names of an architecture.
int CoreVersionOf(const std::string& architecture) {
  Words names;
  for (const ChipFamily* family : kChipFamilies) {
    const std::string core = Format("dav-{}", family->core_name);
    Append(names, {Format("dav-{}", family->architecture), core});
    if (IsOneOf(architecture, {names.end()[-2], core, core + "-vec", core + "-cube"}))
      return family->core_version;
  }
  Fail(ACL_ERROR_INVALID_PARAM, "Foothill has no architecture \"{}\"; it has {}", architecture, Join(names));
}

DeviceRules DeviceRulesNamed(const std::string& name) {
  if (!IsOneOf(name, {"warn", "error", "off"}))
    Fail(ACL_ERROR_INVALID_PARAM, "--device-rules={}: the value must be warn, error or off", name);
  return name == "warn" ? DeviceRules::kWarn : name == "error" ? DeviceRules::kError : DeviceRules::kOff;
}

}  // namespace

CommandLine::CommandLine(const Words& words) {
  static const std::set<std::string_view> kTakesValue = {"-o",          "-x",
                                                         "-I",          "-D",
                                                         "-U",          "-L",
                                                         "-l",          "-T",
                                                         "-u",          "-z",
                                                         "-B",          "-MF",
                                                         "-MT",         "-MQ",
                                                         "-include",    "-imacros",
                                                         "-isystem",    "-iquote",
                                                         "-idirafter",  "-isysroot",
                                                         "-Xlinker",    "-Xpreprocessor",
                                                         "-Xassembler", "-Xclang",
                                                         "-mllvm",      "-target",
                                                         "--param",     "--sysroot",
                                                         "--npu-arch",  "--chip"};
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!kTakesValue.contains(*word)) {
      Add({*word});
    } else if (word + 1 == words.end()) {
      Fail(ACL_ERROR_INVALID_PARAM, "{} needs a value", *word);
    } else {
      Add({*word, *(word + 1)});
      ++word;
    }
  }
}

void CommandLine::Add(const Words& words) {
  using Kind = Argument::Kind;
  const std::string& word = words[0];
  const auto value = [&](size_t prefix) { return words.size() > 1 ? words[1] : word.substr(prefix); };
  if (word.starts_with("--launchers=")) {
    launchers = value(word.find('=') + 1);
  } else if (word.starts_with("--describe-kernels=")) {
    kernel_list = value(word.find('=') + 1);
  } else if (word == "--cce-auto-sync" || word.starts_with("--cce-auto-sync=")) {
    has_auto_sync = word != "--cce-auto-sync=off";
    if (has_auto_sync && word != "--cce-auto-sync" && word != "--cce-auto-sync=on")
      Fail(ACL_ERROR_INVALID_PARAM, "{}: the value must be on or off", word);
  } else if (word == "--export-kernels") {
    exports_kernels = true;
  } else if (StartsWithAny(word, {"--npu-arch", "--cce-aicore-arch="})) {
    Add({Format("-D__CCE_AICORE__={}", CoreVersionOf(value(word.find('=') + 1)))});
    names_architecture = true;
  } else if (word == "--chip" || word.starts_with("--chip=")) {
    Add({Format("-DFOOTHILL_CHIP={}", ChipNamed(value(word.find('=') + 1), "--chip").name)});
  } else if (word.starts_with("--device-rules=")) {
    device_rules = DeviceRulesNamed(value(word.find('=') + 1));
  } else if (StartsWithAny(word, {"--cce-", "--save-temp-files", "--tiling_key="}) || word == "-sanitizer" ||
             (word == "-mllvm" && words[1].starts_with("-cce-"))) {
    // These are for a device's compiler alone.
  } else if (word.starts_with("-o")) {
    output = value(2);
  } else if (word.starts_with("-x")) {
    language_ = value(2);
  } else if (word == "-" || !word.starts_with("-")) {
    AddInput(word);
  } else if (StartsWithAny(word, {"-I", "-D", "-U", "-M", "-i", "-Wp,", "-Xpreprocessor", "-nostdinc"})) {
    arguments.push_back({Kind::kForPreprocessor, words});
  } else {
    const bool links = StartsWithAny(word, {"-l", "-L", "-Wl,", "-Xlinker", "-shared", "-static", "-rdynamic",
                                            "-fuse-ld", "-pie", "-no-pie"}) ||
                       word == "-c";
    arguments.push_back({links ? Kind::kForLinker : Kind::kForAll, words});
  }
}

std::optional<std::string> CommandLine::Definition(std::string_view macro) const {
  const std::string option = Format("-D{}=", macro);
  std::optional<std::string> value;
  for (const Argument& each : arguments) {
    if (const std::string whole = Join(each.words, ""); whole.starts_with(option))
      value = whole.substr(option.size());
  }
  return value;
}

void CommandLine::AddInput(const std::string& file) {
  static const std::set<std::string> kKernelLanguages = {"c++",  "cce",  "asc", ".cpp", ".cc",
                                                         ".cxx", ".c++", ".c",  ".cce", ".asc"};
  if (kKernelLanguages.contains(language_ != "none" ? language_
                                                    : Lowercase(fs::path(file).extension().string()))) {
    arguments.push_back({Argument::Kind::kSource, {file}});
  } else {
    arguments.push_back({Argument::Kind::kOtherInput,
                         language_ != "none" ? Words{"-x", language_, file, "-x", "none"} : Words{file}});
  }
}

}  // namespace foothill::cli

// `foothill cc`: preprocesses each C++ source, rewrites it, and gives the results to the compiler in place of
// the sources.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <set>

#include "base/settings.h"
#include "base/system/files.h"
#include "base/system/subprocess.h"
#include "base/util/error.h"
#include "base/util/integer.h"
#include "cli/cc/launchers.h"
#include "cli/cc/rewriter.h"
#include "cli/cc/toolchain.h"
#include "cli/commands/commands.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

bool StartsWithAny(std::string_view word, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return word.starts_with(prefix); });
}

constexpr uint64_t kLargestPreprocessed = 256 * kMiB;

// An input file, or an option with its value.
struct Argument {
  enum class Kind : uint8_t { kSource, kOtherInput, kForPreprocessor, kForLinker, kForAll };
  Kind kind;
  Words words;
};

class CommandLine {
 public:
  explicit CommandLine(const Words& words) {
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
                                                           "--param",     "--sysroot"};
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

  bool Has(std::initializer_list<std::string_view> options) const {
    return std::ranges::any_of(
        arguments, [&](const Argument& each) { return std::ranges::count(options, each.words[0]) > 0; });
  }

  bool Mentions(std::string_view prefix) const {
    return std::ranges::any_of(arguments, [&](const Argument& each) {
      return (each.words[0] + each.words.back()).starts_with(prefix);
    });
  }

  std::vector<Argument> arguments;
  std::optional<std::string> output;
  std::optional<fs::path> launchers;
  std::optional<fs::path> kernel_list;
  bool has_auto_sync = true;

 private:
  void Add(const Words& words) {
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
    } else if (word.starts_with("-o")) {
      output = value(2);
    } else if (word.starts_with("-x")) {
      language_ = value(2);
    } else if (word == "-" || !word.starts_with("-")) {
      AddInput(word);
    } else if (StartsWithAny(word, {"-I", "-D", "-U", "-M", "-i", "-Wp,", "-Xpreprocessor", "-nostdinc"})) {
      arguments.push_back({Kind::kForPreprocessor, words});
    } else {
      const bool links = StartsWithAny(word, {"-l", "-L", "-Wl,", "-Xlinker", "-shared", "-static",
                                              "-rdynamic", "-fuse-ld", "-pie", "-no-pie"}) ||
                         word == "-c";
      arguments.push_back({links ? Kind::kForLinker : Kind::kForAll, words});
    }
  }

  void AddInput(const std::string& file) {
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

  std::string language_ = "none";
};

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string name = fs::temp_directory_path() / "foothill-cc-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) Fail(ACL_ERROR_INVALID_FILE, "cannot make the folder \"{}\"", name);
    path = name;
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  fs::path path;
};

class Driver {
 public:
  explicit Driver(const Words& words) : line_(words), compiler_(Compiler()) {
    // The user's options come later, and win. Kernels pun types and narrow in braces, and a fault's line
    // comes from its return addresses.
    Append(compiler_, {"-std=gnu++17", "-g1", "-fno-optimize-sibling-calls", "-fno-strict-aliasing",
                       "-fstack-clash-protection", "-Wno-narrowing"});
  }

  int Run() {
    const auto sources = std::ranges::count(line_.arguments, Argument::Kind::kSource, &Argument::kind);
    if (line_.launchers && sources != 1)
      Fail(ACL_ERROR_INVALID_PARAM, "--launchers needs exactly one source file");
    const bool only_preprocesses = line_.Has({"-E", "-M", "-MM"});
    bool has_inputs = false;
    Words command = compiler_;
    if (only_preprocesses) Append(command, Predefined());
    for (const Argument& argument : line_.arguments) {
      has_inputs = has_inputs || argument.kind <= Argument::Kind::kOtherInput;
      if (argument.kind != Argument::Kind::kSource) {
        if (only_preprocesses || sources == 0 || argument.kind != Argument::Kind::kForPreprocessor)
          Append(command, argument.words);
      } else if (only_preprocesses) {
        Append(command, {"-x", "c++", argument.words[0], "-x", "none"});
      } else {
        // Named like the source, because the compiler names its outputs after it.
        const fs::path rewritten =
            scratch_.path / ToText(command.size()) / (fs::path(argument.words[0]).stem() += ".ii");
        if (const int status = Rewrite(argument.words[0], rewritten); status != 0) return status;
        command.push_back(rewritten);
      }
    }
    if (line_.kernel_list && !only_preprocesses) {
      WriteIfChanged(*line_.kernel_list, Join(described_, "\n"));
    }
    if (line_.output) Append(command, {"-o", *line_.output});
    if (has_inputs && !only_preprocesses && !line_.Has({"-c", "-S", "-fsyntax-only"}))
      Append(command, ToolkitLibraries());
    return RunProgram(command);
  }

 private:
  // __global__ stays as it is, for the rewriter to find.
  Words Predefined() const {
    Words words = ToolkitIncludes();
    Append(words, {"-D__global__=__global__", "-D__aicore__=", "-D__gm__="});
    if (!line_.has_auto_sync) Append(words, {"-include", "foothill/ascendc/auto_sync.h"});
    if (!line_.Mentions("-D__CCE_AICORE__"))
      words.push_back(Format("-D__CCE_AICORE__={}", GetSettings().chip->family->core_version));
    const bool is_test_mode = line_.Mentions("-D__CCE_KT_TEST__");
    if (is_test_mode != line_.Mentions("-DASCENDC_CPU_DEBUG"))
      words.emplace_back(is_test_mode ? "-DASCENDC_CPU_DEBUG" : "-D__CCE_KT_TEST__");
    return words;
  }

  // The preprocessor would name the dependency file and its target after our temporary file.
  Words DependencyNames(const std::string& source) const {
    Words words;
    if (!line_.Has({"-MD", "-MMD"})) return words;
    fs::path target = line_.output ? fs::path(*line_.output) : fs::path(source).stem() += ".o";
    if (!line_.Mentions("-MT") && !line_.Mentions("-MQ")) Append(words, {"-MQ", target});
    if (!line_.Mentions("-MF")) Append(words, {"-MF", target.replace_extension(".d")});
    return words;
  }

  static std::string ReadPreprocessed(const std::string& source, const fs::path& file) {
    if (fs::file_size(file) > kLargestPreprocessed)
      Fail(ACL_ERROR_INVALID_FILE, "{} is larger than {} after preprocessing", source,
           SizeText(kLargestPreprocessed));
    return ReadFile(file);
  }

  int Rewrite(const std::string& source, const fs::path& rewritten) {
    fs::create_directories(rewritten.parent_path());
    Words command = compiler_;
    Append(command, Predefined());
    for (const Argument& argument : line_.arguments) {
      if (argument.kind == Argument::Kind::kForPreprocessor || argument.kind == Argument::Kind::kForAll)
        Append(command, argument.words);
    }
    std::erase(command, "-fsyntax-only");
    Append(command, DependencyNames(source));
    Append(command, {"-E", "-x", "c++", source, "-o", rewritten});
    if (const int status = RunProgram(command); status != 0) return status;
    const std::string text = ReadPreprocessed(source, rewritten);
    Tokens tokens(text);
    RewriteExtensions(tokens);
    if (!line_.has_auto_sync) TurnAutoSyncOff(tokens);
    if (line_.launchers) AddLaunchers(tokens).WriteHeaders(*line_.launchers);
    if (line_.kernel_list) Append(described_, AddDescriptions(tokens, described_.size()));
    WriteIfChanged(rewritten, tokens.Edited());
    return 0;
  }

  CommandLine line_;
  Words compiler_;
  Words described_;  // the kernels of all sources so far
  TemporaryFolder scratch_;
};

}  // namespace

int Compile(const std::vector<std::string>& arguments) {
  return Driver(WithResponseFilesRead(arguments)).Run();
}

}  // namespace foothill::cli

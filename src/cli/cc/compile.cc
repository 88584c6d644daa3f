// `foothill cc`: preprocesses each C++ source, rewrites it, and gives the results to the compiler in place of
// the sources. One whose cube half differs from its vector half is compiled twice.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "base/settings.h"
#include "base/system/files.h"
#include "base/system/subprocess.h"
#include "base/util/error.h"
#include "base/util/integer.h"
#include "cli/cc/command_line.h"
#include "cli/cc/core_kinds.h"
#include "cli/cc/dialect.h"
#include "cli/cc/launchers.h"
#include "cli/cc/rewriter.h"
#include "cli/commands/commands.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kLargestPreprocessed = 256 * kMiB;

constexpr const char* kHelp = R"(Compile and link Ascend C kernels and host code for the CPU
Usage: foothill cc [OPTIONS] FILE...

  foothill cc -O2 kernel.cpp main.cpp -o app

Sources end in .cpp, .cc, .cxx, .c, .asc or .cce, and may have kernel<<<blocks, nullptr, stream>>>(...).
The toolkit's headers and libraries are added, and the program runs without any set-up.

Options:
  --npu-arch=ARCH         The chip family: dav-2201 (Atlas A2), dav-2002 (inference) or dav-1001 (training).
                          The default is that of FOOTHILL_SOC
  --cce-auto-sync=on|off  Whether `foothill check` counts on the barriers that the device's compiler inserts
  --launchers=FILE        Also define aclrtlaunch_<kernel> for one source's kernels, and declare them in FILE
  --export-kernels        Let aclrtBinaryGetFunction find the kernels; use it with -shared -fPIC
  -DASCENDC_CPU_DEBUG     The vendor's cpu mode, for programs that call ICPU_RUN_KF
  -h,--help               Print this help message and exit

Other options that start with --cce- are ignored. All the rest, such as -c, -o, -I, -D, -g, -shared and
-fsanitize=address, go to the C++ compiler: $FOOTHILL_CXX, else $CXX, else c++. The defaults are -std=gnu++17, -g1
and no optimization.
)";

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

// A preprocessed source.
struct Unit {
  Unit(const std::string& source, fs::path preprocessed)
      : file(std::move(preprocessed)),
        text(Read(source, file)),
        tokens(text),
        declarations(DeclarationsIn(tokens)) {}
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  static std::string Read(const std::string& source, const fs::path& path) {
    if (fs::file_size(path) > kLargestPreprocessed)
      Fail(ACL_ERROR_INVALID_FILE, "{} is larger than {} after preprocessing", source,
           SizeText(kLargestPreprocessed));
    return ReadFile(path);
  }

  // The preprocessor does not tell which macros it has tested. A file that is not found may have any.
  bool MayTestKindOfCore() const {
    return std::ranges::any_of(tokens.OtherFiles(), [](std::string_view marked) {
      const fs::path path = SplitWords(Format("\"{}\"", marked))[0];
      std::error_code unusable;
      if (marked.starts_with('<') || fs::is_directory(path, unusable)) return false;
      if (!fs::is_regular_file(path, unusable)) return true;
      const std::string source = ReadFile(path, kLargestPreprocessed);
      return std::ranges::any_of(std::array{"__DAV_C220_", "__DAV_CUBE__", "__DAV_VEC__"},
                                 [&](const char* macro) { return source.find(macro) != std::string::npos; });
    });
  }

  // Our own headers differ between the halves in nothing that needs two builds.
  std::vector<std::string_view> OthersTokens() const {
    std::vector<std::string_view> others;
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (!tokens.IsOurs(at)) others.push_back(tokens[at]);
    }
    return others;
  }

  fs::path file;
  std::string text;
  Tokens tokens;
  std::vector<Declaration> declarations;
};

Words NoUniqueSymbolsOfCompiler() { return NoUniqueSymbols(OutputOf(Joined({Compiler(), {"--version"}}))); }

enum class Half : uint8_t { kVector, kCube };

class Driver {
 public:
  explicit Driver(const Words& words) : line_(words), compiler_(Compiler()) {
    // The user's options come later, and win. Kernels pun types and narrow in braces, and a fault's line
    // comes from its return addresses.
    Append(compiler_, {"-std=gnu++17", "-g1", "-fno-optimize-sibling-calls", "-fno-strict-aliasing",
                       "-fstack-clash-protection", "-Wno-narrowing"});
    // Two such files may have kernels of one name.
    if (line_.exports_kernels) Append(compiler_, NoUniqueSymbolsOfCompiler());
  }

  int Run() {
    const auto sources = std::ranges::count(line_.arguments, Argument::Kind::kSource, &Argument::kind);
    if (line_.launchers && sources != 1)
      Fail(ACL_ERROR_INVALID_PARAM, "--launchers needs exactly one source file");
    const bool only_preprocesses = line_.Has({"-E", "-M", "-MM"});
    bool has_inputs = false;
    Words command = compiler_;
    if (only_preprocesses) Append(command, Predefined(Half::kVector));
    for (const Argument& argument : line_.arguments) {
      const size_t before = command.size();
      if (argument.kind != Argument::Kind::kSource) {
        if (only_preprocesses || sources == 0 || argument.kind != Argument::Kind::kForPreprocessor)
          Append(command, argument.words);
      } else if (only_preprocesses) {
        Append(command, {"-x", "c++", argument.words[0], "-x", "none"});
      } else if (const int status = AddRewritten(argument.words[0], command); status != 0) {
        return status;
      }
      has_inputs = has_inputs || (argument.kind <= Argument::Kind::kOtherInput && command.size() > before);
    }
    if (line_.kernel_list && !only_preprocesses) {
      WriteIfChanged(*line_.kernel_list, Join(described_, "\n"));
    }
    if (sources > 0 && !has_inputs) return 0;
    if (line_.output) Append(command, {"-o", *line_.output});
    if (has_inputs && !only_preprocesses && !line_.Has({"-c", "-S", "-fsyntax-only"}))
      Append(command, ToolkitLibraries());
    return RunProgram(command);
  }

 private:
  int CoreVersion() const {
    constexpr std::string_view kOption = "-D__CCE_AICORE__=";
    int version = GetSettings().chip->family->core_version;
    for (const Argument& each : line_.arguments) {
      const std::string option = Join(each.words, "");
      if (option.starts_with(kOption))
        version = static_cast<int>(std::strtol(option.c_str() + kOption.size(), nullptr, 10));
    }
    return version;
  }

  bool HasSeparateCores() const { return CoreVersion() == kAtlasA2.core_version; }

  // __global__ and the memories' qualifiers stay as they are, for the rewriter to find.
  Words Predefined(Half half) const {
    Words words = ToolkitIncludes();
    Append(words, {"-D__aicore__=", "-D__gm__="});
    Append(words, {"-include", "stdint.h"});  // a device's compiler knows uint32_t before any header
    for (const char* kept : {"__global__", "__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__"})
      words.push_back(Format("-D{}={}", kept, kept));
    if (line_.exports_kernels) Append(words, {"-include", "foothill/ascendc/description.h"});
    if (!line_.has_auto_sync) Append(words, {"-include", "foothill/ascendc/auto_sync.h"});
    const int version = CoreVersion();
    if (!line_.Mentions("-D__CCE_AICORE__")) words.push_back(Format("-D__CCE_AICORE__={}", version));
    if (!line_.Mentions("-D__NPU_ARCH__"))
      words.push_back(Format("-D__NPU_ARCH__={}", version * 10 + (version == 200 ? 2 : 1)));
    if (!line_.Mentions("-D__DAV_")) {
      Append(words, !HasSeparateCores()     ? Words{version == 200 ? "-D__DAV_M200__" : "-D__DAV_C100__"}
                    : half == Half::kVector ? Words{"-D__DAV_C220_VEC__", "-D__DAV_VEC__"}
                                            : Words{"-D__DAV_C220_CUBE__", "-D__DAV_CUBE__"});
    }
    const bool is_test_mode = line_.Mentions("-D__CCE_KT_TEST__");
    if (is_test_mode != line_.Mentions("-DASCENDC_CPU_DEBUG"))
      words.emplace_back(is_test_mode ? "-DASCENDC_CPU_DEBUG" : "-D__CCE_KT_TEST__");
    return words;
  }

  fs::path ObjectOf(const std::string& source) const {
    return line_.output ? fs::path(*line_.output) : fs::path(source).stem() += ".o";
  }

  // Empty if none is asked for.
  fs::path DependencyFile(const std::string& source) const {
    if (!line_.Has({"-MD", "-MMD"})) return {};
    fs::path file = ObjectOf(source).replace_extension(".d");
    for (const Argument& each : line_.arguments) {
      if (each.words[0].starts_with("-MF")) file = Join(each.words, "").substr(3);
    }
    return file;
  }

  Words OptionsOf(std::initializer_list<Argument::Kind> kinds) const {
    Words words = compiler_;
    for (const Argument& argument : line_.arguments) {
      if (std::ranges::count(kinds, argument.kind) > 0) Append(words, argument.words);
    }
    return words;
  }

  // The preprocessor would name the dependency file and its target after our temporary file.
  int Preprocess(const std::string& source, Half half, const fs::path& output,
                 const fs::path& dependencies) const {
    fs::create_directories(output.parent_path());
    Words command = OptionsOf({Argument::Kind::kForPreprocessor, Argument::Kind::kForAll});
    const Words predefined = Predefined(half);
    command.insert(command.begin() + std::ssize(compiler_), predefined.begin(), predefined.end());
    std::erase(command, "-fsyntax-only");
    std::erase(command, "-P");  // the rewriter needs the line markers
    if (fs::path(source).parent_path() == scratch_.path) Append(command, {"-iquote", "."});
    if (!dependencies.empty()) {
      if (!line_.Mentions("-MT") && !line_.Mentions("-MQ")) Append(command, {"-MQ", ObjectOf(source)});
      Append(command, {"-MF", dependencies});
    }
    return RunProgram(Joined({command, {"-E", "-x", "c++", source, "-o", output}}));
  }

  void Finish(Unit& unit) const {
    RewriteExtensions(unit.tokens);
    if (!line_.has_auto_sync) TurnAutoSyncOff(unit.tokens);
    WriteIfChanged(unit.file, unit.tokens.Edited());
  }

  // Adds what stands for the source in the compiler's command, which is nothing if its object is already
  // made.
  int AddRewritten(const std::string& source, Words& command) {
    // Named like the source, because the compiler names its outputs after it.
    const fs::path folder = scratch_.path / ToText(source_count_++);
    const fs::path name = fs::path(source).stem() += ".ii";
    const fs::path dependencies = DependencyFile(source);
    // It may be read twice.
    const std::string input = source == "-" ? fs::path(scratch_.path / "stdin").string() : source;
    if (source == "-") WriteIfChanged(input, std::string(std::istreambuf_iterator<char>(std::cin), {}));
    if (const int status = Preprocess(input, Half::kVector, folder / name, dependencies); status != 0)
      return status;
    Unit vector(source, folder / name);
    CoreKinds kinds;
    kinds.Add(vector.tokens, vector.declarations);
    std::optional<Unit> cube;
    if (HasSeparateCores() && !line_.Mentions("-D__DAV_") && vector.MayTestKindOfCore()) {
      const fs::path more = dependencies.empty() ? fs::path() : folder / "cube.d";
      if (const int status = Preprocess(input, Half::kCube, folder / "cube" / name, more); status != 0)
        return status;
      if (!more.empty()) WriteIfChanged(dependencies, ReadFile(dependencies) + ReadFile(more));
      cube.emplace(source, folder / "cube" / name);
      kinds.Add(cube->tokens, cube->declarations);
      const bool differs = cube->OthersTokens() != vector.OthersTokens();
      if (differs && !kinds.HasKernels())
        std::cerr << source << ": warning: it has no kernel, so only its code for vector cores is compiled\n";
      if (!differs || !kinds.UsesCubeCores()) cube.reset();
    }
    for (const std::string& warning : RewriteDialect(vector.tokens, vector.declarations))
      std::cerr << warning << '\n';
    const std::string link_name = Format("foothill_cube_{}_", std::hash<std::string>()(vector.text));
    if (cube) {
      kinds.LinkVectorHalf(vector.tokens, link_name);
      RewriteDialect(cube->tokens, cube->declarations);
      kinds.LinkCubeHalf(cube->tokens, link_name);
      Finish(*cube);
    } else {
      kinds.Declare(vector.tokens, HasSeparateCores());
      if (kinds.UsesCubeCores() || kinds.HasCubeCode()) TestCoreTypeAtRunTime(vector.tokens);
    }
    if (line_.launchers) AddLaunchers(vector.tokens).WriteHeaders(*line_.launchers);
    if (line_.kernel_list) Append(described_, AddDescriptions(vector.tokens, described_.size()));
    if (line_.exports_kernels) AddDescriptionsByName(vector.tokens);
    Finish(vector);
    if (cube) return AddBothHalves(source, vector.file, cube->file, link_name, command);
    command.push_back(vector.file);
    return 0;
  }

  // The halves define the same names in different ways, so those of the cube half are made local. Its host
  // code is never called, and its global objects are not constructed.
  int AddBothHalves(const std::string& source, const fs::path& vector, const fs::path& cube,
                    const std::string& link_name, Words& command) const {
    if (line_.Has({"-S"}))
      Fail(ACL_ERROR_INVALID_PARAM, "{} is compiled once for each kind of core, so -S does not work", source);
    const Words compile = Joined({OptionsOf({Argument::Kind::kForAll}), {"-fno-lto", "-c"}});
    const fs::path cube_object = fs::path(cube).replace_extension(".o");
    const fs::path vector_object = fs::path(vector).replace_extension(".o");
    std::vector<Words> steps = {Joined({compile, NoUniqueSymbolsOfCompiler(), {cube, "-o", cube_object}})};
    if (!line_.Has({"-fsyntax-only"})) {
      steps.push_back({ToolOfCompiler("objcopy"), "--wildcard", "--remove-section=.group",
                       "--remove-section=*.init_array*", Format("--keep-global-symbol=*{}*", link_name),
                       cube_object});
    }
    if (line_.Has({"-fsyntax-only"})) {
      command.push_back(vector);
    } else if (!line_.Has({"-c"})) {
      Append(command, {vector, cube_object});
    } else {
      steps.push_back(Joined({compile, {vector, "-o", vector_object}}));
      steps.push_back(
          Joined({Compiler(), {"-r", "-nostdlib", vector_object, cube_object, "-o", ObjectOf(source)}}));
    }
    for (const Words& step : steps) {
      if (const int status = RunProgram(step); status != 0) return status;
    }
    return 0;
  }

  CommandLine line_;
  Words compiler_;
  int source_count_ = 0;
  Words described_;  // the kernels of all sources so far
  TemporaryFolder scratch_;
};

}  // namespace

int Compile(const std::vector<std::string>& arguments) {
  if (std::ranges::count(arguments, "--help") > 0 || arguments == Words{"-h"}) {
    std::cout << kHelp;
    return 0;
  }
  return Driver(WithResponseFilesRead(WithCompilerTaken(arguments))).Run();
}

}  // namespace foothill::cli

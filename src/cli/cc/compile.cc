// `foothill cc`: preprocesses each C++ source, rewrites it, and gives the results to the compiler in place of
// the sources. One whose cube half differs from its vector half is compiled twice.
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <iostream>

#include "base/system/files.h"
#include "base/system/subprocess.h"
#include "base/util/error.h"
#include "base/util/names.h"
#include "cli/cc/command_line.h"
#include "cli/cc/core_kinds.h"
#include "cli/cc/dialect.h"
#include "cli/cc/launchers.h"
#include "cli/cc/rewriter.h"
#include "cli/cc/target.h"
#include "cli/cc/unit.h"
#include "cli/commands/commands.h"
#include "cli/scan/device_scan.h"
#include "cli/temporary_folder.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHelp = R"(Compile and link Ascend C kernels and host code for the CPU
Usage: foothill cc [OPTIONS] FILE...

  foothill cc -O2 kernel.cpp main.cpp -o app

Sources end in .cpp, .cc, .cxx, .c, .asc or .cce, and may have kernel<<<blocks, nullptr, stream>>>(...).
The toolkit's headers and libraries are added, and the program runs without any set-up.

Options:
  --chip=NAME             The chip, such as Ascend310P3. The default is that of FOOTHILL_SOC
  --npu-arch=ARCH         Or its family: dav-2201 (Atlas A2), dav-2002 (inference), dav-1001 (training) or
                          dav-3002 (Atlas 200I A2)
  --device-rules=WHAT     warn (the default), error or off, for code that the device's compiler refuses
  --cce-auto-sync=on|off  Whether `foothill check` counts on the barriers that the device's compiler inserts
  --launchers=FILE        Also define aclrtlaunch_<kernel> for one source's kernels, and declare them in FILE
  --export-kernels        Let aclrtBinaryGetFunction find the kernels; use it with -shared -fPIC
  -DASCENDC_CPU_DEBUG     The vendor's cpu mode, for programs that call ICPU_RUN_KF
  -h,--help               Print this help message and exit

Other options that start with --cce- are ignored. All the rest, such as -c, -o, -I, -D, -g, -shared and
-fsanitize=address, go to the C++ compiler: $FOOTHILL_CXX, else $CXX, else c++. The defaults are -std=gnu++17, -g1
and no optimization.
)";

Words NoUniqueSymbolsOfCompiler() { return NoUniqueSymbols(OutputOf(Joined({Compiler(), {"--version"}}))); }

// The object's own calls then reach its own copies of inline functions and templates. Weak names for them
// stay, for other objects, and their static variables are still shared.
int BindInlineFunctionsLocally(const fs::path& object, const fs::path& option_file) {
  std::string options;
  for (const std::string& line : Split(OutputOf({ToolOfCompiler("objdump"), "--syms", object}), '\n')) {
    // The value, "w" for weak, "F" for a function, the section, the size, perhaps a visibility, and the name.
    const Words cells = SplitWords(line);
    if (cells.size() < 6 || cells[1] != "w" || cells[2] != "F" || cells[3].find("._Z") == std::string::npos)
      continue;
    options += Format("--localize-symbol={} --add-symbol={}={}:0x{},weak,function\n", cells.back(),
                      cells.back(), cells[3], cells[0]);
  }
  if (options.empty()) return 0;
  WriteIfChanged(option_file, options);
  return RunProgram(
      {ToolOfCompiler("objcopy"), "--remove-section=.group", "@" + option_file.string(), object});
}

enum class Half : uint8_t { kVector, kCube };

class Driver {
 public:
  explicit Driver(const Words& words) : line_(words), target_(line_), compiler_(Compiler()) {
    // The user's options come later, and win. Kernels pun types and narrow in braces, and a fault's line
    // comes from its return addresses.
    Append(compiler_, {"-std=gnu++17", "-g1", "-fno-optimize-sibling-calls", "-fno-strict-aliasing",
                       "-fstack-clash-protection", "-Wno-narrowing"});
    // Two such files may have kernels of one name.
    if (line_.exports_kernels) Append(compiler_, NoUniqueSymbolsOfCompiler());
  }

  // The scans run beside the compiler, unless they may stop it. What they find is of no use beside its
  // errors.
  int Run() {
    const int status = Build();
    return status != 0 ? status : FinishScans();
  }

 private:
  int Build() {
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

  int FinishScans() {
    bool has_errors = false;
    for (std::future<ScanResult>& scan : std::exchange(scans_, {})) {
      const ScanResult result = scan.get();
      std::cerr << result.diagnostics;
      has_errors = has_errors || result.has_errors;
    }
    return has_errors ? 1 : 0;
  }

  // It gets only the options that change what the source means, so that it writes no file of the user's.
  int StartScan(const std::string& source, const fs::path& folder) {
    DeviceScan scan = {
        source, {}, compiler_, folder / "scan", &target_.chip(), line_.device_rules == DeviceRules::kError};
    Words for_preprocessor;
    if (fs::path(source).parent_path() == scratch_.path) for_preprocessor = {"-iquote", "."};
    for (const Argument& argument : line_.arguments) {
      const std::string option = Join(argument.words, "");
      if (argument.kind == Argument::Kind::kForPreprocessor &&
          !StartsWithAny(option, {"-M", "-Wp,-M", "-D__CCE_KT_TEST__", "-DASCENDC_CPU_DEBUG"}))
        Append(for_preprocessor, argument.words);
      if (argument.kind == Argument::Kind::kForAll &&
          StartsWithAny(option, {"-std", "-march", "-mavx", "-target", "--target", "--sysroot", "-pthread",
                                 "-fpermissive", "-fconst", "-ftemplate", "-fopenmp", "-fsigned-char",
                                 "-funsigned-char", "-finput-charset"}))
        Append(scan.compile, argument.words);
    }
    scan.preprocess = Joined({scan.compile, PredefinedForDevice(Half::kVector), for_preprocessor});
    if (!scans_.empty()) scans_.back().wait();
    scans_.push_back(std::async(std::launch::async, Scan, scan));
    return scan.makes_errors ? FinishScans() : 0;
  }

  bool HasSeparateCores() const { return target_.core_version() == kAtlasA2.core_version; }

  // __global__ and the memories' qualifiers stay as they are, for the rewriter to find.
  Words PredefinedForDevice(Half half) const {
    Words words = ToolkitIncludes();
    words.emplace_back("-D__gm__=");
    Append(words, {"-include", "stdint.h"});  // a device's compiler knows uint32_t before any header
    for (const char* kept : {"__global__", "__ubuf__", "__cbuf__", "__ca__", "__cb__", "__cc__"})
      words.push_back(Format("-D{}={}", kept, kept));
    if (line_.exports_kernels) Append(words, {"-include", "foothill/ascendc/description.h"});
    if (!line_.has_auto_sync) Append(words, {"-include", "foothill/ascendc/auto_sync.h"});
    const ChipFamily& family = *target_.chip().family;
    if (!line_.Mentions("-D__CCE_AICORE__"))
      words.push_back(Format("-D__CCE_AICORE__={}", family.core_version));
    if (!line_.Mentions("-D__NPU_ARCH__"))
      words.push_back(Format("-D__NPU_ARCH__={}", target_.architecture()));
    if (!line_.Mentions("-D__DAV_")) {
      Append(words, !HasSeparateCores()     ? Words{Format("-D__DAV_{}__", Uppercase(family.core_name))}
                    : half == Half::kVector ? Words{"-D__DAV_C220_VEC__", "-D__DAV_VEC__"}
                                            : Words{"-D__DAV_C220_CUBE__", "-D__DAV_CUBE__"});
    }
    return words;
  }

  Words Predefined(Half half) const {
    Words words = Joined({PredefinedForDevice(half), {"-D__aicore__="}});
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
    if (kinds.HasKernels() && line_.device_rules != DeviceRules::kOff) {
      if (const int status = StartScan(input, folder); status != 0) return status;
    }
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
    kernel_source_count_ += kinds.HasKernels() ? 1 : 0;
    if (kinds.HasKernels()) vector.tokens.InsertAfter(vector.tokens.size() - 1, target_.Declaration());
    Finish(vector);
    if (cube) return AddBothHalves(source, vector.file, cube->file, link_name, command);
    if (!kinds.HasKernels() || !KeepsKernelsApart()) return command.push_back(vector.file), 0;
    const fs::path object =
        line_.Has({"-c"}) ? ObjectOf(source) : fs::path(vector.file).replace_extension(".o");
    if (!line_.Has({"-c"})) command.push_back(object);
    return CompileKernels(vector.file, object);
  }

  // A device's compiler takes each file of kernels by itself, so two files may each have a class KernelAdd of
  // their own. A linker would keep the functions of only one.
  bool KeepsKernelsApart() const {
    if (line_.Has({"-S", "-fsyntax-only"})) return false;
    const auto sources = std::ranges::count(line_.arguments, Argument::Kind::kSource, &Argument::kind);
    if (line_.Has({"-c"})) return sources == 1 || !line_.output;
    // These write files beside the object, which would be a temporary one.
    if (line_.Has({"--coverage", "-ftest-coverage", "-fprofile-arcs", "-fprofile-generate", "-gsplit-dwarf"}))
      return false;
    // The linker takes the first definition that it sees.
    const bool may_come_later =
        kernel_source_count_ > 1 ||
        std::ranges::count(line_.arguments, Argument::Kind::kOtherInput, &Argument::kind) > 0;
    return may_come_later || (line_.Has({"-shared"}) && !line_.Has({"-fvisibility=hidden"}));
  }

  int CompileKernels(const fs::path& file, const fs::path& object) const {
    const Words command =
        Joined({OptionsOf({Argument::Kind::kForAll}), {"-fno-lto", "-c", file, "-o", object}});
    if (!KeepsKernelsApart()) return RunProgram(command);
    const int status = RunProgram(Joined({command, NoUniqueSymbolsOfCompiler()}));
    return status != 0 || !fs::is_regular_file(object)
               ? status
               : BindInlineFunctionsLocally(object, fs::path(file).replace_extension(".options"));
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
    for (const Words& step : steps) {
      if (const int status = RunProgram(step); status != 0) return status;
    }
    if (line_.Has({"-fsyntax-only"})) return command.push_back(vector), 0;
    if (const int status = CompileKernels(vector, vector_object); status != 0) return status;
    if (!line_.Has({"-c"})) return Append(command, {vector_object, cube_object}), 0;
    return RunProgram(
        Joined({Compiler(), {"-r", "-nostdlib", vector_object, cube_object, "-o", ObjectOf(source)}}));
  }

  CommandLine line_;
  Target target_;
  Words compiler_;
  int source_count_ = 0;
  int kernel_source_count_ = 0;
  Words described_;  // the kernels of all sources so far
  TemporaryFolder scratch_{"cc"};
  std::vector<std::future<ScanResult>> scans_;  // they end before their folder does
};

}  // namespace

int Compile(const std::vector<std::string>& arguments) {
  if (std::ranges::count(arguments, "--help") > 0 || arguments == Words{"-h"}) {
    std::cout << kHelp;
    return 0;
  }
  Driver driver(WithResponseFilesRead(WithCompilerTaken(arguments)));
  // Only a build that fails pays for a look at the compiler.
  try {
    const int status = driver.Run();
    if (status == 0) return 0;
    RequireCompiler();
    return status;
  } catch (const Error&) {
    RequireCompiler();
    throw;
  }
}

}  // namespace foothill::cli

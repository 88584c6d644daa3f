// `foothill build` and `foothill test`. The host code is built and loaded first, because only running it
// tells what the operators are.
#include <algorithm>
#include <iostream>

#include "base/settings.h"
#include "base/system/files.h"
#include "base/system/subprocess.h"
#include "base/util/error.h"
#include "base/util/names.h"
#include "cli/package/build_steps.h"
#include "cli/package/entry_sources.h"
#include "cli/package/kernel_sources.h"
#include "cli/package/package_folder.h"

namespace foothill::cli {
namespace {

constexpr const char* kExports =
    "{\n  global: aclnn*; extern \"C++\" { aclnn*; l0op::*; };\n  local: *;\n};\n";

constexpr const char* kSetEnv =
    R"(# Source this file from bash or zsh, to point programs at the operator package that it lies in.
foothill_package=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE:-$0}")/.." >/dev/null && pwd)
export ASCEND_CUSTOM_OPP_PATH="$foothill_package${ASCEND_CUSTOM_OPP_PATH:+:$ASCEND_CUSTOM_OPP_PATH}"
export LD_LIBRARY_PATH="$foothill_package/op_api/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
unset foothill_package
)";

void CheckBuildable(const Definition& definition) {
  const auto reject = [&](const char* problem) {
    Fail(ACL_ERROR_INVALID_FILE, "{}: the operator {} {}", Shown(definition.file), definition.type, problem);
  };
  if (definition.functions.tile == nullptr)
    reject(
        "has no tiling function; add AICore().SetTiling(function), or "
        "IMPL_OP_OPTILING(...).Tiling(function)");
  if (definition.configs.empty()) reject("is defined for no chip; add AICore().AddConfig(\"ascend910b\")");
}

class PackageBuilder {
 public:
  explicit PackageBuilder(const BuildOptions& options)
      : options_(options),
        chip_(*GetSettings().chip),
        project_(options),
        folder_(options.output, options.is_cached),
        runner_(options),
        user_flags_(UserFlags(options)) {}

  void Build() {
    std::vector<BuildStep> steps;
    for (const fs::path& source : project_.host_sources) steps.push_back(HostStep(source));
    RunStage("host", steps);
    const std::vector<const AuthoredOperator*> operators = LoadDefinitions();
    steps = EntrySteps(operators);
    for (const AuthoredOperator* authored : operators) AddKernelSteps(steps, *authored);
    RunStage("operators", steps);
    const BuildStep link = LinkStep("libcust_opapi.so", user_flags_);
    runner_.Run("link", {link});
    files_["op_api/lib/libcust_opapi.so"] = ReadFile(link.output);
    files_["bin/set_env.bash"] = kSetEnv;
    const bool has_changed = folder_.Publish(files_, functions_);
    if (options_.is_quiet) return;
    std::cout << Format("{} {}: {}\n", Shown(folder_.path()),
                        has_changed || runner_.steps_run() > 0 ? "is built" : "is up to date",
                        Join(functions_));
  }

  int Test() {
    Paths programs;
    Words helpers;
    for (const fs::path& source : project_.programs) {
      const SourceScan scan = project_.Scan(source, "op_host");
      const bool is_program = scan.Mentions("main") || scan.Mentions("FOOTHILL_TEST") ||
                              scan.Mentions("TEST") || scan.Mentions("TEST_F") || scan.Mentions("TEST_P");
      is_program ? programs.push_back(source) : helpers.push_back(source);
    }
    if (programs.empty()) {
      Fail(ACL_ERROR_INVALID_FILE, "{} has no program in examples/ or tests/, so there is nothing to run",
           Shown(project_.roots[0]));
    }
    std::vector<BuildStep> steps;
    Paths helper_objects;
    for (const std::string& source : helpers) {
      steps.push_back(CompileStep(source, Joined({{"-I", folder_.path() / "op_api/include"}, user_flags_})));
      helper_objects.push_back(steps.back().output);
    }
    runner_.Run("helpers", std::exchange(steps, {}));
    for (const fs::path& source : programs) steps.push_back(ProgramStep(source, helper_objects));
    folder_.Record(compilations_);
    runner_.Run("programs", steps);
    std::vector<std::string> failed;
    for (const BuildStep& step : steps) {
      std::cout << "== " << step.description << '\n' << std::flush;
      if (const int status = RunProgram({step.output}); status != 0)
        failed.push_back(Format("{} (status {})", step.description, status));
    }
    if (!failed.empty())
      Fail(ACL_ERROR_FAILURE, "{} of {} programs failed: {}", failed.size(), steps.size(), Join(failed));
    std::cout << Format("{} of {} programs passed\n", steps.size(), steps.size());
    return 0;
  }

 private:
  void RunStage(const char* stage, const std::vector<BuildStep>& steps) {
    folder_.Record(compilations_);
    runner_.Run(stage, steps);
    for (const BuildStep& step : steps) objects_.push_back(step.output);
  }

  fs::path ScratchFile(const char* kind, const fs::path& source, const char* extension) const {
    return folder_.scratch() / kind /
           Format("{}.{}{}", source.stem().string(), Fingerprint(source.string()), extension);
  }

  // The same compilation without our driver, which editors do not know.
  void Note(const fs::path& source, const Words& flags) {
    compilations_.push_back(
        {source, Joined({Compiler(), {"-std=gnu++17"}, flags, ToolkitIncludes(), {"-c", source}})});
  }

  BuildStep CompileStep(const fs::path& source, const Words& more_flags) {
    const fs::path object = ScratchFile("objects", source, ".o");
    const Words flags = Joined({{"-O1", "-g1", "-fPIC", "-fno-strict-aliasing", "-Wno-narrowing"},
                                project_.IncludeFlags(source, "op_host"),
                                more_flags});
    Note(source, flags);
    return {Shown(source),
            object,
            {Joined({Compiler(),
                     {"-std=gnu++17"},
                     flags,
                     ToolkitIncludes(),
                     {"-o", object, "-c", "-x", "c++", source}})},
            {source}};
  }

  // This process loads the host code, and has no sanitizer's runtime.
  Words HostFlags() const {
    Words flags = user_flags_;
    std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("-fsanitize"); });
    return flags;
  }

  BuildStep HostStep(const fs::path& source) { return CompileStep(source, HostFlags()); }

  BuildStep LinkStep(const char* name, const Words& flags) const {
    const fs::path exports = folder_.scratch() / "exports.map";
    WriteIfChanged(exports, kExports);
    const fs::path library = folder_.scratch() / name;
    Words command = Joined({Compiler(),
                            {"-shared", "-o", library, "-Wl,-soname,libcust_opapi.so", "-Wl,-Bsymbolic",
                             "-Wl,-z,nodelete", "-Xlinker", "--version-script", "-Xlinker", exports}});
    // Clang leaves a sanitizer's runtime to the program.
    if (flags == HostFlags()) command.emplace_back("-Wl,-z,defs");
    command.insert(command.end(), objects_.begin(), objects_.end());
    Paths inputs = FilesNamedBy(flags);
    inputs.insert(inputs.end(), objects_.begin(), objects_.end());
    return {name,   library, {Joined({command, flags, ToolkitLibraries()})},
            inputs, {},      /*reads_headers=*/false};
  }

  std::vector<const AuthoredOperator*> LoadDefinitions() {
    const BuildStep link = LinkStep("definitions.so", HostFlags());
    runner_.Run("link", {link});
    std::vector<const AuthoredOperator*> operators;
    const void* library = nullptr;
    const auto load = [&] {
      library = LoadPackage(link.output);
      CheckTilingClasses(library);
      for (const AuthoredOperator* authored : RegisteredBy(library)) {
        if (authored->define == nullptr) continue;
        CheckBuildable(authored->definition());
        operators.push_back(authored);
      }
    };
    const std::string host = Shown(project_.host_sources[0].parent_path());
    if (const int status = RunInChild(load); status > 1) {
      Fail(ACL_ERROR_FAILURE,
           "{}: the host code ends with status {} when it is loaded; look at its global objects, and at the "
           "constructors of its definitions",
           host, status);
    }
    load();
    if (operators.empty())
      Fail(ACL_ERROR_INVALID_FILE,
           "{}: no source there adds an operator; put OP_ADD(Type); after its definition", host);
    for (const AuthoredOperator* stray : RegisteredBy(library)) {
      const abi::HostFunctions& has = stray->functions;
      if (stray->define == nullptr &&
          (has.infer_shape != nullptr || has.infer_dtype != nullptr || has.tile != nullptr)) {
        std::cerr << Format(
            "foothill: warning: {}: IMPL_OP names {}, but no OP_ADD does, so its functions are not used\n",
            host, stray->type);
      }
    }
    return operators;
  }

  void AddHeader(const std::string& name, const std::string& text) {
    if (!files_.emplace("op_api/include/" + name, text).second) {
      Fail(ACL_ERROR_INVALID_FILE,
           "the package would have two headers named {}; rename an operator or a header", name);
    }
  }

  std::vector<BuildStep> EntrySteps(const std::vector<const AuthoredOperator*>& operators) {
    SourceScan hand_written;
    for (const fs::path& source : project_.api_sources)
      hand_written.Add(source, project_.IncludeFolders(source));
    for (const fs::path& header : project_.api_headers) AddHeader(header.filename(), ReadFile(header));
    for (const std::string& name : hand_written.declared) {
      if (name.starts_with("aclnn") && hand_written.declared.contains(name + "GetWorkspaceSize"))
        functions_.push_back(name);
    }
    const fs::path generated = folder_.scratch() / "generated";
    std::set<fs::path> written;
    std::string functions = "// Generated by foothill build.\n#include \"foothill/authoring/entry.h\"\n";
    for (const AuthoredOperator* authored : operators) {
      const EntrySources entries =
          WriteEntries(authored->definition(), hand_written, !options_.skips_inference);
      AddHeader(entries.header_name, entries.header);
      WriteIfChanged(generated / entries.header_name, entries.header);
      written.insert(entries.header_name);
      functions += entries.functions;
      Append(functions_, entries.names);
    }
    std::error_code absent;
    for (const fs::path& file : Paths(fs::directory_iterator(generated, absent), {})) {
      if (file.extension() == ".h" && !written.contains(file.filename())) fs::remove(file);
    }
    // For build systems that cannot know the names of the headers ahead.
    std::string headers;
    for (const auto& [name, text] : files_) headers += name + text;
    WriteIfChanged(folder_.scratch() / "headers.h", Format("/* {} */\n", Fingerprint(headers)));

    WriteIfChanged(generated / "aclnn_entries.cpp", functions);
    const Words flags = Joined({{"-I", generated}, user_flags_});
    std::vector<BuildStep> steps = {CompileStep(generated / "aclnn_entries.cpp", flags)};
    steps[0].description = "the aclnn entries";
    for (const fs::path& source : project_.api_sources) steps.push_back(CompileStep(source, flags));
    return steps;
  }

  // The builds of a kernel define the same names in different ways, so every name in each is made local.
  void AddKernelSteps(std::vector<BuildStep>& steps, const AuthoredOperator& authored) {
    const KernelSources kernel = WriteKernelSources(project_, authored);
    if (objcopy_.empty()) objcopy_ = Objcopy();
    for (const KernelVariant& variant : kernel.variants) {
      const fs::path place =
          folder_.scratch() / "kernels" / Format("{}.{}", authored.type, &variant - kernel.variants.data());
      const fs::path object = place / "kernel.o";
      WriteIfChanged(place / "prelude.h", variant.prelude);
      WriteIfChanged(place / "entry.cpp", variant.entry);
      const Words flags = Joined({{"-O2", "-fPIC", Format("-D__CCE_AICORE__={}", chip_.family->core_version)},
                                  project_.IncludeFlags(kernel.file, "op_kernel"),
                                  user_flags_,
                                  {"-include", place / "prelude.h"}});
      Note(kernel.file, flags);
      Words command = Joined({{ThisProgram(), "cc"},
                              flags,
                              KernelFlags(options_),
                              {"-fno-lto", "-include", kernel.file},
                              {"-o", object, "-c", place / "entry.cpp"}});
      Append(command, runner_.NoUniqueSymbols());
      steps.push_back({Shown(kernel.file) + (variant.label.empty() ? "" : " for " + variant.label),
                       object,
                       {command, {objcopy_, "--remove-section=.group", "--keep-global-symbol=none", object}},
                       kernel.inputs});
    }
  }

  BuildStep ProgramStep(const fs::path& source, Paths inputs) {
    const fs::path program = ScratchFile("programs", source, "");
    const Words flags = Joined({{"-O1", "-I", folder_.path() / "op_api/include"},
                                project_.IncludeFlags(source, "op_host"),
                                user_flags_});
    Note(source, flags);
    // A test of the tiling alone calls nothing in the package.
    const Words command = Joined({{ThisProgram(), "cc", source},
                                  Words(inputs.begin(), inputs.end()),
                                  {"-o", program},
                                  flags,
                                  KernelFlags(options_),
                                  {"-L", folder_.path() / "op_api/lib", "-Wl,-rpath,$ORIGIN/../../op_api/lib",
                                   "-Wl,--no-as-needed", "-lcust_opapi"}});
    std::ranges::copy(FilesNamedBy(flags), std::back_inserter(inputs));
    return {Shown(source), program, {command}, inputs};
  }

  const BuildOptions& options_;
  const Chip& chip_;
  const Project project_;
  const PackageFolder folder_;
  StepRunner runner_;
  const Words user_flags_;
  std::string objcopy_;
  Paths objects_;
  std::vector<PackageFolder::Compilation> compilations_;
  std::map<std::string, std::string> files_;
  Words functions_;
};

}  // namespace

int BuildPackage(const BuildOptions& options) {
  PackageBuilder(options).Build();
  return 0;
}

int TestPackage(const BuildOptions& options) {
  PackageBuilder builder(options);
  builder.Build();
  return builder.Test();
}

}  // namespace foothill::cli

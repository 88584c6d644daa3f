#include "cli/package/kernel_sources.h"

#include <dlfcn.h>

#include <algorithm>

#include "base/settings.h"
#include "base/util/error.h"
#include "base/util/names.h"
#include "cli/cc/tokens.h"
#include "cli/package/source_scan.h"
#include "foothill/ascendc/library_tiling.h"

namespace foothill::cli {
namespace {

struct Kernel {
  fs::path file;
  std::string entry;
  SourceScan scan;
};

std::string Setting(const Definition& definition, const char* key, const std::string& otherwise) {
  const auto found = definition.settings.find(key);
  return found != definition.settings.end() ? found->second : otherwise;
}

std::string EntryParameters(const Definition& definition) {
  std::string text;
  for (size_t index = 0; index < definition.tensors.size(); ++index) {
    const std::string& name = definition.tensors[index].name;
    const bool is_repeated = index >= definition.input_count &&
                             std::ranges::count(definition.tensors, name, &ops::OpParamDef::name) > 1;
    text += Format("GM_ADDR {}{}, ", name, is_repeated ? "_ref" : "");
  }
  return text + (definition.HasComputedShapes() ? "GM_ADDR shape_out, " : "") +
         "GM_ADDR workspace, GM_ADDR tiling";
}

// Where an acronym or a digit ends a word is a matter of taste, so underscores do not count.
bool AreSameWords(const std::string& a, const std::string& b) {
  return ReplaceAll(a, "_", "") == ReplaceAll(b, "_", "");
}

Kernel FindKernel(const Project& project, const Definition& definition) {
  const std::string stem = Setting(definition, "opFile.value", SnakeCase(definition.type));
  const std::string entry = Setting(definition, "opInterface.value", SnakeCase(definition.type));
  const fs::path folder = project.FolderOf(definition.file) / "op_kernel";
  Paths candidates = project.kernel_sources;
  std::ranges::sort(candidates, {}, [&](const fs::path& file) {
    return std::tuple(!AreSameWords(file.stem(), stem), file.parent_path() != folder, file);
  });
  std::set<std::string> others;
  for (const fs::path& file : candidates) {
    const SourceScan scan = project.Scan(file, "op_kernel");
    for (const std::string& name : scan.kernels) {
      if (AreSameWords(name, entry)) return {file, scan.kernels.contains(entry) ? entry : name, scan};
      if (file.parent_path() == folder) others.insert(name);
    }
    // A macro may write the entry.
    if (file.stem() == stem && scan.Mentions(entry)) return {file, entry, scan};
  }
  const fs::path expected = folder / (stem + ".cpp");
  Fail(ACL_ERROR_INVALID_FILE,
       "{}: {}, so the operator {} has no kernel entry{}. It needs\n  extern \"C\" __global__ __aicore__ "
       "void {}({})",
       Shown(expected),
       fs::exists(expected) ? Format("there is no function {}", entry) : "there is no such file",
       definition.type, others.empty() ? "" : Format(" (op_kernel has: {})", Join(others)), entry,
       EntryParameters(definition));
}

// Whether kernel_operator.h has the struct. A project may have its own of such a name.
bool IsOfLibrary(const abi::TilingStruct& described) {
#define FOOTHILL_STRUCT(Name, FIELDS, FIELD) {#Name, FIELDS(FIELD)},
#define FOOTHILL_FIELD(name) #name " "
#define FOOTHILL_FLOAT FOOTHILL_FIELD
  static const std::map<std::string, std::string> kFields = {
      FOOTHILL_LIBRARY_TILINGS(FOOTHILL_STRUCT, FOOTHILL_FIELD, FOOTHILL_FIELD)};
#undef FOOTHILL_FLOAT
#undef FOOTHILL_FIELD
#undef FOOTHILL_STRUCT
  std::string fields;
  for (const abi::TilingStruct::Field& field : described.fields) fields += field.name + " ";
  return kFields.contains(described.name) && kFields.at(described.name) == fields;
}

// The operator's tiling classes as plain structs.
struct TilingStructs {
  TilingStructs(const AuthoredOperator& authored, const SourceScan& scan) {
    for (const AuthoredOperator* owner : RegisteredBy(authored.library)) {
      if (owner->describe_tiling == nullptr) continue;
      std::vector<abi::TilingStruct> described;
      owner->describe_tiling(described);
      const std::string& name = described.back().name;
      const std::string key = owner->type.substr(std::min(owner->type.size(), authored.type.size() + 1));
      if (owner == &authored) {
        for_any_key = name;
      } else if (owner->type.starts_with(authored.type + "_") &&
                 key.find_first_not_of("0123456789") == std::string::npos) {
        by_key[key] = name;
      } else if (!scan.Mentions(name)) {
        continue;
      }
      for (const abi::TilingStruct& each : described) Declare(each);
    }
  }

  void Declare(const abi::TilingStruct& described) {
    if (!declared.insert(described.name).second || IsOfLibrary(described)) return;
    text += Format("\nstruct alignas(8) {} {\n", described.name);
    for (const auto& [type, name, count] : described.fields) {
      text += Format("  {} {}{} = { };\n", type, name, count > 0 ? Format("[{}]", count) : "");
    }
    text += Format("};\nstatic_assert(sizeof({}) == {}, \"a field has another size than on the host\");\n",
                   described.name, described.size);
  }

  // The key may be a macro that the kernel defines later.
  std::string Choice(bool has_key) const {
    if (by_key.empty() || !has_key)
      return for_any_key.empty() ? "" : Format("using FoothillTilingData = {};\n", for_any_key);
    std::string choice = Format("template <uint64_t>\nstruct FoothillTilingFor { using Type = {}; };\n",
                                for_any_key.empty() ? "void" : for_any_key);
    for (const auto& [key, name] : by_key) {
      choice += Format("template <>\nstruct FoothillTilingFor<{}ULL> { using Type = {}; };\n", key, name);
    }
    return choice + "#define FoothillTilingData FoothillTilingFor<TILING_KEY_VAR>::Type\n";
  }

  std::string text;
  std::string for_any_key;
  std::map<std::string, std::string> by_key;
  std::set<std::string> declared;
};

const char* ElementType(ge::DataType dtype) {
  constexpr std::pair<ge::DataType, const char*> kTypes[] = {
      {ge::DT_FLOAT, "float"},     {ge::DT_FLOAT16, "half"},         {ge::DT_BF16, "bfloat16_t"},
      {ge::DT_DOUBLE, "double"},   {ge::DT_INT8, "int8_t"},          {ge::DT_INT16, "int16_t"},
      {ge::DT_INT32, "int32_t"},   {ge::DT_INT64, "int64_t"},        {ge::DT_UINT8, "uint8_t"},
      {ge::DT_UINT16, "uint16_t"}, {ge::DT_UINT32, "uint32_t"},      {ge::DT_UINT64, "uint64_t"},
      {ge::DT_BOOL, "bool"},       {ge::DT_INT4, "AscendC::int4b_t"}};
  const auto* found = std::ranges::find(kTypes, dtype, &std::pair<ge::DataType, const char*>::first);
  return found != std::end(kTypes) ? found->second : nullptr;
}

// The part of a column that a kernel's source depends on.
struct Specialisation {
  Specialisation(const Definition& definition, const Column& column, const SourceScan& scan) {
    std::set<std::string> names;
    for (size_t index = 0; index < definition.tensors.size(); ++index) {
      const std::string name = Uppercase(definition.tensors[index].name);
      // The prefix alone is the start of a pasted name.
      const auto is_used = [&](const std::string& prefix) {
        return scan.Mentions(prefix + name) || scan.Mentions(prefix);
      };
      const bool is_new = names.insert(name).second;
      const bool uses_dtype = is_new && (is_used("DTYPE_") || is_used("ORIG_DTYPE_"));
      const bool uses_format = is_new && is_used("FORMAT_");
      const ge::DataType dtype = column.dtypes[index];
      dtypes.push_back(uses_dtype ? dtype : abi::kAnyValue);
      formats.push_back(uses_format ? column.formats[index] : abi::kAnyValue);
      if (uses_dtype) {
        if (ElementType(dtype) != nullptr)
          macros += Format("#define DTYPE_{} {}\n", name, ElementType(dtype));
        macros += Format("#define ORIG_DTYPE_{} {}\n", name, static_cast<int>(dtype));
        labels.push_back(ToText(static_cast<DType>(dtype)));
      }
      if (uses_format) {
        macros += Format("#define FORMAT_{} {}\n", name, static_cast<int>(column.formats[index]));
        labels.emplace_back(abi::NameOf(column.formats[index]));
      }
      has_numbers = has_numbers || is_used("ORIG_DTYPE_") || uses_format;
    }
    labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  }

  std::vector<int32_t> dtypes;
  std::vector<int32_t> formats;
  std::string macros;
  std::vector<std::string> labels;
  bool has_numbers = false;  // so the kernel needs DT_FLOAT and the like as macros
};

std::string NumberMacros() {
  std::string text;
#define FOOTHILL_DEFINE(name, ...) text += Format("#define " #name " {}\n", static_cast<int>(ge::name));
  FOOTHILL_GE_DTYPES(FOOTHILL_DEFINE)
  FOOTHILL_GE_FORMATS(FOOTHILL_DEFINE)
#undef FOOTHILL_DEFINE
  return text;
}

// A device has no C library, so an entry may have a name such as hypot.
std::string Renaming(const std::string& entry) {
  return dlsym(RTLD_DEFAULT, entry.c_str()) != nullptr
             ? Format("#include <cmath>\n#define {} {}_entry\n", entry, entry)
             : "";
}

// The scan also sees what #if leaves out, so an entry may seem to be both.
bool IsTemplate(const Kernel& kernel) {
  return kernel.scan.template_parameters.contains(kernel.entry) &&
         (!kernel.scan.plain_kernels.contains(kernel.entry) || kernel.scan.words.contains("ASCENDC_TPL_SEL"));
}

// "" stands for a build that tests the key as it runs.
std::set<std::string> KeysToBuild(const Kernel& kernel, const TilingStructs& structs) {
  if (IsTemplate(kernel)) return {""};
  std::set<std::string> keys;
  for (const auto& [key, name] : structs.by_key) keys.insert(key);
  if (kernel.scan.needs_constant_key) {
    keys.insert(kernel.scan.keys.begin(), kernel.scan.keys.end());
  } else if (keys.empty() || !structs.for_any_key.empty()) {
    keys.insert("");
  }
  if (keys.empty()) {
    Fail(ACL_ERROR_INVALID_FILE,
         "{}: the tiling key is tested at compile time, but no key can be found; write "
         "TILING_KEY_IS(n) or TILING_KEY_VAR == n for each",
         Shown(kernel.file));
  }
  return keys;
}

// Each combination of ASCENDC_TPL_SEL is an instance of the entry.
std::string InstancesText(const Kernel& kernel) {
  std::vector<std::string> arguments;
  for (const std::string& type : kernel.scan.template_parameters.at(kernel.entry)) {
    const std::string value = Format("kFoothillInstances.Argument(kInstance, {})", arguments.size());
    arguments.push_back(type.empty() ? Format("foothill::abi::TypeWithCode<{}>", value)
                                     : Format("static_cast<{}>({})", type, value));
  }
  return Format(
      "#include \"foothill/ascendc/template_entry.h\"\n"
      "static_assert(kFoothillTemplateParameters.size() == {},\n              \"ASCENDC_TPL_ARGS_DECL must "
      "declare each "
      "template parameter of {}\");\n"
      "static constexpr foothill::abi::TemplateInstances kFoothillInstances = {kFoothillTemplateParameters, "
      "kFoothillTemplateSelections};\n"
      "template <uint64_t kInstance>\nstruct FoothillInstance {\n  static constexpr auto kEntry = "
      "{}<{}>;\n};\n",
      arguments.size(), kernel.entry, kernel.entry, Join(arguments));
}

std::string EntryText(const Definition& definition, const Kernel& kernel, const Specialisation& column,
                      bool has_key) {
  const bool depends_on_chip = std::ranges::any_of(kernel.scan.words, [](const std::string& word) {
    return word.starts_with("__DAV_") ||
           IsOneOf(word, {"__CCE_AICORE__", "__NPU_ARCH__", "TOTAL_UB_SIZE", "TOTAL_VEC_LOCAL_SIZE",
                          "TOTAL_L1_SIZE", "TOTAL_L0C_SIZE", "CO1", "MatmulImpl"});
  });
  const char* const has_only_matmul =
      kernel.scan.Mentions("REGIST_MATMUL_OBJ") && !kernel.scan.Mentions("KERNEL_TASK_TYPE_DEFAULT") &&
              !kernel.scan.Mentions("KERNEL_TASK_TYPE") && !kernel.scan.Mentions("ASCENDC_CUBE_ONLY") &&
              !kernel.scan.Mentions("CO1") && !kernel.scan.Mentions("MatmulImpl")
          ? "true"
          : "false";
  const bool is_template = IsTemplate(kernel);
  const std::string build =
      Format("{\"{}\", kFoothillDTypes, kFoothillFormats, {}, {}, {}}", definition.type,
             is_template ? "true, 0"
             : has_key   ? "true, TILING_KEY_VAR"
                         : "false, 0",
             depends_on_chip ? ChipToBuildFor(definition).family->core_version : abi::kAnyValue,
             is_template ? "nullptr"
                         : Format("foothill::abi::RunEntryBlock<{}, {}>", kernel.entry, has_only_matmul));
  return Format(
      "// Generated by foothill build. It follows the kernel's source, and registers its entry.\n{}"
      "static_assert(foothill::abi::ParameterCount({}) == {},\n              \"to fit the definition of {}, "
      "the entry must be {}({})\");\n"
      "static const int32_t kFoothillDTypes[] = { {} };\nstatic const int32_t kFoothillFormats[] = { {} };\n"
      "FOOTHILL_AT_LOAD = foothill::abi::{};\n",
      is_template ? InstancesText(kernel) : "", is_template ? "FoothillInstance<0>::kEntry" : kernel.entry,
      definition.tensors.size() + (definition.HasComputedShapes() ? 3 : 2), definition.type, kernel.entry,
      EntryParameters(definition), Join(column.dtypes), Join(column.formats),
      is_template ? Format("RegisterInstances<kFoothillInstances, FoothillInstance, {}>(\n    "
                           "FOOTHILL_THIS_PACKAGE, {},\n"
                           "    std::make_index_sequence<std::min(kFoothillInstances.size(), "
                           "foothill::abi::kMostTemplateInstances + 1)>())",
                           has_only_matmul, build)
                  : Format("RegisterKernel(\n    FOOTHILL_THIS_PACKAGE,\n    {})", build));
}

}  // namespace

void CheckTilingClasses(const void* library) {
  std::map<std::string, std::pair<std::string, const AuthoredOperator*>> seen;
  for (const AuthoredOperator* owner : RegisteredBy(library)) {
    std::vector<abi::TilingStruct> described;
    if (owner->describe_tiling != nullptr) owner->describe_tiling(described);
    for (const abi::TilingStruct& each : described) {
      std::string fields;
      for (const auto& [type, name, count] : each.fields) fields += Format("{} {} {};", type, name, count);
      const auto& [known_fields, other] = seen.try_emplace(each.name, fields, owner).first->second;
      if (fields == known_fields) continue;
      Fail(ACL_ERROR_INVALID_FILE,
           "{}: the tiling class {} of {} has other fields than that of {}; rename one, or build the "
           "operators apart",
           Shown(owner->file.empty() ? other->file : owner->file), each.name, owner->type, other->type);
    }
  }
}

const Chip& ChipToBuildFor(const Definition& definition) {
  const auto is_defined = [&](const Chip& chip) {
    return std::ranges::count(definition.configs, chip.config) > 0;
  };
  const Chip* const first = std::ranges::find_if(kChips, is_defined);
  return is_defined(*GetSettings().chip) || first == std::end(kChips) ? *GetSettings().chip : *first;
}

KernelSources WriteKernelSources(const Project& project, const AuthoredOperator& authored) {
  const Definition& definition = authored.definition();
  const Kernel kernel = FindKernel(project, definition);
  const TilingStructs structs(authored, kernel.scan);
  if (kernel.scan.Mentions("GET_TILING_DATA") && structs.for_any_key.empty() && structs.by_key.empty() &&
      !kernel.scan.Mentions("REGISTER_TILING_DEFAULT") && !kernel.scan.macros.contains("GET_TILING_DATA")) {
    Fail(ACL_ERROR_INVALID_FILE,
         "{}: GET_TILING_DATA has no struct to read; add REGISTER_TILING_DATA_CLASS({}, Class) to the "
         "host code, or REGISTER_TILING_DEFAULT(Struct) to the entry",
         Shown(kernel.file), definition.type);
  }
  if (IsTemplate(kernel) &&
      !(kernel.scan.Mentions("ASCENDC_TPL_ARGS_DECL") && kernel.scan.Mentions("ASCENDC_TPL_SEL"))) {
    Fail(ACL_ERROR_INVALID_FILE,
         "{}: {} is a template, so it must include a header with ASCENDC_TPL_ARGS_DECL and ASCENDC_TPL_SEL, "
         "which say what to build",
         Shown(kernel.file), kernel.entry);
  }
  KernelSources sources = {kernel.file, {kernel.scan.files().begin(), kernel.scan.files().end()}, {}};
  std::set<std::string> built;
  for (const Column& column : definition.columns) {
    const Specialisation special(definition, column, kernel.scan);
    if (!built.insert(special.macros).second) continue;
    for (const std::string& key : KeysToBuild(kernel, structs)) {
      std::vector<std::string> labels = special.labels;
      if (!key.empty()) labels.push_back("key " + key);
      const std::string prelude = Format(
          "// Generated by foothill build. It comes before the kernel's source.\n{}"
          "#include \"{}\"\n#include \"foothill/ascendc/operator_entry.h\"\n{}{}{}{}",
          key.empty() ? "" : Format("#define TILING_KEY_VAR ({})\n", key),
          kernel.scan.macros.contains("GET_TILING_DATA") ? "kernel_operator.h"
                                                         : "kernel_tiling/kernel_tiling.h",
          special.has_numbers ? NumberMacros() : "", special.macros + Renaming(kernel.entry), structs.text,
          structs.Choice(!key.empty()));
      sources.variants.push_back(
          {Join(labels), prelude, EntryText(definition, kernel, special, !key.empty())});
    }
  }
  return sources;
}

}  // namespace foothill::cli

// `foothill new`: a copy of the starter project, with its operator renamed.
#include <dlfcn.h>

#include <iostream>

#include "base/util/error.h"
#include "base/util/names.h"
#include "cli/commands/commands.h"
#include "cli/generate/project_files.h"
#include "opbase/registry.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxNameLength = 64;

// The operator's type, such as MyOp.
std::string TypeFor(const std::string& name) {
  const std::string words = ReplaceAll(name, "-", "_");
  const bool is_plain = IsIdentifier(words) && !words.starts_with('_') && !words.ends_with('_') &&
                        words.find("__") == std::string::npos && words.size() <= kMaxNameLength;
  if (!is_plain) {
    Fail(ACL_ERROR_INVALID_PARAM,
         "\"{}\" cannot name an operator; use up to {} ASCII letters and digits, starting with a "
         "letter, with single underscores between words, such as my_op",
         name, kMaxNameLength);
  }
  std::string type = PascalCase(words);
  const std::string entry = SnakeCase(type);
  // The kernel's entry is a global function.
  if (IsReservedOperatorName(entry) || dlsym(RTLD_DEFAULT, entry.c_str()) != nullptr) {
    Fail(ACL_ERROR_INVALID_PARAM,
         "\"{}\" cannot name an operator, because C, C++ or Ascend C uses that name; try {}_custom", name,
         entry);
  }
  for (const OperatorInfo* info : RegisteredOperators()) {
    if (info->name == "aclnn" + type)
      Fail(ACL_ERROR_INVALID_PARAM, "\"{}\" would hide the built-in {}; try {}_custom", name, info->name,
           entry);
  }
  return type;
}

}  // namespace

int NewProject(const std::string& folder, bool is_portable) {
  const fs::path given = fs::path(folder).lexically_normal();
  const fs::path project = given.has_filename() ? given : given.parent_path();
  const std::string type = TypeFor(project.filename());
  const ProjectFiles::Replacements names = {{"starter_op", SnakeCase(type)}, {"StarterOp", type}};
  ProjectFiles files;
  files.Add("starter_op", names);
  files.AddEditorFiles(is_portable ? "FoothillTilingData" : "struct { uint64_t length; float alpha; }");
  if (is_portable) {
    files.files.erase(Format("op_host/{}_tiling.h", SnakeCase(type)));
    files.Add("portable_op", names);
    files.AddBuildFiles("ascend910b;ascend910_93", /*has_installer=*/true);
  }
  if (project.has_parent_path()) fs::create_directories(project.parent_path());
  if (fs::exists(fs::symlink_status(project)) || !fs::create_directory(project)) {
    Fail(ACL_ERROR_INVALID_FILE, "\"{}\" exists already; choose another name, or remove it first",
         project.string());
  }
  files.WriteTo(project);
  std::cout << "Created the operator " << type << " in " << project.string()
            << ". To build it and run its example and tests:\n"
            << "  foothill test " << project << " -o out\n";
  return 0;
}

}  // namespace foothill::cli

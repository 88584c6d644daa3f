// `foothill new`: a copy of the starter project, with its operator renamed.
#include <dlfcn.h>

#include <iostream>
#include <map>

#include "base/system/files.h"
#include "base/util/error.h"
#include "base/util/names.h"
#include "cli/cc/toolchain.h"
#include "cli/commands/commands.h"
#include "opbase/registry.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxNameLength = 64;

// The kernel's entry is a global function, and the definition a class beside the library's own.
bool IsTaken(const std::string& entry) {
  constexpr std::string_view kTaken =
      " main std ge gert fe op ops optiling foothill half likely unlikely linux unix block_idx block_num "
      "event_t pipe_t "
      "tik2 op_def option input output attr named ";
  return IsKeyword(entry) || kTaken.find(Format(" {} ", entry)) != std::string_view::npos ||
         dlsym(RTLD_DEFAULT, entry.c_str()) != nullptr;
}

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
  if (IsTaken(entry)) {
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

int NewProject(const std::string& folder) {
  const fs::path given = fs::path(folder).lexically_normal();
  const fs::path project = given.has_filename() ? given : given.parent_path();
  const std::string type = TypeFor(project.filename());
  const auto renamed = [&](const std::string& text) {
    return ReplaceAll(ReplaceAll(text, "starter_op", SnakeCase(type)), "StarterOp", type);
  };
  const fs::path starter = ToolkitRoot() / "share" / "foothill" / "starter_op";
  std::map<std::string, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(starter)) {
    if (entry.is_regular_file())
      files[renamed(entry.path().lexically_relative(starter))] = renamed(ReadFile(entry));
  }
  if (project.has_parent_path()) fs::create_directories(project.parent_path());
  if (fs::exists(fs::symlink_status(project)) || !fs::create_directory(project)) {
    Fail(ACL_ERROR_INVALID_FILE, "\"{}\" exists already; choose another name, or remove it first",
         project.string());
  }
  for (const auto& [name, text] : files) WriteIfChanged(project / name, text);
  std::cout << "Created the operator " << type << " in " << project.string()
            << ". To build it and run its example and tests:\n"
            << "  foothill test " << project << " -o out\n";
  return 0;
}

}  // namespace foothill::cli

#include "cli/generate/project_files.h"

#include <unistd.h>

#include <algorithm>

#include "base/system/files.h"
#include "base/util/error.h"
#include "base/util/names.h"
#include "cli/package/project.h"

namespace foothill::cli {
namespace {

std::string Replaced(std::string_view text, const ProjectFiles::Replacements& replacements) {
  std::string result;
  while (!text.empty()) {
    const auto found =
        std::ranges::find_if(replacements, [&](const auto& each) { return text.starts_with(each.first); });
    result += found != replacements.end() ? std::string_view(found->second) : text.substr(0, 1);
    text.remove_prefix(found != replacements.end() ? found->first.size() : 1);
  }
  return result;
}

void CheckCanCreate(const fs::path& file, const std::string& text) {
  if (fs::exists(fs::symlink_status(file))) {
    if (fs::is_regular_file(file) && fs::file_size(file) == text.size() && ReadFile(file) == text) return;
    Fail(ACL_ERROR_INVALID_FILE, "\"{}\" exists already; choose another folder, or remove it first",
         Shown(file));
  }
  fs::path parent = file.parent_path();
  while (!fs::exists(fs::symlink_status(parent))) parent = parent.parent_path();
  if (!fs::is_directory(parent) || access(parent.c_str(), W_OK) != 0)
    Fail(ACL_ERROR_INVALID_FILE, "\"{}\" is no folder that you can write in", Shown(parent));
}

}  // namespace

void ProjectFiles::Add(const char* template_name, const Replacements& replacements) {
  const fs::path folder = ToolkitRoot() / "share" / "foothill" / template_name;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    std::string name = entry.path().lexically_relative(folder);
    // pip compiles every Python file that it installs.
    if (!entry.is_regular_file() || name.ends_with(".pyc")) continue;
    if (name.starts_with("dot.")) name.erase(0, 3);
    if (name.ends_with(".in")) name.resize(name.size() - 3);
    files[Replaced(name, replacements)] = Replaced(ReadFile(entry), replacements);
  }
}

void ProjectFiles::AddBuildFiles(const std::string& units, bool has_installer) {
  Add("build_files", {{"@COMPUTE_UNITS@", units}, {"@PACKS_LIBRARIES@", has_installer ? "False" : "True"}});
}

void ProjectFiles::AddEditorFiles(const std::string& tiling_type) {
  Add("editor_files", {{"@TOOLKIT@", ToolkitRoot()}, {"@TILING_TYPE@", tiling_type}});
}

void ProjectFiles::WriteTo(const fs::path& folder) const {
  for (const auto& [name, text] : files) CheckCanCreate(fs::absolute(folder) / name, text);
  for (const auto& [name, text] : files) {
    WriteIfChanged(folder / name, text);
    if (name.ends_with(".sh")) MakeExecutable(folder / name);
  }
}

bool IsReservedOperatorName(const std::string& entry) {
  constexpr std::string_view kReserved =
      " main min max std ge gert fe op ops optiling foothill half likely unlikely linux unix block_idx "
      "block_num "
      "event_t "
      "pipe_t tik2 op_def option input output attr named ";
  return IsKeyword(entry) || kReserved.find(Format(" {} ", entry)) != std::string_view::npos;
}

}  // namespace foothill::cli

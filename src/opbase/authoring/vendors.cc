#include "opbase/authoring/vendors.h"

#include <cstdlib>

#include "base/system/files.h"
#include "base/util/integer.h"
#include "base/util/text.h"

namespace foothill {
namespace {

constexpr std::string_view kPriorityKey = "load_priority=";

}  // namespace

VendorList::VendorList(const std::filesystem::path& opp) : file(opp / "vendors" / "config.ini") {
  if (std::error_code unreadable; !std::filesystem::is_regular_file(file, unreadable)) return;
  for (const std::string& line : Split(ReadFile(file, kMiB), '\n')) {
    if (!line.starts_with(kPriorityKey)) {
      other_lines += line + "\n";
      continue;
    }
    for (const std::string& name : Split(line.substr(kPriorityKey.size()), ',')) {
      if (!Trim(name).empty()) names.emplace_back(Trim(name));
    }
  }
}

std::string VendorList::Text() const {
  return Format("{}{}{}\n", other_lines, kPriorityKey, Join(names, ","));
}

std::vector<std::filesystem::path> InstalledPackages() {
  std::vector<std::filesystem::path> folders;
  const char* paths = std::getenv("ASCEND_CUSTOM_OPP_PATH");
  for (const std::string& folder : Split(paths != nullptr ? paths : "", ':')) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  if (const char* opp = std::getenv("ASCEND_OPP_PATH"); opp != nullptr && *opp != '\0') {
    const VendorList list(opp);
    for (const std::string& name : list.names) folders.push_back(list.file.parent_path() / name);
  }
  return folders;
}

}  // namespace foothill

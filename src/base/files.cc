#include "base/files.h"

#include <fstream>
#include <sstream>

#include "base/error.h"

namespace foothill {

std::string ReadFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) Fail(ACL_ERROR_INVALID_FILE, "cannot read \"{}\"", path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

void WriteIfChanged(const std::filesystem::path& path, const std::string& text) {
  if (std::filesystem::exists(path) && ReadFile(path) == text) return;
  std::filesystem::create_directories(std::filesystem::absolute(path).parent_path());
  if (!(std::ofstream(path, std::ios::binary) << text << std::flush))
    Fail(ACL_ERROR_INVALID_FILE, "cannot write \"{}\"", path.string());
}

}  // namespace foothill

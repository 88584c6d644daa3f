#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/util/error.h"

namespace foothill::cli {

// It is removed with all that is in it. `command` is part of its name.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const char* command) {
    std::string name = std::filesystem::temp_directory_path() / Format("foothill-{}-XXXXXX", command);
    if (mkdtemp(name.data()) == nullptr) Fail(ACL_ERROR_INVALID_FILE, "cannot make the folder \"{}\"", name);
    path = name;
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::filesystem::path path;
};

}  // namespace foothill::cli

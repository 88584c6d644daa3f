// A preprocessed source.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "cli/cc/declarations.h"

namespace foothill::cli {

struct Unit {
  // `source` is for messages. Throws if the file is too large.
  Unit(const std::string& source, std::filesystem::path preprocessed);
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  // The preprocessor does not tell which macros it has tested. A file that is not found may have any.
  bool MayTestKindOfCore() const;

  // Our own headers differ between the halves in nothing that needs two builds.
  std::vector<std::string_view> OthersTokens() const;

  std::filesystem::path file;
  std::string text;
  Tokens tokens;
  std::vector<Declaration> declarations;
};

}  // namespace foothill::cli

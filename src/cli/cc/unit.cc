#include "cli/cc/unit.h"

#include <algorithm>
#include <array>

#include "base/system/files.h"
#include "base/util/error.h"
#include "base/util/integer.h"

namespace foothill::cli {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kLargestPreprocessed = 256 * kMiB;

std::string ReadPreprocessed(const std::string& source, const fs::path& path) {
  if (fs::file_size(path) > kLargestPreprocessed)
    Fail(ACL_ERROR_INVALID_FILE, "{} is larger than {} after preprocessing", source,
         SizeText(kLargestPreprocessed));
  return ReadFile(path);
}

}  // namespace

Unit::Unit(const std::string& source, fs::path preprocessed)
    : file(std::move(preprocessed)),
      text(ReadPreprocessed(source, file)),
      tokens(text),
      declarations(DeclarationsIn(tokens)) {}

bool Unit::MayTestKindOfCore() const {
  return std::ranges::any_of(tokens.OtherFiles(), [](std::string_view marked) {
    const fs::path path = PathOfMarked(marked);
    std::error_code unusable;
    if (marked.starts_with('<') || fs::is_directory(path, unusable)) return false;
    if (!fs::is_regular_file(path, unusable)) return true;
    const std::string source = ReadFile(path, kLargestPreprocessed);
    return std::ranges::any_of(std::array{"__DAV_C220_", "__DAV_CUBE__", "__DAV_VEC__"},
                               [&](const char* macro) { return source.find(macro) != std::string::npos; });
  });
}

std::vector<std::string_view> Unit::OthersTokens() const {
  std::vector<std::string_view> others;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (!tokens.IsOurs(at)) others.push_back(tokens[at]);
  }
  return others;
}

}  // namespace foothill::cli

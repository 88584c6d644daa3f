#include "base/util/log.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/util/text.h"

namespace foothill {
namespace {

constexpr int kErrorLevel = 3;

// The vendor's variable may be set in a shell for any reason, so a strange value is no error.
int ReadLevel() {
  const char* value = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
  const std::string_view level = Trim(value != nullptr ? value : "");
  return level.size() == 1 && level[0] >= '0' && level[0] <= '4' ? level[0] - '0' : kErrorLevel;
}

}  // namespace

bool IsLogPrinted(int level) noexcept {
  static const int lowest = ReadLevel();
  return std::min(level, kErrorLevel) >= lowest;
}

void PrintLog(int level, std::string_view line) noexcept {
  constexpr const char* kNames[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
  if (!IsLogPrinted(level)) return;
  std::fprintf(stderr, "[%s] %.*s\n", kNames[std::min(level, kErrorLevel)], static_cast<int>(line.size()),
               line.data());
}

}  // namespace foothill

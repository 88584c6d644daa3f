// The log that programs and operators write to: standard error, from the level of ASCEND_GLOBAL_LOG_LEVEL up.
#pragma once

#include <string_view>

namespace foothill {

// Levels run from 0, debug, to 3, error.
bool IsLogPrinted(int level) noexcept;
void PrintLog(int level, std::string_view line) noexcept;

}  // namespace foothill

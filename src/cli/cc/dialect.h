// Rewrites what the vendor's compiler takes, and g++ or clang would not.
#pragma once

#include <string>
#include <vector>

#include "cli/cc/declarations.h"

namespace foothill::cli {

// Returns warnings.
std::vector<std::string> RewriteDialect(Tokens& tokens, const std::vector<Declaration>& declarations);

}  // namespace foothill::cli

// The subcommands of `foothill`. Each returns the exit status, or throws.
#pragma once

#include <string>

namespace foothill::cli {

int ShowInfo();

// Those whose name contains `filter`, in any case.
int ListOperators(const std::string& filter);

}  // namespace foothill::cli

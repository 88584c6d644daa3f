// The subcommands of `foothill`. Each returns the exit status, or throws.
#pragma once

#include <string>
#include <vector>

namespace foothill::cli {

int Compile(const std::vector<std::string>& arguments);

int ShowInfo();

// Those whose name contains `filter`, in any case.
int ListOperators(const std::string& filter);

}  // namespace foothill::cli

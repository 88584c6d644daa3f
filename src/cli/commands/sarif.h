// Findings as SARIF 2.1.0, which GitHub's code scanning and many editors read.
#pragma once

#include <span>
#include <string>

#include "check/report/journal.h"

namespace foothill::cli {

// Paths in the git checkout around the current folder are relative to its root.
std::string SarifReport(const check::Journal& journal, std::span<const std::string> command,
                        int program_status);

}  // namespace foothill::cli

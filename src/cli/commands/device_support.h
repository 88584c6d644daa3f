// What `foothill ops --chip` says about one operator on one chip.
#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/chip.h"
#include "opbase/registry.h"

namespace foothill::cli {

std::vector<std::string> NamesOfDTypes(DTypeSet dtypes);

// Indented lines.
std::string SupportText(const OperatorInfo& info, const Chip& chip);

nlohmann::ordered_json SupportJson(const OperatorInfo& info, const Chip& chip);

}  // namespace foothill::cli

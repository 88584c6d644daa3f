// `foothill ops`.
#include <algorithm>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>

#include "base/settings.h"
#include "base/util/error.h"
#include "cli/commands/commands.h"
#include "cli/commands/device_support.h"
#include "opbase/registry.h"

namespace foothill::cli {

namespace {

// It does not depend on the simulated chip.
nlohmann::ordered_json AsJson(const std::vector<const OperatorInfo*>& operators,
                              const std::vector<const Chip*>& chips) {
  using Json = nlohmann::ordered_json;
  Json all = Json::array();
  for (const OperatorInfo* info : operators) {
    Json parameters = Json::array();
    for (const ParameterInfo& parameter : info->parameters) {
      parameters.push_back(
          {{"type", parameter.c_type}, {"name", parameter.name}, {"may_be_null", parameter.may_be_null}});
      if (parameter.is_resized) parameters.back()["is_resized"] = true;
    }
    all.push_back({{"name", info->name},
                   {"header", Format("aclnnop/aclnn_{}.h", info->traits.header)},
                   {"summary", info->traits.summary},
                   {"dtypes", NamesOfDTypes(info->traits.dtypes)},
                   {"parameters", parameters}});
    for (const Chip* chip : chips) all.back()["devices"][chip->name] = SupportJson(*info, *chip);
  }
  return {{"version", 1}, {"operators", all}};
}

}  // namespace

std::vector<const Chip*> ChipsOfOption(const std::vector<std::string>& names) {
  // The last comma makes an empty name a wrong one.
  return ChipsNamed(Join(names, ",") + (names.empty() ? "" : ","), "a name of --chip");
}

int ListOperators(const std::string& filter, bool as_json, const std::vector<std::string>& chip_names) {
  const std::vector<const Chip*> chips = ChipsOfOption(chip_names);
  const Chip& chip = *GetSettings().chip;
  std::vector<const OperatorInfo*> operators = RegisteredOperators();
  std::erase_if(operators, [&](const OperatorInfo* info) {
    // "Nms" must not find aclnnMseLoss.
    const std::string wanted = Lowercase(filter);
    return Lowercase(info->name).find(wanted, wanted.starts_with("acl") ? 0 : std::strlen("aclnn")) ==
           std::string::npos;
  });
  if (operators.empty()) Fail(ACL_ERROR_OP_NOT_FOUND, "no operator has \"{}\" in its name", filter);
  if (as_json) {
    std::cout << AsJson(operators, chips).dump(1) << '\n';
    return 0;
  }
  if (!chips.empty()) {
    for (const OperatorInfo* info : operators) {
      std::cout << info->name << '\n';
      for (const Chip* each : chips) std::cout << SupportText(*info, *each);
    }
    return 0;
  }
  size_t width = 0;
  for (const OperatorInfo* info : operators) width = std::max(width, std::strlen(info->name));
  for (const OperatorInfo* info : operators) {
    std::cout << std::left << std::setw(static_cast<int>(width) + 2) << info->name
              << ToText(chip.Supported(info->traits.dtypes)) << '\n';
  }
  return 0;
}

}  // namespace foothill::cli

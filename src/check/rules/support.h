// All that the table of device rules knows of one operator on one family, for listings.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "check/rules/table.h"

namespace foothill::check {

struct Support {
  using ByStanding = std::map<Standing, DTypeSet, std::greater<>>;

  std::optional<FamilyRule> absence;
  // Of the operator's first tensor.
  ByStanding taken;
  ByStanding lacked;
  DTypeSet unknown{};
  // The other rules that name the operator, each as a sentence.
  std::vector<std::pair<FamilyRule, std::string>> limits;
};

// `dtypes` are those that Foothill takes for `first_tensor`.
Support SupportOf(const std::string& name, const std::string& first_tensor, DTypeSet dtypes,
                  const ChipFamily& family);

}  // namespace foothill::check

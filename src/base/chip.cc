#include "base/chip.h"

#include <algorithm>

#include "base/util/error.h"

namespace foothill {

const Chip* FindChip(std::string_view name) {
  std::string wanted = Lowercase(Trim(name));
  if (!wanted.starts_with("ascend")) wanted.insert(0, "ascend");
  const Chip* found = std::ranges::find_if(
      kChips, [&](const Chip& chip) { return Lowercase(chip.name) == wanted || chip.config == wanted; });
  return found != std::end(kChips) ? found : nullptr;
}

const Chip& ChipNamed(std::string_view name, std::string_view origin) {
  if (const Chip* chip = FindChip(name)) return *chip;
  std::vector<const char*> names;
  for (const Chip& chip : kChips) names.push_back(chip.name);
  Fail(ACL_ERROR_INVALID_PARAM, "{} is \"{}\", but must be one of {}", origin, Trim(name).substr(0, 100),
       Join(names));
}

std::vector<const Chip*> ChipsNamed(const std::string& names, std::string_view origin) {
  std::vector<const Chip*> chips;
  const auto add = [&](const Chip& chip) {
    if (std::ranges::count(chips, &chip) == 0) chips.push_back(&chip);
  };
  for (const std::string& name : Split(names, ',')) {
    if (Lowercase(Trim(name)) != "all") {
      add(ChipNamed(name, origin));
      continue;
    }
    for (const ChipFamily* family : kChipFamilies) add(FirstChipOf(*family));
  }
  return chips;
}

const Chip& FirstChipOf(const ChipFamily& family) {
  return *std::ranges::find(kChips, &family, &Chip::family);
}

}  // namespace foothill

#include "cli/cc/target.h"

#include <cstdlib>

#include "base/settings.h"
#include "base/util/error.h"

namespace foothill::cli {
namespace {

// A name in AddConfig stands for any chip of its family.
BuiltFor::Fit FitOfName(std::string_view name, const Chip& chip) {
  return Lowercase(chip.name).ends_with(Lowercase(Trim(name))) ? BuiltFor::Fit::kChip
                                                               : BuiltFor::Fit::kFamily;
}

}  // namespace

// The function is weak, since a program that uses no instruction need not link to libascendcl.
std::string DeclarationOf(BuiltFor built) {
  return Format(
      " namespace foothill { namespace abi { __attribute__((weak, visibility(\"default\"))) void "
      "DeclareBuiltFor(const char*, int); } }"
      " __attribute__((constructor(101))) static void FoothillDeclareBuiltFor() {"
      " if (::foothill::abi::DeclareBuiltFor != nullptr) ::foothill::abi::DeclareBuiltFor(\"{}\", {}); }",
      built.chip->name, built.fit);
}

Target::Target(const CommandLine& line) : chip_(GetSettings().chip) {
  const std::optional<std::string> name = line.Definition("FOOTHILL_CHIP");
  const std::optional<std::string> version = line.Definition("__CCE_AICORE__");
  const char* const setting = std::getenv("FOOTHILL_SOC");
  if (name) chip_ = &ChipNamed(*name, "FOOTHILL_CHIP");
  core_version_ =
      version ? static_cast<int>(std::strtol(version->c_str(), nullptr, 10)) : chip_->family->core_version;
  if (name && core_version_ != chip_->family->core_version)
    Fail(ACL_ERROR_INVALID_PARAM, "the chip is {}, but the architecture that is given is another's",
         chip_->name);
  if (core_version_ != chip_->family->core_version) {
    const auto* family = std::ranges::find(kChipFamilies, core_version_, &ChipFamily::core_version);
    chip_ = &FirstChipOf(family != kChipFamilies.end() ? **family : kAtlasTraining);
  }
  if (name) {
    fit_ = FitOfName(*name, *chip_);
  } else if (line.names_architecture) {
    fit_ = BuiltFor::Fit::kFamily;
  } else if (!version && setting != nullptr && !Trim(setting).empty()) {
    fit_ = FitOfName(setting, *chip_);
  }
}

int Target::architecture() const {
  return core_version_ == chip_->family->core_version ? chip_->family->architecture : core_version_ * 10 + 1;
}

}  // namespace foothill::cli

// The table of device rules, device_rules.tsv, whose first lines describe its columns.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/chip.h"
#include "check/rules/condition.h"

namespace foothill::check {

// How well a rule is known, from the weakest.
enum class Standing : uint8_t { kInferred, kDocumented, kStated, kObserved };

const char* NameOf(Standing standing);

struct Rule {
  enum class Form : uint8_t { kAbsent, kOnly, kTakes, kLacks, kRefuses, kMiscomputes, kCoarser };

  bool IsAboutDTypes() const { return form == Form::kOnly || form == Form::kTakes || form == Form::kLacks; }
  bool IsFor(const std::string& subject) const;
  // Whether it names the subject without a wildcard.
  bool Names(const std::string& subject) const;

  int line;
  std::vector<std::string> subjects;
  std::vector<const ChipFamily*> families;
  std::vector<const ChipFamily*> carried_to;  // those among them of which its source does not speak
  Standing standing;
  Form form;
  std::vector<std::string> arguments;  // whose dtypes it is about
  DTypeSet dtypes{};
  Condition condition;
  aclError status;
  std::string says;
  std::string instead;
  std::string source;
};

// A rule as it holds for one family.
struct FamilyRule {
  const Rule* operator->() const { return rule; }
  bool operator==(const FamilyRule&) const = default;

  // "observed on a device in https://..."
  std::string Evidence() const;

  const Rule* rule;
  Standing standing;
};

// The best known come first. An in-place operator has the rules of its plain form too.
const std::vector<FamilyRule>& RulesOf(const std::string& subject, const ChipFamily& family);

// The text of device_rules.tsv.
std::string TextOfRules();

}  // namespace foothill::check

// What the table of device rules says about one call, or about one dtype of an argument.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "check/rules/table.h"

namespace foothill::check {

struct Breach {
  bool IsError() const { return rule.standing == Standing::kObserved && rule->form != Rule::Form::kCoarser; }
  // Whether a device returns a status for it.
  bool IsRefusal() const {
    return rule->form != Rule::Form::kMiscomputes && rule->form != Rule::Form::kCoarser;
  }

  FamilyRule rule;
  std::string topic;    // equal where one mistake breaks the same rule again
  std::string what;     // "self has dtype int16"
  std::string instead;  // the nearest thing that the device takes; may be empty
};

// The best known come first. Of the rules that say the same, only the best known is among them.
std::vector<Breach> BreachesOf(const DescribedCall& call, const ChipFamily& family);

// One breach, and all the chips on which it is the same.
struct SharedBreach : Breach {
  // "aclnnNeg fails on Ascend910B3: self has dtype int16"
  std::string Sentence(const std::string& subject) const;

  std::vector<std::string> chips;
};

std::vector<SharedBreach> BreachesOf(const DescribedCall& call, std::span<const Chip* const> chips);

// The rule that says that the family lacks the subject, unless a better known one says what it takes.
std::optional<FamilyRule> AbsenceOf(const std::string& subject, const ChipFamily& family);

struct DTypeVerdict {
  bool is_taken;
  FamilyRule rule;
};

// Nothing if no rule tells. `is_first` is whether the argument is the subject's first tensor.
std::optional<DTypeVerdict> VerdictOn(std::span<const FamilyRule> rules, const std::string& argument,
                                      bool is_first, DType dtype);

}  // namespace foothill::check

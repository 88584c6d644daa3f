#include "check/rules/support.h"

#include <algorithm>

#include "base/util/text.h"
#include "check/rules/judge.h"

namespace foothill::check {
namespace {

// Empty if the rule limits nothing but the dtypes of the first tensor.
std::string LimitOf(const Rule& rule, const std::string& first_tensor) {
  if (!rule.IsAboutDTypes()) return rule.says;
  std::vector<std::string> others = rule.arguments;
  std::erase_if(others, [&](const std::string& name) {
    return name == first_tensor || name == "first" || name == "each";
  });
  if (others.size() < rule.arguments.size() || rule.form == Rule::Form::kTakes) return "";
  return Format("{} {} {}", Join(others), rule.form == Rule::Form::kOnly ? "must be one of" : "cannot be",
                rule.dtypes);
}

}  // namespace

Support SupportOf(const std::string& name, const std::string& first_tensor, DTypeSet dtypes,
                  const ChipFamily& family) {
  Support support = {.absence = AbsenceOf(name, family), .taken = {}, .lacked = {}, .limits = {}};
  if (support.absence) return support;
  const std::vector<FamilyRule>& rules = RulesOf(name, family);
  for (const DType dtype : kElementDTypes) {
    if (!dtypes.Has(dtype)) continue;
    const std::optional<DTypeVerdict> verdict = VerdictOn(rules, first_tensor, true, dtype);
    DTypeSet& set = !verdict ? support.unknown
                             : (verdict->is_taken ? support.taken : support.lacked)
                                   .try_emplace(verdict->rule.standing, DTypeSet{})
                                   .first->second;
    set = set | DTypeSet{dtype};
  }
  for (const FamilyRule& rule : rules) {
    const std::string limit = LimitOf(*rule.rule, first_tensor);
    const bool is_general = rule->subjects[0] == "aclnn*";
    if (!limit.empty() && !is_general &&
        std::ranges::count(support.limits, limit, &std::pair<FamilyRule, std::string>::second) == 0)
      support.limits.emplace_back(rule, limit);
  }
  return support;
}

}  // namespace foothill::check

#include "check/rules/judge.h"

#include <algorithm>

#include "base/types/format.h"
#include "base/util/text.h"

namespace foothill::check {
namespace {

// Lower is nearer: of the same kind before a wider kind, and then one that holds every value before one that
// does not.
int64_t DistanceBetween(DType given, DType other) {
  const int64_t kinds = static_cast<int64_t>(KindOf(other)) - static_cast<int64_t>(KindOf(given));
  const int64_t size = given == DType::kBool ? 2 : CeilDiv(BitsOf(given), 8);  // sums of bool need room
  const int64_t width = SizeOf(other) > size ? SizeOf(other) : 40 - SizeOf(other);
  return (kinds < 0 ? 1000 : 100) * std::abs(kinds) + width;
}

std::string NearestDType(std::span<const FamilyRule> rules, const std::string& argument, bool is_first,
                         DType given) {
  DTypeSet taken{};
  std::vector<DType> candidates;
  for (const DType dtype : kElementDTypes) {
    const std::optional<DTypeVerdict> verdict = VerdictOn(rules, argument, is_first, dtype);
    if (verdict && verdict->is_taken) taken = taken | DTypeSet{dtype};
    if ((!verdict || verdict->is_taken) && !kWideUnsignedTypes.Has(dtype)) candidates.push_back(dtype);
  }
  if (candidates.empty()) return "";
  const DType nearest =
      std::ranges::min(candidates, {}, [&](DType each) { return DistanceBetween(given, each); });
  const std::string advice = KindOf(given) == NumberKind::kComplex && KindOf(nearest) != NumberKind::kComplex
                                 ? "work on the real and imaginary parts"
                                 : Format("convert {} to {}", argument, nearest);
  return taken.bits_ == 0 ? advice : Format("{}; the chip takes {}", advice, taken);
}

void AddBreach(std::vector<Breach>& breaches, Breach breach) {
  if (std::ranges::count(breaches, breach.topic, &Breach::topic) == 0) breaches.push_back(std::move(breach));
}

void JudgeDTypes(const DescribedCall& call, std::span<const FamilyRule> rules,
                 std::vector<Breach>& breaches) {
  const DescribedArgument* const first = FindArgument(call, "first");
  for (const DescribedArgument& argument : call.arguments) {
    for (const DescribedTensor& tensor : argument.tensors) {
      const auto verdict = VerdictOn(rules, argument.name, &argument == first, tensor.dtype);
      if (!verdict || verdict->is_taken) continue;
      const std::string& advice = verdict->rule->instead;
      AddBreach(
          breaches,
          {verdict->rule, foothill::ToText(tensor.dtype),
           Format("{} has dtype {}", argument.name, tensor.dtype),
           !advice.empty() ? advice : NearestDType(rules, argument.name, &argument == first, tensor.dtype)});
    }
  }
}

std::string TextOfTensor(const DescribedTensor& tensor) {
  std::string text = foothill::ToText(tensor.dtype);
  if (!tensor.layout) return text;
  const Shape& shape = tensor.layout->shape;
  text += Format("{} in {}", shape, foothill::NameOf(tensor.format));
  if (shape.IsEmpty() || *tensor.layout == Layout::Dense(shape)) return text;
  return Format("{} with strides [{}]{}", text, Join(std::span(tensor.layout->strides).first(shape.rank)),
                tensor.storage_size ? Format(" and a storage of {}", *tensor.storage_size) : "");
}

std::string TextOfArgument(const DescribedArgument& argument) {
  if (!argument.is_given) return "null";
  if (argument.tensors.size() > 1) return Format("a list of {}", argument.tensors.size());
  if (argument.tensors.size() == 1) return TextOfTensor(argument.tensors[0]);
  if (argument.text) return *argument.text;
  constexpr size_t kLongestArray = 16;
  if (argument.numbers.size() > kLongestArray) return Format("an array of {}", argument.numbers.size());
  return argument.numbers.size() == 1 ? Join(argument.numbers) : Format("[{}]", Join(argument.numbers));
}

// `each` says which tensor has broken the rule, if it is one about each.
Breach BreachOfCondition(const DescribedCall& call, const FamilyRule& rule, const std::string& each) {
  std::vector<std::string> values;
  for (const std::string& name : rule->condition.names()) {
    const DescribedArgument* argument = FindArgument(call, name);
    if (name == "each") values.push_back(each);
    if (argument != nullptr) values.push_back(Format("{} is {}", argument->name, TextOfArgument(*argument)));
  }
  return {rule, rule->says, values.empty() ? rule->says : Format("{} ({})", rule->says, Join(values, "; ")),
          rule->instead};
}

void JudgeCondition(const DescribedCall& call, const FamilyRule& rule, std::vector<Breach>& breaches) {
  if (std::ranges::count(rule->condition.names(), "each") == 0) {
    if (rule->condition.Holds(call, nullptr)) AddBreach(breaches, BreachOfCondition(call, rule, ""));
    return;
  }
  for (const DescribedArgument& argument : call.arguments) {
    for (const DescribedTensor& tensor : argument.tensors) {
      if (!rule->condition.Holds(call, &tensor)) continue;
      const std::string index =
          argument.tensors.size() > 1 ? Format("[{}]", &tensor - argument.tensors.data()) : "";
      return AddBreach(
          breaches,
          BreachOfCondition(call, rule, Format("{}{} is {}", argument.name, index, TextOfTensor(tensor))));
    }
  }
}

}  // namespace

std::optional<FamilyRule> AbsenceOf(const std::string& subject, const ChipFamily& family) {
  for (const FamilyRule& rule : RulesOf(subject, family)) {
    if (rule->form == Rule::Form::kAbsent) return rule;
    const bool lists_dtypes = rule->form == Rule::Form::kOnly || rule->form == Rule::Form::kTakes;
    if (lists_dtypes && rule.standing != Standing::kInferred && rule->Names(subject)) break;
  }
  return std::nullopt;
}

// Sources speak of different versions, and a device takes more with each. So any that shows a dtype to work
// outweighs one that leaves it out, unless the refusal was observed, or is known where the other is inferred.
std::optional<DTypeVerdict> VerdictOn(std::span<const FamilyRule> rules, const std::string& argument,
                                      bool is_first, DType dtype) {
  std::optional<FamilyRule> taking;
  std::optional<FamilyRule> refusing;
  for (const FamilyRule& rule : rules) {
    const bool applies = std::ranges::any_of(rule->arguments, [&](const std::string& name) {
      return name == argument || name == "each" || (is_first && name == "first");
    });
    if (!applies) continue;
    const bool is_listed = rule->dtypes.Has(dtype);
    if (!taking && is_listed && rule->form != Rule::Form::kLacks) taking = rule;
    if (!refusing && rule->form == (is_listed ? Rule::Form::kLacks : Rule::Form::kOnly)) refusing = rule;
  }
  const bool is_outweighed =
      taking && refusing &&
      (taking->standing >= refusing->standing ||
       (taking->standing != Standing::kInferred && refusing->standing != Standing::kObserved));
  if (refusing && !is_outweighed) return DTypeVerdict{false, *refusing};
  // What a newer chip takes says nothing of an older one.
  if (!taking || taking->standing != (*taking)->standing) return std::nullopt;
  return DTypeVerdict{true, *taking};
}

std::vector<Breach> BreachesOf(const DescribedCall& call, const ChipFamily& family) {
  if (const std::optional<FamilyRule> absence = AbsenceOf(call.name, family))
    return {{*absence, "absent", "the chip does not have it", (*absence)->instead}};
  const std::vector<FamilyRule>& rules = RulesOf(call.name, family);
  std::vector<Breach> breaches;
  JudgeDTypes(call, rules, breaches);
  for (const FamilyRule& rule : rules) {
    if (rule->form != Rule::Form::kAbsent && !rule->IsAboutDTypes()) JudgeCondition(call, rule, breaches);
  }
  std::ranges::stable_sort(breaches, std::greater(), [](const Breach& each) { return each.rule.standing; });
  return breaches;
}

std::vector<SharedBreach> BreachesOf(const DescribedCall& call, std::span<const Chip* const> chips) {
  std::vector<SharedBreach> shared;
  for (const Chip* chip : chips) {
    for (const Breach& breach : BreachesOf(call, *chip->family)) {
      auto same = std::ranges::find_if(shared, [&](const Breach& each) {
        return each.rule == breach.rule && each.what == breach.what && each.instead == breach.instead;
      });
      if (same == shared.end()) same = shared.insert(same, {breach, {}});
      same->chips.emplace_back(chip->name);
    }
  }
  return shared;
}

std::string SharedBreach::Sentence(const std::string& subject) const {
  const char* const outcome = rule->form == Rule::Form::kCoarser ? "is less exact"
                              : IsRefusal()                      ? (IsError() ? "fails" : "may fail")
                              : IsError()                        ? "gives wrong values"
                                                                 : "may give wrong values";
  return Format("{} {} on {}: {}", subject, outcome, Join(chips), what);
}

}  // namespace foothill::check

#include "cli/commands/device_support.h"

#include <algorithm>

#include "base/util/text.h"
#include "check/rules/support.h"

namespace foothill::cli {
namespace {

check::Support SupportOn(const OperatorInfo& info, const Chip& chip) {
  const auto first = std::ranges::find_if(info.parameters, [](const ParameterInfo& each) {
    return std::string_view(each.c_type).find("aclTensor") != std::string_view::npos;
  });
  return check::SupportOf(info.name, first != info.parameters.end() ? first->name : "",
                          chip.Supported(info.traits.dtypes), *chip.family);
}

}  // namespace

std::vector<std::string> NamesOfDTypes(DTypeSet dtypes) {
  return Split(ReplaceAll(ToText(dtypes), " ", ""), ',');
}

std::string SupportText(const OperatorInfo& info, const Chip& chip) {
  const check::Support support = SupportOn(info, chip);
  std::vector<std::string> parts;
  if (support.absence) parts.push_back(Format("absent ({})", NameOf(support.absence->standing)));
  for (const auto& [standing, dtypes] : support.taken)
    parts.push_back(Format("takes {} ({})", dtypes, NameOf(standing)));
  for (const auto& [standing, dtypes] : support.lacked)
    parts.push_back(Format("lacks {} ({})", dtypes, NameOf(standing)));
  if (support.unknown.bits_ != 0)
    parts.push_back(parts.empty() ? "nothing is known of its dtypes"
                                  : Format("nothing is known of {}", support.unknown));
  std::string text = Format("  {}: {}\n", chip.name, Join(parts, "; "));
  for (const auto& [rule, limit] : support.limits)
    text += Format("    {} ({})\n", limit, NameOf(rule.standing));
  return text;
}

nlohmann::ordered_json SupportJson(const OperatorInfo& info, const Chip& chip) {
  using Json = nlohmann::ordered_json;
  const check::Support support = SupportOn(info, chip);
  const auto by_dtype = [](const check::Support::ByStanding& groups) {
    Json standings = Json::object();
    for (const auto& [standing, dtypes] : groups) {
      for (const std::string& name : NamesOfDTypes(dtypes)) standings[name] = NameOf(standing);
    }
    return standings;
  };
  Json limits = Json::array();
  for (const auto& [rule, limit] : support.limits)
    limits.push_back({{"says", limit}, {"standing", NameOf(rule.standing)}, {"source", rule->source}});
  return {{"absent", support.absence ? Json(NameOf(support.absence->standing)) : Json()},
          {"takes", by_dtype(support.taken)},
          {"lacks", by_dtype(support.lacked)},
          {"unknown", NamesOfDTypes(support.unknown)},
          {"limits", limits}};
}

}  // namespace foothill::cli

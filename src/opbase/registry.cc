#include "opbase/registry.h"

#include <algorithm>
#include <cstring>
#include <list>
#include <string>
#include <string_view>

#include "base/debug/dcheck.h"
#include "base/system/process.h"

namespace foothill {
namespace {

struct InPlaceForm {
  InPlaceForm(const OperatorInfo& of, size_t output)
      : name("aclnnInplace" + std::string(of.name).substr(std::strlen("aclnn"))),
        plan_name(name + "GetWorkspaceSize"),
        summary(of.traits.summary),
        parameters(of.parameters.begin(), of.parameters.end()) {
    const std::string result = std::string(parameters[output].name) + " = ";
    FOOTHILL_DCHECK(summary.starts_with(result));
    summary.replace(0, result.size(), std::string(parameters[0].name) + " = ");
    parameters.erase(parameters.begin() + static_cast<ptrdiff_t>(output));
    info = {name.c_str(), plan_name.c_str(), of.traits, parameters};
    info.traits.summary = summary.c_str();
    info.traits.declarations = "";
  }

  std::string name;
  std::string plan_name;
  std::string summary;
  std::vector<ParameterInfo> parameters;
  OperatorInfo info{};
};

struct Registry {
  ForkSafeMutex mutex;
  std::vector<const OperatorInfo*> operators;
  std::list<InPlaceForm> in_place_forms;
};

}  // namespace

void RegisterOperator(const OperatorInfo& info) noexcept {
  auto& registry = Immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  registry.operators.push_back(&info);
}

const OperatorInfo& RegisterInPlaceForm(const OperatorInfo& info, size_t output) noexcept {
  auto& registry = Immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  return *registry.operators.emplace_back(&registry.in_place_forms.emplace_back(info, output).info);
}

std::vector<const OperatorInfo*> RegisteredOperators() {
  auto& registry = Immortal<Registry>();
  const std::lock_guard lock(registry.mutex);
  std::vector<const OperatorInfo*> sorted = registry.operators;
  std::ranges::sort(sorted, {}, [](const OperatorInfo* info) { return std::string_view(info->name); });
  return sorted;
}

}  // namespace foothill

// How `foothill build` registers an entry that is a template. Not for kernels to use.
#pragma once

#include <algorithm>
#include <string_view>
#include <tuple>

#include "../../ascendc/host_api/tiling/template_argument.h"
#include "cores.h"
#include "operator_entry.h"

namespace foothill::abi {

inline constexpr uint64_t kMostTemplateInstances = 4096;

// The type of a C_DataType.
template <uint64_t kCode>
using TypeWithCode =
    std::conditional_t<kCode == C_DT_BF16, bfloat16_t,
                       std::tuple_element_t<kCode == C_DT_BF16 ? 0 : kCode,
                                            std::tuple<float, half, int8_t, int32_t, uint8_t, void, int16_t,
                                                       uint16_t, uint32_t, int64_t, uint64_t, double, bool>>>;

// The combinations of a selection are numbered with its first parameter changing fastest, and those of all
// selections in turn.
struct TemplateInstances {
  static constexpr uint64_t CountOf(TemplateList selection) {
    uint64_t count = 1;
    for (const TemplateValues& each : selection) count *= *each.name == 0 ? 1 : each.size();
    return count;
  }

  constexpr uint64_t size() const {
    uint64_t count = 0;
    for (const TemplateList selection : selections) count += CountOf(selection);
    return count;
  }

  // Makes `instance` the number within the selection.
  constexpr TemplateList SelectionOf(uint64_t& instance) const {
    const TemplateList* selection = selections.begin();
    while (instance >= CountOf(*selection)) instance -= CountOf(*selection++);
    return *selection;
  }

  // A parameter that the selection leaves out has no value.
  constexpr uint64_t Argument(uint64_t instance, size_t position) const {
    for (const TemplateValues& each : SelectionOf(instance)) {
      if (*each.name == 0) continue;
      if (std::string_view(each.name) == parameters.begin()[position].name)
        return each[instance % each.size()];
      instance /= each.size();
    }
    return kNoTemplateKey;
  }

  constexpr uint64_t Key(uint64_t instance) const {
    size_t bad = 0;
    return TemplateKey(parameters, [&](size_t position) { return Argument(instance, position); }, bad);
  }

  // A KernelMetaType, or -1.
  constexpr int KernelType(uint64_t instance) const {
    for (const TemplateValues& each : SelectionOf(instance)) {
      if (*each.name == 0 && each.size() > 0) return static_cast<int>(each[0]);
    }
    return -1;
  }

  TemplateList parameters;
  std::initializer_list<TemplateList> selections;
};

template <auto kEntry, bool kUsesMatmul, uint64_t kKey, int kKernelType>
void RunInstanceBlock(const void* arguments) {
  static_assert(
      kKey != kNoTemplateKey,
      "each ASCENDC_TPL_ARGS_SEL must have all parameters, with values that are declared and fit their bits");
  if constexpr (kKernelType >= 0) DeclareKernelTypeOfKey(kKey, static_cast<KernelMetaType>(kKernelType));
  RunEntryBlock<kEntry, kUsesMatmul>(arguments);
}

// Instance<n>::kEntry is the entry with the arguments of the combination n.
template <const TemplateInstances& kAll, template <uint64_t> class Instance, bool kUsesMatmul,
          size_t... kIndex>
bool RegisterInstances(const Package& package, KernelBuild build,
                       std::index_sequence<kIndex...> /*instances*/) {
  static_assert(sizeof...(kIndex) <= kMostTemplateInstances,
                "ASCENDC_TPL_SEL can select at most 4096 combinations");
  const std::pair<uint64_t, void (*)(const void*)> instances[] = {
      {kAll.Key(kIndex), RunInstanceBlock<Instance<kIndex>::kEntry, kUsesMatmul, kAll.Key(kIndex),
                                          kAll.KernelType(kIndex)>}...};
  for (const auto& [key, run] : instances) {
    build.key = key;
    build.run = run;
    RegisterKernel(package, build);
  }
  return true;
}

}  // namespace foothill::abi

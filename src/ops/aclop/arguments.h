// The arguments of an aclop call, as a front end takes them.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "opbase/planner.h"
#include "runtime/aclop.h"

namespace foothill {

class AclopArguments {
 public:
  AclopArguments(Planner& planner, const AclopCall& call) : planner_(planner), call_(call) {}

  Tensor Input(int index, const char* name) const { return Take(call_.inputs, index, name); }
  std::optional<Tensor> OptionalInput(int index, const char* name) const {
    return call_.inputs.Has(index) ? std::optional(Input(index, name)) : std::nullopt;
  }
  Tensor Output(int index, const char* name) const { return Take(call_.outputs, index, name); }

  // The attribute's position among the supported values. If it is not set, it has the value `unset`.
  size_t Choice(const char* name, std::string_view unset,
                std::initializer_list<std::string_view> supported) const;

 private:
  Tensor Take(const AclopTensors& tensors, int index, const char* name) const;

  Planner& planner_;
  const AclopCall& call_;
};

using AclopFrontEnd = void(Planner& planner, const AclopArguments& given);

// dynamic_rnn.cc
AclopFrontEnd PlanDynamicRnn, PlanDynamicRnnGrad, PlanDynamicRnnV2, PlanDynamicRnnV2Grad;

}  // namespace foothill

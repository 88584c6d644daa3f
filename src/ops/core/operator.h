// FOOTHILL_OPERATOR: the one description of an operator, followed by its front end.
//
//   FOOTHILL_OPERATOR(Mul,
//                     (.header = "mul", .dtypes = kArithmeticTypes, .summary = "out = self * other",
//                      .in_place = true),
//                     (Input, self), (Input, other), (Output, out)) {
//     Pointwise(loops::Mul).Plan(planner, {self, other}, out);
//   }
//
// The traits are those of OperatorTraits, and the kinds those of parameters.h. It defines and exports
// aclnnMulGetWorkspaceSize and aclnnMul, and registers the description, from which the build writes the
// header. The body is the function FrontEndOfMul. It gets `planner` and each parameter's Value, already
// checked against the description.
#pragma once

#include <type_traits>
#include <utility>

#include "base/system/float_mode.h"
#include "ops/core/parameters.h"

namespace foothill {

// For declaring that of another file: FrontEnd<Tensor, Tensor, Tensor> FrontEndOfMul;
template <class... Values>
using FrontEnd = void(Planner&, const Values&...);

}  // namespace foothill

namespace foothill::parameter {

template <class Kind>
void CheckPresent([[maybe_unused]] typename Kind::C argument, [[maybe_unused]] const char* name) {
  if constexpr (std::is_pointer_v<typename Kind::C> && !kMayBeNull<Kind>)
    NotNull(argument, name, ACLNN_ERR_PARAM_NULLPTR);
}

struct InOrder {
  InOrder(const auto& function, Planner& planner, const auto&... values) { function(planner, values...); }
};

// The first call. Built-in operators keep their scratch private, so the workspace is 0 but for checking.
template <class... Kinds>
aclnnStatus PlanCall(const OperatorInfo& info, FrontEnd<typename Kinds::Value...>* front_end,
                     uint64_t* workspace_size, aclOpExecutor** executor, typename Kinds::C... arguments) {
  return ApiCall(info.plan_name, [&] {
    const auto next_name = [&info](size_t& index) { return info.parameters[index++].name; };
    size_t checked = 0;
    (CheckPresent<Kinds>(arguments, next_name(checked)), ...);
    NotNull(workspace_size, "workspaceSize", ACLNN_ERR_PARAM_NULLPTR);
    NotNull(executor, "executor", ACLNN_ERR_PARAM_NULLPTR);
    const IeeeMode for_converting_scalars;
    Planner planner(info);
    size_t taken = 0;
    // Braces evaluate from left to right, which gives the tensors their indices.
    InOrder{front_end, planner, Kinds::Take(planner, next_name(taken), arguments)...};
    const uint64_t asked = MayBeObserved() ? planner.Consult({ArgumentGiven(arguments)...}) : 0;
    *executor = planner.Release();
    *workspace_size = asked;
  });
}

template <class... Kinds>
struct KindList;

// Finds the first output among the kinds that follow the first parameter. This one is for an operator that
// has none, and so no in-place form.
template <class Before, class... Rest>
struct InPlaceForm {
  using FirstCall = aclnnStatus();
};

template <class... Before, class Next, class... After>
struct InPlaceForm<KindList<Before...>, Next, After...> : InPlaceForm<KindList<Before..., Next>, After...> {};

template <class... Before, class Types, class... After>
struct InPlaceForm<KindList<Before...>, OutputOf<Types>, After...> {
  static constexpr size_t kOutput = 1 + sizeof...(Before);

  using FirstCall = aclnnStatus(InPlace::C, typename Before::C..., typename After::C..., uint64_t*,
                                aclOpExecutor**);
  template <template <class...> class Calls>
  using CallsOf = Calls<InPlace::C, typename Before::C..., typename After::C...>;

  template <auto kFrontEnd>
  static void WithSelfForOutput(Planner& planner, const Tensor& self, const typename Before::Value&... before,
                                const typename After::Value&... after) {
    kFrontEnd(planner, self, before..., self, after...);
  }

  template <auto kFrontEnd>
  static aclnnStatus Plan(const OperatorInfo& info, uint64_t* workspace_size, aclOpExecutor** executor,
                          auto... arguments) {
    return PlanCall<InPlace, Before..., After...>(info, WithSelfForOutput<kFrontEnd>, workspace_size,
                                                  executor, arguments...);
  }
};

template <class First, class... Rest>
struct InPlaceFormOf : InPlaceForm<KindList<>, Rest...> {};

template <const OperatorInfo& kInfo, class Form, template <class...> class InPlaceCalls>
struct Registration {
  Registration() noexcept {
    RegisterOperator(kInfo);
    if constexpr (kInfo.traits.in_place)
      Form::template CallsOf<InPlaceCalls>::Define(RegisterInPlaceForm(kInfo, Form::kOutput));
  }
};

}  // namespace foothill::parameter

// FOOTHILL_EACH(macro, (a, b), (c, d)) gives macro(a, b), macro(c, d), for up to 64 pairs.
#define FOOTHILL_EACH(macro, ...) FOOTHILL_RESCAN(FOOTHILL_EACH_STEP(macro, __VA_ARGS__))
#define FOOTHILL_EACH_STEP(macro, pair, ...) \
  macro pair __VA_OPT__(, FOOTHILL_EACH_LATER FOOTHILL_PARENS(macro, __VA_ARGS__))
#define FOOTHILL_EACH_LATER() FOOTHILL_EACH_STEP
#define FOOTHILL_PARENS ()
#define FOOTHILL_RESCAN(...) \
  FOOTHILL_RESCAN_16(FOOTHILL_RESCAN_16(FOOTHILL_RESCAN_16(FOOTHILL_RESCAN_16(__VA_ARGS__))))
#define FOOTHILL_RESCAN_16(...) \
  FOOTHILL_RESCAN_4(FOOTHILL_RESCAN_4(FOOTHILL_RESCAN_4(FOOTHILL_RESCAN_4(__VA_ARGS__))))
#define FOOTHILL_RESCAN_4(...) FOOTHILL_BARE(FOOTHILL_BARE(FOOTHILL_BARE(FOOTHILL_BARE(__VA_ARGS__))))
#define FOOTHILL_BARE(...) __VA_ARGS__

#define FOOTHILL_KIND(Kind, name) parameter::Kind
#define FOOTHILL_NAME(Kind, name) name
#define FOOTHILL_INFO(Kind, name)                                           \
  ParameterInfo {                                                           \
    parameter::Kind::kCType, #name, parameter::kMayBeNull<parameter::Kind>, \
        parameter::kIsResized<parameter::Kind>                              \
  }
#define FOOTHILL_C_PARAMETER(Kind, name) parameter::Kind::C name
#define FOOTHILL_VALUE_PARAMETER(Kind, name) const parameter::Kind::Value& name

// The preprocessor cannot read `.in_place`. So the in-place functions are always declared, and are defined as
// friends of a template, which Registration instantiates only if the trait is set.
#define FOOTHILL_OPERATOR(Name, traits, ...)                                                                 \
  void FrontEndOf##Name(Planner& planner, FOOTHILL_EACH(FOOTHILL_VALUE_PARAMETER, __VA_ARGS__));             \
  constexpr ParameterInfo kParametersOf##Name[] = {FOOTHILL_EACH(FOOTHILL_INFO, __VA_ARGS__)};               \
  constexpr OperatorInfo kInfoOf##Name = {                                                                   \
      "aclnn" #Name, "aclnn" #Name "GetWorkspaceSize", {FOOTHILL_BARE traits}, kParametersOf##Name};         \
  extern "C" ACL_FUNC_VISIBILITY aclnnStatus aclnn##Name##GetWorkspaceSize(                                  \
      FOOTHILL_EACH(FOOTHILL_C_PARAMETER, __VA_ARGS__), uint64_t* workspaceSize, aclOpExecutor** executor) { \
    return parameter::PlanCall<FOOTHILL_EACH(FOOTHILL_KIND, __VA_ARGS__)>(                                   \
        kInfoOf##Name, FrontEndOf##Name, workspaceSize, executor,                                            \
        FOOTHILL_EACH(FOOTHILL_NAME, __VA_ARGS__));                                                          \
  }                                                                                                          \
  extern "C" ACL_FUNC_VISIBILITY aclnnStatus aclnn##Name(void* workspace, uint64_t size,                     \
                                                         aclOpExecutor* executor, aclrtStream stream) {      \
    return RunExecutor(kInfoOf##Name.name, executor, stream, {workspace, size});                             \
  }                                                                                                          \
  using InPlace##Name = parameter::InPlaceFormOf<FOOTHILL_EACH(FOOTHILL_KIND, __VA_ARGS__)>;                 \
  extern "C" ACL_FUNC_VISIBILITY InPlace##Name::FirstCall aclnnInplace##Name##GetWorkspaceSize;              \
  extern "C" ACL_FUNC_VISIBILITY decltype(aclnn##Name) aclnnInplace##Name;                                   \
  template <class... C>                                                                                      \
  struct InPlaceCallsOf##Name {                                                                              \
    using Form = std::enable_if_t<(sizeof...(C) > 0), InPlace##Name>;                                        \
    static inline const OperatorInfo* info;                                                                  \
    [[gnu::used]] friend aclnnStatus aclnnInplace##Name##GetWorkspaceSize(C... given, uint64_t* size,        \
                                                                          aclOpExecutor** executor) {        \
      return Form::template Plan<FrontEndOf##Name>(*info, size, executor, given...);                         \
    }                                                                                                        \
    [[gnu::used]] friend aclnnStatus aclnnInplace##Name(void* workspace, uint64_t size,                      \
                                                        aclOpExecutor* executor, aclrtStream stream) {       \
      return RunExecutor(info->name, executor, stream, {workspace, size});                                   \
    }                                                                                                        \
    static auto Define(const OperatorInfo& registered) {                                                     \
      info = &registered;                                                                                    \
      return std::pair(&aclnnInplace##Name##GetWorkspaceSize, &aclnnInplace##Name);                          \
    }                                                                                                        \
  };                                                                                                         \
  const parameter::Registration<kInfoOf##Name, InPlace##Name, InPlaceCallsOf##Name> kRegistrationOf##Name;   \
  void FrontEndOf##Name(Planner& planner, FOOTHILL_EACH(FOOTHILL_VALUE_PARAMETER, __VA_ARGS__))

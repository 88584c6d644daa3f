// FOOTHILL_OPERATOR: the one description of an operator, followed by its front end.
//
//   FOOTHILL_OPERATOR(Mul, (.header = "mul", .dtypes = kArithmeticTypes, .summary = "out = self * other"),
//                     (Input, self), (Input, other), (Output, out)) {
//     ... check, then planner.AddStep(...)
//   }
//
// It defines and exports aclnnMulGetWorkspaceSize and aclnnMul, and registers the description, from which the
// build writes the header. The body gets `planner` and each parameter's Value, already checked against the
// description.
#pragma once

#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/system/float_mode.h"
#include "opbase/planner.h"

namespace foothill::parameter {

// Which dtypes a tensor may have: the operator's own, or ones that do not depend on the operator.
struct OwnTypes {};
struct IndexTypes {
  static constexpr DTypeSet kTypes = {DType::kInt32, DType::kInt64};
};
struct AnyTypes {
  static constexpr DTypeSet kTypes = kAllTypes;
};

template <class Descriptor, bool kIsInput, bool kIsOutput, class Types = OwnTypes>
struct TensorParameter {
  using C = Descriptor*;
  using Value = Tensor;
  static constexpr const char* kCType = std::is_const_v<Descriptor> ? "const aclTensor*" : "aclTensor*";
  static Value Take(Planner& planner, const char* name, C tensor) {
    if constexpr (std::is_same_v<Types, OwnTypes>) {
      return planner.TakeTensor(tensor, {name}, kIsInput, kIsOutput, planner.dtypes());
    } else {
      return planner.TakeTensor(tensor, {name}, kIsInput, kIsOutput, Types::kTypes);
    }
  }
};

template <class Types>
using InputOf = TensorParameter<const aclTensor, true, false, Types>;
template <class Types>
using OutputOf = TensorParameter<aclTensor, false, true, Types>;

using Input = InputOf<OwnTypes>;
using InPlace = TensorParameter<const aclTensor, true, true>;
using Output = OutputOf<OwnTypes>;
using IndexInput = InputOf<IndexTypes>;
using IndexOutput = OutputOf<IndexTypes>;
// The front end checks what more it needs.
using AnyInput = InputOf<AnyTypes>;
using AnyOutput = OutputOf<AnyTypes>;

struct InputList {
  using C = const aclTensorList*;
  using Value = std::vector<Tensor>;
  static constexpr const char* kCType = "const aclTensorList*";
  static Value Take(Planner& planner, const char* name, C list) { return planner.TakeInputList(list, name); }
};

struct IntArray {
  using C = const aclIntArray*;
  using Value = std::span<const int64_t>;  // valid during the first call only
  static constexpr const char* kCType = "const aclIntArray*";
  static Value Take(Planner& /*planner*/, const char* name, C array) { return Alive(array, name).values; }
};

struct Number {
  using C = const aclScalar*;
  using Value = ScalarArgument;
  static constexpr const char* kCType = "const aclScalar*";
  static Value Take(Planner& planner, const char* name, C scalar) { return planner.TakeScalar(scalar, name); }
};

template <class CType, class ValueType = CType>
struct PlainParameter {
  using C = CType;
  using Value = ValueType;
  static Value Take(Planner& /*planner*/, const char* /*name*/, C value) { return static_cast<Value>(value); }
};

struct Int8 : PlainParameter<int8_t> {
  static constexpr const char* kCType = "int8_t";
};
struct Int32 : PlainParameter<int32_t> {
  static constexpr const char* kCType = "int32_t";
};
struct Flag : PlainParameter<bool> {
  static constexpr const char* kCType = "bool";
};
struct Float : PlainParameter<float> {
  static constexpr const char* kCType = "float";
};
struct Double : PlainParameter<double> {
  static constexpr const char* kCType = "double";
};
struct Text : PlainParameter<const char*, std::string_view> {
  static constexpr const char* kCType = "const char*";
};
struct Int64 : PlainParameter<int64_t> {
  static constexpr const char* kCType = "int64_t";
};
struct DataType : PlainParameter<aclDataType, DType> {
  static constexpr const char* kCType = "aclDataType";
};

template <class Kind>
struct Optional : Kind {
  using Value = std::optional<typename Kind::Value>;
  static Value Take(Planner& planner, const char* name, typename Kind::C argument) {
    return argument != nullptr ? Value(Kind::Take(planner, name, argument)) : std::nullopt;
  }
};

using OptionalInput = Optional<Input>;
using OptionalOutput = Optional<Output>;
using OptionalNumber = Optional<Number>;
using OptionalIntArray = Optional<IntArray>;

template <class Kind>
inline constexpr bool kMayBeNull = false;
template <class Kind>
inline constexpr bool kMayBeNull<Optional<Kind>> = true;

template <class C>
void CheckPresent(C argument, const char* name) {
  if constexpr (std::is_pointer_v<C>) NotNull(argument, name, ACLNN_ERR_PARAM_NULLPTR);
}

struct InOrder {
  InOrder(const auto& function, Planner& planner, const auto&... values) { function(planner, values...); }
};

// The first call. Built-in operators keep their scratch private, so the workspace is always 0.
template <class... Kinds, size_t... kIndex>
aclnnStatus PlanCall(std::index_sequence<kIndex...> /*indices*/, const OperatorInfo& info,
                     void (*front_end)(Planner&, const typename Kinds::Value&...), uint64_t* workspace_size,
                     aclOpExecutor** executor, typename Kinds::C... arguments) {
  return ApiCall(info.plan_name, [&] {
    ((kMayBeNull<Kinds> ? void() : CheckPresent(arguments, info.parameters[kIndex].name)), ...);
    CheckPresent(workspace_size, "workspaceSize");
    CheckPresent(executor, "executor");
    const IeeeMode for_converting_scalars;
    Planner planner(info);
    // Braces evaluate from left to right, which gives the tensors their indices.
    InOrder{front_end, planner, Kinds::Take(planner, info.parameters[kIndex].name, arguments)...};
    *workspace_size = 0;
    *executor = planner.Release();
  });
}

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
#define FOOTHILL_INFO(Kind, name) \
  ParameterInfo { parameter::Kind::kCType, #name, parameter::kMayBeNull<parameter::Kind> }
#define FOOTHILL_C_PARAMETER(Kind, name) parameter::Kind::C name
#define FOOTHILL_VALUE_PARAMETER(Kind, name) const parameter::Kind::Value& name

#define FOOTHILL_OPERATOR(Name, traits, ...)                                                                 \
  static void FrontEndOf##Name(Planner& planner, FOOTHILL_EACH(FOOTHILL_VALUE_PARAMETER, __VA_ARGS__));      \
  constexpr ParameterInfo kParametersOf##Name[] = {FOOTHILL_EACH(FOOTHILL_INFO, __VA_ARGS__)};               \
  constexpr OperatorInfo kInfoOf##Name = {                                                                   \
      "aclnn" #Name, "aclnn" #Name "GetWorkspaceSize", {FOOTHILL_BARE traits}, kParametersOf##Name};         \
  const OperatorRegistration kRegistrationOf##Name(kInfoOf##Name);                                           \
  extern "C" ACL_FUNC_VISIBILITY aclnnStatus aclnn##Name##GetWorkspaceSize(                                  \
      FOOTHILL_EACH(FOOTHILL_C_PARAMETER, __VA_ARGS__), uint64_t* workspaceSize, aclOpExecutor** executor) { \
    return parameter::PlanCall<FOOTHILL_EACH(FOOTHILL_KIND, __VA_ARGS__)>(                                   \
        std::make_index_sequence<std::size(kParametersOf##Name)>(), kInfoOf##Name, FrontEndOf##Name,         \
        workspaceSize, executor, FOOTHILL_EACH(FOOTHILL_NAME, __VA_ARGS__));                                 \
  }                                                                                                          \
  extern "C" ACL_FUNC_VISIBILITY aclnnStatus aclnn##Name(void*, uint64_t, aclOpExecutor* executor,           \
                                                         aclrtStream stream) {                               \
    return RunExecutor(kInfoOf##Name.name, executor, stream);                                                \
  }                                                                                                          \
  static void FrontEndOf##Name(Planner& planner, FOOTHILL_EACH(FOOTHILL_VALUE_PARAMETER, __VA_ARGS__))

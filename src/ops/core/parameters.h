// The kinds of an operator's parameters. Each has its type in C, and the Value that the front end gets.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <type_traits>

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

template <class Types>
DTypeSet DTypesOf(const Planner& planner) {
  if constexpr (std::is_same_v<Types, OwnTypes>) {
    return planner.dtypes();
  } else {
    return Types::kTypes;
  }
}

template <class Descriptor, bool kIsInput, bool kIsOutput, class Types = OwnTypes>
struct TensorParameter {
  using C = Descriptor*;
  using Value = Tensor;
  static constexpr const char* kCType = std::is_const_v<Descriptor> ? "const aclTensor*" : "aclTensor*";
  static Value Take(Planner& planner, const char* name, C tensor) {
    return planner.TakeTensor(tensor, {name}, kIsInput, kIsOutput, DTypesOf<Types>(planner));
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

// It has room for the largest result. The step that writes it cuts its view down to the real one, whose shape
// the caller's descriptor then gets.
template <class Types>
struct ResizedOutputOf : OutputOf<Types> {
  static Tensor Take(Planner& planner, const char* name, aclTensor* tensor) {
    return planner.TakeResizedOutput(tensor, name, DTypesOf<Types>(planner));
  }
};

using ResizedOutput = ResizedOutputOf<OwnTypes>;
using ResizedIndexOutput = ResizedOutputOf<IndexTypes>;

template <bool kIsInput, bool kIsOutput>
struct ListParameter {
  using C = const aclTensorList*;
  using Value = ListArgument<Tensor>;
  static constexpr const char* kCType = "const aclTensorList*";
  static Value Take(Planner& planner, const char* name, C list) {
    return planner.TakeList(list, name, kIsInput, kIsOutput);
  }
};

using InputList = ListParameter<true, false>;
using InPlaceList = ListParameter<true, true>;
using OutputList = ListParameter<false, true>;

struct NumberList {
  using C = const aclScalarList*;
  using Value = ListArgument<ScalarArgument>;
  static constexpr const char* kCType = "const aclScalarList*";
  static Value Take(Planner& planner, const char* name, C list) { return planner.TakeScalarList(list, name); }
};

template <class Array, class T>
struct ArrayParameter {
  using C = const Array*;
  using Value = std::span<const T>;  // valid during the first call only
  static Value Take(Planner& /*planner*/, const char* name, C array) { return Alive(array, name).values; }
};

struct IntArray : ArrayParameter<aclIntArray, int64_t> {
  static constexpr const char* kCType = "const aclIntArray*";
};
struct FloatArray : ArrayParameter<aclFloatArray, float> {
  static constexpr const char* kCType = "const aclFloatArray*";
};
struct BoolArray : ArrayParameter<aclBoolArray, bool> {
  static constexpr const char* kCType = "const aclBoolArray*";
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
struct UInt64 : PlainParameter<uint64_t> {
  static constexpr const char* kCType = "uint64_t";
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
using OptionalInPlace = Optional<InPlace>;
using OptionalOutput = Optional<Output>;
using OptionalIndexInput = Optional<IndexInput>;
using OptionalAnyInput = Optional<AnyInput>;
using OptionalAnyOutput = Optional<AnyOutput>;
using OptionalInputList = Optional<InputList>;
using OptionalOutputList = Optional<OutputList>;
using OptionalNumber = Optional<Number>;
using OptionalIntArray = Optional<IntArray>;

template <class Kind>
inline constexpr bool kMayBeNull = false;
template <class Kind>
inline constexpr bool kMayBeNull<Optional<Kind>> = true;

template <class Kind>
inline constexpr bool kIsResized = false;
template <class Types>
inline constexpr bool kIsResized<ResizedOutputOf<Types>> = true;

}  // namespace foothill::parameter

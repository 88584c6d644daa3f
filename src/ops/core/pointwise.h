// The front end that element-wise operators share: broadcast, promote as PyTorch does, choose a loop, record.
#pragma once

#include <initializer_list>

#include "compute/core/loop.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {

inline constexpr DTypeSet kNumberTypes = kFloatTypes | kIntegerTypes;
inline constexpr DTypeSet kBitTypes = kIntegerTypes | DTypeSet{DType::kBool};

// An input of the loop. At most one of an operator's is a number.
struct Term {
  Term(const Tensor& given) : tensor(&given) {}
  Term(const Scalar& given) : number(&given) {}

  const Tensor* tensor = nullptr;
  const Scalar* number = nullptr;
};

using Terms = std::initializer_list<Term>;

// PyTorch's result_type: a tensor of rank 0 counts for less than other tensors, and a number for less again.
DType ResultType(Terms terms);

class Pointwise {
 public:
  explicit Pointwise(const compute::LoopFamily& loops) : loops_(&loops) {}

  // The loop's parameters, such as alpha.
  Pointwise& With(std::initializer_list<Scalar> parameters);
  // The same, for a loop that reads its parameters in the dtypes that they have here.
  Pointwise& WithUnconverted(std::initializer_list<Scalar> parameters) {
    converts_parameters_ = false;
    return With(parameters);
  }
  // Beside a half type a number or a tensor of rank 0 is rounded to it, and does not keep float32's
  // precision.
  Pointwise& RoundingEveryTerm() {
    rounds_every_term_ = true;
    return *this;
  }
  // In place of the promoted dtype of the terms.
  Pointwise& In(DType dtype) {
    dtype_ = dtype;
    return *this;
  }

  // A half type that has no loop is computed in float32, and so is an integer.
  void Plan(Planner& planner, Terms terms, const Tensor& out) const;

 private:
  const compute::Loop& ChooseLoop(Terms terms, DType dtype) const;

  const compute::LoopFamily* loops_;
  compute::Parameters parameters_{};
  size_t parameter_count_ = 0;
  bool converts_parameters_ = true;
  bool rounds_every_term_ = false;
  std::optional<DType> dtype_;
};

// Refuses a parameter that would change the kind of the result, such as a float for integers.
const Scalar& Fitting(const ScalarArgument& parameter, DType dtype);

}  // namespace foothill

// Looks the name up once.
#define FOOTHILL_LOOPS(name)                                            \
  Pointwise([]() -> const compute::LoopFamily& {                        \
    static const compute::LoopFamily& loops = compute::FindLoops(name); \
    return loops;                                                       \
  }())

// Defines Name(self, parameters..., out), which has `out` of the kind Out and runs the statement `plan`.
#define FOOTHILL_POINTWISE_TO(Out, Name, header_name, types, formula, plan, ...)                     \
  FOOTHILL_OPERATOR(Name, (.header = (header_name), .dtypes = (types), .summary = "out = " formula), \
                    (Input, self), __VA_ARGS__ __VA_OPT__(, )(Out, out)) {                           \
    FOOTHILL_BARE plan;                                                                              \
  }

// Defines InplaceName(self, parameters...), in which `out` is `self`.
#define FOOTHILL_IN_PLACE(Name, header_name, types, formula, plan, ...)                         \
  FOOTHILL_OPERATOR(Inplace##Name,                                                              \
                    (.header = (header_name), .dtypes = (types), .summary = "self = " formula), \
                    (InPlace, self)__VA_OPT__(, ) __VA_ARGS__) {                                \
    const Tensor& out = self;                                                                   \
    FOOTHILL_BARE plan;                                                                         \
  }

#define FOOTHILL_POINTWISE(...) FOOTHILL_POINTWISE_TO(Output, __VA_ARGS__)
#define FOOTHILL_WITH_IN_PLACE(...) FOOTHILL_POINTWISE(__VA_ARGS__) FOOTHILL_IN_PLACE(__VA_ARGS__)

// A result of true or false goes to an output of any dtype, as 1 or 0.
#define FOOTHILL_PREDICATE(...) FOOTHILL_POINTWISE_TO(AnyOutput, __VA_ARGS__)
#define FOOTHILL_PREDICATE_WITH_IN_PLACE(...) FOOTHILL_PREDICATE(__VA_ARGS__) FOOTHILL_IN_PLACE(__VA_ARGS__)

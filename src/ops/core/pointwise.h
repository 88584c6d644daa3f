// The front end that element-wise operators share: broadcast, promote as PyTorch does, choose a loop, record.
#pragma once

#include <initializer_list>

#include "compute/elementwise/loops.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {

namespace loops = compute::loops;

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
  explicit Pointwise(loops::Loops& family) : loops_(&family()) {}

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
  AddedStep Plan(PlanBuilder& plan, Terms terms, std::span<const Tensor> outs) const;
  AddedStep Plan(PlanBuilder& plan, Terms terms, const Tensor& out) const {
    return Plan(plan, terms, {&out, 1});
  }

  // For a composite: the result is a temporary, and a half type is widened.
  Tensor Apply(PlanBuilder& plan, Terms terms) const;

 private:
  const compute::Loop& ChooseLoop(Terms terms, DType dtype) const;
  AddedStep AddStep(PlanBuilder& plan, const compute::Loop& loop, Terms terms,
                    std::span<const Tensor* const> tensors, std::span<const Tensor> outs) const;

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

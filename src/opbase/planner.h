// An operator's first call: it takes in the arguments, checks what every operator checks, and records steps.
#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "base/chip.h"
#include "opbase/descriptors.h"
#include "opbase/executor.h"
#include "opbase/registry.h"

namespace foothill {

// A tensor argument, or another view of the same elements.
struct Tensor {
  ArgumentName name;
  int argument;
  DType dtype;
  int64_t offset;
  Layout layout;

  const Shape& shape() const { return layout.shape; }
  int rank() const { return layout.shape.rank; }
  bool IsEmpty() const { return layout.shape.IsEmpty(); }

  Tensor With(const Layout& other) const { return {name, argument, dtype, offset, other}; }
  Tensor BroadcastTo(const Shape& target) const { return With(layout.BroadcastTo(target)); }

  Operand As(Access access) const { return {argument, access, dtype, offset, layout}; }

  // Of reading or writing each element once.
  Cost AccessCost() const {
    return Cost::OfBytes(static_cast<double>(shape().ElementCount() * SizeOf(dtype)));
  }
};

// "self [2, 3]"
std::string ToText(const Tensor& tensor);

struct ScalarArgument : Scalar {
  const char* name;
};

// Refuses an argument, with the code that the vendor uses for a bad dtype, format, shape or value.
template <class... Values>
[[noreturn]] void Refuse(Pattern<sizeof...(Values)> pattern, const Values&... values) {
  Fail(ACLNN_ERR_PARAM_INVALID, pattern, values...);
}

// Refuses a rank, extent or size that no operator takes.
void CheckGeometry(const ArgumentName& name, const TensorDescriptor& tensor);

// Refuses a member of a list that is null or destroyed.
const TensorDescriptor& AliveMember(const ListMember<aclTensor>& member, const ArgumentName& name);

class Planner {
 public:
  explicit Planner(const OperatorInfo& info);

  const Chip& chip() const { return chip_; }
  DTypeSet dtypes() const { return info_.traits.dtypes; }

  // These check the descriptor, its dtype, and a tensor's format, rank and size.
  Tensor TakeTensor(const aclTensor* descriptor, ArgumentName name, bool is_input, bool is_output,
                    DTypeSet dtypes);
  std::vector<Tensor> TakeInputList(const aclTensorList* list, const char* name);
  ScalarArgument TakeScalar(const aclScalar* descriptor, const char* name) const;

  // Throws unless `dtype` is among those of `allowed` that the chip has.
  void CheckDType(const ArgumentName& name, DType dtype, DTypeSet allowed) const;

  // For values that are too many for a step to capture. They live as long as the plan or any launch of it.
  std::span<const int64_t> Keep(std::vector<int64_t> values);

  template <class Body>
  void AddStep(std::span<const Operand> operands, Cost cost, const Body& body) {
    for (const Operand& operand : operands) executor_->plan.operands.push_back(operand);
    AddBody(operands.size(), cost, body);
  }

  // A step whose views are `out` and then the inputs, broadcast to it. Nothing, if `out` is empty.
  template <class Body, class Inputs = std::initializer_list<const Tensor*>>
  void AddElementwiseStep(const Tensor& out, const Inputs& inputs, const Body& body) {
    if (!out.IsEmpty()) AddBody(inputs.size() + 1, AddElementwiseOperands(out, inputs), body);
  }

  // Says that input values reach the output unchanged or are not read at all, so that an undefined one is not
  // yet a mistake. `steering` is the exception: the indices or mask that choose what goes where.
  void MarkAsMove(const Tensor* steering = nullptr) {
    executor_->plan.only_moves = true;
    if (steering != nullptr) executor_->plan.steering_argument = steering->argument;
  }

  // For a plan of one step that reads or writes only some pieces of `table`; see Lookup.
  template <class List>
  void DescribeLookup(const Tensor& table, bool combines, const List& list) {
    if (MayBeObserved())
      executor_->plan.lookup = std::make_shared<Lookup>(Lookup{table.argument, combines, list});
  }

  // The caller now owns the executor.
  aclOpExecutor* Release() { return executor_.release(); }

 private:
  Cost AddElementwiseOperands(const Tensor& out, std::span<const Tensor* const> inputs);

  template <class Body>
  void AddBody(size_t operand_count, Cost cost, const Body& body) {
    executor_->plan.steps.push_result([&] { return Step{operand_count, StepBody(body)}; });
    executor_->plan.cost += cost;
  }

  const OperatorInfo& info_;
  const Chip& chip_;
  UnreleasedExecutor executor_;
};

}  // namespace foothill

// The rules of operators that work along some axes of a tensor: reductions, scans, sorts and softmaxes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "compute/core/row_matrix.h"
#include "opbase/planner.h"

namespace foothill {

// An input and the axes to work along. As in PyTorch, a tensor of rank 0 has one axis of extent 1.
class AlongAxes {
 public:
  // No dims means all.
  AlongAxes(const Tensor& self, std::span<const int64_t> dims);
  AlongAxes(const Tensor& self, int64_t dim) : AlongAxes(self, {&dim, 1}) {}

  const Tensor& input() const { return input_; }
  compute::AxisSet axes() const { return axes_; }
  // Of a single axis.
  int axis() const;
  int64_t length() const { return input_.shape()[axis()]; }

  // Each checks an output, whose shape may differ in axes of extent 1, and returns it with the input's rank.
  Tensor Reduced(const Tensor& out, bool keep_dim) const;
  Tensor Resized(const Tensor& out, int64_t extent) const;
  Tensor Alike(const Tensor& out) const { return Resized(out, length()); }

  // For a result that nothing has, such as a largest element.
  void CheckHasElements() const;
  void CheckHoldsPositions(const Tensor& indices) const;

  // A step whose views are the outputs and then the input. Nothing, if the outputs are empty.
  template <class Body>
  void Plan(Planner& planner, std::initializer_list<Tensor> outputs, Access access, double passes,
            const Body& body) const {
    if (outputs.begin()->IsEmpty()) return;
    SmallVector<Operand, 4> operands;
    for (const Tensor& out : outputs) operands.push_back(out.As(Access::kWrite));
    operands.push_back(input_.As(access));
    Cost cost = CostOfPasses(input_, passes);
    cost += outputs.begin()->AccessCost();
    planner.AddStep(operands, cost, body);
  }

  // Of work that takes as long as reading a tensor so many times.
  static Cost CostOfPasses(const Tensor& tensor, double passes);

 private:
  Tensor input_;
  compute::AxisSet axes_;
};

// Conformed, and checked to be writable.
Tensor ConformedOutput(const Tensor& out, const Shape& shape, const char* source);

// `dtype` is an argument that names the dtype of `out`.
void CheckNamesDTypeOf(const Tensor& out, DType dtype);

}  // namespace foothill

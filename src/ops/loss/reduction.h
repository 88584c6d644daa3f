// How the losses of single elements or samples become a result.
#pragma once

#include <cstdint>
#include <string_view>

#include "ops/core/builders.h"

namespace foothill {

class LossReduction {
 public:
  // By PyTorch's numbers: 0 for none, 1 for the mean and 2 for the sum.
  explicit LossReduction(int64_t number);
  explicit LossReduction(std::string_view name);

  bool is_none() const { return number_ == 0; }
  bool is_mean() const { return number_ == 1; }

  // `out` has the shape of the losses, or else one element. A mean divides by `divisor`, if there is one.
  void Store(PlanBuilder& plan, const Tensor& out, const Tensor& losses,
             const Tensor* divisor = nullptr) const;

  // The derivative of the result by each of the losses, which have this shape.
  double Slope(const Shape& losses) const {
    return is_mean() ? 1 / static_cast<double>(losses.ElementCount()) : 1;
  }

  // `values` times the gradient of each loss, given that of the result. The losses have the shape of
  // `values`.
  Tensor Chain(PlanBuilder& plan, const Tensor& grad, const Tensor& values) const;

 private:
  int64_t number_;
};

// Of all elements, at rank 0.
Tensor SumOfLosses(PlanBuilder& plan, const Tensor& losses);

}  // namespace foothill

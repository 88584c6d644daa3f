// Where a random operator's seed and offset come from.
#pragma once

#include <initializer_list>

#include "compute/random/philox.h"
#include "ops/core/builders.h"

namespace foothill {

class RandomSource {
 public:
  RandomSource(int64_t seed, int64_t offset)
      : base_{static_cast<uint64_t>(seed), static_cast<uint64_t>(offset)} {}
  // For the forms that a graph captures: each replay reads the seed, and an offset that `offset` is added to.
  RandomSource(const Planner& planner, const Tensor& seed_tensor, const Tensor& offset_tensor,
               int64_t offset);

  // A step that calls body(views, stream), where the views begin with those of `operands`.
  template <class Body>
  void AddStep(Planner& planner, std::initializer_list<Operand> operands, Cost cost, const Body& body) const {
    if (operands.begin()->layout.shape.IsEmpty()) return;
    SmallVector<Operand, 4> all;
    for (const Operand& operand : operands) all.push_back(operand);
    for (const Operand& operand : tensors_) all.push_back(operand);
    planner.AddStep(all, cost, [base = base_, reads = !tensors_.empty(), body](std::span<const View> views) {
      const auto last = [&](size_t back) {
        return reads ? LoadUnaligned<uint64_t>(views.last(back)[0].data) : 0;
      };
      body(views, compute::RandomStream{base.seed + last(2), base.offset + last(1)});
    });
  }

  // A builder, for numbers from [0, 1) in float32 or float64.
  Tensor UnitInterval(Planner& planner, DType dtype, const Shape& shape) const;

 private:
  compute::RandomStream base_;
  SmallVector<Operand, 2> tensors_;
};

// Of making the random numbers for this tensor.
Cost RandomCost(const Tensor& tensor);

double CheckedProbability(double value, const char* name);

}  // namespace foothill

// The steps that gather and scatter along one axis. Their tensors have been checked, and have rank 1 or more.
#pragma once

#include <optional>

#include "compute/index/indexing.h"
#include "ops/core/parameters.h"

namespace foothill {
namespace parameter {

// The index of a gather or scatter of elements. As in PyTorch, an empty one may have any dtype.
struct ElementIndex : AnyInput {
  static Tensor Take(Planner& planner, const char* name, C given) {
    Tensor index = AnyInput::Take(planner, name, given);
    if (index.IsEmpty()) index.dtype = DType::kInt64;
    planner.CheckDType(index.name, index.dtype, IndexTypes::kTypes);
    return index;
  }
};

}  // namespace parameter

// As in PyTorch, a tensor of rank 0 may be indexed like one of shape [1].
inline Tensor WithAnAxis(const Tensor& tensor) { return tensor.WithRankAtLeast(1); }

// A lookup costs about as much again as the move.
Cost LookUpCost(const Tensor& visited, const Tensor& index);

// As Gather and Scatter need it. `free_axis` is one on which `index` may be longer, or -1.
void CheckIndexFits(const Tensor& index, const Tensor& tensor, int free_axis);

// `index` has the shape of `out`.
void AddElementGather(Planner& planner, const Tensor& out, const Tensor& table, int axis,
                      const Tensor& index);
// In `out`, the axes of `index` take the place of `axis`. This index may have rank 0.
void AddSliceGather(Planner& planner, const Tensor& out, const Tensor& table, int axis, const Tensor& index);

struct ScatterRule {
  compute::ScatterMode mode = compute::ScatterMode::kAssign;
  bool includes_self = true;
  // A factor of the source. If there is no source, the value of all its elements, in the table's dtype.
  std::optional<Scalar> number = std::nullopt;
};

// `index` has the shape of `source`, or else rank 1 and runs along `axis`. If `out` is `self`, the step
// touches only the elements that are hit.
void AddScatterStep(Planner& planner, const Tensor& out, const Tensor& self, int axis, const Tensor& index,
                    const Tensor* source, const ScatterRule& rule);

// The gradient of AddSliceGather, for an index of rank 1.
void AddSliceSums(Planner& planner, const Tensor& out, int axis, const Tensor& index, const Tensor& source);

}  // namespace foothill

// Operators that leave out repeated values or slices, so that the size of the result depends on the data.
#include "compute/index/host_lists.h"
#include "compute/index/slices.h"
#include "compute/sort/counting.h"
#include "compute/sort/distinct_slices.h"
#include "ops/core/builders.h"
#include "ops/core/move_rules.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace {

// torch_npu's value of `dim` for none.
constexpr int64_t kFlattenedDim = 1000;

// The views of a step are the values, the input, and those of the other two outputs that are wanted.
struct UniqueOutputs {
  // `slices` is the input with the things to compare on `axis`. `positions` is the shape of the inverse.
  SmallVector<Operand, 4> Checked(const Tensor& input, const Shape& slices, int axis,
                                  const Shape& positions) const {
    CheckDTypeMatches(values, input);
    CheckRoom(values, slices, axis);
    SmallVector<Operand, 4> operands;
    operands.push_back(values.As(Access::kWrite));
    operands.push_back(input.As(Access::kRead));
    if (inverse != nullptr) {
      CheckShape(*inverse, positions, "self calls for");
      CheckWritable(*inverse);
    }
    if (counts != nullptr) CheckRoom(*counts, Shape::Of({slices[axis]}));
    for (const Tensor* numbers : {inverse, counts}) {
      if (numbers == nullptr) continue;
      if (slices[axis] > INT32_MAX && numbers->dtype == DType::kInt32)
        Refuse("{} has too many elements for {} to have dtype int32", input, numbers->name);
      operands.push_back(numbers->As(Access::kWrite));
    }
    return operands;
  }

  const Tensor& values;
  const Tensor* inverse;
  const Tensor* counts;
};

void PlanDistinctValues(Planner& planner, const Tensor& self, const UniqueOutputs& outputs) {
  const auto list = [has_inverse = outputs.inverse != nullptr,
                     has_counts = outputs.counts != nullptr](std::span<View> views) {
    View* counts = has_counts ? &views.back() : nullptr;
    const int64_t distinct =
        compute::ListDistinct(views[0], has_inverse ? &views[2] : nullptr, counts, views[1]);
    views[0].layout.shape.dims[0] = distinct;
    if (counts != nullptr) counts->layout.shape.dims[0] = distinct;
  };
  planner.AddStep(outputs.Checked(self, Shape::Of({self.shape().ElementCount()}), 0, self.shape()),
                  AlongAxes::CostOfPasses(self, 64), list);
}

// torch_npu takes the start of the storage for the result, so a dense output stays dense.
void CutResult(View& out, int axis, int64_t extent) {
  const bool is_dense = out.layout == Layout::Dense(out.layout.shape);
  out.layout.shape.dims[axis] = extent;
  if (extent == 1) out.layout.strides[axis] = 0;
  if (is_dense) out.layout = Layout::Dense(out.layout.shape);
}

void PlanDistinctSlices(Planner& planner, const Tensor& self, int axis, const Shape& positions, bool sorts,
                        const UniqueOutputs& outputs) {
  if (self.IsEmpty() && self.shape()[axis] > 0) Refuse("{} has empty slices along axis {}", self, axis);
  const auto list = [axis, sorts, has_inverse = outputs.inverse != nullptr,
                     has_counts = outputs.counts != nullptr](std::span<View> views) {
    const compute::SliceGroups groups = compute::GroupEqualSlices(views[1], axis, sorts);
    CutResult(views[0], axis, std::ssize(groups.firsts));
    compute::TakeSlices(views[0], views[1], axis, groups.firsts);
    if (has_inverse) compute::WriteList(views[2], groups.group_of_slice);
    if (!has_counts) return;
    CutResult(views.back(), 0, std::ssize(groups.counts));
    compute::WriteList(views.back(), groups.counts);
  };
  planner.AddStep(outputs.Checked(self, self.shape(), axis, positions), AlongAxes::CostOfPasses(self, 64),
                  list);
}

}  // namespace

FOOTHILL_OPERATOR(Unique,
                  (.header = "unique", .dtypes = kRealTypes,
                   .summary = "the distinct values of self, sorted; each element's place among them"),
                  (Input, self), (Flag, sorted), (Flag, returnInverse), (ResizedOutput, valueOut),
                  (IndexOutput, inverseOut)) {
  static_cast<void>(sorted);  // a sorted result serves either way
  PlanDistinctValues(planner, self, {valueOut, returnInverse ? &inverseOut : nullptr, nullptr});
}

FOOTHILL_OPERATOR(
    Unique2,
    (.header = "unique2", .dtypes = kRealTypes,
     .summary = "the distinct values of self, sorted; each element's place among them; their counts"),
    (Input, self), (Flag, sorted), (Flag, returnInverse), (Flag, returnCounts), (ResizedOutput, valueOut),
    (IndexOutput, inverseOut), (ResizedIndexOutput, countsOut)) {
  static_cast<void>(sorted);  // a sorted result serves either way
  // torch_npu makes room for the inverse when it asks for the counts, and some versions return it.
  const bool has_inverse = returnInverse || (returnCounts && inverseOut.shape() == self.shape());
  PlanDistinctValues(planner, self,
                     {valueOut, has_inverse ? &inverseOut : nullptr, returnCounts ? &countsOut : nullptr});
}

FOOTHILL_OPERATOR(
    UniqueDim,
    (.header = "unique_dim", .dtypes = kRealTypes,
     .summary = "the distinct slices of self along dim, sorted; each slice's place among them; their counts"),
    (Input, self), (Flag, sorted), (Flag, returnInverse), (Int64, dim), (ResizedOutput, valueOut),
    (IndexOutput, inverseOut), (ResizedIndexOutput, countsOut)) {
  static_cast<void>(sorted);  // a sorted result serves either way
  const int axis = CheckedAxis(dim, self.rank());
  const Shape positions = Shape::Of({self.shape()[axis]});
  // torch_npu returns the inverse even if it does not ask for it.
  const bool has_inverse = returnInverse || inverseOut.shape() == positions;
  PlanDistinctSlices(planner, self, axis, positions, /*sorts=*/true,
                     {valueOut, has_inverse ? &inverseOut : nullptr, &countsOut});
}

FOOTHILL_OPERATOR(UniqueConsecutive,
                  (.header = "unique_consecutive", .dtypes = kRealTypes,
                   .summary = "one of each run of equal slices along dim, or with dim 1000 of equal "
                              "elements; each one's run; their lengths"),
                  (Input, self), (Flag, returnInverse), (Flag, returnCounts), (Int64, dim),
                  (ResizedOutput, valueOut), (IndexOutput, inverseOut), (ResizedIndexOutput, countsOut)) {
  const bool flattens = dim == kFlattenedDim;
  const int axis = flattens ? 0 : CheckedAxis(dim, self.rank());
  PlanDistinctSlices(planner,
                     flattens ? Reshape(planner, self, Shape::Of({self.shape().ElementCount()})) : self, axis,
                     flattens ? self.shape() : Shape::Of({self.shape()[axis]}), /*sorts=*/false,
                     {valueOut, returnInverse ? &inverseOut : nullptr, returnCounts ? &countsOut : nullptr});
}

}  // namespace foothill

// Operators that look for values among others.
#include "compute/sort/search.h"

#include <algorithm>
#include <bit>

#include "compute/reduce/reduce.h"
#include "ops/core/builders.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {

FrontEnd<Tensor, int64_t, Tensor, Tensor> FrontEndOfGather;
FrontEnd<Tensor, ScalarArgument, Tensor> FrontEndOfEqScalar;
FrontEnd<Tensor, ScalarArgument, Tensor> FrontEndOfNeScalar;

namespace {

// `common` is the promoted dtype of the two sides.
void PlanSearch(Planner& planner, const Tensor& sequences, const Tensor& values, DType common, bool out_int32,
                bool right, const std::optional<Tensor>& sorter, const Tensor& out) {
  if (sequences.rank() == 0) Refuse("{} has rank 0, but must have an axis to search", sequences.name);
  const int last = sequences.rank() - 1;
  if (last > 0 &&
      (values.rank() != sequences.rank() ||
       !std::ranges::equal(values.shape().extents().first(last), sequences.shape().extents().first(last))))
    Refuse("{} must have rank 1, or differ from {} in its last extent only", sequences, values);
  if (out.dtype != (out_int32 ? DType::kInt32 : DType::kInt64))
    Refuse("out has dtype {}, but outInt32 is {}", out.dtype, out_int32 ? "true" : "false");
  const int64_t length = sequences.shape()[last];
  if (out_int32 && length > INT32_MAX)
    Refuse("out has dtype int32, which cannot hold positions up to {}", length);
  CheckShape(out, values.shape(), "self has");
  CheckWritable(out);
  if (sorter) CheckShape(*sorter, sequences.shape(), "the sequence has");
  if (out.IsEmpty()) return;

  Tensor sorted = sequences;
  if (sorter) {
    sorted = planner.Temporary(sequences.dtype, sequences.shape());
    FrontEndOfGather(planner, sequences, last, *sorter, sorted);
  }
  // The loop converts to its own dtype, which would skip the rounding to a half type.
  const auto rounded = [&](const Tensor& side) {
    return kHalfTypes.Has(common) && side.dtype != common ? Cast(planner, side, common) : side;
  };
  const std::array operands = {out.As(Access::kWrite), rounded(sorted).As(Access::kRead),
                               rounded(values).As(Access::kRead)};
  const double steps = 1 + std::bit_width(static_cast<uint64_t>(length));
  planner.AddStep(operands, {2 * steps * static_cast<double>(out.shape().ElementCount())},
                  [dtype = compute::ArithmeticDType(common), right](std::span<const View> views) {
                    compute::SearchSorted(views[0], views[1], views[2], dtype, right);
                  });
}

}  // namespace

FOOTHILL_OPERATOR(SearchSorted,
                  (.header = "searchsorted", .dtypes = kRealTypes,
                   .summary = "out = where each of self would go in the last axis of sortedSequence"),
                  (Input, sortedSequence), (Input, self), (Flag, outInt32), (Flag, right),
                  (OptionalIndexInput, sorter), (IndexOutput, out)) {
  PlanSearch(planner, sortedSequence, self, ResultType({sortedSequence, self}), outInt32, right, sorter, out);
}

FOOTHILL_OPERATOR(SearchSorteds,
                  (.header = "searchsorted", .dtypes = kRealTypes, .summary = "SearchSorted, for one number"),
                  (Input, sortedSequence), (Number, self), (Flag, outInt32), (Flag, right),
                  (OptionalIndexInput, sorter), (IndexOutput, out)) {
  planner.CheckDType({self.name}, self.dtype(), kRealTypes);
  const DType common = ResultType({sortedSequence, self});
  // An integer is compared exactly, even if the dtype of the sequence cannot hold it.
  const Tensor value =
      planner.Temporary(kFloatTypes.Has(common) ? common : DType::kInt64, Shape{}, {self.name});
  Fill(planner, value, self);
  PlanSearch(planner, sortedSequence, value, common, outInt32, right, sorter, out);
}

FOOTHILL_OPERATOR(Bucketize,
                  (.header = "bucketize", .dtypes = kRealTypes,
                   .summary = "out = where each of self would go among the rising boundaries"),
                  (Input, self), (Input, boundaries), (Flag, outInt32), (Flag, right), (IndexOutput, out)) {
  CheckRank(boundaries, 1);
  FrontEndOfSearchSorted(planner, boundaries, self, outInt32, right, std::nullopt, out);
}

FOOTHILL_OPERATOR(IsInTensorScalar,
                  (.header = "isin_tensor_scalar", .dtypes = kRealTypes,
                   .summary = "out = whether each of elements is testElement, or with invert is not"),
                  (Input, elements), (Number, testElement), (Flag, assumeUnique), (Flag, invert),
                  (AnyOutput, out)) {
  static_cast<void>(assumeUnique);  // it only allows a shortcut
  (invert ? FrontEndOfNeScalar : FrontEndOfEqScalar)(planner, elements, testElement, out);
}

FOOTHILL_OPERATOR(IsInScalarTensor,
                  (.header = "isin", .dtypes = kRealTypes,
                   .summary = "out = whether element is among testElements, or with invert is not"),
                  (Number, element), (Input, testElements), (Flag, assumeUnique), (Flag, invert),
                  (AnyOutput, out)) {
  planner.CheckDType(out.name, out.dtype, {DType::kBool});
  const Tensor matches = planner.Temporary(DType::kBool, testElements.shape());
  FrontEndOfIsInTensorScalar(planner, testElements, element, assumeUnique, invert, matches);
  const AlongAxes along(matches, std::span<const int64_t>());
  along.Plan(planner, {along.Reduced(out, /*keep_dim=*/false)}, Access::kRead, 1,
             [axes = along.axes(), invert](std::span<const View> views) {
               compute::ReduceTruth(views[0], views[1], axes, /*all=*/invert);
             });
}

}  // namespace foothill

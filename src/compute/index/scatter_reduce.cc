// A stable sort of the indices finds the positions that meet in one element. Each of them gets that element's
// result, and all are then assigned. So nothing has the size of the table.
#include "compute/index/scatter_reduce.h"

#include <cmath>
#include <type_traits>
#include <utility>

#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "compute/core/row_matrix.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/sort/sort.h"

namespace foothill::compute {
namespace {

constexpr int64_t kReducedPerTask = 16 * kKiB;

template <class T>
T CombinedTerms(T total, T term, ScatterMode mode) {
  using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  const bool keeps_nan = std::is_floating_point_v<T> && std::isnan(total);
  if (mode == ScatterMode::kMaximum) return keeps_nan || total >= term ? total : term;
  if (mode == ScatterMode::kMinimum) return keeps_nan || total <= term ? total : term;
  const auto a = static_cast<Wrapping>(total);
  const auto b = static_cast<Wrapping>(term);
  return static_cast<T>(mode == ScatterMode::kMultiply ? a * b : a + b);
}

template <class T>
T MeanOfTerms(T total, int64_t count) {
  if constexpr (std::is_integral_v<T>) {
    return total / count - (total % count < 0 ? 1 : 0);
  } else {
    return total / static_cast<T>(count);
  }
}

// `results` has the old values at first. `order` sorts the indices of the line into `keys`.
template <class T>
void ReduceEqualKeys(T* results, const T* terms, const int64_t* keys, const int64_t* order, int64_t length,
                     ScatterMode mode, bool includes_self) {
  for (int64_t first = 0, end = 0; first < length; first = end) {
    T total = terms[order[first]];
    if (includes_self) total = CombinedTerms(results[order[first]], total, mode);
    for (end = first + 1; end < length && keys[end] == keys[first]; ++end)
      total = CombinedTerms(total, terms[order[end]], mode);
    if (mode == ScatterMode::kMean) total = MeanOfTerms(total, end - first + (includes_self ? 1 : 0));
    for (int64_t at = first; at < end; ++at) results[order[at]] = total;
  }
}

}  // namespace

void ScatterReduce(const View& table, const IndexedView& to, const View& in, int axis, ScatterMode mode,
                   bool includes_self) {
  if (mode == ScatterMode::kAssign || (includes_self && mode <= ScatterMode::kMultiply))
    return ScatterIndexed(table, to, in, axis, mode);
  const int last = in.layout.shape.rank - 1;
  const auto with_axis_last = [&](View view) {
    std::swap(view.layout.shape.dims[axis], view.layout.shape.dims[last]);
    std::swap(view.layout.strides[axis], view.layout.strides[last]);
    return view;
  };
  const IndexedView lines = {with_axis_last(to.origins), with_axis_last(to.indices), to.step};
  const Shape& shape = lines.indices.layout.shape;
  const DType dtype = ArithmeticDType(table.dtype);
  const DenseTemporary keys(DType::kInt64, shape);
  const DenseTemporary order(DType::kInt64, shape);
  const DenseTemporary hit(table.dtype, shape);
  const DenseTemporary results(dtype, shape);
  const DenseTemporary terms(dtype, shape);
  RankRows(&keys.view, &order.view, lines.indices, AxisSet().set(last), Ranking::kAscending);
  GatherIndexed(hit.view, lines);
  Copy(results.view, hit.view);
  Copy(terms.view, with_axis_last(in));
  const int64_t length = shape[last];
  WithLoopType(dtype, [&]<class T>() {
    ParallelFor(shape.ElementCount() / length, CeilDiv(kReducedPerTask, length),
                [&](int64_t begin, int64_t end) {
                  for (int64_t start = begin * length; start < end * length; start += length) {
                    ReduceEqualKeys(reinterpret_cast<T*>(results.view.data) + start,
                                    reinterpret_cast<const T*>(terms.view.data) + start,
                                    reinterpret_cast<const int64_t*>(keys.view.data) + start,
                                    reinterpret_cast<const int64_t*>(order.view.data) + start, length, mode,
                                    includes_self);
                  }
                });
  });
  Copy(hit.view, results.view);
  ScatterIndexed(table, lines, hit.view, last, ScatterMode::kAssign);
}

}  // namespace foothill::compute

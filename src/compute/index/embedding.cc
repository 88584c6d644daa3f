#include "compute/index/embedding.h"

#include <algorithm>
#include <array>
#include <vector>

#include "acl/error_codes/rt_error_codes.h"
#include "base/util/error.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/elementwise/loops.h"
#include "compute/index/host_lists.h"
#include "compute/index/slices.h"
#include "compute/reduce/reduce.h"

namespace foothill::compute {

void EmbeddingGradient(const View& out, const View& grad, const View& indices, int64_t padding_index,
                       bool averages) {
  const std::vector<int64_t> rows = ListIndices(indices, out.layout.shape[0]);
  std::vector<RowLink> links;
  links.reserve(rows.size());
  for (int64_t at = 0; at < std::ssize(rows); ++at) {
    if (rows[at] != padding_index) links.push_back({rows[at], at});
  }
  PoolLinkedRows(out, grad, links, averages ? RowPooling::kMean : RowPooling::kSum);
}

void PoolBags(const BagViews& views, RowPooling pooling, int64_t padding_index) {
  const std::vector<int64_t> rows = ListIndices(views.indices, views.table.layout.shape[0]);
  const std::vector<double> weights = ReadList<double>(views.weights);
  const int64_t bags = views.out.layout.shape[0];
  std::vector<int64_t> offsets = ReadList<int64_t>(views.offsets);
  offsets.push_back(std::ssize(rows));
  if (bags > 0 && (offsets[0] != 0 || !std::ranges::is_sorted(offsets))) {
    Fail(ACL_ERROR_RT_AICORE_EXCEPTION,
         "offsets must start at 0, must not fall, and must not pass the number of indices, {}", rows.size());
  }
  std::vector<int64_t> bag_of_index(rows.size(), std::max<int64_t>(bags - 1, 0));
  std::vector<int64_t> sizes(bags + 1);
  std::vector<RowLink> links;
  links.reserve(rows.size());
  for (int64_t bag = 0; bag < bags; ++bag) {
    for (int64_t at = offsets[bag]; at < offsets[bag + 1]; ++at) {
      bag_of_index[at] = bag;
      if (rows[at] == padding_index) continue;
      links.push_back({bag, rows[at], weights.empty() ? 1 : weights[at]});
      ++sizes[bag];
    }
  }
  const bool is_maximum = pooling == RowPooling::kMaximum;
  PoolLinkedRows(views.out, views.table, links, pooling, is_maximum ? &views.winners : nullptr);
  WriteList(views.bag_of_index, bag_of_index);
  WriteList(views.bag_sizes, sizes);
  if (!is_maximum) WriteList(views.winners, sizes);
}

void LimitRowNorms(const View& table, std::span<const int64_t> rows, double limit, double order) {
  constexpr double kGuard = 1e-7;  // PyTorch's
  const Shape shape = Shape::Of({std::ssize(rows), table.layout.shape[1]});
  if (shape.IsEmpty()) return;
  const DType dtype = WidenedDType(table.dtype);
  const DenseTemporary taken(table.dtype, shape);
  const DenseTemporary norms(dtype, Shape::Of({shape[0], 1}));
  TakeSlices(taken.view, table, 0, rows);
  ReduceNorm(norms.view, taken.view, AxisSet().set(1), order);
  std::vector<double> factors = ReadList<double>(norms.view);
  for (double& factor : factors) factor = factor > limit ? limit / (factor + kGuard) : 1;
  WriteList(norms.view, factors);
  const std::array<View, 2> inputs = {taken.view,
                                      {norms.view.data, dtype, norms.view.layout.BroadcastTo(shape)}};
  Map(loops::Mul().uniform[dtype], {&taken.view, 1}, inputs, {});
  PutSlices(table, 0, rows, taken.view);
}

}  // namespace foothill::compute

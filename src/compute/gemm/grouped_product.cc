#include "compute/gemm/grouped_product.h"

#include "acl/error_codes/rt_error_codes.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/gemm/gemm.h"

namespace foothill::compute {
namespace {

// Multiply-adds. A product with fewer gains little from a second thread, so several run side by side.
constexpr double kLargeGroupWork = 1 << 20;

View GroupMatrix(std::span<const View> matrices, int64_t index) {
  if (matrices[0].layout.shape.rank == 2) return matrices[index];
  const View& stack = matrices[0];
  const auto& [shape, strides] = stack.layout;
  return {shape.IsEmpty() ? nullptr : stack.data + index * strides[0] * SizeOf(stack.dtype),
          stack.dtype,
          {Shape::Of({shape[1], shape[2]}), {strides[1], strides[2]}}};
}

View GroupSlice(View matrix, int axis, const ProductGroup& group) {
  if (group.size > 0 && !matrix.layout.shape.IsEmpty()) return SliceOf(matrix, axis, group.start, group.size);
  matrix.layout.shape.dims[axis] = group.size;
  return matrix;
}

// `unit_work` is that of a group of size 1.
void ForEachProductGroup(std::span<const ProductGroup> groups, double unit_work,
                         FunctionRef<void(const ProductGroup&)> multiply) {
  std::vector<const ProductGroup*> small;
  for (const ProductGroup& group : groups) {
    if (static_cast<double>(group.size) * unit_work >= kLargeGroupWork) {
      multiply(group);
    } else {
      small.push_back(&group);
    }
  }
  ParallelFor(std::ssize(small), 1, [&](int64_t begin, int64_t end) {
    for (int64_t each = begin; each < end; ++each) multiply(*small[each]);
  });
}

}  // namespace

std::vector<ProductGroup> ReadGroupList(const View& list, GroupListKind kind, int64_t extent, int64_t count) {
  std::vector<ProductGroup> groups;
  if (list.layout.shape.IsEmpty()) return groups;
  std::vector<int64_t> values(list.layout.shape.ElementCount());
  Copy({reinterpret_cast<std::byte*>(values.data()), DType::kInt64, Layout::Dense(list.layout.shape)}, list);
  const bool has_indices = kind == GroupListKind::kIndexedSizes;
  int64_t start = 0;
  for (int64_t position = 0; position < list.layout.shape[0]; ++position) {
    const int64_t index = has_indices ? values[2 * position] : position;
    const int64_t value = values[has_indices ? 2 * position + 1 : position];
    const int64_t lowest = kind == GroupListKind::kEnds ? start : 0;
    if (index < 0 || index >= count) {
      Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "groupList[{}] names group {}, which is out of the range [0, {})",
           position, index, count);
    }
    if (value < lowest || value - lowest > extent - start) {
      Fail(ACL_ERROR_RT_AICORE_EXCEPTION,
           "groupList[{}] is {}, but the group starts at {} of {}, so its {} must be from {} to {}", position,
           value, start, extent, kind == GroupListKind::kEnds ? "end" : "size", lowest,
           lowest + extent - start);
    }
    groups.push_back({index, start, value - lowest});
    start += value - lowest;
  }
  return groups;
}

void MultiplyRowGroups(const View& y, const View& x, std::span<const View> weights,
                       std::span<const View> biases, std::span<const ProductGroup> groups) {
  const Shape& shape = y.layout.shape;
  const double row_work = static_cast<double>(shape[1]) * static_cast<double>(x.layout.shape[1]);
  ForEachProductGroup(groups, row_work, [&](const ProductGroup& group) {
    if (group.size == 0) return;
    const View rows = GroupSlice(y, 0, group);
    const View weight = GroupMatrix(weights, group.index);
    if (biases.empty()) return Gemm(rows, GroupSlice(x, 0, group), weight, nullptr, {});
    View bias = GroupMatrix(biases, group.index);
    bias.layout = bias.layout.BroadcastTo(rows.layout.shape);
    Gemm(rows, GroupSlice(x, 0, group), weight, &bias, {.beta = 1});
  });
  const int64_t end = groups.empty() ? 0 : groups.back().start + groups.back().size;
  if (end < shape[0]) Fill(SliceOf(y, 0, end, shape[0] - end), Scalar::Of(0));
}

void MultiplyDepthGroups(std::span<const View> ys, const View& x, const View& weight,
                         std::span<const ProductGroup> groups) {
  const double area = static_cast<double>(x.layout.shape[0]) * static_cast<double>(weight.layout.shape[1]);
  ForEachProductGroup(groups, area, [&](const ProductGroup& group) {
    Gemm(GroupMatrix(ys, group.index), GroupSlice(x, 1, group), GroupSlice(weight, 0, group), nullptr, {});
  });
}

}  // namespace foothill::compute

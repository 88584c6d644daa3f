#include "compute/index/advanced_indexing.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <optional>

#include "acl/error_codes/rt_error_codes.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "compute/core/row_matrix.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/index/host_lists.h"

namespace foothill::compute {
namespace {

constexpr int64_t kOffsetsPerTask = 32 * kKiB;

void AddOffsets(int64_t* offsets, bool is_first, const View& index, int64_t extent, int64_t stride) {
  const DenseInput dense(index, DType::kInt64);
  const auto value = [data = dense.view().data](int64_t at) {
    return LoadUnaligned<int64_t>(data + at * sizeof(int64_t));
  };
  const int64_t count = index.layout.shape.ElementCount();
  std::atomic<bool> has_fault = false;
  ParallelFor(count, kOffsetsPerTask, [&](int64_t begin, int64_t end) {
    uint64_t signs = 0;  // unsigned throughout, since a bad index may overflow
    for (int64_t at = begin; at < end; ++at) {
      const uint64_t position = static_cast<uint64_t>(value(at)) + (extent & (value(at) >> 63));
      signs |= position | (static_cast<uint64_t>(extent - 1) - position);
      offsets[at] = static_cast<int64_t>((is_first ? 0 : offsets[at]) + position * stride);
    }
    if (static_cast<int64_t>(signs) < 0) has_fault = true;
  });
  for (int64_t at = 0; has_fault && at < count; ++at) {
    if (value(at) < -extent || value(at) >= extent)
      FailIndex("index {} is out of the range [{}, {})", value(at), -extent, extent);
  }
}

// Where each position of the indices lies in the table.
class TableOffsets {
 public:
  explicit TableOffsets(const AdvancedIndex& index)
      : index_(index), offsets_(DType::kInt64, index.indices[0].layout.shape) {
    for (int axis = index.axis; const View& each : index.indices) {
      AddOffsets(reinterpret_cast<int64_t*>(offsets_.view.data), axis == index.axis, each,
                 index.table.layout.shape[axis], index.table.layout.strides[axis]);
      ++axis;
    }
  }

  // `visited` may have the axes of the indices merged into one.
  IndexedView For(const Shape& visited) const {
    const View& table = index_.table;
    const auto indexed = static_cast<int>(index_.indices.size());
    const int after = table.layout.shape.rank - index_.axis - indexed;
    Layout origins = {.shape = visited};
    std::copy_n(table.layout.strides.begin(), index_.axis, origins.strides.begin());
    std::copy_n(table.layout.strides.begin() + index_.axis + indexed, after,
                origins.strides.begin() + visited.rank - after);
    Layout offsets = {.shape = visited};
    int64_t stride = 1;
    for (int axis = visited.rank - after - 1; axis >= index_.axis; --axis) {
      offsets.strides[axis] = visited[axis] > 1 ? stride : 0;
      stride *= visited[axis];
    }
    return {{table.data, table.dtype, origins},
            {offsets_.view.data, DType::kInt64, offsets},
            SizeOf(table.dtype)};
  }

 private:
  const AdvancedIndex& index_;
  DenseTemporary offsets_;
};

// For when nothing moves, so that the offsets would be of no use.
void CheckAdvancedIndices(const AdvancedIndex& index) {
  for (int axis = index.axis; const View& each : index.indices) {
    ListIndices({each.data, each.dtype, each.layout.WithoutRepeats()}, index.table.layout.shape[axis++],
                NegativeIndex::kCountsFromEnd);
  }
}

// With one axis in place of the `count` from `first` on, if one stride crosses them all. `count` is at
// least 1.
std::optional<Layout> WithMergedAxes(const Layout& layout, int first, int count) {
  int64_t extent = 1;
  int64_t stride = 0;
  for (int axis = first + count - 1; axis >= first; --axis) {
    if (layout.shape[axis] == 1) continue;
    if (extent == 1) stride = layout.strides[axis];
    if (layout.strides[axis] != stride * extent) return std::nullopt;
    extent *= layout.shape[axis];
  }
  Layout merged = {.shape = {.rank = layout.shape.rank - count + 1}};
  for (int axis = 0; axis < merged.shape.rank; ++axis) {
    const int source = axis > first ? axis + count - 1 : axis;
    merged.shape.dims[axis] = axis == first ? extent : layout.shape[source];
    merged.strides[axis] = axis == first ? stride : layout.strides[source];
  }
  return merged;
}

}  // namespace

FlatIndex::FlatIndex(const View& table, const View& index) : table_(table) {
  const Shape& shape = table.layout.shape;
  const Shape line = Shape::Of({shape.ElementCount()});
  if (const std::optional<Layout> flat =
          shape.IsEmpty() ? Layout::Dense(line) : table.layout.Reshaped(line)) {
    table_.layout = *flat;
    indices_.push_back(index);
    return;
  }
  coordinates_.assign(shape.rank, ListIndices(index, line[0], NegativeIndex::kCountsFromEnd));
  int64_t inner = line[0];
  for (int axis = 0; axis < shape.rank; ++axis) {
    inner /= shape[axis];
    for (int64_t& position : coordinates_[axis]) position = position / inner % shape[axis];
    indices_.push_back(ViewOfList(coordinates_[axis], index.layout.shape));
  }
}

WindowIndex::WindowIndex(const View& table, const View& starts, int64_t length) : table_(table) {
  const Shape shape = Shape::Of({starts.layout.shape[0], length});
  const int64_t columns = starts.layout.shape[1];
  entries_.resize(shape[0]);
  std::iota(entries_.begin(), entries_.end(), 0);
  if (columns == 2) entries_ = ListIndices(SliceOf(starts, 1, 0, 1), table.layout.shape[0]);
  for (const int64_t start :
       ListIndices(SliceOf(starts, 1, columns - 1, 1), table.layout.shape[1] - length + 1)) {
    for (int64_t at = 0; at < length; ++at) positions_.push_back(start + at);
  }
  indices_ = {ViewOfList(entries_, Shape::Of({shape[0], 1})), ViewOfList(positions_, shape)};
  indices_[0].layout = indices_[0].layout.BroadcastTo(shape);
}

void GatherAdvanced(const View& out, const AdvancedIndex& from) {
  if (out.layout.shape.IsEmpty()) return CheckAdvancedIndices(from);
  GatherIndexed(out, TableOffsets(from).For(out.layout.shape));
}

void ScatterAdvanced(const AdvancedIndex& to, const View& in, ScatterMode mode) {
  if (in.layout.shape.IsEmpty()) return CheckAdvancedIndices(to);
  const int64_t slice_size = in.layout.shape.ElementCount() / to.indices[0].layout.shape.ElementCount();
  if (!to.table.layout.shape.IsEmpty() && ScattersIntoWideCopy(to.table, in, slice_size, mode)) {
    const DenseTemporary wide(DType::kFloat32, to.table.layout.shape);
    const AdvancedIndex to_wide = {wide.view, to.axis, to.indices};
    Copy(wide.view, to.table);
    ScatterAdvanced(to_wide, in, mode);
    const DenseTemporary results(DType::kFloat32, in.layout.shape);
    GatherAdvanced(results.view, to_wide);
    return ScatterAdvanced(to, DenseInput(results.view, to.table.dtype).view(), ScatterMode::kAssign);
  }
  const TableOffsets offsets(to);
  // Threads share out the other axes, so the indices must have just one.
  const int index_rank = to.indices[0].layout.shape.rank;
  std::optional<DenseTemporary> dense;
  if (!WithMergedAxes(in.layout, to.axis, index_rank))
    Copy(dense.emplace(in.dtype, in.layout.shape).view, in);
  View merged = dense ? dense->view : in;
  merged.layout = WithMergedAxes(merged.layout, to.axis, index_rank).value_or(Layout{});
  ScatterIndexed(to.table, offsets.For(merged.layout.shape), merged, to.axis, mode);
}

bool ForEachAdvancedPiece(const View& visited, const AdvancedIndex& index, int64_t limit, PieceVisit visit) {
  return visited.layout.shape.IsEmpty() ||
         ForEachIndexedPiece(visited, TableOffsets(index).For(visited.layout.shape), limit, visit);
}

}  // namespace foothill::compute

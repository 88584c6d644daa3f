#include "compute/core/row_matrix.h"

#include <algorithm>
#include <cstdlib>

#include "base/system/thread_pool.h"
#include "compute/core/kernels.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {
namespace {

// A staged block stays in the first-level cache.
constexpr int64_t kBlockElements = 2048;
// Interleaved rows are taken a few cache lines' worth at a time, unless the copy would be huge.
constexpr int64_t kInterleavedRows = 64;
constexpr int64_t kMostInterleavedElements = 1 << 18;
constexpr int64_t kTaskElements = 1 << 15;
constexpr int64_t kShortRun = 16;

// Rows are padded where a transpose would write them all into the same few sets of the cache.
Plane PlaneIn(GrowingBuffer& buffer, DType dtype, const RowWindow& window) {
  const int64_t bytes = window.cols * SizeOf(dtype);
  const int64_t pitch = bytes % 1024 == 0 ? bytes + 64 : bytes;
  return {buffer.Reserve(window.rows * pitch), pitch, SizeOf(dtype)};
}

void ConvertRows(Plane to, DType to_dtype, Plane from, DType from_dtype, const RowWindow& window,
                 uint8_t far_operands) {
  const bool is_one_run =
      to.row_stride == window.cols * SizeOf(to_dtype) && from.row_stride == window.cols * SizeOf(from_dtype);
  const Loop& loop = CastLoop(to_dtype, from_dtype);
  const Parameters none{};
  for (int64_t row = 0; row < (is_one_run ? 1 : window.rows); ++row) {
    RunLoop(loop, {.out = {to.At(row, 0)},
                   .in = {from.At(row, 0)},
                   .repeats = {},
                   .count = is_one_run ? window.rows * window.cols : window.cols,
                   .parameters = &none,
                   .bypass_cache = false,
                   .far_operands = far_operands});
  }
}

// Whether windows that are taken in order stream through much memory.
bool IsFarStream(const RowMatrix& matrix, const RowWindow& window) {
  const int64_t size = SizeOf(matrix.dtype);
  return (window.rows == 1 || matrix.rows.stride() == window.cols * size) &&
         IsFar(matrix.rows.count() * matrix.cols.count() * size);
}

int64_t WholeRowsPerBlock(const RowMatrix& matrix) {
  const int64_t cols = std::max<int64_t>(matrix.cols.count(), 1);
  const int64_t fewest =
      matrix.IsInterleaved() ? std::clamp<int64_t>(kMostInterleavedElements / cols, 1, kInterleavedRows) : 1;
  return std::max(kBlockElements / cols, fewest);
}

}  // namespace

void MergedAxes::Append(int64_t extent, int64_t stride) {
  count_ *= static_cast<uint64_t>(extent);
  if (extent <= 1) return;
  int64_t reach = 0;
  int64_t merged = 0;
  const bool continues = !__builtin_mul_overflow(extent, stride, &reach) && reach == strides_[last_] &&
                         !__builtin_mul_overflow(extent, run(), &merged);
  if (!continues && run() > 1) ++last_;
  extents_[last_] = continues ? merged : extent;
  strides_[last_] = stride;
}

int64_t MergedAxes::Offset(int64_t index) const {
  int64_t offset = 0;
  for (int axis = last_; axis > 0; --axis) {
    offset += index % extents_[axis] * strides_[axis];
    index /= extents_[axis];
  }
  return offset + index * strides_[0];
}

bool RowMatrix::IsInterleaved() const {
  return rows.stride() != 0 && std::abs(rows.stride()) < std::abs(cols.stride());
}

RowSplit::RowSplit(const Layout& leader, AxisSet along, Order within_row) : along_(along) {
  // An axis that only repeats goes outermost.
  const auto distance = [&](int axis) {
    const bool is_fixed = along[axis] && within_row == Order::kByIndex;
    return is_fixed || leader.strides[axis] == 0 || leader.shape.IsEmpty() ? INT64_MAX
                                                                           : std::abs(leader.strides[axis]);
  };
  for (int axis = 0; axis < leader.shape.rank; ++axis) {
    int at = axis;
    for (; at > 0 && distance(order_[at - 1]) < distance(axis); --at) order_[at] = order_[at - 1];
    order_[at] = axis;
  }
}

RowMatrix RowSplit::operator()(const View& view) const {
  RowMatrix matrix = {view.data, view.dtype, {}, {}};
  const int64_t size = view.layout.shape.IsEmpty() ? 0 : SizeOf(view.dtype);
  for (int index = 0; index < view.layout.shape.rank; ++index) {
    const int axis = order_[index];
    (along_[axis] ? matrix.cols : matrix.rows)
        .Append(view.layout.shape[axis], view.layout.strides[axis] * size);
  }
  return matrix;
}

bool RowStage::HasDenseRows(const RowWindow& window) const {
  return (window.cols == 1 || matrix_.cols.stride() == SizeOf(matrix_.dtype)) &&
         window.cols <= matrix_.cols.RestOfRun(window.col) &&
         window.rows <= matrix_.rows.RestOfRun(window.row);
}

Plane RowStage::PlaneAt(int64_t row, int64_t col) const {
  return {matrix_.data + matrix_.rows.Offset(row) + matrix_.cols.Offset(col), matrix_.rows.stride(),
          matrix_.cols.stride()};
}

void RowStage::Move(const RowWindow& window, Plane dense, bool into_matrix) const {
  const PlaneCopy copy = ActiveKernels().plane_copies[matrix_.dtype];
  for (int64_t row = 0, rows = 0; row < window.rows; row += rows) {
    rows = std::min(window.rows - row, matrix_.rows.RestOfRun(window.row + row));
    for (int64_t col = 0, cols = 0; col < window.cols; col += cols) {
      cols = std::min(window.cols - col, matrix_.cols.RestOfRun(window.col + col));
      const Plane own = PlaneAt(window.row + row, window.col + col);
      const Plane staged = dense.From(row, col);
      copy(into_matrix ? own : staged, into_matrix ? staged : own, rows, cols);
    }
  }
}

Plane RowStage::Target(const RowWindow& window) {
  window_ = window;
  plane_ = IsInPlace(window) ? PlaneAt(window.row, window.col) : PlaneIn(converted_, dtype_, window);
  return plane_;
}

Plane RowStage::Read(const RowWindow& window) {
  if (window == window_) return plane_;
  Target(window);
  const bool converts = matrix_.dtype != dtype_;
  Plane source = PlaneAt(window.row, window.col);
  if (!HasDenseRows(window)) {
    source = converts ? PlaneIn(unconverted_, matrix_.dtype, window) : plane_;
    Move(window, source, /*into_matrix=*/false);
  }
  if (converts) {
    const bool is_far = HasDenseRows(window) && IsFarStream(matrix_, window);
    ConvertRows(plane_, dtype_, source, matrix_.dtype, window, is_far ? FarInput(0) : 0);
  }
  return plane_;
}

void RowStage::Write(const RowWindow& window, Plane from) {
  const Plane own = PlaneAt(window.row, window.col);
  if (from.data == own.data) return;
  if (matrix_.dtype != dtype_) {
    if (HasDenseRows(window))
      return ConvertRows(own, matrix_.dtype, from, dtype_, window,
                         IsFarStream(matrix_, window) ? kFarOutput : 0);
    const Plane converted = PlaneIn(unconverted_, matrix_.dtype, window);
    ConvertRows(converted, matrix_.dtype, from, dtype_, window, 0);
    from = converted;
  }
  Move(window, from, /*into_matrix=*/true);
}

bool RowStage::TargetsOwnLines() const {
  return IsInPlace(window_) &&
         (reinterpret_cast<uintptr_t>(plane_.data) | plane_.row_stride) % kCacheLine == 0;
}

bool MayBypassCache(const RowMatrix& out, std::initializer_list<const RowMatrix*> inputs) {
  int64_t size = SizeOf(out.dtype);
  for (const RowMatrix* input : inputs) {
    if (input->data == out.data) return false;
    size += SizeOf(input->dtype);
  }
  return out.cols.count() * SizeOf(out.dtype) % kCacheLine == 0 &&
         OutgrowsCache(out.rows.count() * out.cols.count() * size);
}

void WriteColumn(const RowMatrix& column, int64_t first, int64_t count, DType dtype, const void* values) {
  const RowMatrix row = column.Transposed();
  RowStage(row, dtype)
      .Write({0, first, 1, count}, {static_cast<std::byte*>(const_cast<void*>(values)), 0, SizeOf(dtype)});
}

RowBlocks::RowBlocks(const RowMatrix& matrix, int64_t most_rows)
    : cols_(matrix.cols.count()),
      run_(matrix.rows.run() < kShortRun ? matrix.rows.count() : matrix.rows.run()),
      rows_per_block_(std::min(most_rows, run_)),
      blocks_per_run_(CeilDiv(run_, rows_per_block_)),
      count_(matrix.rows.count() / run_ * blocks_per_run_) {}

RowBlocks::RowBlocks(const RowMatrix& matrix) : RowBlocks(matrix, WholeRowsPerBlock(matrix)) {}

RowWindow RowBlocks::operator[](int64_t block) const {
  const int64_t within_run = block % blocks_per_run_ * rows_per_block_;
  return {block / blocks_per_run_ * run_ + within_run, 0, std::min(rows_per_block_, run_ - within_run),
          cols_};
}

void RowBlocks::InParallel(FunctionRef<void(int64_t, int64_t)> body) const {
  // Each task sets up its own staging, so there are only a few for each thread.
  const int64_t smallest = CeilDiv(kTaskElements, rows_per_block_ * std::max<int64_t>(cols_, 1));
  ParallelFor(count_, std::max(smallest, count_ / (int64_t{4} * ParallelWidth())), body);
}

DenseInput::DenseInput(const View& view, DType dtype)
    : view_{view.data, dtype, Layout::Dense(view.layout.shape)} {
  if (view.layout.shape.IsEmpty() || (view.dtype == dtype && view.layout == view_.layout)) return;
  view_.data = buffer_.Reserve(view.layout.shape.ElementCount() * SizeOf(dtype));
  Copy(view_, view);
}

}  // namespace foothill::compute

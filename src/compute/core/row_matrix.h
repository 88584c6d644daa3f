// Any view as a matrix whose rows are what a reduction, scan, sort or normalisation takes together, and the
// staging through which inner loops see dense rows of their own dtype.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>

#include "base/system/buffer.h"
#include "base/types/view.h"
#include "base/util/function_ref.h"
#include "compute/core/plane.h"

namespace foothill::compute {

using AxisSet = std::bitset<kMaxRank>;

// Inner loops have float32, float64 and int64. This is the one for arithmetic on a real dtype.
constexpr DType ArithmeticDType(DType dtype) {
  return kFloatTypes.Has(dtype) ? WidenedDType(dtype) : DType::kInt64;
}

// The narrowest of the three that has every value of a real dtype.
constexpr DType ComparisonDType(DType dtype) {
  return SizeOf(dtype) <= 2 ? DType::kFloat32 : ArithmeticDType(dtype);
}

// Calls visit.operator()<T>() with the type of one of the three.
template <class Visit>
void WithLoopType(DType dtype, const Visit& visit) {
  if (dtype == DType::kFloat32) return visit.template operator()<float>();
  if (dtype == DType::kFloat64) return visit.template operator()<double>();
  visit.template operator()<int64_t>();
}

// Several axes under one index. Strides are in bytes.
class MergedAxes {
 public:
  // Adds an axis inside those so far.
  void Append(int64_t extent, int64_t stride);

  int64_t count() const { return static_cast<int64_t>(count_); }
  // Indices form runs of equal length, within which the stride is constant.
  int64_t run() const { return extents_[last_]; }
  int64_t stride() const { return strides_[last_]; }
  int64_t RestOfRun(int64_t index) const { return run() - (last_ == 0 ? index : index % run()); }
  int64_t Offset(int64_t index) const;

 private:
  uint64_t count_ = 1;  // unsigned: the other extents of an empty shape may overflow
  int last_ = 0;
  std::array<int64_t, kMaxRank> extents_ = {1};
  std::array<int64_t, kMaxRank> strides_{};
};

struct RowWindow {
  int64_t row;
  int64_t col;
  int64_t rows;
  int64_t cols;

  bool operator==(const RowWindow&) const = default;
  RowWindow Transposed() const { return {col, row, cols, rows}; }
};

struct RowMatrix {
  std::byte* data;
  DType dtype;
  MergedAxes rows;
  MergedAxes cols;

  RowMatrix Transposed() const { return {data, dtype, cols, rows}; }
  // Neighbouring rows are closer in memory than the neighbours in a row.
  bool IsInterleaved() const;
};

// Turns the views of one operation into matrices whose rows correspond. The axes in `along` make up a row.
class RowSplit {
 public:
  enum class Order : uint8_t { kByIndex, kAsInMemory };

  // Rows are numbered as they lie in `leader`. `within_row` orders the elements of each.
  RowSplit(const Layout& leader, AxisSet along, Order within_row);

  // `view` has the leader's shape, but for the axes in `along`.
  RowMatrix operator()(const View& view) const;

 private:
  AxisSet along_;
  std::array<int, kMaxRank> order_{};  // outermost first
};

// Scratch that stays off the heap while it is small. Growing loses the contents.
class GrowingBuffer {
 public:
  GrowingBuffer() {}  // NOLINT(modernize-use-equals-default): a defaulted one would zero the storage
  GrowingBuffer(const GrowingBuffer&) = delete;
  GrowingBuffer& operator=(const GrowingBuffer&) = delete;

  template <class T = std::byte>
  T* Reserve(int64_t count) {
    const size_t size = count * sizeof(T);
    if (size > capacity_) {
      heap_ = AllocateBuffer(size);
      capacity_ = size;
    }
    return reinterpret_cast<T*>(heap_ ? heap_.get() : inline_);
  }

 private:
  alignas(64) std::byte inline_[9 * kKiB];
  size_t capacity_ = sizeof(inline_);
  Buffer heap_;
};

// One thread's access to windows of a matrix, as dense rows of `dtype` at any alignment: the matrix's own
// memory where that will do, and otherwise a copy that is valid until the next window. No window is empty.
class RowStage {
 public:
  RowStage(const RowMatrix& matrix, DType dtype) : matrix_(matrix), dtype_(dtype) {}

  // Whether the window needs no copy.
  bool IsInPlace(const RowWindow& window) const { return matrix_.dtype == dtype_ && HasDenseRows(window); }

  // Reading the same window again costs nothing.
  Plane Read(const RowWindow& window);

  // Where to put a window's results, before a call of Commit.
  Plane Target(const RowWindow& window);
  // Whether the last Target is the matrix's own memory, and each of its rows starts a cache line.
  bool TargetsOwnLines() const;
  void Commit() { Write(window_, plane_); }

  void Write(const RowWindow& window, Plane from);

 private:
  bool HasDenseRows(const RowWindow& window) const;
  Plane PlaneAt(int64_t row, int64_t col) const;
  void Move(const RowWindow& window, Plane dense, bool into_matrix) const;

  const RowMatrix& matrix_;
  DType dtype_;
  RowWindow window_{};
  Plane plane_{};
  GrowingBuffer converted_;
  GrowingBuffer unconverted_;
};

// Whether `out` gains from being written past the cache, wherever RowStage::TargetsOwnLines.
bool MayBypassCache(const RowMatrix& out, std::initializer_list<const RowMatrix*> inputs);

// Stores one value of `dtype` for each of `count` rows of a matrix with one column.
void WriteColumn(const RowMatrix& column, int64_t first, int64_t count, DType dtype, const void* values);

// The rows of a matrix in blocks, which stay within a run of rows unless runs are short.
class RowBlocks {
 public:
  RowBlocks(const RowMatrix& matrix, int64_t most_rows);
  // Of a size that suits staging whole rows.
  explicit RowBlocks(const RowMatrix& matrix);

  int64_t count() const { return count_; }
  RowWindow operator[](int64_t block) const;

  // Calls body(begin, end) for ranges of blocks that are worth a task.
  void InParallel(FunctionRef<void(int64_t, int64_t)> body) const;

 private:
  int64_t cols_;
  int64_t run_;
  int64_t rows_per_block_;
  int64_t blocks_per_run_;
  int64_t count_;
};

// A dense copy of a view in another dtype, or the view itself if it is dense and of that dtype.
class DenseInput {
 public:
  DenseInput(const View& view, DType dtype);
  const View& view() const { return view_; }

 private:
  GrowingBuffer buffer_;
  View view_;
};

}  // namespace foothill::compute

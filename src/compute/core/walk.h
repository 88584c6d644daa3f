// The one strided walk: several views of one shape, visited as two-dimensional tiles.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/types/view.h"
#include "base/util/function_ref.h"
#include "compute/core/loop.h"
#include "compute/core/plane.h"

namespace foothill::compute {

inline constexpr int kMaxOperands = kMaxOutputs + kMaxInputs;

struct Tile {
  int64_t rows;
  int64_t cols;
  std::array<Plane, kMaxOperands> planes;  // the outputs, then the inputs; the rest are not set
};

// Orders the axes as the first output lies in memory, and merges those that every view crosses in one stride.
// The innermost axis becomes the columns. The rows are the next one, or else the axis along which a
// transposed input is densest.
class Walk {
 public:
  // All views have one shape, which is not empty.
  Walk(std::span<const View> outs, std::span<const View> inputs);
  Walk(const View& out, std::span<const View> inputs) : Walk(std::span(&out, 1), inputs) {}

  // The rows and columns at index 0 of all other axes.
  Tile FirstPlanes() const;
  bool HasTransposedInput() const { return has_transposed_input_; }

  // Tiles have at most `rows` x `cols` elements.
  int64_t TileCount(int64_t rows, int64_t cols) const;
  void VisitTiles(int64_t rows, int64_t cols, int64_t begin, int64_t end,
                  FunctionRef<void(const Tile&)> visit) const;

 private:
  struct Axis {
    int64_t extent;
    std::array<int64_t, kMaxOperands> strides;  // in bytes
  };

  void Insert(std::span<const View> outs, std::span<const View> inputs, int index);
  void MergeAxes();
  void ChooseRowAxis();

  int operand_count_;
  int rank_ = 0;
  bool has_transposed_input_ = false;
  std::array<std::byte*, kMaxOperands> data_;
  std::array<Axis, kMaxRank> axes_;  // innermost first
};

}  // namespace foothill::compute

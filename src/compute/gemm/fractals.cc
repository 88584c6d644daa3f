#include "compute/gemm/fractals.h"

#include <cstring>

namespace foothill::compute {
namespace {

// The usual widths keep the size constant, and so the copy inline.
[[gnu::always_inline]] inline void MoveRun(std::byte* to, const std::byte* from, int64_t size) {
  if (size == 32) {
    std::memcpy(to, from, 32);
  } else if (size == 64) {
    std::memcpy(to, from, 64);
  } else {
    std::memcpy(to, from, size);
  }
}

}  // namespace

void FractalsToRows(std::byte* rows, int64_t pitch, const std::byte* fractals, const FractalLayout& layout,
                    const ByteWindow& window) {
  FractalLayout(layout).ForEachRun(ByteWindow(window),
                                   [=](int64_t offset, int64_t row, int64_t at, int64_t size) {
                                     MoveRun(rows + row * pitch + at, fractals + offset, size);
                                   });
}

void RowsToFractals(std::byte* fractals, const FractalLayout& layout, const ByteWindow& window,
                    const std::byte* rows, int64_t pitch) {
  FractalLayout(layout).ForEachRun(ByteWindow(window),
                                   [=](int64_t offset, int64_t row, int64_t at, int64_t size) {
                                     MoveRun(fractals + offset, rows + row * pitch + at, size);
                                   });
}

}  // namespace foothill::compute

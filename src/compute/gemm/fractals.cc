#include "compute/gemm/fractals.h"

#include <cstring>

namespace foothill::compute {
namespace {

// Calls move(offset, row, at, size) as FractalLayout::ForEachRun calls its visitor. Whole strips of the usual
// widths go a fractal at a time, and their constant size keeps a copy inline.
template <class Move>
[[gnu::always_inline]] inline void ForEachMove(const FractalLayout layout, ByteWindow window,
                                               const Move& move) {
  const int64_t width = layout.strip_width;
  // Where runs overlap, the order of rows decides what is left.
  const bool is_usual = (width == 32 || width == 64) && window.first % width == 0 &&
                        window.row % kFractalRows == 0 && layout.row_step == width &&
                        layout.strip_step >= window.rows * width && layout.band_step == kFractalRows * width;
  const int64_t whole = is_usual ? window.size / width * width : 0;
  for (int64_t first_row = 0; whole > 0 && first_row < window.rows; first_row += kFractalRows) {
    const int64_t end = std::min(first_row + kFractalRows, window.rows);
    int64_t fractal = layout.OffsetOf(window.row + first_row, window.first);
    for (int64_t at = 0; at < whole; at += width, fractal += layout.strip_step) {
      for (int64_t row = first_row, offset = fractal; row < end; ++row, offset += width)
        width == 32 ? move(offset, row, at, 32) : move(offset, row, at, 64);
    }
  }
  window.first += whole;
  window.size -= whole;
  if (window.size == 0) return;
  layout.ForEachRun(window, [&](int64_t offset, int64_t row, int64_t at, int64_t size) {
    size == 32 ? move(offset, row, whole + at, 32) : move(offset, row, whole + at, size);
  });
}

}  // namespace

void FractalsToRows(std::byte* rows, int64_t pitch, const std::byte* fractals, const FractalLayout& layout,
                    const ByteWindow& window) {
  ForEachMove(layout, window, [=](int64_t offset, int64_t row, int64_t at, int64_t size) {
    std::memcpy(rows + row * pitch + at, fractals + offset, size);
  });
}

void RowsToFractals(std::byte* fractals, const FractalLayout& layout, const ByteWindow& window,
                    const std::byte* rows, int64_t pitch) {
  ForEachMove(layout, window, [=](int64_t offset, int64_t row, int64_t at, int64_t size) {
    std::memcpy(fractals + offset, rows + row * pitch + at, size);
  });
}

}  // namespace foothill::compute

// Matrices that are stored in fractals, as the NZ format and the cube unit's buffers have them. All is in
// bytes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace foothill::compute {

inline constexpr int64_t kFractalRows = 16;

// Some rows of a matrix, and of each the same bytes.
struct ByteWindow {
  int64_t row;
  int64_t rows;
  int64_t first;
  int64_t size;
};

// The columns are cut into strips, and the rows into bands of 16.
struct FractalLayout {
  static FractalLayout Rows(int64_t pitch) { return {INT64_MAX, 0, pitch, kFractalRows * pitch}; }
  // Strip after strip. That of a matrix's transpose is the matrix's Zn.
  static FractalLayout Nz(int64_t width, int64_t step) { return {width, step, width, kFractalRows * width}; }
  // Band after band.
  static FractalLayout Zz(int64_t width, int64_t strips) {
    return {width, kFractalRows * width, width, strips * kFractalRows * width};
  }

  bool IsRows() const { return strip_width == INT64_MAX; }

  int64_t OffsetOfRow(int64_t row) const {
    return row / kFractalRows * band_step + row % kFractalRows * row_step;
  }
  int64_t OffsetOf(int64_t row, int64_t byte) const {
    return OffsetOfRow(row) + byte / strip_width * strip_step + byte % strip_width;
  }

  // The end of the window's last byte. Strips may lie closer than they are long.
  int64_t Reach(const ByteWindow& window) const {
    if (window.rows == 0 || window.size == 0) return 0;
    const int64_t row = window.row + window.rows - 1;
    const int64_t last = window.first + window.size - 1;
    const int64_t end_of_strip_before = std::max(last - last % strip_width - 1, window.first);
    return std::max(OffsetOf(row, last), OffsetOf(row, end_of_strip_before)) + 1;
  }

  // Calls visit(offset, row, at, size) in the order of rows, with `row` and `at` counted from the window's
  // corner.
  template <class Visit>
  void ForEachRun(const ByteWindow& window, const Visit& visit) const {
    const int64_t start = OffsetOf(0, window.first);
    const int64_t head = std::min(strip_width - window.first % strip_width, window.size);
    const int64_t second = start - window.first % strip_width + strip_step;
    for (int64_t row = 0; row < window.rows; ++row) {
      const int64_t of_row = OffsetOfRow(window.row + row);
      visit(of_row + start, row, 0, head);
      for (int64_t at = head, offset = of_row + second; at < window.size;
           at += strip_width, offset += strip_step)
        visit(offset, row, at, std::min(strip_width, window.size - at));
    }
  }

  int64_t strip_width;
  int64_t strip_step;
  int64_t row_step;
  int64_t band_step;
};

// Between a window of a matrix in fractals and rows that are `pitch` apart. The two share no memory.
void FractalsToRows(std::byte* rows, int64_t pitch, const std::byte* fractals, const FractalLayout& layout,
                    const ByteWindow& window);
void RowsToFractals(std::byte* fractals, const FractalLayout& layout, const ByteWindow& window,
                    const std::byte* rows, int64_t pitch);

}  // namespace foothill::compute

// Brings a block of a factor into float32 panels.
#include <algorithm>
#include <cstring>

#include "compute/gemm/gemm_parts_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

template <class Reader>
struct PackDenseRows {
  static void Run(const Panels& panels, const Plane& plane, int64_t rows, int64_t cols) {
    constexpr int64_t kRowsAhead = 6;
    const Floats d;
    const Panels to = panels;
    const Plane from = plane;
    for (int64_t row = 0; row < rows; ++row) {
      const std::byte* source = from.data + row * from.row_stride;
      float* panel = to.data + row * to.row_stride;
      int64_t rest = cols;
      for (; rest >= kPanelCols;
           rest -= kPanelCols, source += kPanelCols * Reader::kSize, panel += to.panel_stride) {
        for (int64_t byte = 0; byte < kPanelCols * Reader::kSize; byte += 64) {
          __builtin_prefetch(source + kRowsAhead * from.row_stride + byte, 0, 2);
        }
        for (int64_t col = 0; col < kPanelCols; col += kFloatLanes) {
          hn::StoreU(Reader::Read(d, source + col * Reader::kSize), d, panel + col);
        }
      }
      for (; rest >= kFloatLanes;
           rest -= kFloatLanes, source += kFloatLanes * Reader::kSize, panel += kFloatLanes) {
        hn::StoreU(Reader::Read(d, source), d, panel);
      }
      if (rest == 0) continue;
      if (cols % kPanelCols < kFloatLanes) {
        hn::StoreU(Reader::ReadPart(source, rest), d, panel);
      } else {  // quicker: a vector that ends with the row overlaps the one before it
        const int64_t overlap = kFloatLanes - rest;
        hn::StoreU(hn::Zero(d), d, panel);
        hn::StoreU(Reader::Read(d, source - overlap * Reader::kSize), d, panel - overlap);
      }
    }
  }
};

template <class Reader>
struct PackDenseColumns {
  HWY_NOINLINE HWY_FLATTEN static void Run(const Panels& to, const Plane& from, int64_t rows, int64_t cols) {
    PackColumns<typename Reader::Unrounded>(
        to, from, rows, cols, [](FloatVec values) HWY_ATTR { return Reader::Rounded(Floats(), values); });
  }
};

}  // namespace

void Pack(const Panels& to, const Matrix& from, Rounding rounding, int64_t rows, int64_t cols) {
  if (from.HasDenseRows()) return WithFactorReader<PackDenseRows>(from.dtype, rounding, to, from, rows, cols);
  if (from.Transposed().HasDenseRows() && rows >= std::min<int64_t>(kFloatLanes, 8))
    return WithFactorReader<PackDenseColumns>(from.dtype, rounding, to, from, rows, cols);
  // Other layouts are first gathered into dense rows, a piece of a panel at a time.
  constexpr int64_t kPieceRows = 256;
  alignas(64) std::byte piece[kPieceRows * kPanelCols * sizeof(float)];
  const int64_t size = SizeOf(from.dtype);
  const bool is_ready = from.dtype == DType::kFloat32 && rounding == Rounding::kNone;
  for (int64_t col = 0; col < cols; col += kPanelCols) {
    const int64_t piece_cols = std::min(kPanelCols, cols - col);
    for (int64_t row = 0; row < rows; row += kPieceRows) {
      const int64_t piece_rows = std::min(kPieceRows, rows - row);
      float* panel = to.data + col / kPanelCols * to.panel_stride + row * to.row_stride;
      const bool is_final = is_ready && piece_cols % kFloatLanes == 0;
      const Plane gathered = is_final ? Plane{reinterpret_cast<std::byte*>(panel), to.row_stride * size, size}
                                      : Plane{piece, kPanelCols * size, size};
      kPlaneCopies[from.dtype](gathered, from.From(row, col), piece_rows, piece_cols);
      if (is_final) continue;
      WithFactorReader<PackDenseRows>(from.dtype, rounding, Panels{panel, to.row_stride, 0}, gathered,
                                      piece_rows, piece_cols);
    }
  }
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

// Products whose operands are in a near cache, or so small that setting up a block would outweigh its work.
#include <array>
#include <utility>

#include "compute/gemm/gemm_tile_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// From `row` on, as long as strips of kRows rows are due. Returns the row after the last.
template <int64_t kRows, int64_t kVectors>
int64_t MultiplyNear(const NearProduct& product, int64_t row, int64_t col, const Strips& out,
                     const Strips& addend) {
  for (; RowsOfStrip(product.rows - row) == kRows; row += kRows)
    Tile<FloatStep, kRows, kVectors>(product, product.a + row * product.a_row_stride)
        .FinishInStrips(out, addend, row, col);
  return row;
}

// It ends each row with zeros, up to a whole vector.
template <class Reader>
struct WidenSmall {
  static void Run(float* to, int64_t stride, const Plane from, int64_t rows, int64_t cols) {
    for (int64_t col = 0; col < cols; col += kFloatLanes) {
      const std::byte* source = from.data + col * Reader::kSize;
#pragma GCC unroll 4
      for (int64_t row = 0; row < rows; ++row, source += from.row_stride) {
        hn::StoreU(
            col + kFloatLanes <= cols ? Reader::Read(Floats(), source) : Reader::ReadPart(source, cols - col),
            Floats(), to + row * stride + col);
      }
    }
  }
};

// From `row` on, as long as strips of kRows rows are whole.
template <int64_t kRows>
HWY_INLINE void MultiplySmallRows(const NearProduct& product, const Epilogue& epilogue, int64_t& row) {
  const bool has_vectors = HasVectors(epilogue);
  for (; row + kRows <= product.rows; row += kRows)
    Tile<FloatStep, kRows, 1>(product, product.a + row * product.a_row_stride)
        .FinishColumns(epilogue, has_vectors, row, 0, product.cols);
}

HWY_INLINE void FetchSmall(const Batch& batch, int64_t index, int64_t size) {
  if (batch.first.data == nullptr || batch.stride != size) return;
  for (int64_t at = 0; at < size; at += kCacheLine) FetchAhead(batch.first.data, index * size + at);
}

}  // namespace

void MultiplyIntoStrips(const NearProduct& product, int64_t col, const Strips& out, const Strips& addend) {
  static constexpr auto kKernels = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return std::array{&MultiplyNear<kIndex / kTileVectors + 1, kIndex % kTileVectors + 1>...};
  }(std::make_index_sequence<kTileRows * kTileVectors>());
  for (int64_t row = 0; row < product.rows;) {
    const int64_t kernel =
        (RowsOfStrip(product.rows - row) - 1) * kTileVectors + product.cols / kFloatLanes - 1;
    row = kKernels[kernel](product, row, col, out, addend);
  }
}

void MultiplySmall(const SmallProducts& given, int64_t begin, int64_t end) {
  constexpr int64_t kBatchesAhead = 2;
  const auto [a, b, addend, out, options, rows, cols, depth] = given;
  alignas(64) float left[kMaxSmallSide * kMaxSmallSide];
  alignas(64) float right[kMaxSmallSide * kPanelCols];
  const bool widens_a = options.rounding != Rounding::kNone || !a.first.IsPlainFloat();
  NearProduct product = {
      left, widens_a ? kMaxSmallSide : a.first.row_stride / kFloatSize, 1, right, rows, cols, depth};
  const auto widen = [rounding = options.rounding](float* to, int64_t stride, const Matrix& from,
                                                   int64_t height, int64_t width) HWY_ATTR {
    if (!from.HasDenseRows()) return Pack({to, stride, kPanelCols}, from, rounding, height, width);
    WithFactorReader<WidenSmall>(from.dtype, rounding, to, stride, from, height, width);
  };
  for (int64_t batch = begin; batch < end; ++batch) {
    FetchSmall(a, batch + kBatchesAhead, rows * depth * SizeOf(a.first.dtype));
    FetchSmall(b, batch + kBatchesAhead, depth * cols * SizeOf(b.first.dtype));
    for (const Batch& each : {addend, out})
      FetchSmall(each, batch + kBatchesAhead, rows * cols * SizeOf(each.first.dtype));
    if (widens_a) {
      widen(left, kMaxSmallSide, a[batch], rows, depth);
    } else {
      product.a = reinterpret_cast<const float*>(a[batch].data);
    }
    widen(right, kPanelCols, b[batch], depth, cols);
    const Epilogue epilogue = {options.alpha, options.beta, addend[batch], out[batch]};
    int64_t row = 0;
    MultiplySmallRows<8>(product, epilogue, row);
    MultiplySmallRows<4>(product, epilogue, row);
    MultiplySmallRows<1>(product, epilogue, row);
  }
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

// With many rows the weights become the GEMM's panels, a block at a time. With few, as when a language model
// generates text, reading the weights is the whole cost, and they go straight into dot products.
#include "compute/gemm/quantized_product.h"

#include <algorithm>

#include "base/system/buffer.h"
#include "base/system/thread_pool.h"
#include "compute/core/kernels.h"
#include "compute/gemm/quantized_kernels.h"

namespace foothill::compute {
namespace {

constexpr int64_t kMaxDotRows = 7;

// Scales rows of one panel; `part` tells which weights they are.
void Rescale(float* panel, const QuantizedMatrix& weight, const Submatrix& part) {
  const GemmKernels& gemm = ActiveKernels().gemm;
  alignas(64) float scales[kMaxPanelCols];
  alignas(64) float offsets[kMaxPanelCols] = {};
  for (int64_t row = part.row, end = 0; row < part.row + part.rows; row = end) {
    const int64_t group = row / weight.group_size;
    end = std::min((group + 1) * weight.group_size, part.row + part.rows);
    gemm.pack({scales, 0, 0}, Matrix::Of(weight.scale).From(group, part.col), Rounding::kNone, 1, part.cols);
    if (weight.offset != nullptr)
      gemm.pack({offsets, 0, 0}, Matrix::Of(*weight.offset).From(group, part.col), Rounding::kNone, 1,
                part.cols);
    ActiveQuantizedKernels().rescale(panel + (row - part.row) * gemm.panel_cols, end - row, part.cols,
                                     offsets, scales);
  }
}

void MakeBlock(const Panels& to, const QuantizedMatrix& weight, const Submatrix& block) {
  constexpr int64_t kPieceRows = 128;
  const GemmKernels& gemm = ActiveKernels().gemm;
  const auto unpack = ActiveQuantizedKernels().unpack;
  const PackedLayout& layout = weight.layout;
  const bool by_columns = layout.row_stride == 1;
  alignas(64) float piece[kPieceRows * kMaxPanelCols];
  for (int64_t col = 0; col < block.cols; col += gemm.panel_cols) {
    for (int64_t row = 0; row < block.rows; row += kPieceRows) {
      const Submatrix part = {0, block.row + row, std::min(kPieceRows, block.rows - row), block.col + col,
                              std::min(gemm.panel_cols, block.cols - col)};
      const int64_t first = layout.first + part.row * layout.row_stride + part.col * layout.col_stride;
      float* panel = to.data + col / gemm.panel_cols * to.panel_stride + row * to.row_stride;
      if (by_columns) {
        for (int64_t line = 0; line < part.cols; ++line)
          unpack(piece + line * kPieceRows, weight.data, layout.bits, first + line * layout.col_stride, 1,
                 part.rows);
        gemm.pack({panel, to.row_stride, 0}, FloatMatrix(piece, kPieceRows).Transposed(), Rounding::kNone,
                  part.rows, part.cols);
      } else {
        for (int64_t line = 0; line < part.rows; ++line) {
          float* values = panel + line * to.row_stride;
          unpack(values, weight.data, layout.bits, first + line * layout.row_stride, layout.col_stride,
                 part.cols);
          std::fill(values + part.cols, values + gemm.panel_cols, 0.0F);
        }
      }
      Rescale(panel, weight, part);
    }
  }
}

bool SuitsDots(const View& x, const QuantizedMatrix& weight) {
  const PackedLayout& layout = weight.layout;
  const bool starts_on_bytes = layout.bits == 8 || (layout.first % 2 == 0 && layout.col_stride % 2 == 0);
  return x.layout.shape[0] <= kMaxDotRows && !x.layout.shape.IsEmpty() && layout.row_stride == 1 &&
         starts_on_bytes && weight.offset == nullptr && x.layout.shape[1] % kDotStep == 0 &&
         weight.group_size % kDotStep == 0;
}

// Into the order that QuantizedDots asks for.
void SeparateEvenAndOdd(float* values, int64_t count, int64_t lanes) {
  float pair[2 * kMaxLanes];
  for (float* end = values + count; values < end; values += 2 * lanes) {
    std::copy_n(values, 2 * lanes, pair);
    for (int64_t lane = 0; lane < lanes; ++lane) {
      values[lane] = pair[2 * lane];
      values[lanes + lane] = pair[2 * lane + 1];
    }
  }
}

void MultiplyByDots(const View& out, const View& x, const QuantizedMatrix& weight, const View* bias) {
  constexpr int64_t kPieceCols = 32;
  constexpr int64_t kTaskWeights = 128 * kKiB;
  const GemmKernels& gemm = ActiveKernels().gemm;
  const PackedLayout& layout = weight.layout;
  const int64_t rows = x.layout.shape[0];
  const int64_t depth = x.layout.shape[1];
  const Buffer buffer = AllocateBuffer(rows * depth * kFloatSize);
  auto* factors = reinterpret_cast<float*>(buffer.get());
  gemm.pack({factors, depth, gemm.panel_cols}, Matrix::Of(x), Rounding::kNone, rows, depth);
  if (layout.bits == 4) SeparateEvenAndOdd(factors, rows * depth, gemm.lanes);
  const Epilogue epilogue = {1, 1, bias != nullptr ? Matrix::Of(*bias) : Matrix{}, Matrix::Of(out)};
  const int64_t per_byte = 8 / layout.bits;
  ParallelFor(
      out.layout.shape[1], RoundUp(CeilDiv(kTaskWeights, depth), kPieceCols),
      [&](int64_t begin, int64_t end) {
        float sums[kMaxDotRows * kPieceCols];
        for (int64_t col = begin; col < end; col += kPieceCols) {
          const int64_t cols = std::min(kPieceCols, end - col);
          for (int64_t row = 0; row < rows; ++row) {
            ActiveQuantizedKernels().dots(
                {factors + row * depth, weight.data + (layout.first + col * layout.col_stride) / per_byte,
                 layout.bits, layout.col_stride / per_byte, Matrix::Of(weight.scale).From(0, col),
                 weight.group_size, depth, cols, sums + row * kPieceCols});
          }
          gemm.finish(sums, kPieceCols, rows, cols, epilogue.From(0, col));
        }
      });
}

}  // namespace

void QuantizedProduct(const View& out, const View& x, const QuantizedMatrix& weight, const View* bias) {
  if (SuitsDots(x, weight)) return MultiplyByDots(out, x, weight, bias);
  Gemm(out, x, [&](const Panels& to, const Submatrix& block) { MakeBlock(to, weight, block); }, bias,
       {.beta = 1});
}

}  // namespace foothill::compute

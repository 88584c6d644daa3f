// Passes the register tile over a block of a product.
#include <algorithm>
#include <array>
#include <utility>

#include "base/util/integer.h"
#include "compute/gemm/gemm_tile_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// Multiplies kRows rows from `row` on with the panels that hold the columns from `begin` to `end`.
template <class Step, int64_t kRows, int64_t kVectors>
void MultiplyStrip(const BlockProduct& product, const Epilogue& epilogue, int64_t row, int64_t begin,
                   int64_t end) {
  const bool has_vectors = HasVectors(epilogue);
  const float* a = product.a + row * product.a_row_stride;
  const bool packs_b = row == 0 && product.unpacked_b.data != nullptr;
  float* b = product.b.data + begin / kPanelCols * product.b.panel_stride;
  const int64_t a_step = CeilDiv(product.cols, kPanelCols) * kCacheLine;
  for (int64_t col = begin; col < end; col += kPanelCols, b += product.b.panel_stride) {
    const bool ends_strip = col + kPanelCols >= product.cols;
    const Fetches<kVectors> fetches = {.epilogue = epilogue,
                                       .row = ends_strip ? row + kRows : row,
                                       .col = ends_strip ? 0 : col + kPanelCols,
                                       .a = product.next_a,
                                       .a_row = row,
                                       .first_a_byte = col / kPanelCols * kCacheLine,
                                       .a_step = a_step};
    Tile<Step, kRows, kVectors> tile(product, a, b, packs_b ? product.unpacked_b.data + col : nullptr,
                                     fetches);
    tile.FinishColumns(epilogue, has_vectors, row, col, end);
  }
}

using StripKernel = void (*)(const BlockProduct&, const Epilogue&, int64_t, int64_t, int64_t);

template <class Step>
constexpr auto kStripKernels = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array<StripKernel, sizeof...(kIndex)>{
      &MultiplyStrip<Step, kIndex / kTileVectors + 1, kIndex % kTileVectors + 1>...};
}(std::make_index_sequence<kTileRows * kTileVectors>());

template <class Step>
void MultiplyBlock(const BlockProduct& product, const Epilogue& epilogue) {
  const int64_t whole_cols = RoundDown(product.cols, kPanelCols);
  const int64_t last_vectors = CeilDiv(product.cols - whole_cols, kFloatLanes);
  for (int64_t row = 0, rows = 0; row < product.rows; row += rows) {
    rows = RowsOfStrip(product.rows - row);
    const StripKernel* kernels = &kStripKernels<Step>[(rows - 1) * kTileVectors];
    if (whole_cols > 0) kernels[kTileVectors - 1](product, epilogue, row, 0, whole_cols);
    if (last_vectors > 0) kernels[last_vectors - 1](product, epilogue, row, whole_cols, product.cols);
  }
}

#if FOOTHILL_HAS_PAIRS
struct PairStep {
  // The intrinsic would need every function around it compiled for one more instruction set.
  HWY_INLINE static FloatVec MulAdd(FloatVec a, FloatVec b, FloatVec sum) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
  }
};

constexpr PairKernels kPairKernels = {&PackPairsOfA, &PackPairsOfB, &MultiplyBlock<PairStep>};
constexpr const PairKernels* kPairs = &kPairKernels;
#else
constexpr const PairKernels* kPairs = nullptr;
#endif

}  // namespace

constinit const GemmKernels kGemmKernels = {
    kFloatLanes,         kPanelCols,     kBlockDepth,   &Pack,       &MultiplyBlock<FloatStep>,
    &MultiplyIntoStrips, &MultiplySmall, &MultiplyThin, &FinishSums, kPairs};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

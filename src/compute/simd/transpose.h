// Transposes a square of 32-bit values in registers.
#pragma once

#include "compute/simd/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

// Every loop over it must be unrolled, or it would go to memory.
using Square = hn::Vec<hn::ScalableTag<float>>[kLanes<float>];

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE void Transpose(Square& /*square*/) {}

#else

// Transposes each 4 x 4 part of four vectors where it lies.
template <class V>
HWY_INLINE void TransposeWithinBlocks(V* rows) {
  const hn::DFromV<V> d;
#pragma GCC unroll 2
  for (int round = 0; round < 2; ++round) {
    const V mixed[] = {hn::InterleaveLower(d, rows[0], rows[2]), hn::InterleaveUpper(d, rows[0], rows[2]),
                       hn::InterleaveLower(d, rows[1], rows[3]), hn::InterleaveUpper(d, rows[1], rows[3])};
#pragma GCC unroll 4
    for (int row = 0; row < 4; ++row) rows[row] = mixed[row];
  }
}

// Transposes the blocks of 16 bytes in the vectors that are a multiple of four after `rows`.
template <class V>
HWY_INLINE void TransposeBlocks([[maybe_unused]] V* rows) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
#pragma GCC unroll 2
  for (int round = 0; round < 2; ++round) {
    const V mixed[] = {{_mm512_maskz_shuffle_f32x4(0xFFFF, rows[0].raw, rows[4].raw, 0x88)},
                       {_mm512_maskz_shuffle_f32x4(0xFFFF, rows[8].raw, rows[12].raw, 0x88)},
                       {_mm512_maskz_shuffle_f32x4(0xFFFF, rows[0].raw, rows[4].raw, 0xDD)},
                       {_mm512_maskz_shuffle_f32x4(0xFFFF, rows[8].raw, rows[12].raw, 0xDD)}};
#pragma GCC unroll 4
    for (int64_t row = 0; row < 4; ++row) rows[4 * row] = mixed[row];
  }
#else
  if constexpr (sizeof(V) == 32) {
    const V lower = hn::ConcatLowerLower(hn::DFromV<V>(), rows[4], rows[0]);
    rows[4] = hn::ConcatUpperUpper(hn::DFromV<V>(), rows[4], rows[0]);
    rows[0] = lower;
  }
#endif
}

HWY_INLINE void Transpose(Square& square) {
#pragma GCC unroll 4
  for (int64_t row = 0; row < kLanes<float>; row += 4) TransposeWithinBlocks(square + row);
#pragma GCC unroll 4
  for (int64_t row = 0; row < 4; ++row) TransposeBlocks(square + row);
}

#endif

// Calls store(row, vector) for the first `rows` rows of the square whose column `col` is load(col).
template <class Load, class Store>
HWY_INLINE void TransposeSquare(int64_t rows, const Load& load, const Store& store) {
  Square square;
#pragma GCC unroll 16
  for (int64_t col = 0; col < kLanes<float>; ++col) square[col] = load(col);
  Transpose(square);
#pragma GCC unroll 16
  for (int64_t row = 0; row < kLanes<float>; ++row) {
    if (row < rows) store(row, square[row]);
  }
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

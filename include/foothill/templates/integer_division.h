// Exact division of int32 on the vector unit, which divides only floats. Pure Ascend C, for Atlas A2.
#pragma once

#include "kernel_operator.h"

namespace foothill {
namespace detail {

inline constexpr uint32_t kDivisionTiles = 7;
// Of 32 bits. A gap of so many keeps neighbours in different bank groups.
inline constexpr uint32_t kLanes = 64;

// Each instruction needs the one before it.
#define FOOTHILL_THEN(instruction) AscendC::PipeBarrier<PIPE_V>(), instruction

__aicore__ inline void MinusSignOf(const AscendC::LocalTensor<int32_t>& out,
                                   const AscendC::LocalTensor<int32_t>& value, uint32_t count) {
  FOOTHILL_THEN(Maxs(out, value, -1, count));
  FOOTHILL_THEN(Mins(out, out, 1, count));
  FOOTHILL_THEN(Muls(out, out, -1, count));
}

// It works on minus the magnitudes, which every int32 has. The tiles of `scratch` are `pitch` elements apart.
__aicore__ inline void DividePart(const AscendC::LocalTensor<int32_t>& out,
                                  const AscendC::LocalTensor<int32_t>& a,
                                  const AscendC::LocalTensor<int32_t>& b,
                                  const AscendC::LocalTensor<int32_t>& scratch, uint32_t pitch,
                                  uint32_t count) {
  using AscendC::RoundMode;
  const AscendC::LocalTensor<float> rounded_divisor = scratch.ReinterpretCast<float>();
  const AscendC::LocalTensor<int32_t> sign = scratch[pitch];
  const AscendC::LocalTensor<int32_t> quotient = scratch[2 * pitch];
  const AscendC::LocalTensor<int32_t> divisor = scratch[3 * pitch];
  const AscendC::LocalTensor<int32_t> step = scratch[4 * pitch];
  const AscendC::LocalTensor<float> ratio = rounded_divisor[5 * pitch];
  const AscendC::LocalTensor<int32_t> rest = scratch[6 * pitch];
  MinusSignOf(sign, a, count);
  MinusSignOf(step, b, count);
  FOOTHILL_THEN(Mul(rest, a, sign, count));
  FOOTHILL_THEN(Mul(divisor, b, step, count));
  FOOTHILL_THEN(Mul(sign, sign, step, count));
  FOOTHILL_THEN(Mins(divisor, divisor, -1, count));
  FOOTHILL_THEN(Cast(rounded_divisor, divisor, RoundMode::CAST_RINT, count));
  // This outweighs all rounding, so each guess is too low: the first by up to 4,096, and the second by up
  // to 1.
  FOOTHILL_THEN(Muls(rounded_divisor, rounded_divisor, 1.0F + 1.0F / (1 << 20), count));
  FOOTHILL_THEN(Duplicate(quotient, 1, count));
  for (uint32_t guess = 0; guess < 2; ++guess) {
    FOOTHILL_THEN(Cast(ratio, rest, RoundMode::CAST_RINT, count));
    FOOTHILL_THEN(Div(ratio, ratio, rounded_divisor, count));
    FOOTHILL_THEN(Cast(step, ratio, RoundMode::CAST_TRUNC, count));
    FOOTHILL_THEN(Add(quotient, quotient, step, count));
    FOOTHILL_THEN(Mul(step, step, divisor, count));
    FOOTHILL_THEN(Sub(rest, rest, step, count));
  }
  // The 1 that it started with goes again, unless the divisor fits once more.
  FOOTHILL_THEN(Sub(divisor, divisor, rest, count));
  FOOTHILL_THEN(ShiftRight(divisor, divisor, 31, count));
  FOOTHILL_THEN(Add(quotient, quotient, divisor, count));
  FOOTHILL_THEN(Mul(out, quotient, sign, count));
}

#undef FOOTHILL_THEN

}  // namespace detail

// out = a / b, truncated, and 0 where b is 0. It uses what the kernel's TPipe has left of the Unified Buffer.
// With less than about 6 KiB of that, the scalar unit does the work.
__aicore__ inline void DivideIntegers(const AscendC::LocalTensor<int32_t>& out,
                                      const AscendC::LocalTensor<int32_t>& a,
                                      const AscendC::LocalTensor<int32_t>& b, uint32_t count) {
  using detail::kLanes;
  AscendC::LocalTensor<int32_t> scratch;
  const bool has_scratch =
      GetTPipePtr() != nullptr && AscendC::PopStackBuffer<int32_t, AscendC::TPosition::LCM>(scratch);
  const uint32_t room = has_scratch ? scratch.GetSize() / detail::kDivisionTiles : 0;
  if (room >= 3 * kLanes) {
    const uint32_t length = (room - kLanes) / (2 * kLanes) * 2 * kLanes;
    for (uint32_t start = 0; start < count; start += length)
      detail::DividePart(out[start], a[start], b[start], scratch[kLanes], length + kLanes,
                         count - start < length ? count - start : length);
    return;
  }
  AscendC::PipeBarrier<PIPE_ALL>();
  for (uint32_t index = 0; index < count; ++index) {
    const int64_t divisor = b.GetValue(index);
    out.SetValue(index, static_cast<int32_t>(divisor == 0 ? 0 : a.GetValue(index) / divisor));
  }
  AscendC::PipeBarrier<PIPE_ALL>();
}

}  // namespace foothill

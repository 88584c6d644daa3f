// Loops from the float formats of one byte to float.
#pragma once

#include <array>
#include <bit>

#include "compute/simd/loop_builder.h"
#include "foothill/float_formats.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

template <class Format>
constexpr auto kValuesOf = [] {
  std::array<float, 256> values{};
  for (uint32_t bits = 0; bits < values.size(); ++bits) values[bits] = Format::Decode(bits);
  return values;
}();

template <class D>
HWY_INLINE hn::Vec<D> LoadBytes(D d, const uint8_t* bytes) {
  return hn::PromoteTo(d, hn::LoadU(hn::Rebind<uint8_t, D>(), bytes));
}

// One byte of the float for each code without a sign.
template <class Format, int kByte>
alignas(16) constexpr auto kBytesOf = [] {
  std::array<uint8_t, 128> bytes{};
  for (size_t code = 0; code < bytes.size(); ++code) {
    bytes[code] = std::bit_cast<uint32_t>(kValuesOf<Format>[code]) >> 8 * kByte;
  }
  return bytes;
}();

// HiFloat8 is too irregular for arithmetic. Only the upper two bytes of its floats are ever set, and each is
// looked up by shuffles, 16 codes at a time.
template <class Format>
HWY_INLINE void DecodeByShuffles(float (&values)[kLoopBlock], const uint8_t (&bits)[kLoopBlock]) {
  const hn::CappedTag<typename Format::Bits, kLoopBlock> d;
  const auto codes = hn::LoadU(d, bits);
  const auto rows = hn::And(codes, hn::Set(d, 0x70));
  const auto columns = hn::And(codes, hn::Set(d, 0x0F));
  auto low = hn::Zero(d);
  auto high = hn::Zero(d);
#pragma GCC unroll 8
  for (uint8_t row = 0; row < 128; row += 16) {
    const auto in_row = hn::Eq(rows, hn::Set(d, row));
    low = hn::IfThenElse(in_row, hn::TableLookupBytes(hn::LoadDup128(d, &kBytesOf<Format, 2>[row]), columns),
                         low);
    high = hn::IfThenElse(in_row, hn::TableLookupBytes(hn::LoadDup128(d, &kBytesOf<Format, 3>[row]), columns),
                          high);
  }
  const auto nans = hn::VecFromMask(d, hn::Eq(codes, hn::Set(d, Format::kNaN)));
  uint8_t lows[kLoopBlock];
  uint8_t highs[kLoopBlock];
  hn::StoreU(hn::Or(low, nans), d, lows);
  hn::StoreU(hn::Or(hn::Or(high, nans), hn::And(codes, hn::Set(d, 0x80))), d, highs);
  const hn::ScalableTag<uint32_t> d32;
  for (int64_t at = 0; at < kLoopBlock; at += kLanes<float>) {
    const auto wide =
        hn::Or(hn::ShiftLeft<24>(LoadBytes(d32, highs + at)), hn::ShiftLeft<16>(LoadBytes(d32, lows + at)));
    hn::StoreU(hn::BitCast(hn::ScalableTag<float>(), wide), hn::ScalableTag<float>(), values + at);
  }
}

// A table is the quickest with narrow vectors only. Gathers are slower than either way.
template <class Format>
HWY_INLINE void DecodeBlock(float (&values)[kLoopBlock], const uint8_t (&bits)[kLoopBlock]) {
  if constexpr (kLanes<float> < 8) {
    for (int64_t at = 0; at < kLoopBlock; ++at) values[at] = kValuesOf<Format>[bits[at]];
  } else if constexpr (std::is_same_v<Format, formats::HiFloat8>) {
    DecodeByShuffles<Format>(values, bits);
  } else {
    // Widened first, or the compiler would compare bytes and then have to widen every mask.
    const hn::ScalableTag<uint32_t> d;
    uint32_t wide[kLoopBlock];
    for (int64_t at = 0; at < kLoopBlock; at += kLanes<uint32_t>) {
      hn::StoreU(LoadBytes(d, bits + at), d, wide + at);
    }
    for (int64_t at = 0; at < kLoopBlock; ++at) values[at] = Format::Decode(wide[at]);
  }
}

template <class Format>
constexpr Loop kDecodeLoop = {
    &BlockByBlock<float, uint8_t, DecodeBlock<Format>>, 1, DType::kFloat32, {DType::kUInt8}};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

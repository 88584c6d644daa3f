// The bit layouts of the narrow float types. No conversion here depends on the floating-point mode.
//
// A format has Encode(double), which rounds once, and Decode(bits), which is exact. Decode has no branches,
// so that a compiler can vectorise a loop over it. The constants are for std::numeric_limits.
#pragma once

#include <stdint.h>

#include <limits>
#include <type_traits>

#include "compiler.h"

namespace foothill::formats {

inline constexpr uint32_t kFloatInfinity = 0x7F800000;
inline constexpr uint32_t kFloatNaN = 0x7FC00000;

constexpr uint32_t Select(bool condition, uint32_t yes, uint32_t no) {
  return no ^ ((yes ^ no) & -static_cast<uint32_t>(condition));
}

// For the exponents of normal doubles.
constexpr double PowerOfTwo(int exponent) {
  return FOOTHILL_BIT_CAST(double, static_cast<uint64_t>(exponent + 1023) << 52);
}

// The fields of a double.
struct Fields {
  static constexpr int kFractionBits = 52;
  static constexpr uint64_t kHiddenBit = uint64_t{1} << kFractionBits;

  constexpr explicit Fields(double value)
      : negative(FOOTHILL_BIT_CAST(uint64_t, value) >> 63 != 0),
        magnitude(FOOTHILL_BIT_CAST(uint64_t, value) << 1 >> 1) {}

  constexpr bool IsNaN() const { return magnitude > 0x7FF * kHiddenBit; }
  constexpr int Exponent() const { return static_cast<int>(magnitude >> kFractionBits) - 1023; }
  constexpr uint64_t Fraction() const { return magnitude & (kHiddenBit - 1); }

  // After this, the exponent and the first `kept` bits of the fraction are rounded, with ties away from zero.
  constexpr void AddHalfUnit(int kept) { magnitude += kHiddenBit >> (kept + 1); }

  bool negative;
  uint64_t magnitude;
};

// `value` as a double that rounds to any narrow format as `value` itself would. Where bits are lost, the last
// kept one is set ("round to odd"), so that the result cannot pass for a tie.
template <class T>
constexpr double StickyDouble(T value) {
  if constexpr (std::is_same_v<T, float>) {
    // The conversion instruction would drop a subnormal in a program built with -ffast-math.
    const auto bits = FOOTHILL_BIT_CAST(uint32_t, value);
    if ((bits & kFloatInfinity) != 0) return static_cast<double>(value);
    const double magnitude = (bits & 0x7FFFFF) * PowerOfTwo(-149);
    return FOOTHILL_BIT_CAST(double, FOOTHILL_BIT_CAST(uint64_t, magnitude) | uint64_t{bits >> 31} << 63);
  } else if constexpr (std::numeric_limits<T>::digits <= 53) {
    return static_cast<double>(value);
  } else if constexpr (std::is_integral_v<T>) {
    using Unsigned = std::make_unsigned_t<T>;
    const bool negative = static_cast<double>(value) < 0;
    Unsigned digits = negative ? -static_cast<Unsigned>(value) : static_cast<Unsigned>(value);
    double scale = negative ? -1 : 1;
    for (; digits >> 53 != 0; scale *= 2048) digits = digits >> 11 | Unsigned{(digits & 2047) != 0};
    return static_cast<double>(digits) * scale;
  } else {
    const auto near = static_cast<double>(value);
    const auto bits = FOOTHILL_BIT_CAST(uint64_t, near);
    if (!(near < value || near > value)) return near;
    const bool overshot = (near > value) == (value > 0);
    return FOOTHILL_BIT_CAST(double, (bits - uint64_t{overshot}) | 1);
  }
}

// What a format spends its last codes on, which decides what a value too large for it becomes.
enum class Specials : uint8_t {
  kIeee,     // infinity and NaN; too large is infinite
  kNaNOnly,  // too large is NaN
  kNone,     // too large saturates, and NaN becomes zero
};

// Sign, biased exponent and mantissa, with subnormals, in the low bits. Ties round to even.
template <int kExponentBits, int kMantissa, Specials kSpecials>
struct Binary {
  static constexpr int kMantissaBits = kMantissa;
  static constexpr int kSignShift = kExponentBits + kMantissaBits;
  using Bits = std::conditional_t<(kSignShift < 8), uint8_t, uint16_t>;

  static constexpr bool kIsSigned = true;
  static constexpr bool kHasSubnormals = true;
  static constexpr bool kHasInfinity = kSpecials == Specials::kIeee;
  static constexpr bool kHasNaN = kSpecials != Specials::kNone;
  static constexpr int kBias = kExponentBits == 1 ? 1 : (1 << (kExponentBits - 1)) - 1;
  static constexpr int kMinExponent = 1 - kBias;
  static constexpr uint32_t kUnit = 1U << kMantissaBits;
  static constexpr uint32_t kAllOnes = (1U << kSignShift) - 1;
  static constexpr uint32_t kLargest = kAllOnes - (kHasInfinity ? kUnit : kHasNaN ? 1 : 0);
  static constexpr uint32_t kOverflow = kHasNaN ? kLargest + 1 : kLargest;
  static constexpr uint32_t kNaN = kHasInfinity ? kOverflow + kUnit / 2 : kHasNaN ? kOverflow : 0;

  static constexpr Bits Encode(double value) {
    const Fields wide(value);
    return static_cast<Bits>(uint32_t{wide.negative} << kSignShift | (wide.IsNaN() ? kNaN : Round(wide)));
  }

  static constexpr float Decode(uint32_t bits) {
    constexpr int kShift = 23 - kMantissaBits;
    const uint32_t magnitude = bits & kAllOnes;
    uint32_t wide = (magnitude << kShift) + (uint32_t{127 - kBias} << 23);
    if constexpr (kBias != 127) {
      constexpr auto kStep = static_cast<float>(PowerOfTwo(kMinExponent - kMantissaBits));
      const float subnormal = static_cast<float>(static_cast<int32_t>(magnitude)) * kStep;
      wide = Select(magnitude < kUnit, FOOTHILL_BIT_CAST(uint32_t, subnormal), wide);
      if constexpr (kHasNaN) wide |= Select(magnitude > kLargest, kFloatInfinity, 0);
    }
    return FOOTHILL_BIT_CAST(float, wide | bits >> kSignShift << 31);
  }

 private:
  static constexpr uint32_t Round(Fields wide) {
    const int exponent = wide.Exponent() < kMinExponent ? kMinExponent : wide.Exponent();
    const int dropped = Fields::kFractionBits - kMantissaBits + exponent - wide.Exponent();
    if (dropped > Fields::kFractionBits + 1) return 0;
    const uint64_t digits = Fields::kHiddenBit | wide.Fraction();
    const uint64_t kept = (digits + (uint64_t{1} << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
    const auto code = static_cast<uint32_t>(exponent - kMinExponent) * kUnit + static_cast<uint32_t>(kept);
    return code > kLargest ? kOverflow : code;
  }
};

using Float16 = Binary<5, 10, Specials::kIeee>;
using BFloat16 = Binary<8, 7, Specials::kIeee>;
using Float8E5M2 = Binary<5, 2, Specials::kIeee>;
using Float8E4M3FN = Binary<4, 3, Specials::kNaNOnly>;
using Float6E3M2 = Binary<3, 2, Specials::kNone>;
using Float6E2M3 = Binary<2, 3, Specials::kNone>;
using Float4E2M1 = Binary<2, 1, Specials::kNone>;
using Float4E1M2 = Binary<1, 2, Specials::kNone>;

// One element, without the scales that it shares with its block.
struct HiFloat4 : Float4E1M2 {};

// 2^(bits - 127). Ties round up. Zero, negative values and those too large become NaN.
struct Float8E8M0 {
  using Bits = uint8_t;

  static constexpr bool kIsSigned = false;
  static constexpr bool kHasSubnormals = false;
  static constexpr bool kHasInfinity = false;
  static constexpr bool kHasNaN = true;
  static constexpr int kMantissaBits = 0;
  static constexpr int kMinExponent = -127;
  static constexpr Bits kLargest = 0xFE;
  static constexpr Bits kNaN = 0xFF;

  static constexpr Bits Encode(double value) {
    Fields wide(value);
    if (wide.negative || wide.magnitude == 0) return kNaN;
    wide.AddHalfUnit(0);
    const int code = wide.Exponent() - kMinExponent;
    return code > kLargest ? kNaN : static_cast<Bits>(code < 0 ? 0 : code);
  }

  static constexpr float Decode(uint32_t bits) {
    // The first fraction bit makes a subnormal of the lowest code and a NaN of the highest.
    return FOOTHILL_BIT_CAST(float, bits << 23 | Select((bits == 0) | (bits == kNaN), 1 << 22, 0));
  }
};

// A sign, a prefix, the exponent (its sign, then its magnitude below a hidden 1) and the mantissa:
//
//   s 11 seee m    |exponent| 8 to 15      s 001 s mmm    |exponent| 1
//   s 10 see mm    |exponent| 4 to 7       s 0001 mmm     exponent 0
//   s 01 se mmm    |exponent| 2 to 3       s 0000 mmm     2^(mmm - 23), or zero
//
// Negative zero's code is NaN, and that of 1.5 * 2^15 is infinity. Ties round away from zero.
struct HiFloat8 {
  using Bits = uint8_t;

  static constexpr bool kIsSigned = true;
  static constexpr bool kHasSubnormals = true;
  static constexpr bool kHasInfinity = true;
  static constexpr bool kHasNaN = true;
  static constexpr int kMantissaBits = 3;  // at most
  static constexpr int kMinExponent = -15;
  static constexpr Bits kLargest = 0x6E;
  static constexpr Bits kInfinity = 0x6F;
  static constexpr Bits kNaN = 0x80;

  static constexpr Bits Encode(double value) {
    const Fields wide(value);
    if (wide.IsNaN()) return kNaN;
    if (wide.Exponent() < -23) return 0;
    return static_cast<Bits>(int{wide.negative} << 7 | Round(wide));
  }

  static constexpr float Decode(uint32_t bits) {
    const uint32_t code = bits & 0x7FU;
    const uint32_t low = bits & 0xFU;
    // The exponent's magnitude and the mantissa, where a float has them.
    uint32_t fields = Select(code < 0x20, (code & 0x10) << 19 | (code & 7) << 20, (low + 16) << 20);
    fields = Select(code < 0x40, fields, Select(code < 0x60, (low + 16) << 21, (low + 16) << 22));
    const bool is_below_one = (code & Select(code < 0x20, code << 1, code) & 0x10) != 0;
    uint32_t wide = (127U << 23) + fields - Select(is_below_one, 2 * (fields & kFloatInfinity), 0);
    wide = Select(code < 8, (code + 127 - 23) << 23, wide);
    wide = Select(code == kInfinity, kFloatInfinity, wide) | bits >> 7 << 31;
    return FOOTHILL_BIT_CAST(float, Select(code == 0, Select(bits == kNaN, kFloatNaN, 0), wide));
  }

 private:
  static constexpr int MantissaBitsAt(int exponent) {
    const int size = exponent < 0 ? -exponent : exponent;
    return size < 4 ? 3 : size < 8 ? 2 : size < 16 ? 1 : 0;
  }

  static constexpr int Round(Fields wide) {
    if (wide.Exponent() == -23) return 1;
    const int kept = MantissaBitsAt(wide.Exponent());
    wide.AddHalfUnit(kept);
    const int exponent = wide.Exponent();
    if (exponent > 15) return kInfinity;
    if (exponent < kMinExponent) return exponent + 23;
    // After a carry the format may have more mantissa bits than were kept. They are all zero.
    const auto mantissa = static_cast<int>(wide.Fraction() >> (Fields::kFractionBits - kept));
    const int size = exponent < 0 ? -exponent : exponent;
    if (size < 2) return (exponent == 0 ? 0x08 : exponent == 1 ? 0x10 : 0x18) | mantissa;
    const int width = MantissaBitsAt(exponent);
    return (4 - width) << 5 | int{exponent < 0} << 4 | (size << width & 0xF) | mantissa;
  }
};

}  // namespace foothill::formats

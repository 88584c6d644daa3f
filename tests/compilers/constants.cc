// Compiles only if bit casts in constant expressions give the bits of IEEE 754.
#include <cstdint>
#include <limits>

#include "foothill/half_bits.h"

template <class Float, class Bits>
constexpr bool Same(Float value, Bits bits) {
  return FOOTHILL_BIT_CAST(Bits, value) == bits &&
         FOOTHILL_BIT_CAST(Bits, FOOTHILL_BIT_CAST(Float, bits)) == bits;
}

using Single = std::numeric_limits<float>;
using Double = std::numeric_limits<double>;
static_assert(Same(0.0F, 0U) && Same(-0.0F, 0x80000000U) && Same(1.0F, 0x3F800000U) &&
              Same(-0.1F, 0xBDCCCCCDU));
static_assert(Same(Single::denorm_min(), 1U) && Same(Single::min() - Single::denorm_min(), 0x7FFFFFU));
static_assert(Same(Single::min(), 0x800000U) && Same(Single::max(), 0x7F7FFFFFU));
static_assert(Same(-Single::infinity(), 0xFF800000U) && Same(Single::quiet_NaN(), 0x7FC00000U));
static_assert(Same(-0.1, 0xBFB999999999999AUL) && Same(Double::denorm_min(), 1UL));
static_assert(Same(Double::max(), 0x7FEFFFFFFFFFFFFFUL) && Same(Double::infinity(), 0x7FF0000000000000UL));

constexpr bool HalvesComeBack() {
  for (uint16_t bits = 0; bits <= 0x7C00; bits += 31) {
    if (foothill::Float16BitsOf(foothill::FloatOfFloat16(bits)) != bits) return false;
    if (foothill::BFloat16BitsOf(foothill::FloatOfBFloat16(bits)) != bits) return false;
  }
  return true;
}
static_assert(HalvesComeBack());

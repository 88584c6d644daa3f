// Conversions between float and the bits of the 16-bit float formats. Narrowing rounds to nearest even and
// keeps a NaN a NaN. None depends on the floating-point mode.
#pragma once

#include <stdint.h>

#include "compiler.h"

namespace foothill {

constexpr uint16_t Float16BitsOf(float value) {
  const auto wide = FOOTHILL_BIT_CAST(uint32_t, value);
  const uint32_t sign = (wide >> 16) & 0x8000;
  const uint32_t magnitude = wide & 0x7FFFFFFF;
  if (magnitude > 0x7F800000) return static_cast<uint16_t>(sign | 0x7E00 | ((magnitude >> 13) & 0x3FF));
  if (magnitude >= 0x47800000) return static_cast<uint16_t>(sign | 0x7C00);
  if (magnitude < 0x33000000) return static_cast<uint16_t>(sign);
  const bool normal = magnitude >= 0x38800000;
  const uint32_t digits = normal ? magnitude - 0x38000000 : (magnitude & 0x7FFFFF) | 0x800000;
  const uint32_t dropped = normal ? 13 : 126 - (magnitude >> 23);
  return static_cast<uint16_t>(sign |
                               ((digits + (1U << (dropped - 1)) - 1 + ((digits >> dropped) & 1)) >> dropped));
}

constexpr float FloatOfFloat16(uint16_t bits) {
  const uint32_t sign = static_cast<uint32_t>(bits & 0x8000) << 16;
  const uint32_t magnitude = bits & 0x7FFFU;
  if (magnitude < 0x400) {
    return FOOTHILL_BIT_CAST(float,
                             sign | FOOTHILL_BIT_CAST(uint32_t, static_cast<float>(magnitude) / 16777216.0F));
  }
  return FOOTHILL_BIT_CAST(float,
                           sign | ((magnitude << 13) + (magnitude >= 0x7C00 ? 0x70000000 : 0x38000000)));
}

constexpr uint16_t BFloat16BitsOf(float value) {
  const auto wide = FOOTHILL_BIT_CAST(uint32_t, value);
  if ((wide & 0x7FFFFFFF) > 0x7F800000) return static_cast<uint16_t>((wide >> 16) | 0x40);
  return static_cast<uint16_t>((wide + 0x7FFF + ((wide >> 16) & 1)) >> 16);
}

constexpr float FloatOfBFloat16(uint16_t bits) {
  return FOOTHILL_BIT_CAST(float, static_cast<uint32_t>(bits) << 16);
}

}  // namespace foothill

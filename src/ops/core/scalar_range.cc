#include "ops/core/scalar_range.h"

#include <cmath>
#include <string>

namespace foothill {
namespace {

struct Ends {
  int64_t lowest;
  uint64_t highest;
};

Ends EndsOf(DType dtype) {
  const uint64_t ones = UINT64_MAX >> (64 - 8 * SizeOf(dtype));
  if (dtype == DType::kUInt8 || kWideUnsignedTypes.Has(dtype)) return {0, ones};
  return {-static_cast<int64_t>(ones / 2) - 1, ones / 2};
}

std::string ValueText(const Scalar& value) {
  if (KindOf(value.dtype()) > NumberKind::kInteger) return ToText(value.As<double>());
  return value.As<double>() < 0 ? ToText(value.As<int64_t>()) : ToText(value.As<uint64_t>());
}

}  // namespace

Range RangeOf(const Scalar& value, DType dtype) {
  if (KindOf(dtype) != NumberKind::kInteger) return Range::kWithin;
  const auto real = value.As<double>();
  if (std::isnan(real)) return Range::kNotANumber;
  // Floats saturate into 64 bits, so those beyond are told apart first.
  const bool is_float = KindOf(value.dtype()) > NumberKind::kInteger;
  if (real < 0)
    return real < -0x1p63 || value.As<int64_t>() < EndsOf(dtype).lowest ? Range::kBelow : Range::kWithin;
  return (is_float && real >= 0x1p64) || value.As<uint64_t>() > EndsOf(dtype).highest ? Range::kAbove
                                                                                      : Range::kWithin;
}

const Scalar& InRange(const ScalarArgument& value, DType dtype) {
  if (RangeOf(value, dtype) != Range::kWithin) {
    Refuse("{} is {}, which is outside the range of {}, {} to {}", value.name, ValueText(value), dtype,
           EndsOf(dtype).lowest, EndsOf(dtype).highest);
  }
  return value;
}

Scalar FillValue(const ScalarArgument& value, DType dtype) {
  if (KindOf(value.dtype()) != NumberKind::kInteger) return value.To(dtype);
  const bool counts_from_the_top = RangeOf(value, dtype) == Range::kBelow && EndsOf(dtype).lowest == 0 &&
                                   0 - value.As<uint64_t>() <= EndsOf(dtype).highest;
  return (counts_from_the_top ? value : InRange(value, dtype)).To(dtype);
}

}  // namespace foothill

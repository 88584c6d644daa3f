#include "support/reference.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace test {
namespace {

constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
constexpr Real kNaN = std::numeric_limits<Real>::quiet_NaN();

bool IsSigned(aclDataType dtype) {
  return dtype == ACL_INT8 || dtype == ACL_INT16 || dtype == ACL_INT32 || dtype == ACL_INT64;
}

aclDataType PartOf(aclDataType complex) { return complex == ACL_COMPLEX64 ? ACL_FLOAT : ACL_DOUBLE; }

template <class T>
T Read(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <class T>
void Write(T value, std::byte* bytes) {
  std::memcpy(bytes, &value, sizeof(T));
}

struct HalfFormat {
  explicit HalfFormat(aclDataType dtype)
      : mantissa_bits(dtype == ACL_FLOAT16 ? 10 : 7), bias(dtype == ACL_FLOAT16 ? 15 : 127) {}

  Real Decode(uint16_t bits) const {
    const int exponent = (bits & 0x7FFF) >> mantissa_bits;
    const int mantissa = bits & ((1 << mantissa_bits) - 1);
    Real magnitude = std::ldexp(Real(exponent == 0 ? 2 * mantissa : mantissa + (1 << mantissa_bits)),
                                exponent - bias - mantissa_bits);
    if (exponent == 2 * bias + 1) magnitude = mantissa == 0 ? kInfinity : kNaN;
    return (bits & 0x8000) != 0 ? -magnitude : magnitude;
  }

  uint16_t Encode(Real value) const {
    int bits = ((2 * bias + 1) << mantissa_bits) + (std::isnan(value) ? 1 : 0);
    if (std::isfinite(value)) {
      const int exponent = value == 0 ? 1 - bias : std::max(std::ilogb(value), 1 - bias);
      bits = ((exponent + bias - 1) << mantissa_bits) +
             static_cast<int>(std::ldexp(std::abs(value), mantissa_bits - exponent));
    }
    return static_cast<uint16_t>(bits | (std::signbit(value) ? 0x8000 : 0));
  }

  int mantissa_bits;
  int bias;
};

Real ConvertedInteger(Real value, Kind source, aclDataType dtype) {
  const Real range = std::ldexp(Real(1), 8 * static_cast<int>(SizeOf(dtype)));
  const Real lowest = IsSigned(dtype) ? -range / 2 : 0;
  if (source >= Kind::kFloat)
    return std::isnan(value) ? 0 : std::clamp(std::trunc(value), lowest, lowest + range - 1) + 0;
  value = std::fmod(value, range);
  if (value < lowest) return value + range;
  return value >= lowest + range ? value - range : value + 0;
}

bool IdenticalPart(Real a, Real b) {
  return (std::isnan(a) && std::isnan(b)) || (a == b && std::signbit(a) == std::signbit(b));
}

}  // namespace

Kind KindOf(aclDataType dtype) {
  if (dtype == ACL_BOOL) return Kind::kBool;
  if (dtype == ACL_COMPLEX64 || dtype == ACL_COMPLEX128) return Kind::kComplex;
  return dtype == ACL_FLOAT || dtype == ACL_FLOAT16 || dtype == ACL_BF16 || dtype == ACL_DOUBLE
             ? Kind::kFloat
             : Kind::kInteger;
}

int64_t SizeOf(aclDataType dtype) {
  switch (dtype) {
    case ACL_INT8:
    case ACL_UINT8:
    case ACL_BOOL:
      return 1;
    case ACL_FLOAT16:
    case ACL_BF16:
    case ACL_INT16:
    case ACL_UINT16:
      return 2;
    case ACL_FLOAT:
    case ACL_INT32:
    case ACL_UINT32:
      return 4;
    case ACL_COMPLEX128:
      return 16;
    default:
      return 8;
  }
}

Real RoundToFormat(Real value, int mantissa_bits, int max_exponent) {
  if (!std::isfinite(value) || value == 0) return value;
  const int unit = std::max(std::ilogb(value), 1 - max_exponent) - mantissa_bits;
  const Real rounded = std::ldexp(std::rint(std::ldexp(value, -unit)), unit);
  return std::abs(rounded) >= std::ldexp(Real(2), max_exponent) ? std::copysign(kInfinity, value) : rounded;
}

Value Converted(Value value, Kind source, aclDataType dtype) {
  switch (KindOf(dtype)) {
    case Kind::kBool:
      return value != Value(0) ? 1 : 0;
    case Kind::kInteger:
      return ConvertedInteger(value.real(), source, dtype);
    case Kind::kComplex:
      return {Converted(value.real(), source, PartOf(dtype)).real(),
              Converted(value.imag(), source, PartOf(dtype)).real()};
    case Kind::kFloat:
      break;
  }
  if (dtype == ACL_DOUBLE) return static_cast<double>(value.real());
  const auto single = static_cast<float>(value.real());
  return dtype == ACL_FLOAT ? single
                            : RoundToFormat(single, HalfFormat(dtype).mantissa_bits, HalfFormat(dtype).bias);
}

Value Decode(const std::byte* bytes, aclDataType dtype) {
  if (dtype == ACL_FLOAT) return Read<float>(bytes);
  if (dtype == ACL_DOUBLE) return Read<double>(bytes);
  if (KindOf(dtype) == Kind::kFloat) return HalfFormat(dtype).Decode(Read<uint16_t>(bytes));
  if (KindOf(dtype) == Kind::kComplex) {
    return {Decode(bytes, PartOf(dtype)).real(), Decode(bytes + SizeOf(dtype) / 2, PartOf(dtype)).real()};
  }
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, SizeOf(dtype));
  return Converted(static_cast<Real>(bits), Kind::kInteger, dtype);
}

void Encode(Value value, aclDataType dtype, std::byte* bytes) {
  const Real real = value.real();
  if (dtype == ACL_FLOAT) return Write(static_cast<float>(real), bytes);
  if (dtype == ACL_DOUBLE) return Write(static_cast<double>(real), bytes);
  if (KindOf(dtype) == Kind::kFloat) return Write(HalfFormat(dtype).Encode(real), bytes);
  if (KindOf(dtype) == Kind::kComplex) {
    Encode(real, PartOf(dtype), bytes);
    return Encode(value.imag(), PartOf(dtype), bytes + SizeOf(dtype) / 2);
  }
  const uint64_t bits =
      real < 0 ? static_cast<uint64_t>(static_cast<int64_t>(real)) : static_cast<uint64_t>(real);
  std::memcpy(bytes, &bits, SizeOf(dtype));
}

bool Identical(Value a, Value b) {
  return IdenticalPart(a.real(), b.real()) && IdenticalPart(a.imag(), b.imag());
}

Value Random::Ordinary(aclDataType dtype) {
  if (KindOf(dtype) == Kind::kBool) return Between(0, 1);
  if (KindOf(dtype) == Kind::kInteger) return Converted(Between(-100, 100), Kind::kInteger, dtype);
  const auto part = [&] { return static_cast<Real>(static_cast<int64_t>(engine_())) * 0x1p-62L; };
  return Converted({part(), part()}, Kind::kFloat, dtype);
}

Value Random::Any(aclDataType dtype) {
  if (!OneIn(4) || dtype == ACL_BOOL) return Ordinary(dtype);
  if (OneIn(2)) {
    const uint64_t bits[] = {engine_(), engine_()};
    return Decode(reinterpret_cast<const std::byte*>(bits), dtype);
  }
  constexpr Real kEdges[] = {0,       1,        0.5,       127,       128,     255,         256,
                             32768,   65504,    65520,     0x1p31L,   0x1p32L, 0x1p53L + 1, 0x1p63L,
                             0x1p64L, 0x1p-24L, 0x1p-140L, kInfinity, kNaN};
  const Real edge = kEdges[Between(0, std::size(kEdges) - 1)];
  return Converted(OneIn(2) ? edge : -edge, Kind::kFloat, dtype);
}

}  // namespace test

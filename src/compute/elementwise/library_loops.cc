// Element-wise loops that gain nothing from an instruction set: integer division, and calls of the C library,
// which are made in double and so are within 1 ULP in any narrower type.
#include "compute/elementwise/library_loops.h"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numeric>

#include "compute/elementwise/binary_loops.h"

namespace foothill::compute {
namespace {

template <auto kApply, size_t kInputs, class... Types>
constexpr LoopFamily kFamily = [] {
  LoopFamily family;
  ((family.uniform[kDTypeOf<Types>] = kLibraryLoop<kApply, kInputs, Types>), ...);
  return family;
}();

template <double (*kFunction)(double)>
constexpr const LoopFamily& kOfFloats = kFamily<kFunction, 1, float, double>;

// The half types have loops so that an operand of another dtype is rounded to them on its way in.
template <auto kApply>
constexpr const LoopFamily& kOfTwoNumbers =
    kFamily<kApply, 2, float, Float16, BFloat16, double, int8_t, int16_t, int32_t, int64_t, uint8_t>;

template <auto kApply>
constexpr const LoopFamily& kOfTwoIntegers = kFamily<kApply, 2, int8_t, int16_t, int32_t, int64_t, uint8_t>;

// The remainder is exact, so the result is 0 at every whole number.
double Sinc(double x) {
  if (x == 0) return 1;
  const double turn = std::remainder(x, 2.0);
  return std::sin(M_PI * (std::abs(turn) > 0.5 ? std::copysign(1.0, turn) - turn : turn)) / (M_PI * x);
}

// Halley's method, from a guess that is within 4%.
double Erfinv(double y) {
  const double magnitude = std::abs(y);
  if (!(magnitude < 1)) return magnitude == 1 ? y * HUGE_VAL : NAN;
  const double spread = -std::log1p(-magnitude) - std::log1p(magnitude);
  double x =
      magnitude < 0.1 ? magnitude / M_2_SQRTPI : std::sqrt(spread * (1 - (1 - M_PI_4) / (1 + spread / 12)));
  for (int round = 0; round < 5; ++round) {
    const double excess = magnitude < 0.5 ? std::erf(x) - magnitude : (1 - magnitude) - std::erfc(x);
    x -= excess / (M_2_SQRTPI * std::exp(-x * x) + x * excess);
  }
  return std::copysign(x, y);
}

// An integer divided by 0 gives 0 and leaves 0, and the lowest divided by -1 gives the lowest.
template <std::integral T>
bool HasNoQuotient(T divisor) {
  return divisor == 0 || (std::is_signed_v<T> && divisor == static_cast<T>(-1));
}

constexpr auto kTruncDivide = []<class T>(T a, T b) -> T {
  if constexpr (std::integral<T>) {
    return static_cast<T>(HasNoQuotient(b) ? static_cast<uint64_t>(a) * static_cast<uint64_t>(b) : a / b);
  } else {
    return std::trunc(a / b);
  }
};

// It has the sign of `a`.
constexpr auto kFmod = []<class T>(T a, T b) -> T {
  if constexpr (std::integral<T>) {
    return static_cast<T>(HasNoQuotient(b) ? 0 : a % b);
  } else {
    return std::fmod(a, b);
  }
};

template <class T>
bool NeedsFlooring(T remainder, T divisor) {
  return remainder != 0 && (static_cast<double>(remainder) < 0) != (static_cast<double>(divisor) < 0);
}

// It has the sign of `b`.
constexpr auto kRemainder = []<class T>(T a, T b) -> T {
  const T remainder = kFmod(a, b);
  return NeedsFlooring(remainder, b) ? static_cast<T>(remainder + b) : remainder;
};

// As in Python, a float's agrees with its remainder even where a / b rounds to a whole number.
constexpr auto kFloorDivide = []<class T>(T a, T b) -> T {
  const T remainder = kFmod(a, b);
  const T correction = NeedsFlooring(remainder, b) ? 1 : 0;
  if constexpr (std::integral<T>) {
    return static_cast<T>(kTruncDivide(a, b) - correction);
  } else {
    if (b == 0) return a / b;
    const T quotient = std::rint((a - remainder) / b - correction);
    return quotient == 0 ? std::copysign(T{0}, a / b) : quotient;
  }
};

// Integers wrap around, and a negative power of one is truncated.
constexpr auto kPow = []<class T>(T base, T exponent) -> T {
  if constexpr (std::integral<T>) {
    const auto signed_exponent = static_cast<int64_t>(exponent);
    if (signed_exponent < 0 && base != 1 && base != static_cast<T>(-1)) return 0;
    uint64_t result = 1;
    auto square = static_cast<uint64_t>(base);
    for (auto bits = static_cast<uint64_t>(signed_exponent < 0 ? exponent & 1 : exponent); bits != 0;
         bits /= 2, square *= square) {
      if (bits % 2 != 0) result *= square;
    }
    return static_cast<T>(result);
  } else {
    return std::pow(base, exponent);
  }
};

// The magnitude of the lowest integer wraps around to itself.
constexpr auto kGcd = [](int64_t a, int64_t b) {
  const auto magnitude = [](int64_t x) {
    return x < 0 ? 0 - static_cast<uint64_t>(x) : static_cast<uint64_t>(x);
  };
  return std::gcd(magnitude(a), magnitude(b));
};

constexpr auto kLeftShift = [](auto a, auto bits) {
  return static_cast<uint64_t>(bits) < 64 ? static_cast<uint64_t>(a) << bits : 0;
};

constexpr auto kRightShift = [](int64_t a, int64_t bits) { return a >> std::min<uint64_t>(bits, 63); };

// `scale` is 10^|decimals|, with the sign of decimals.
constexpr auto kRoundDecimals = [](auto x, auto scale) {
  const auto rounded = scale > 0 ? std::rint(x * scale) / scale : std::rint(x / -scale) * -scale;
  return std::isfinite(rounded) ? rounded : scale > 0 || !std::isfinite(x) ? x : 0 * x;
};

constexpr auto kAtan2 = [](double y, double x) { return std::atan2(y, x); };

// The gap between two integers is exact. The parameters are rtol and atol, as doubles.
void AreIntegersClose(const Run& run) {
  const auto rtol = (*run.parameters)[0].As<double>();
  const auto atol = (*run.parameters)[1].As<double>();
  for (int64_t index = 0; index < run.count; ++index) {
    const auto a = LoadUnaligned<int64_t>(run.in[0] + (run.repeats[0] ? 0 : index * sizeof(int64_t)));
    const auto b = LoadUnaligned<int64_t>(run.in[1] + (run.repeats[1] ? 0 : index * sizeof(int64_t)));
    const uint64_t gap = static_cast<uint64_t>(std::max(a, b)) - static_cast<uint64_t>(std::min(a, b));
    const auto allowed = SaturatingTruncate<uint64_t>(atol + rtol * std::abs(static_cast<double>(b)));
    StoreUnaligned(Bool{gap <= allowed}, run.out[0] + index);
  }
}

constexpr LoopFamily kIsCloseIntegers = [] {
  LoopFamily family;
  family.uniform[DType::kInt64] = {&AreIntegersClose, 2, DType::kBool, {DType::kInt64, DType::kInt64}};
  return family;
}();

}  // namespace

const LoopFamily& loops::Erfc() { return kOfFloats<std::erfc>; }
const LoopFamily& loops::Erfinv() { return kOfFloats<compute::Erfinv>; }
const LoopFamily& loops::Sinc() { return kOfFloats<compute::Sinc>; }
const LoopFamily& loops::Atan2() { return kFamily<kAtan2, 2, float, double>; }
const LoopFamily& loops::RoundDecimals() { return kFamily<kRoundDecimals, 2, float, double>; }
const LoopFamily& loops::IsCloseIntegers() { return kIsCloseIntegers; }
const LoopFamily& loops::Pow() { return kOfTwoNumbers<kPow>; }
const LoopFamily& loops::TruncDivide() { return kOfTwoNumbers<kTruncDivide>; }
const LoopFamily& loops::FloorDivide() { return kOfTwoNumbers<kFloorDivide>; }
const LoopFamily& loops::Fmod() { return kOfTwoNumbers<kFmod>; }
const LoopFamily& loops::Remainder() { return kOfTwoNumbers<kRemainder>; }
const LoopFamily& loops::Gcd() { return kOfTwoIntegers<kGcd>; }
const LoopFamily& loops::LeftShift() { return kOfTwoIntegers<kLeftShift>; }
const LoopFamily& loops::RightShift() { return kOfTwoIntegers<kRightShift>; }

}  // namespace foothill::compute

#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

#include "narrow_float_table.h"
#include "opdev/bfloat16.h"
#include "opdev/float4_e1m2.h"
#include "opdev/float4_e2m1.h"
#include "opdev/float6_e2m3.h"
#include "opdev/float6_e3m2.h"
#include "opdev/float8_e4m3fn.h"
#include "opdev/float8_e5m2.h"
#include "opdev/float8_e8m0.h"
#include "opdev/fp16_t.h"
#include "opdev/hifloat4.h"
#include "opdev/hifloat8.h"
#include "support/reference.h"

namespace test {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <class T>
uint32_t CodeOf(T number) {
  if constexpr (std::is_same_v<T, op::fp16_t>) {
    return number.val;
  } else {
    return number.value;
  }
}

// One type behind function pointers, so that the tests are compiled once.
struct NarrowType {
  template <class T>
  static NarrowType Of(const char* name, int bits) {
    static_assert(std::is_trivially_copyable_v<T> && std::is_standard_layout_v<T> && T() == T::FromBits(0));
    using Limits = std::numeric_limits<T>;
    static_assert(Limits::is_specialized && !Limits::is_integer);
    return {name,
            kTableName<T>,
            bits,
            sizeof(T),
            [](uint32_t code) -> float { return T::FromBits(code); },
            Encode<T, float>,
            Encode<T, double>,
            Encode<T, long double>,
            Encode<T, int64_t>,
            Encode<T, uint64_t>,
            Limits::lowest(),
            Limits::denorm_min(),
            Limits::max(),
            Limits::epsilon(),
            Limits::has_infinity,
            Limits::infinity(),
            Limits::has_quiet_NaN,
            Limits::quiet_NaN()};
  }

  template <class T, class From>
  static uint32_t Encode(From number) {
    return CodeOf<T>(number);
  }

  std::vector<TablePair> Table(const char* kind) const { return ReadTable(table_name, kind); }

  const char* name;
  const char* table_name;
  int bits;
  size_t size;
  float (*decode)(uint32_t);
  uint32_t (*from_float)(float);
  uint32_t (*from_double)(double);
  uint32_t (*from_long_double)(long double);
  uint32_t (*from_signed)(int64_t);
  uint32_t (*from_unsigned)(uint64_t);
  float lowest, denorm_min, max, epsilon;
  bool has_infinity;
  float infinity;
  bool has_nan;
  float nan;
};

void PrintTo(const NarrowType& type, std::ostream* out) { *out << type.name; }

class NarrowFloat : public testing::TestWithParam<NarrowType> {
 protected:
  const NarrowType& type_ = GetParam();
};

#define NARROW_TYPE(name, bits) NarrowType::Of<op::name>(#name, bits)
INSTANTIATE_TEST_SUITE_P(Each, NarrowFloat,
                         testing::Values(NARROW_TYPE(fp16_t, 16), NARROW_TYPE(bfloat16, 16),
                                         NARROW_TYPE(Float8E5M2, 8), NARROW_TYPE(Float8E4M3FN, 8),
                                         NARROW_TYPE(Float8E8M0, 8), NARROW_TYPE(Float6E3M2, 6),
                                         NARROW_TYPE(Float6E2M3, 6), NARROW_TYPE(Float4E2M1, 4),
                                         NARROW_TYPE(Float4E1M2, 4), NARROW_TYPE(HiFloat8, 8),
                                         NARROW_TYPE(HiFloat4, 4)),
                         testing::PrintToStringParamName());

TEST_P(NarrowFloat, EveryCodeDecodesAsInTheReferenceAndEncodesBack) {
  EXPECT_EQ(type_.size, type_.bits > 8 ? 2U : 1U);
  const std::vector<TablePair> pairs = type_.Table("decode");
  ASSERT_EQ(pairs.size(), size_t{1} << type_.bits);
  for (const auto [number, code] : pairs) {
    ASSERT_TRUE(Identical(type_.decode(code), number)) << code << " gave " << type_.decode(code);
    if (std::isnan(number)) continue;
    ASSERT_EQ(type_.from_float(number), code);
    ASSERT_EQ(type_.from_double(number), code);
  }
}

TEST_P(NarrowFloat, RoundsAsTheReferenceInEveryRoundingMode) {
  for (const char* kind : {"below", "tie", "above", "special"}) {
    const std::vector<TablePair> pairs = type_.Table(kind);
    for (const int mode : {FE_TONEAREST, FE_UPWARD, FE_TOWARDZERO}) {
      std::fesetround(mode);
      const auto wrong = std::ranges::find_if(pairs, [&](TablePair pair) {
        return type_.from_float(pair.number) != pair.code || type_.from_double(pair.number) != pair.code ||
               type_.from_long_double(pair.number) != pair.code;
      });
      std::fesetround(FE_TONEAREST);
      ASSERT_TRUE(wrong == pairs.end()) << kind << " " << wrong->number << " should give " << wrong->code;
    }
  }
}

// These values are so close to a tie that rounding to float first would land on it.
TEST_P(NarrowFloat, WiderTypesAreRoundedOnce) {
  for (const int side : {-1, 1}) {
    for (const auto [neighbour, code] : type_.Table(side < 0 ? "below" : "above")) {
      const auto tie = std::bit_cast<float>(std::bit_cast<uint32_t>(neighbour) - side);
      ASSERT_EQ(type_.from_double(std::nextafter(double{tie}, double{neighbour})), code) << tie;
      ASSERT_EQ(type_.from_long_double(std::nextafter(Real{tie}, Real{neighbour})), code) << tie;
      if (std::abs(tie) < 0x1p24F || std::abs(tie) >= 0x1p64F) continue;
      const uint64_t magnitude = static_cast<uint64_t>(std::abs(tie)) + side;
      if (tie > 0) {
        ASSERT_EQ(type_.from_unsigned(magnitude), code) << tie;
      }
      if (std::abs(tie) >= 0x1p63F) continue;
      ASSERT_EQ(type_.from_signed(static_cast<int64_t>(tie < 0 ? -magnitude : magnitude)), code) << tie;
    }
  }
}

TEST_P(NarrowFloat, ExtremesOfWiderTypesActAsThoseOfFloat) {
  for (const float sign : {1.0F, -1.0F}) {
    const uint32_t huge = type_.from_float(sign * kInfinity);
    const uint32_t tiny = type_.from_float(sign * std::numeric_limits<float>::denorm_min());
    EXPECT_EQ(type_.from_double(sign * std::numeric_limits<double>::max()), huge);
    EXPECT_EQ(type_.from_long_double(sign * std::numeric_limits<Real>::max()), huge);
    EXPECT_EQ(type_.from_double(sign * std::numeric_limits<double>::denorm_min()), tiny);
    EXPECT_EQ(type_.from_long_double(sign * std::numeric_limits<Real>::denorm_min()), tiny);
  }
  EXPECT_EQ(type_.from_signed(std::numeric_limits<int64_t>::min()), type_.from_float(-0x1p63F));
  EXPECT_EQ(type_.from_unsigned(std::numeric_limits<uint64_t>::max()), type_.from_float(0x1p64F));
  for (int number = -300; number <= 300; ++number) {
    ASSERT_EQ(type_.from_signed(number), type_.from_float(static_cast<float>(number))) << number;
  }
}

TEST_P(NarrowFloat, NaNStaysNaNOrBecomesTheZeroOfItsSign) {
  for (const uint32_t bits : {0x7FC00000U, 0xFFC00000U, 0x7F800001U, 0xFFFFFFFFU}) {
    const auto nan = std::bit_cast<float>(bits);
    const float expected = type_.has_nan ? nan : std::copysign(0.0F, nan);
    EXPECT_TRUE(Identical(type_.decode(type_.from_float(nan)), expected)) << bits;
    EXPECT_TRUE(Identical(type_.decode(type_.from_double(nan)), expected)) << bits;
  }
}

TEST_P(NarrowFloat, LimitsDescribeTheValues) {
  std::vector<float> finite;
  bool has_infinity = false;
  bool has_nan = false;
  for (const TablePair pair : type_.Table("decode")) {
    if (std::isfinite(pair.number)) finite.push_back(pair.number);
    has_infinity = has_infinity || std::isinf(pair.number);
    has_nan = has_nan || std::isnan(pair.number);
  }
  std::sort(finite.begin(), finite.end());
  EXPECT_EQ(type_.lowest, finite.front());
  EXPECT_EQ(type_.max, finite.back());
  EXPECT_EQ(type_.denorm_min, *std::upper_bound(finite.begin(), finite.end(), 0.0F));
  EXPECT_EQ(type_.epsilon, *std::upper_bound(finite.begin(), finite.end(), 1.0F) - 1);
  EXPECT_EQ(type_.has_infinity, has_infinity);
  EXPECT_EQ(type_.infinity == kInfinity, has_infinity);
  EXPECT_EQ(type_.has_nan, has_nan);
  EXPECT_EQ(std::isnan(type_.nan), has_nan);
}

TEST(NarrowFloats, HalfHasTheLimitsOfBinary16) {
  using Limits = std::numeric_limits<op::fp16_t>;
  EXPECT_EQ((std::vector{Limits::digits, Limits::digits10, Limits::max_digits10, Limits::min_exponent,
                         Limits::min_exponent10, Limits::max_exponent, Limits::max_exponent10}),
            (std::vector{11, 3, 5, -13, -4, 16, 4}));
  EXPECT_EQ(Limits::min().val, 0x0400);
  EXPECT_EQ(Limits::signaling_NaN().val, 0x7C01);
}

TEST(NarrowFloats, ActAsFloatsInExpressions) {
  op::fp16_t half = 1.5F;
  const op::bfloat16 brain(2.0F);
  const op::Float8E5M2 bytes[] = {op::Float8E5M2(1.0F), 2.0F, 3, true};
  const float first = bytes[0];
  EXPECT_EQ(first, 1);
  EXPECT_EQ(static_cast<double>(bytes[2]), 3);
  EXPECT_TRUE(half < brain && brain == bytes[1] && bytes[3] != 0 && -half <= -1.5);
  EXPECT_EQ(half * brain + 0.25F, 3.25F);
  EXPECT_EQ(op::Float4E2M1(half).value, 3);
  half += brain;
  half *= 4;
  half -= 0.5;
  half /= bytes[2];
  EXPECT_EQ(half, 4.5F);
  half += 0x1p-10F;
  EXPECT_EQ(half, 4.5F);
}

TEST(NarrowFloats, UnusedHighBitsAreIgnored) {
  EXPECT_EQ(op::Float4E2M1::FromBits(0xF2), 1.0F);
  EXPECT_EQ(op::Float6E3M2::FromBits(0xCC), 1.0F);
}

#if defined(__x86_64__)
TEST(NarrowFloats, SubnormalFloatsSurviveFlushToZero) {
  volatile float subnormal = -0x1p-130F;
  const uint32_t mode = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr(mode | 0x8040);
  const volatile uint32_t brain = op::bfloat16(subnormal).value;
  const volatile uint32_t scale = op::Float8E8M0(-subnormal).value;
  __builtin_ia32_ldmxcsr(mode);
  EXPECT_EQ(brain, 0x8008U);
  EXPECT_EQ(scale, 0U);
}
#endif

}  // namespace
}  // namespace test

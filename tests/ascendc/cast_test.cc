#include <algorithm>
#include <cmath>

#include "ascendc/harness.h"

namespace test {
namespace {

// Chooses between the two multiples of `unit` around the value.
Real Rounded(Real value, Real unit, RoundMode mode) {
  const Real below = std::floor(value / unit) * unit;
  const Real above = below + unit;
  if (!std::isfinite(value) || below == value) return value;
  const bool below_is_even = std::fmod(below / unit, 2) == 0;
  const Real middle = below + unit / 2;
  if (mode == RoundMode::CAST_FLOOR) return below;
  if (mode == RoundMode::CAST_CEIL) return above;
  if (mode == RoundMode::CAST_TRUNC) return value > 0 ? below : above;
  if (mode == RoundMode::CAST_ODD) return below_is_even ? above : below;
  if (value != middle) return value < middle ? below : above;
  return (mode == RoundMode::CAST_ROUND ? value < 0 : below_is_even) ? below : above;
}

Real Expected(Real value, aclDataType from, aclDataType to, RoundMode mode) {
  if (KindOf(to) != Kind::kFloat) return Converted(Rounded(value, 1, mode), Kind::kFloat, to).real();
  if (!std::isfinite(value) || value == 0) return value;
  if (from == to) return mode == RoundMode::CAST_NONE ? value : Rounded(value, 1, mode);
  const int digits = to == ACL_FLOAT ? 23 : to == ACL_FLOAT16 ? 10 : 7;
  const Real rounded = Rounded(
      value, std::exp2(Real(std::max(std::ilogb(value), to == ACL_FLOAT16 ? -14 : -126) - digits)), mode);
  return to == ACL_FLOAT16 ? std::clamp<Real>(rounded, -65504, 65504) : rounded;
}

// Ties of every target are common among these.
Value Awkward(Random& random, aclDataType dtype) {
  return random.OneIn(2)
             ? random.Any(dtype)
             : std::ldexp(Real(random.Between(-4100, 4100)), static_cast<int>(random.Between(-12, 14)));
}

template <class Src, class... Dst>
void CheckCasts() {
  (ForSeeds([](Random& random) {
     const auto mode = static_cast<RoundMode>(random.Between(0, 6));
     const Form form(random, 256 / std::max(sizeof(Src), sizeof(Dst)));
     Buffer dst(kDType<Dst>, random);
     const Buffer src(kDType<Src>, random, [&] { return Awkward(random, kDType<Src>); });
     form.Call(PARTIAL(Cast, dst.As<Dst>(), src.As<Src>(), mode), form.Unary());
     form.ForEachLane([&](int64_t repeat, int64_t lane) {
       dst.Expect(form.Index(0, sizeof(Dst), repeat, lane),
                  Expected(src.At(form.Index(1, sizeof(Src), repeat, lane)), kDType<Src>, kDType<Dst>, mode));
     });
     EXPECT_TRUE(dst.IsAsExpected()) << "from " << kDType<Src> << " in mode " << static_cast<int>(mode);
   }),
   ...);
}

TEST(Cast, FromFloat) { CheckCasts<float, float, half, bfloat16_t, int16_t, int32_t, int64_t>(); }
TEST(Cast, FromHalf) { CheckCasts<half, float, int8_t, uint8_t, int16_t, int32_t>(); }
TEST(Cast, FromBFloat16) { CheckCasts<bfloat16_t, float, int32_t>(); }

TEST(Cast, FromIntegers) {
  CheckCasts<int8_t, half>();
  CheckCasts<uint8_t, half>();
  CheckCasts<int16_t, half, float>();
  CheckCasts<int32_t, half, float, int16_t, int64_t>();
  CheckCasts<int64_t, float, int32_t>();
}

TEST(Cast, Int4IsPackedLowNibbleFirst) {
  ForSeeds([](Random& random) {
    const Form form(random, 128);
    const auto nibble_index = [&](int64_t repeat, int64_t lane) {
      return form.kind == Form::kCount ? repeat * 128 + lane
                                       : (repeat * form.step[0] + lane / 64 * form.block[0]) * 64 + lane % 64;
    };
    Buffer packed(ACL_UINT8, random);
    Buffer halves(ACL_FLOAT16, random, [&] { return static_cast<Real>(random.Between(-40, 40)) / 4; });
    form.Call(PARTIAL(Cast, packed.As<int4b_t>(), halves.As<half>(), RoundMode::CAST_RINT), form.Unary());
    form.ForEachLane([&](int64_t repeat, int64_t lane) {
      const int64_t at = nibble_index(repeat, lane);
      const int value =
          static_cast<int>(std::clamp<Real>(std::rint(halves.At(form.Index(1, 2, repeat, lane))), -8, 7)) &
          0xF;
      const auto old = static_cast<int>(packed.At(at / 2));
      packed.Expect(at / 2, at % 2 == 0 ? (old & 0xF0) | value : (old & 0x0F) | value << 4);
    });
    EXPECT_TRUE(packed.IsAsExpected());
    Cast(halves.As<half>(), packed.As<int4b_t>(), RoundMode::CAST_NONE, form.count);
    for (int64_t at = 0; at < form.count; ++at)
      halves.Expect(at, ((static_cast<int>(packed.At(at / 2)) >> (at % 2 * 4) & 0xF) ^ 8) - 8);
    EXPECT_TRUE(halves.IsAsExpected());
  });
}

TEST(Cast, NarrowsInPlace) {
  ForSeeds(
      [](Random& random) {
        int next = 0;
        const Buffer x(ACL_FLOAT, random, [&] { return next++; });
        Cast(x.As<half>(), x.As<float>(), RoundMode::CAST_NONE, 1000);
        for (int index = 0; index < 1000; ++index) ASSERT_EQ(x.As<half>().GetValue(index), index);
      },
      1);
}

TEST(Scalar, Helpers) {
  EXPECT_EQ((ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(-2.5F)), -3);
  EXPECT_EQ((ScalarCast<float, int32_t, RoundMode::CAST_RINT>(2.5F)), 2);
  EXPECT_EQ((ScalarCast<float, half, RoundMode::CAST_ODD>(2049.0F)), 2050);
  EXPECT_EQ(ScalarGetSFFValue<1>(0b1000), 3);
  EXPECT_EQ(ScalarGetSFFValue<0>(FULL_MASK), -1);
  EXPECT_EQ(sbitset0(sbitset1(1, 40), 0), uint64_t{1} << 40);
  static_assert(AlignUp(33, 32) == 64 && DivCeil(33U, size_t{32}) == 2 && Ceil(64, 32) == 2);
  static_assert(min(3, 2.5) == 2.5 && max(int64_t{-1}, 7U) == 7);
}

TEST(Scalar, HalfMixesLikeABuiltInType) {
  half x = 1.5;
  static_assert(std::is_same_v<decltype(x * x), half>);
  static_assert(std::is_same_v<decltype(2 * x), half> && std::is_same_v<decltype(x * 1.0F), float>);
  static_assert(std::is_trivial_v<half> && sizeof(half) == 2);
  static_assert(std::numeric_limits<half>::lowest() == -65504 &&
                std::numeric_limits<half>::min() == 0x1p-14F &&
                std::numeric_limits<bfloat16_t>::epsilon() == 0x1p-7F);
  EXPECT_EQ(x++, 1.5);
  EXPECT_EQ(--x, 1.5);
  x += 2048;
  EXPECT_EQ(x, 2050);
  EXPECT_EQ(x * 0.25F, 512.5F);
  EXPECT_TRUE(-x < 0 && static_cast<int>(x / 2) == 1025);
  EXPECT_EQ(static_cast<float>(bfloat16_t(x)), 2048);
}

}  // namespace
}  // namespace test

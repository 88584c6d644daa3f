#include <algorithm>
#include <cmath>

#include "ascendc/harness.h"

namespace test {
namespace {

using Reference = Real (*)(Real, Real);

Real Larger(Real a, Real b) { return std::isnan(a) || std::isnan(b) ? NAN : std::max(a, b); }
Real Smaller(Real a, Real b) { return std::isnan(a) || std::isnan(b) ? NAN : std::min(a, b); }
int64_t Bits(Real value) { return static_cast<int64_t>(value); }

template <class... T, class Instruction>
void CheckBinary(const Instruction& instruction, Reference reference) {
  (ForSeeds(
       [&](Random& random) {
         const Form form(random, 256 / sizeof(T));
         Buffer dst(kDType<T>, random);
         const Buffer a(kDType<T>, random);
         const Buffer b(kDType<T>, random);
         form.Call(PARTIAL(instruction, dst.As<T>(), a.As<T>(), b.As<T>()), form.Binary());
         form.ForEachLane([&](int64_t repeat, int64_t lane) {
           const auto at = [&](int operand) { return form.Index(operand, sizeof(T), repeat, lane); };
           dst.Expect(at(0), reference(a.At(at(1)), b.At(at(2))));
         });
         EXPECT_TRUE(dst.IsAsExpected());
       },
       20),
   ...);
}

// `call(form, dst, src, scalar)` runs the instruction; the scalar is from `low` to `high`.
template <class... T, class Call>
void CheckOneSource(const Call& call, Reference reference, int ulps, int64_t low, int64_t high,
                    bool only_counts) {
  (ForSeeds(
       [&](Random& random) {
         Form form(random, 256 / sizeof(T));
         while (only_counts && form.kind != Form::kCount) form = Form(random, form.lanes);
         Buffer dst(kDType<T>, random);
         const Buffer src(kDType<T>, random);
         const auto scalar = static_cast<int>(random.Between(low, high));
         call(form, dst.As<T>(), src.As<T>(), scalar);
         form.ForEachLane([&](int64_t repeat, int64_t lane) {
           dst.Expect(form.Index(0, sizeof(T), repeat, lane),
                      reference(src.At(form.Index(1, sizeof(T), repeat, lane)), scalar));
         });
         EXPECT_TRUE(dst.IsAsExpected(ulps));
       },
       20),
   ...);
}

template <class... T, class Instruction>
void CheckWithScalar(const Instruction& instruction, Reference reference, int64_t low = -9,
                     int64_t high = 9) {
  CheckOneSource<T...>([&](const Form& form, auto dst, auto src,
                           int scalar) { form.Call(PARTIAL(instruction, dst, src, scalar), form.Unary()); },
                       reference, 0, low, high, false);
}

template <class... T, class Instruction>
void CheckUnary(const Instruction& instruction, Reference reference, int ulps = 0) {
  CheckOneSource<T...>([&](const Form& form, auto dst, auto src,
                           int) { form.Call(PARTIAL(instruction, dst, src), form.Unary()); },
                       reference, ulps, 0, 0, false);
}

template <class Instruction>
void CheckLibrary(const Instruction& instruction, Reference reference, int ulps = 1) {
  const auto call = [&](const Form& form, auto dst, auto src, int variant) {
    const LocalTensor<uint8_t> scratch;
    if (variant == 0) return instruction(dst, src, form.count);
    if (variant == 1) return instruction(dst, src, scratch, form.count);
    src.SetSize(form.count);
    variant == 2 ? instruction(dst, src) : instruction(dst, src, scratch);
  };
  CheckOneSource<half, float>(call, reference, ulps, 0, 3, true);
}

#define OF(expression) [](Real a, [[maybe_unused]] Real b) -> Real { return expression; }
#define NUMBERS half, float, int16_t, int32_t
#define WORDS int16_t, uint16_t, int32_t, uint32_t

TEST(Vector, Add) { CheckBinary<NUMBERS>(ANY_CALL(Add), OF(a + b)); }
TEST(Vector, Sub) { CheckBinary<NUMBERS>(ANY_CALL(Sub), OF(a - b)); }
TEST(Vector, Mul) { CheckBinary<NUMBERS>(ANY_CALL(Mul), OF(a * b)); }
TEST(Vector, Div) { CheckBinary<half, float>(ANY_CALL(Div), OF(a / b)); }
TEST(Vector, Max) { CheckBinary<NUMBERS>(ANY_CALL(Max), Larger); }
TEST(Vector, Min) { CheckBinary<NUMBERS>(ANY_CALL(Min), Smaller); }
TEST(Vector, And) { CheckBinary<WORDS>(ANY_CALL(And), OF(Bits(a) & Bits(b))); }
TEST(Vector, Or) { CheckBinary<WORDS>(ANY_CALL(Or), OF(Bits(a) | Bits(b))); }
TEST(Vector, Xor) { CheckBinary<WORDS>(ANY_CALL(Xor), OF(Bits(a) ^ Bits(b))); }

TEST(Vector, AddRelu) {
  CheckBinary<half, float>(ANY_CALL(AddRelu), OF(Larger(a + b, 0)));
  CheckBinary<int16_t>(ANY_CALL(AddRelu), OF(Larger(static_cast<int16_t>(Bits(a + b)), 0)));
}

TEST(Vector, Adds) { CheckWithScalar<NUMBERS>(ANY_CALL(Adds), OF(a + b)); }
TEST(Vector, Muls) { CheckWithScalar<NUMBERS>(ANY_CALL(Muls), OF(a * b)); }
TEST(Vector, Maxs) { CheckWithScalar<NUMBERS>(ANY_CALL(Maxs), Larger); }
TEST(Vector, Mins) { CheckWithScalar<NUMBERS>(ANY_CALL(Mins), Smaller); }
TEST(Vector, LeakyRelu) { CheckWithScalar<half, float>(ANY_CALL(LeakyRelu), OF(a < 0 ? a * b : a)); }
TEST(Vector, ShiftLeft) { CheckWithScalar<WORDS>(ANY_CALL(ShiftLeft), OF(a * std::exp2(b)), 0, 16); }
TEST(Vector, ShiftRight) {
  CheckWithScalar<WORDS>(ANY_CALL(ShiftRight), OF(std::floor(a / std::exp2(b))), 0, 16);
}

TEST(Vector, Abs) { CheckUnary<NUMBERS>(ANY_CALL(Abs), OF(std::abs(a))); }
TEST(Vector, Relu) { CheckUnary<NUMBERS>(ANY_CALL(Relu), OF(Larger(a, 0))); }
TEST(Vector, Not) { CheckUnary<WORDS>(ANY_CALL(Not), OF(-a - 1)); }
TEST(Vector, Exp) { CheckUnary<half, float>(ANY_CALL(Exp), OF(std::exp(a)), 1); }
TEST(Vector, Ln) { CheckUnary<half, float>(ANY_CALL(Ln), OF(std::log(a)), 1); }
TEST(Vector, Sqrt) { CheckUnary<half, float>(ANY_CALL(Sqrt), OF(std::sqrt(a))); }
TEST(Vector, Rsqrt) { CheckUnary<half, float>(ANY_CALL(Rsqrt), OF(1 / std::sqrt(a)), 2); }
TEST(Vector, Reciprocal) { CheckUnary<half, float>(ANY_CALL(Reciprocal), OF(1 / a)); }

TEST(Library, Sin) { CheckLibrary(ANY_CALL(Sin), OF(std::sin(a))); }
TEST(Library, Cos) { CheckLibrary(ANY_CALL(Cos), OF(std::cos(a))); }
TEST(Library, Atan) { CheckLibrary(ANY_CALL(Atan), OF(std::atan(a))); }
TEST(Library, Log) { CheckLibrary(ANY_CALL(Log), OF(std::log(a))); }
TEST(Library, Tanh) { CheckLibrary(ANY_CALL(Tanh), OF(std::tanh(a))); }
TEST(Library, Erf) { CheckLibrary(ANY_CALL(Erf), OF(std::erf(a))); }
TEST(Library, Sigmoid) { CheckLibrary(ANY_CALL(Sigmoid), OF(1 / (1 + std::exp(-a)))); }
TEST(Library, Sign) { CheckLibrary(ANY_CALL(Sign), OF((a > 0) - (a < 0)), 0); }
TEST(Library, Round) { CheckLibrary(ANY_CALL(Round), OF(std::rint(a)), 0); }
TEST(Library, Ceil) { CheckLibrary(ANY_CALL(Ceil), OF(std::ceil(a)), 0); }

TEST(Library, Floor) { CheckLibrary(ANY_CALL(Floor), OF(std::floor(a)), 0); }
TEST(Library, Trunc) { CheckLibrary(ANY_CALL(Trunc), OF(std::trunc(a)), 0); }

// 1 + tanh(u) cancels for a negative u, so it is taken as exp(u) / cosh(u) there.
TEST(Library, Gelu) {
  CheckLibrary(ANY_CALL(Gelu), [](Real x, Real /*unused*/) {
    const Real u = std::sqrt(2 / M_PIl) * (x + 0.044715L * x * x * x);
    return x < -30 ? 0 : x / 2 * (u < 0 ? std::exp(u) / std::cosh(u) : 1 + std::tanh(u));
  });
}

TEST(Library, Clamps) {
  const LocalTensor<uint8_t> scratch;
  CheckOneSource<half, float>(
      [](const Form& form, auto dst, auto src, int limit) { ClampMin(dst, src, limit, form.count); }, Larger,
      0, -1, 1, true);
  CheckOneSource<half, float>([&](const Form& form, auto dst, auto src,
                                  int limit) { ClampMax(dst, src, scratch, limit, form.count); },
                              Smaller, 0, -1, 1, true);
}

template <class T, class U>
void CheckAxpy() {
  ForSeeds([](Random& random) {
    const Form form(random, 256 / sizeof(T));
    Buffer dst(kDType<T>, random, [&] { return random.Ordinary(kDType<T>); });
    const Buffer src(kDType<U>, random, [&] { return random.Ordinary(kDType<U>); });
    form.Call(PARTIAL(Axpy, dst.As<T>(), src.As<U>(), 4), form.Unary());
    form.ForEachLane([&](int64_t repeat, int64_t lane) {
      const int64_t at = form.Index(0, sizeof(T), repeat, lane);
      dst.Expect(at, dst.At(at) + 4 * src.At(form.Index(1, sizeof(U), repeat, lane)));
    });
    EXPECT_TRUE(dst.IsAsExpected());
  });
}

TEST(Vector, Axpy) {
  CheckAxpy<half, half>();
  CheckAxpy<float, float>();
  CheckAxpy<float, half>();
}

TEST(Vector, WholeTensorOperators) {
  ForSeeds(
      [](Random& random) {
        Buffer dst(ACL_FLOAT, random);
        const Buffer a(ACL_FLOAT, random);
        LocalTensor<float> part = dst.As<float>();
        part.SetSize(70);
        part = a.As<float>() * a.As<float>()[8];
        for (int index = 0; index < 70; ++index) dst.Expect(index, a.At(index) * a.At(index + 8));
        EXPECT_TRUE(dst.IsAsExpected());
      },
      1);
}

TEST(Mask, IsStateOfTheCore) {
  ForSeeds(
      [](Random& random) {
        Buffer x(ACL_FLOAT16, random, [] { return 0; });
        const LocalTensor<half> tensor = x.As<half>();
        const auto add_one = [&](int64_t begin, int64_t end) {
          Adds<half, false>(tensor, tensor, 1, MASK_PLACEHOLDER, 1, {});
          for (int64_t index = begin; index < end; ++index) x.Expect(index, x.At(index) + 1);
        };
        add_one(0, 128);
        SetVectorMask<half>(0b11, uint64_t{1} << 63);
        add_one(63, 66);
        SetVectorMask<half>(70);
        add_one(0, 70);
        SetMaskCount();
        SetVectorMask<half, MaskMode::COUNTER>(300);
        add_one(0, 300);
        SetMaskNorm();
        ResetMask();
        add_one(0, 128);
        Adds(tensor, tensor, 1, 0, 1, {});  // a literal 0 is an empty mask
        volatile int wraps_to_zero = 256;
        Adds(tensor, tensor, 1, 128, wraps_to_zero, {});
        EXPECT_TRUE(x.IsAsExpected());
      },
      1);
}

#undef OF

}  // namespace
}  // namespace test

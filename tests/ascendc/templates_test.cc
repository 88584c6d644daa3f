#include <algorithm>
#include <cmath>
#include <numeric>

#include "ascendc/harness.h"
#include "foothill/templates/elementwise.h"
#include "foothill/templates/reduce.h"

namespace test {
namespace {

using namespace foothill;

constexpr uint32_t kCores = 40;
constexpr int64_t kLengths[] = {0, 1, 15, 17, kCores - 1, 200003};

// A tenth are 0. The integers are past float's precision.
Tensor Input(aclDataType dtype, int64_t length, uint64_t seed) {
  Random random(seed);
  return Tensor::Dense(dtype, {length}).Fill([&]() -> Value {
    if (random.OneIn(10)) return 0;
    return dtype == ACL_INT32 && seed == 1 ? random.Between(-(1 << 29), 1 << 29) : random.Ordinary(dtype);
  });
}

// The one test of every functor. `reference` also gets a function that rounds to the dtype.
template <class T, int kInputs, class Functor, class Reference>
void Check(const Functor& functor, const Reference& reference) {
  const auto stored = [](Real value) {
    return Converted(std::is_integral_v<T> ? std::trunc(value) : value, Kind::kInteger, kDType<T>).real();
  };
  for (const int64_t length : kLengths) {
    const Tensor x = Input(kDType<T>, length, 1);
    const Tensor y = Input(kDType<T>, length, 2);
    const Tensor out = Input(kDType<T>, length, 3);
    const WriteCheck writes(out, {x, y});
    if constexpr (kInputs == 1) {
      FOOTHILL_LAUNCHER("unary", kCores, UnaryKernel<T>)(Address(x), Address(out), length, functor);
    } else {
      FOOTHILL_LAUNCHER("binary", kCores, BinaryKernel<T>)(Address(x), Address(y), Address(out), length,
                                                           functor);
    }
    ASSERT_OK(aclrtSynchronizeStream(nullptr));
    const Values a = x.Read();
    const Values b = y.Read();
    EXPECT_TRUE(EachElement(out, [&](size_t index, Value got) {
      const Real wanted = stored(reference(a[index].real(), b[index].real(), stored));
      return got.real() == wanted || Identical(got, wanted);
    }));
    EXPECT_TRUE(writes.OnlyOutputChanged());
  }
}

template <class T>
class Template : public testing::Test {};
using ElementTypes = testing::Types<half, float, int32_t>;
TYPED_TEST_SUITE(Template, ElementTypes);

#define OF(expression) \
  [](Real a, [[maybe_unused]] Real b, [[maybe_unused]] auto stored) -> Real { return expression; }

TYPED_TEST(Template, Elementwise) {
  using T = TypeParam;
  Check<T, 2>(AddOp(), OF(a + b));
  Check<T, 2>(SubOp(), OF(a - b));
  Check<T, 2>(MulOp(), OF(a * b));
  Check<T, 2>(MaximumOp(), OF(std::max(a, b)));
  Check<T, 2>(DivOp(), OF(b == 0 && std::is_integral_v<T> ? 0 : a / b));
  Check<T, 2>(GuardedDivOp(), OF(b == 0 ? 0 : a / b));
  Check<T, 1>(ReluOp(), OF(std::max<Real>(a, 0)));
  Check<T, 1>(Fuse(ScaleOp<T>{-3}, ReluOp()), OF(std::max<Real>(stored(-3 * a), 0)));
  Check<T, 2>(Fuse(AddOp(), ScaleOp<T>{3}, ReluOp()), OF(std::max<Real>(stored(3 * stored(a + b)), 0)));
}

// Around multiples of the divisor a guess in float is furthest off.
TEST(IntegerDivision, IsExact) {
  constexpr int64_t kEdges[] = {INT32_MIN, INT32_MIN + 1, -3, -1, 0, 1, 2, 7, (1 << 24) + 1, INT32_MAX};
  constexpr int64_t kLength = 100000;
  const Tensor x = Tensor::Dense(ACL_INT32, {kLength});
  const Tensor y = Tensor::Dense(ACL_INT32, {kLength});
  const Tensor out = Tensor::Dense(ACL_INT32, {kLength});
  const auto values = [](const Tensor& tensor) { return reinterpret_cast<int32_t*>(Address(tensor)); };
  Random random(7);
  for (int64_t index = 0; index < kLength; ++index) {
    const auto any = [&] { return random.Between(INT32_MIN, INT32_MAX) >> random.Between(0, 30); };
    const int64_t divisor = index < 100 ? kEdges[index % 10] : any();
    const int64_t near = index < 100 ? kEdges[index / 10]
                         : random.OneIn(2) || divisor == 0
                             ? any()
                             : any() / divisor * divisor + random.Between(-1, 1);
    values(x)[index] = static_cast<int32_t>(near);
    values(y)[index] = static_cast<int32_t>(divisor);
  }
  const auto with_no_room = [](GM_ADDR a, GM_ADDR b, GM_ADDR result, uint64_t length, DivOp functor) {
    ElementwiseKernel<int32_t, 2, 32768>().Run({a, b}, result, length, functor);
  };
  for (const auto kernel : {&BinaryKernel<int32_t, DivOp>, +with_no_room}) {
    std::fill_n(values(out), kLength, 77);
    FOOTHILL_LAUNCHER("divide", 3, kernel)(Address(x), Address(y), Address(out), kLength, DivOp());
    ASSERT_OK(aclrtSynchronizeStream(nullptr));
    for (int64_t index = 0; index < kLength; ++index) {
      const int64_t a = values(x)[index];
      const int64_t b = values(y)[index];
      ASSERT_EQ(values(out)[index], static_cast<int32_t>(b == 0 ? 0 : a / b)) << a << " / " << b;
    }
  }
}

TEST(LargeTemplate, AnOutputThatBypassesTheCacheIsWhole) {
  constexpr int64_t kLength = 24'000'001;
  const Tensor x = Tensor::Dense(ACL_INT32, {kLength});
  auto* values = reinterpret_cast<int32_t*>(Address(x));
  std::iota(values, values + kLength, 0);
  FOOTHILL_LAUNCHER("binary", kCores, BinaryKernel<int32_t>)(Address(x), Address(x), Address(x), kLength,
                                                             AddOp());
  ASSERT_OK(aclrtSynchronizeStream(nullptr));
  int32_t next = -2;
  EXPECT_TRUE(std::all_of(values, values + kLength, [&](int32_t value) { return value == (next += 2); }));
  EXPECT_TRUE(x.storage->IsBandIntact());
}

template <class T, class Functor>
Real Reduce(const Tensor& x, const Functor& functor) {
  const Tensor out = Tensor::Dense(kDType<T>, {1}, {77});
  const Tensor workspace = Tensor::Dense(ACL_UINT8, {kCores * kReduceWorkspacePerBlock});
  FOOTHILL_LAUNCHER("reduce", kCores, ReduceKernel<T>)(Address(x), Address(out), Address(workspace),
                                                       x.shape[0], functor);
  Must(aclrtSynchronizeStream(nullptr));
  return out.Read()[0].real();
}

TYPED_TEST(Template, Reductions) {
  using T = TypeParam;
  const auto stored = [](Real value) { return Converted(value, Kind::kFloat, kDType<T>).real(); };
  for (const int64_t length : kLengths) {
    Random random(length);
    const Tensor x = Tensor::Dense(kDType<T>, {length}).Fill([&] { return random.Between(-50, 50); });
    if (length > 2) x.Viewed({2}, {length - 1}).Write({-900, 800});
    Real sum = 0;
    Real largest = -INFINITY;
    Real smallest = INFINITY;
    for (const Value value : x.Read()) {
      sum += value.real();
      largest = std::max(largest, value.real());
      smallest = std::min(smallest, value.real());
    }
    EXPECT_EQ(Reduce<T>(x, SumOf()), stored(sum)) << length;
    EXPECT_EQ(Reduce<T>(x, MaxOf()), stored(largest)) << length;
    EXPECT_EQ(Reduce<T>(x, MinOf()), stored(smallest)) << length;
  }
}

}  // namespace
}  // namespace test

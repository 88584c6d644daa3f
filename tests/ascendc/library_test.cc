// Sorting, small matrices, and the functions of two operands.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ascendc/harness.h"
#include "tiling/tiling_api.h"

namespace test {
namespace {

#define TEST_FLOATS(Name)      \
  TEST(Library, Name) {        \
    ForSeeds(Name<half>, 12);  \
    ForSeeds(Name<float>, 12); \
  }

Buffer SmallNumbers(aclDataType dtype, Random& random) {
  return {dtype, random, [&] { return random.Between(-9, 9); }};
}

const platform_ascendc::PlatformAscendC& Platform() {
  return *platform_ascendc::PlatformAscendCManager::GetInstance();
}

// As it reaches a kernel.
template <class Plain, class Class>
Plain Sent(const Class& tiling) {
  Plain plain;
  tiling.SaveToBuffer(&plain, sizeof(plain));
  return plain;
}

std::vector<int> Ranked(const Buffer& scores, int first, int count, bool is_falling = true) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), first);
  std::sort(order.begin(), order.end(), [&](int a, int b) {
    return scores.At(a) == scores.At(b) ? a < b : (scores.At(a) > scores.At(b)) == is_falling;
  });
  return order;
}

template <class T>
void MulAddsToDst(Random& random) {
  const Form form(random, 256 / sizeof(T));
  Buffer dst = SmallNumbers(kDType<T>, random);
  const Buffer a = SmallNumbers(kDType<T>, random);
  const Buffer b = SmallNumbers(kDType<T>, random);
  form.Call(PARTIAL(MulAddDst, dst.As<T>(), a.As<T>(), b.As<T>()), form.Binary());
  form.ForEachLane([&](int64_t repeat, int64_t lane) {
    const auto at = [&](int operand) { return form.Index(operand, sizeof(T), repeat, lane); };
    dst.Expect(at(0), dst.At(at(0)) + a.At(at(1)) * b.At(at(2)));
  });
  EXPECT_TRUE(dst.IsAsExpected());
}
TEST_FLOATS(MulAddsToDst)

template <class T>
void PowersAndRemainders(Random& random) {
  Buffer dst(kDType<T>, random);
  const Buffer a(kDType<T>, random);
  const Buffer b(kDType<T>, random);
  const auto count = static_cast<uint32_t>(random.Between(1, 300));
  const auto expect = [&](const auto& reference, int ulps) {
    for (uint32_t index = 0; index < count; ++index) dst.Expect(index, reference(a.At(index), b.At(index)));
    EXPECT_TRUE(dst.IsAsExpected(ulps));
  };
  Power(dst.As<T>(), a.As<T>(), b.As<T>(), count);
  expect([](Real x, Real y) { return std::pow(x, y); }, 1);
  Power(dst.As<T>(), a.As<T>(), 3, LocalTensor<uint8_t>(), count);
  expect([](Real x, Real /*y*/) { return x * x * x; }, 1);
  Power(dst.As<T>(), 2, b.As<T>(), count);
  expect([](Real /*x*/, Real y) { return std::exp2(y); }, 1);
  Fmod(dst.As<T>(), a.As<T>(), b.As<T>(), count);
  expect([](Real x, Real y) { return std::fmod(x, y); }, 0);
}
TEST_FLOATS(PowersAndRemainders)

template <class T>
void SumsOfRepeats(Random& random) {
  Buffer dst(kDType<T>, random);
  const Buffer src = SmallNumbers(kDType<T>, random);
  RepeatReduceSum(dst.As<T>(), src.As<T>(), 5, 20, 0, 1, 2, 3);
  for (int repeat = 0; repeat < 5; ++repeat) {
    Real sum = 0;
    for (int lane = 0; lane < 20; ++lane) sum += src.At(repeat * 3 * 32 / sizeof(T) + lane);
    dst.Expect(2 * repeat, sum);
  }
  EXPECT_TRUE(dst.IsAsExpected());
}
TEST_FLOATS(SumsOfRepeats)

template <class T>
void SortsAndExtracts(Random& random) {
  const Buffer scores = SmallNumbers(kDType<T>, random);
  const Buffer indices(ACL_UINT32, random);
  const Buffer records(ACL_UINT32, random);
  Buffer sorted(kDType<T>, random);
  Buffer sorted_indices(ACL_UINT32, random);
  const auto repeats = static_cast<int>(random.Between(1, 20));
  LocalTensor<T> prepared;
  Concat(prepared, scores.As<T>(), {}, 2 * repeats);
  Sort<T, true>(records.As<T>(), prepared, indices.As<uint32_t>(), {}, repeats);
  Extract(sorted.As<T>(), sorted_indices.As<uint32_t>(), records.As<T>(), repeats);
  int place = 0;
  for (const int source : Ranked(scores, 0, 32 * repeats)) {
    sorted.Expect(place, scores.At(source));
    sorted_indices.Expect(place++, indices.At(source));
  }
  EXPECT_TRUE(sorted.IsAsExpected());
  EXPECT_TRUE(sorted_indices.IsAsExpected());
}
TEST_FLOATS(SortsAndExtracts)

template <class T>
void MergesLists(Random& random) {
  constexpr uint32_t kList = 32 * 8 / sizeof(T);
  const Buffer scores = SmallNumbers(kDType<T>, random);
  const Buffer positions(ACL_UINT32, random, [next = 0]() mutable { return next++; });
  const LocalTensor<T> lists = Buffer(ACL_UINT32, random).As<T>();
  const LocalTensor<T> merged = Buffer(ACL_UINT32, random).As<T>();
  const LocalTensor<uint32_t> words = merged.template ReinterpretCast<uint32_t>();
  Sort32(lists, scores.As<T>(), positions.As<uint32_t>(), 8);
  const auto count = static_cast<int>(random.Between(2, 4));
  const uint16_t lengths[] = {32, 32, 32, 32};
  const MrgSortSrcList<T> sources(lists, lists[kList], lists[2 * kList], lists[3 * kList]);

  MrgSort(merged, sources, {lengths, false, static_cast<uint16_t>((1 << count) - 1), 2});
  for (int repeat = 0; repeat < 2; ++repeat) {
    int place = repeat * 32 * count;
    for (const int source : Ranked(scores, place, 32 * count))
      ASSERT_EQ(words.GetValue(2 * place++ + 1), static_cast<uint32_t>(source));
  }

  MrgSort(merged, sources, {lengths, true, static_cast<uint16_t>((1 << count) - 1), 1});
  std::array<uint16_t, 4> taken{};
  std::array<uint16_t, 4> expected{};
  GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
  for (const int source : Ranked(scores, 0, 32 * count)) {
    if (++expected[source / 32] == 32) break;
  }
  EXPECT_EQ(taken, expected);
}
TEST_FLOATS(MergesLists)

template <class T>
void FindsTheTop(Random& random) {
  const Buffer src = SmallNumbers(kDType<T>, random);
  const Buffer given(ACL_INT32, random);
  Buffer values(kDType<T>, random);
  Buffer indices(ACL_INT32, random);
  const TopKInfo info = {3, 96, static_cast<int32_t>(random.Between(1, 96))};
  const auto k = static_cast<int32_t>(random.Between(1, info.n));
  const bool is_largest = random.OneIn(2);
  const bool has_indices = random.OneIn(2);
  optiling::TopkTiling made;
  ASSERT_TRUE(TopKTilingFunc(Platform(), info.inner, info.outter, k, sizeof(T), has_indices,
                             TopKMode::TOPK_NORMAL, is_largest, made));
  if (has_indices) {
    TopK<T, true>(values.As<T>(), indices.As<int32_t>(), src.As<T>(), given.As<int32_t>(), {}, k,
                  Sent<TopkTiling>(made), info, is_largest);
  } else {
    TopK(values.As<T>(), indices.As<int32_t>(), src.As<T>(), {}, {}, {}, k, Sent<TopkTiling>(made), info,
         is_largest);
  }
  for (int row = 0; row < info.outter; ++row) {
    const std::vector<int> order = Ranked(src, row * info.inner, info.n, is_largest);
    for (int rank = 0; rank < k; ++rank) {
      values.Expect(row * AlignUp(k, 32 / sizeof(T)) + rank, src.At(order[rank]));
      indices.Expect(row * AlignUp(k, 8) + rank,
                     has_indices ? given.At(order[rank] % info.inner) : order[rank] % info.inner);
    }
  }
  EXPECT_TRUE(values.IsAsExpected());
  EXPECT_TRUE(indices.IsAsExpected());
}
TEST_FLOATS(FindsTheTop)

constexpr CumSumConfig kDownTheColumns = {false, false, false};

template <class T>
void SumsAsItGoes(Random& random) {
  const Buffer src = SmallNumbers(kDType<T>, random);
  Buffer across(kDType<T>, random);
  Buffer down(kDType<T>, random);
  Buffer last(kDType<T>, random);
  CumSum(across.As<T>(), last.As<T>(), src.As<T>(), {5, 48});
  CumSum<T, kDownTheColumns>(down.As<T>(), {}, src.As<T>(), {}, {5, 48});
  for (int at = 0; at < 5 * 48; ++at) {
    across.Expect(at, src.At(at) + (at % 48 > 0 ? across.At(at - 1) : 0));
    down.Expect(at, src.At(at) + (at >= 48 ? down.At(at - 48) : 0));
    last.Expect(at % 48, across.At(at));
  }
  for (const Buffer* each : {&across, &down, &last}) EXPECT_TRUE(each->IsAsExpected());
}
TEST_FLOATS(SumsAsItGoes)

template <class T>
void DropsPadding(Random& random) {
  const Buffer src(kDType<T>, random);
  Buffer dst(kDType<T>, random);
  const UnPadParams ends(random.Between(0, 3), random.Between(0, 15));
  optiling::UnPadTiling made;
  UnPadTilingFunc(ge::Shape({7, 32}), 0, sizeof(T), made);
  UnPad(dst.As<T>(), src.As<T>(), ends, Sent<UnPadTiling>(made));
  const int kept = 32 - ends.leftPad - ends.rightPad;
  for (int at = 0; at < 7 * kept; ++at) dst.Expect(at, src.At(at / kept * 32 + ends.leftPad + at % kept));
  EXPECT_TRUE(dst.IsAsExpected());
}
TEST_FLOATS(DropsPadding)

TEST(Library, TransposesInPlace) {
  ForSeeds(
      [](Random& random) {
        Buffer square(ACL_INT16, random);
        const Buffer before = square;
        Transpose(square.As<int16_t>(), square.As<int16_t>());
        for (int at = 0; at < 256; ++at) square.Expect(at, before.At(at % 16 * 16 + at / 16));
        EXPECT_TRUE(square.IsAsExpected());
      },
      1);
}

TEST(Library, OperatorsOnWholeTensors) {
  ForSeeds(
      [](Random& random) {
        const Buffer a = SmallNumbers(ACL_INT16, random);
        const Buffer b = SmallNumbers(ACL_INT16, random);
        const LocalTensor<int16_t> x = a.As<int16_t>();
        const LocalTensor<int16_t> y = b.As<int16_t>();
        LocalTensor<int16_t> words = Buffer(ACL_INT16, random).As<int16_t>();
        LocalTensor<uint8_t> bits = Buffer(ACL_UINT8, random).As<uint8_t>();
#define EXPECT_AS_SCALARS(sign, result, element) \
  result = x sign y;                             \
  for (uint32_t at = 0; at < x.GetSize(); ++at) ASSERT_EQ(element, x(at) sign y(at)) << #sign
#define EXPECT_AS_BITS(sign) EXPECT_AS_SCALARS(sign, bits, (bits(at / 8) >> at % 8 & 1) != 0)
        EXPECT_AS_SCALARS(&, words, words(at));
        EXPECT_AS_SCALARS(|, words, words(at));
        EXPECT_AS_BITS(<);
        EXPECT_AS_BITS(>);
        EXPECT_AS_BITS(<=);
        EXPECT_AS_BITS(>=);
        EXPECT_AS_BITS(==);
        EXPECT_AS_BITS(!=);
      },
      1);
}

TEST(Library, CombinesTensorsOfBits) {
  ForSeeds(
      [](Random& random) {
        Buffer dst(ACL_UINT8, random);
        const Buffer a(ACL_UINT8, random);
        const Buffer b(ACL_UINT8, random);
        const auto count = static_cast<int32_t>(random.Between(1, 600));
        And(dst.As<uint8_t>(), a.As<uint8_t>(), b.As<uint8_t>(), count);
        Or(dst.As<uint8_t>(), dst.As<uint8_t>(), b.As<uint8_t>()[32], count);
        for (int at = 0; at < count; ++at)
          dst.Expect(at, (static_cast<int>(a.At(at)) & static_cast<int>(b.At(at))) |
                             static_cast<int>(b.At(at + 32)));
        EXPECT_TRUE(dst.IsAsExpected());
      },
      10);
}

TEST(Library, BadArgumentsAreFaults) {
  const auto run = [](void (*body)(const LocalTensor<float>&)) {
    return RunKernel(1, [&] {
      TPipe pipe;
      TBuf<> buffer;
      pipe.InitBuffer(buffer, 1024);
      body(buffer.AllocTensor<float>());
    });
  };
  static constexpr uint16_t kLengths[] = {4096, 1, 1, 1};
#define EXPECT_LIBRARY_FAULT(statement, cause) \
  EXPECT_FAILS(run([](const LocalTensor<float>& x) { statement; }), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, cause)
  EXPECT_LIBRARY_FAULT(MrgSort(x, {x, x, x, x}, {kLengths, false, 3, 1}), "at most 4095");
  EXPECT_LIBRARY_FAULT(MrgSort(x, {x, x, x, x}, {kLengths, false, 5, 1}), "validBit is 5");
  EXPECT_LIBRARY_FAULT((Sort<float, true>(x, x, x.ReinterpretCast<uint32_t>(), x, -1)), "out of range");
  EXPECT_LIBRARY_FAULT(Extract(x, x.ReinterpretCast<uint32_t>(), x, 100), "out of range");
  EXPECT_LIBRARY_FAULT(TopK(x, x.ReinterpretCast<int32_t>(), x, {}, {}, 9, {}, {1, 32, 8}), "k is 9");
  EXPECT_LIBRARY_FAULT(CumSum(x, x, x, {2, 5}), "whole blocks");
  EXPECT_LIBRARY_FAULT(UnPad(x, x, {0, 1}, UnPadTiling()), "rows of 0");
}

static_assert(AscendCUtils::GetBitSize(2) == 16 && IsSameType<half, half>::value &&
              !IsSameType<half, float>::value && PI == static_cast<float>(M_PI));

}  // namespace
}  // namespace test

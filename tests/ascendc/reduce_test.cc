#include <algorithm>
#include <cmath>
#include <map>

#include "ascendc/harness.h"

namespace test {
namespace {

enum Operation : uint8_t { kSum, kMax, kMin };

// Small whole numbers, so that every order of adding gives the same sum.
Buffer Numbers(aclDataType dtype, Random& random) {
  return {dtype, random, [&] { return random.Between(-9, 9); }};
}

struct Result {
  Real value;
  int64_t index;
};

// By group number, where lane l of repeat r is in group (r * lanes + l) / group. Indices count within a
// group.
std::map<int64_t, Result> Reduced(const Form& form, const Buffer& src, int64_t size, int64_t group,
                                  Operation operation) {
  std::map<int64_t, Result> results;
  form.ForEachLane([&](int64_t repeat, int64_t lane) {
    const int64_t at = repeat * form.lanes + lane;
    const Result next = {src.At(form.Index(1, size, repeat, lane)), at % group};
    const auto [entry, is_first] = results.emplace(at / group, next);
    Result& result = entry->second;
    if (operation == kSum && !is_first) result.value += next.value;
    if ((operation == kMax && next.value > result.value) || (operation == kMin && next.value < result.value))
      result = next;
  });
  return results;
}

// The float whose bits are the index.
Real AsIndex(int64_t index, int64_t size) { return std::ldexp(Real(index), size == 2 ? -24 : -149); }

template <class T>
void CheckWholeTensor(Random& random) {
  Form form(random, 256 / sizeof(T));
  form.block[1] = 1;
  const auto operation = static_cast<Operation>(random.Between(0, 2));
  const bool with_index = operation != kSum && random.OneIn(2);
  const Buffer src = Numbers(kDType<T>, random);
  Buffer dst(kDType<T>, random);
  const LocalTensor<T> out = dst.As<T>()[2];
  const LocalTensor<T> work;
  if (operation == kSum) form.Call(PARTIAL(ReduceSum, out, src.As<T>(), work), form.step[1]);
  if (operation == kMax)
    form.Call([&](const auto&... rest) { ReduceMax(out, src.As<T>(), work, rest..., with_index); },
              form.step[1]);
  if (operation == kMin)
    form.Call([&](const auto&... rest) { ReduceMin(out, src.As<T>(), work, rest..., with_index); },
              form.step[1]);
  const Result result = Reduced(form, src, sizeof(T), INT32_MAX, operation).at(0);
  dst.Expect(2, result.value);
  if (with_index) dst.Expect(3, AsIndex(result.index, sizeof(T)));
  EXPECT_TRUE(dst.IsAsExpected());
}

template <class T>
void CheckEachRepeat(Random& random) {
  const Form form(random, 256 / sizeof(T), false);
  const auto operation = static_cast<Operation>(random.Between(0, 2));
  const auto order =
      operation == kSum ? ReduceOrder::ORDER_ONLY_VALUE : static_cast<ReduceOrder>(random.Between(0, 3));
  const Buffer src = Numbers(kDType<T>, random);
  Buffer dst(kDType<T>, random);
  form.WithMask([&](const auto& mask) {
    if (operation == kSum)
      WholeReduceSum(dst.As<T>(), src.As<T>(), mask, form.repeats, form.step[0], form.block[1], form.step[1]);
    if (operation == kMax)
      WholeReduceMax(dst.As<T>(), src.As<T>(), mask, form.repeats, form.step[0], form.block[1], form.step[1],
                     order);
    if (operation == kMin)
      WholeReduceMin(dst.As<T>(), src.As<T>(), mask, form.repeats, form.step[0], form.block[1], form.step[1],
                     order);
  });
  for (const auto& [repeat, result] : Reduced(form, src, sizeof(T), form.lanes, operation)) {
    const Real index = AsIndex(result.index, sizeof(T));
    std::vector<Real> record = {result.value, index};
    if (order == ReduceOrder::ORDER_INDEX_VALUE) record = {index, result.value};
    if (order == ReduceOrder::ORDER_ONLY_VALUE) record = {result.value};
    if (order == ReduceOrder::ORDER_ONLY_INDEX)
      record = sizeof(T) == 2 ? std::vector<Real>{index, 0} : std::vector<Real>{index};
    for (size_t part = 0; part < record.size(); ++part)
      dst.Expect(repeat * form.step[0] * record.size() + part, record[part]);
  }
  EXPECT_TRUE(dst.IsAsExpected());
}

template <class T>
void CheckBlocksAndPairs(Random& random) {
  const Form form(random, 256 / sizeof(T), false);
  const bool in_pairs = random.OneIn(4);
  const auto operation = in_pairs ? kSum : static_cast<Operation>(random.Between(0, 2));
  const int64_t group = in_pairs ? 2 : 32 / sizeof(T);
  const Buffer src = Numbers(kDType<T>, random);
  Buffer dst(kDType<T>, random);
  const auto call = [&](const auto& instruction) {
    form.WithMask([&](const auto& mask) {
      instruction(dst.As<T>(), src.As<T>(), form.repeats, mask, form.block[2], form.block[1], form.step[1]);
    });
  };
  if (in_pairs) call(ANY_CALL(PairReduceSum));
  if (!in_pairs && operation == kSum) call(ANY_CALL(BlockReduceSum));
  if (operation == kMax) call(ANY_CALL(BlockReduceMax));
  if (operation == kMin) call(ANY_CALL(BlockReduceMin));
  const int64_t per_repeat = form.lanes / group;
  for (const auto& [number, result] : Reduced(form, src, sizeof(T), group, operation)) {
    dst.Expect(number / per_repeat * form.block[2] * per_repeat + number % per_repeat, result.value);
  }
  EXPECT_TRUE(dst.IsAsExpected());
}

template <class T>
void CheckMatrixSums(Random& random) {
  const uint32_t shape[] = {static_cast<uint32_t>(random.Between(1, 12)),
                            static_cast<uint32_t>(random.Between(1, 100))};
  const uint32_t pitch = AlignUp(shape[1], 32 / sizeof(T));
  const Buffer src = Numbers(kDType<T>, random);
  std::vector<Buffer> sums;
  sums.reserve(3);
  for (int index = 0; index < 3; ++index) sums.emplace_back(kDType<T>, random, [] { return 0; });
  Sum(sums[0].As<T>(), src.As<T>(), {shape[0], pitch, shape[1]});
  ReduceSum<T, Pattern::Reduce::AR>(sums[1].As<T>(), src.As<T>(), shape, false);
  ReduceSum<T, Pattern::Reduce::RA, true>(sums[2].As<T>(), src.As<T>(), LocalTensor<uint8_t>(), shape, true);
  for (uint32_t row = 0; row < shape[0]; ++row) {
    for (uint32_t col = 0; col < shape[1]; ++col) {
      sums[0].Expect(row, sums[0].At(row) + src.At(row * pitch + col));
      sums[1].Expect(row, sums[1].At(row) + src.At(row * shape[1] + col));
      sums[2].Expect(col, sums[2].At(col) + src.At(row * pitch + col));
    }
  }
  for (const Buffer& buffer : sums) EXPECT_TRUE(buffer.IsAsExpected());
}

#define IN_BOTH_TYPES(check)  \
  ForSeeds(check<half>, 100); \
  ForSeeds(check<float>, 100)

TEST(Reduce, WholeTensor) { IN_BOTH_TYPES(CheckWholeTensor); }
TEST(Reduce, EachRepeat) { IN_BOTH_TYPES(CheckEachRepeat); }
TEST(Reduce, BlocksAndPairs) { IN_BOTH_TYPES(CheckBlocksAndPairs); }
TEST(Reduce, MatrixSums) { IN_BOTH_TYPES(CheckMatrixSums); }

TEST(Reduce, LongTensorsKeepTheTreeAndTheFirstExtreme) {
  ForSeeds([](Random& random) {
    constexpr int64_t kLength = 9000;
    TBuf<> buffer;
    GetTPipePtr()->InitBuffer(buffer, (kLength + 8) * sizeof(float));
    LocalTensor<float> x = buffer.Get<float>();
    const LocalTensor<float> out = x[kLength];
    const auto count = static_cast<int32_t>(random.Between(1, kLength));
    std::vector<float> values(count);
    for (int32_t at = 0; at < count; ++at)
      x(at) = values[at] = static_cast<float>(random.Between(-999, 999)) / 7;
    ReduceMax(out, x, x, count, true);
    EXPECT_EQ(out(0), *std::max_element(values.begin(), values.end()));
    EXPECT_EQ(out.ReinterpretCast<int32_t>()(1),
              std::max_element(values.begin(), values.end()) - values.begin());
    ReduceMin(out, x, x, count, true);
    EXPECT_EQ(out.ReinterpretCast<int32_t>()(1),
              std::min_element(values.begin(), values.end()) - values.begin());
    for (size_t step = 1; step < values.size(); step *= 2) {
      for (size_t at = 0; at + step < values.size(); at += 2 * step) values[at] += values[at + step];
    }
    ReduceSum(out, x, x, count);
    EXPECT_EQ(out(0), values[0]);
  });
}

TEST(Reduce, HalfSumsArePairwiseAndClampAndNaNWins) {
  ForSeeds(
      [](Random& random) {
        const LocalTensor<half> x = Buffer(ACL_FLOAT16, random, [] { return 1; }).As<half>();
        const LocalTensor<half> out = x[3056];
        ReduceSum(out, x, x, 3000);  // adding one at a time would stop at 2048
        EXPECT_EQ(out(0), 3000);
        x(0) = x(1) = 60000;
        x(2) = -30000;
        x(3) = 100;
        BlockReduceSum(out, x, 1, 4, 1, 1, 8);
        EXPECT_EQ(out(0), 35584);  // 65504 + -29904, rounded
        x(5) = NAN;
        ReduceMax(out, x, x, 16, true);
        EXPECT_TRUE(std::isnan(static_cast<float>(out(0))));
        EXPECT_EQ(out.ReinterpretCast<uint16_t>()(1), 5);
      },
      1);
}

}  // namespace
}  // namespace test

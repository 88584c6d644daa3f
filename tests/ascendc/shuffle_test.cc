#include <algorithm>
#include <cmath>
#include <numeric>

#include "ascendc/harness.h"

namespace test {
namespace {

template <class T>
class Shuffle : public testing::Test {};
using LaneTypes = testing::Types<half, float, int32_t>;
TYPED_TEST_SUITE(Shuffle, LaneTypes);

#define SHUFFLE_TEST(Name)                                        \
  template <class T>                                              \
  void Check##Name(Random& random);                               \
  TYPED_TEST(Shuffle, Name) { ForSeeds(Check##Name<TypeParam>); } \
  template <class T>                                              \
  void Check##Name(Random& random)

SHUFFLE_TEST(DuplicateAndIndices) {
  const Form form(random, 256 / sizeof(T));
  Buffer same(kDType<T>, random);
  Buffer counted(kDType<T>, random);
  Buffer stepped(kDType<T>, random);
  form.Call(PARTIAL(Duplicate, same.As<T>(), 7), form.block[0], form.step[0]);
  form.Call(PARTIAL(CreateVecIndex, counted.As<T>(), -5), form.block[0], form.step[0]);
  ArithProgression(stepped.As<T>(), 9, -3, form.count);
  form.ForEachLane([&](int64_t repeat, int64_t lane) {
    same.Expect(form.Index(0, sizeof(T), repeat, lane), 7);
    counted.Expect(form.Index(0, sizeof(T), repeat, lane), repeat * form.lanes + lane - 5);
  });
  for (int64_t index = 0; index < form.count; ++index) stepped.Expect(index, 9 - 3 * index);
  for (const Buffer* buffer : {&same, &counted, &stepped}) EXPECT_TRUE(buffer->IsAsExpected());
}

SHUFFLE_TEST(CopyAndBrcb) {
  const Form form(random, 256 / sizeof(T), false);
  Buffer copied(kDType<T>, random);
  Buffer spread(kDType<T>, random);
  const Buffer src(kDType<T>, random);
  form.WithMask([&](const auto& mask) {
    Copy(copied.As<T>(), src.As<T>(), mask, form.repeats,
         {form.block[0], form.block[1], form.step[0], form.step[1]});
  });
  form.ForEachLane([&](int64_t repeat, int64_t lane) {
    copied.Expect(form.Index(0, sizeof(T), repeat, lane), src.At(form.Index(1, sizeof(T), repeat, lane)));
  });
  SetMaskCount();  // Brcb has no mask
  Brcb(spread.As<T>(), src.As<T>(), form.repeats, {form.block[0], form.step[0]});
  for (int64_t at = 0; at < form.repeats * form.lanes; ++at) {
    spread.Expect(form.Index(0, sizeof(T), at / form.lanes, at % form.lanes), src.At(at / (32 / sizeof(T))));
  }
  EXPECT_TRUE(copied.IsAsExpected());
  EXPECT_TRUE(spread.IsAsExpected());
}

void ExpectComparison(Buffer& bits, int64_t index, CMPMODE mode, Real a, Real b) {
  const bool holds = mode == CMPMODE::LT   ? a < b
                     : mode == CMPMODE::GT ? a > b
                     : mode == CMPMODE::LE ? a <= b
                     : mode == CMPMODE::GE ? a >= b
                                           : (a == b) == (mode == CMPMODE::EQ);
  if (holds != bits.Bit(index))
    bits.Expect(index / 8, static_cast<int>(bits.At(index / 8)) ^ 1 << (index % 8));
}

SHUFFLE_TEST(Compare) {
  const Form form(random, 256 / sizeof(T));
  const auto mode = static_cast<CMPMODE>(random.Between(0, 5));
  const auto next = [&] { return random.OneIn(9) ? Real(NAN) : Real(random.Between(0, 2)); };
  const Buffer a(kDType<T>, random, next);
  const Buffer b(kDType<T>, random, next);
  Buffer with_tensor(ACL_UINT8, random);
  Buffer with_scalar(ACL_UINT8, random);
  form.Call(PARTIAL(Compare, with_tensor.As<uint8_t>(), a.As<T>(), b.As<T>(), mode), form.Binary());
  if (random.OneIn(2)) {
    form.Call(PARTIAL(CompareScalar, with_scalar.As<uint8_t>(), a.As<T>(), 1, mode), form.Unary());
  } else {
    form.Call(PARTIAL(Compares, with_scalar.As<uint8_t>(), a.As<T>(), 1, mode), form.Unary());
  }
  form.ForEachLane([&](int64_t repeat, int64_t lane) {
    const Real first = a.At(form.Index(1, sizeof(T), repeat, lane));
    ExpectComparison(with_tensor, repeat * form.lanes + lane, mode, first,
                     b.At(form.Index(2, sizeof(T), repeat, lane)));
    ExpectComparison(with_scalar, repeat * form.lanes + lane, mode, first, 1);
  });
  EXPECT_TRUE(with_tensor.IsAsExpected());
  EXPECT_TRUE(with_scalar.IsAsExpected());
}

SHUFFLE_TEST(Select) {
  const Form form(random, 256 / sizeof(T));
  const auto mode = static_cast<SELMODE>(random.Between(0, 2));
  const bool takes_scalar = mode == SELMODE::VSEL_TENSOR_SCALAR_MODE;
  Buffer dst(kDType<T>, random);
  const Buffer a(kDType<T>, random);
  const Buffer b(kDType<T>, random);
  const Buffer bits(ACL_UINT8, random);
  if (takes_scalar) {
    form.Call(PARTIAL(Select, dst.As<T>(), bits.As<uint8_t>(), a.As<T>(), 3, mode), form.Binary());
  } else {
    form.Call(PARTIAL(Select, dst.As<T>(), bits.As<uint16_t>(), a.As<T>(), b.As<T>(), mode), form.Binary());
  }
  form.ForEachLane([&](int64_t repeat, int64_t lane) {
    const auto at = [&](int operand) { return form.Index(operand, sizeof(T), repeat, lane); };
    const bool takes_first = bits.Bit(mode == SELMODE::VSEL_CMPMASK_SPR ? lane : repeat * form.lanes + lane);
    dst.Expect(at(0), takes_first ? a.At(at(1)) : takes_scalar ? 3 : b.At(at(2)));
  });
  EXPECT_TRUE(dst.IsAsExpected());
}

SHUFFLE_TEST(Gather) {
  Form form(random, 256 / sizeof(T));
  form.block[0] = 1;
  Buffer dst(kDType<T>, random);
  const Buffer src(kDType<T>, random);
  const Buffer offsets(ACL_UINT32, random, [&] { return random.Between(0, 1000) * sizeof(T); });
  form.Call(PARTIAL(Gather, dst.As<T>(), src.As<T>(), offsets.As<uint32_t>(), 3 * sizeof(T)), form.step[0]);
  form.ForEachLane([&](int64_t repeat, int64_t lane) {
    dst.Expect(form.Index(0, sizeof(T), repeat, lane),
               src.At(3 + static_cast<int64_t>(offsets.At(repeat * form.lanes + lane)) / sizeof(T)));
  });
  EXPECT_TRUE(dst.IsAsExpected());
}

SHUFFLE_TEST(GatherMask) {
  const Form form(random, 256 / sizeof(T), false);
  const bool counts = random.OneIn(2);
  const int64_t length = counts ? random.Between(1, 150) : form.lanes;
  const auto pattern = static_cast<uint8_t>(random.OneIn(2) ? 0 : random.Between(1, 7));
  const GatherMaskParams params(form.block[1], form.repeats, form.step[1], form.step[2]);
  Buffer dst(kDType<T>, random);
  const Buffer src(kDType<T>, random);
  const Buffer bits(ACL_UINT8, random);
  uint64_t packed = 0;
  if (pattern == 0) {
    GatherMask(dst.As<T>(), src.As<T>(), bits.As<uint32_t>(), counts, counts ? length : 0, params, packed);
  } else {
    GatherMask(dst.As<T>(), src.As<T>(), pattern, counts, counts ? length : 0, params, packed);
  }
  uint64_t expected = 0;
  for (int64_t repeat = 0; repeat < form.repeats; ++repeat) {
    for (int64_t at = 0; at < length; ++at) {
      const bool built_in = pattern == 7 || (pattern <= 2 ? at % 2 == pattern - 1 : at % 4 == pattern - 3);
      if (pattern == 0 ? bits.Bit(repeat * form.step[2] * 256 + at) : built_in)
        dst.Expect(expected++, src.At(form.Index(1, sizeof(T), repeat, at)));
    }
  }
  EXPECT_EQ(packed, expected);
  EXPECT_TRUE(dst.IsAsExpected());
}

SHUFFLE_TEST(BroadCast) {
  const auto rows = static_cast<uint32_t>(random.Between(1, 20));
  const auto cols = static_cast<uint32_t>(random.Between(1, 70));
  const uint32_t shape[] = {rows, cols};
  const uint32_t row[] = {1, cols};
  const uint32_t column[] = {rows, 1};
  const Buffer src(kDType<T>, random);
  Buffer down(kDType<T>, random);
  Buffer across(kDType<T>, random);
  Buffer line(kDType<T>, random);
  BroadCast<T, 2, 0>(down.As<T>(), src.As<T>(), shape, row);
  BroadCast<T, 2, 1>(across.As<T>(), src.As<T>(), shape, column, LocalTensor<uint8_t>());
  Broadcast<T, 1, 0>(line.As<T>(), src.As<T>(), shape, row);
  for (uint32_t at = 0; at < rows * cols; ++at) {
    down.Expect(at, src.At(at % cols));
    across.Expect(at, src.At(at / cols));
    line.Expect(at % rows, src.At(0));
  }
  for (const Buffer* buffer : {&down, &across, &line}) EXPECT_TRUE(buffer->IsAsExpected());
}

template <class T>
void CheckSort32(Random& random) {
  const Buffer scores(kDType<T>, random, [&] { return random.Between(-9, 9); });
  const Buffer indices(ACL_UINT32, random);
  const Buffer records(ACL_UINT32, random);
  Sort32(records.As<T>(), scores.As<T>(), indices.As<uint32_t>(), 3);
  std::vector<int> order(96);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) {
    return a / 32 != b / 32 || scores.At(a) == scores.At(b) ? a < b : scores.At(a) > scores.At(b);
  });
  for (int place = 0; place < 96; ++place) {
    ASSERT_EQ(static_cast<float>(records.As<T>().GetValue(place * 8 / sizeof(T))), scores.At(order[place]));
    ASSERT_EQ(records.As<uint32_t>()(2 * place + 1), indices.At(order[place]));
  }
}

TEST(Sort32, IsDescendingAndStable) {
  ForSeeds(CheckSort32<half>, 5);
  ForSeeds(CheckSort32<float>, 5);
}

}  // namespace
}  // namespace test

#include <bit>
#include <cmath>
#include <cstring>

#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_copy.h"
#include "support/tensor.h"

namespace test {
namespace {

Values ConvertedValues(const Tensor& source, aclDataType dtype) {
  Values values = source.Read();
  for (Value& value : values) value = Converted(value, KindOf(source.dtype), dtype);
  return values;
}

testing::AssertionResult CastsRightly(const Tensor& source, aclDataType dtype) {
  const Tensor out = Tensor::Dense(dtype, source.shape);
  Must(RUN(Cast, source, dtype, out));
  return Holds(out, ConvertedValues(source, dtype)) << " from " << source;
}

template <class Bits>
Tensor FromBits(aclDataType dtype, const std::vector<Bits>& bits) {
  Tensor tensor = Tensor::Dense(dtype, {std::ssize(bits)});
  Must(aclrtMemcpy(tensor.storage->data(), tensor.storage->size(), bits.data(), bits.size() * sizeof(Bits),
                   ACL_MEMCPY_HOST_TO_DEVICE));
  return tensor;
}

Tensor EveryValue(aclDataType half_type) {
  std::vector<uint16_t> bits(65536);
  for (size_t index = 0; index < bits.size(); ++index) bits[index] = static_cast<uint16_t>(index);
  return FromBits(half_type, bits);
}

TEST(CopyProperty, CopyAndCast) {
  for (uint64_t seed = 0; seed < 1200; ++seed) {
    Random random(seed);
    const bool is_cast = random.OneIn(2);
    const Dims shape = RandomShape(random);
    const aclDataType from = random.Pick(kAllTypes);
    const aclDataType to = random.OneIn(2) ? from : random.Pick(kAllTypes);
    const Tensor source =
        Tensor::WithRandomLayout(random, from, is_cast ? shape : RandomSourceShape(random, shape)).Fill([&] {
          return random.Any(from);
        });
    const Tensor out =
        random.OneIn(4) ? source.RandomAlias(random, to, shape) : Tensor::WithRandomLayout(random, to, shape);
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", from " << source);
    const Values expected = ConvertedValues(source.BroadcastTo(shape), to);
    const WriteCheck writes(out, {source});
    ASSERT_OK(is_cast ? RUN(Cast, source, to, out) : RUN(InplaceCopy, out, source));
    ASSERT_TRUE(Holds(out, expected));
    ASSERT_TRUE(writes.OnlyOutputChanged());
  }
}

TEST(CopyProperty, Cat) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    Random random(seed);
    Dims shape = RandomShape(random);
    if (shape.empty()) continue;
    const int64_t axis = random.Between(0, std::ssize(shape) - 1);
    const Tensor out =
        Tensor::WithRandomLayout(random, random.Pick(kCubeTypes), shape).Fill([] { return 3; });
    std::vector<Tensor> parts;
    std::vector<std::pair<Tensor, Values>> expected;
    std::vector<const aclTensor*> descriptors;
    for (int64_t start = 0; parts.empty() || start < out.shape[axis]; start += shape[axis]) {
      shape[axis] = random.Between(0, out.shape[axis] - start);
      const aclDataType dtype = random.OneIn(2) ? out.dtype : ACL_INT16;
      parts.push_back(random.OneIn(4) ? out.RandomAlias(random, out.dtype, shape)
                                      : Tensor::WithRandomLayout(random, dtype, shape).Fill([&] {
                                          return random.Any(dtype);
                                        }));
      const Tensor& part = parts.back();
      expected.emplace_back(
          out.Viewed(shape, out.strides, out.offset + (Count(shape) > 0 ? start * out.strides[axis] : 0)),
          ConvertedValues(part, out.dtype));
      descriptors.push_back(aclCreateTensor(shape.data(), shape.size(), part.dtype, part.strides.data(),
                                            part.offset, ACL_FORMAT_ND, nullptr, 0,
                                            part.storage->data() + part.misalignment));
    }
    SCOPED_TRACE(seed);
    const WriteCheck writes(out, parts);
    const aclTensorList* list = aclCreateTensorList(descriptors.data(), descriptors.size());
    ASSERT_OK(RUN(Cat, list, random.OneIn(2) ? axis : axis - std::ssize(shape), out));
    ASSERT_OK(aclDestroyTensorList(list));
    for (const auto& [slice, values] : expected) ASSERT_TRUE(Holds(slice, values));
    ASSERT_TRUE(writes.OnlyOutputChanged());
  }
}

TEST(Cast, EveryPairOfDTypes) {
  Random random(0);
  for (const aclDataType from : kAllTypes) {
    const Tensor source = Tensor::Dense(from, {1501}).Fill([&] { return random.Any(from); });
    for (const aclDataType to : kAllTypes) EXPECT_TRUE(CastsRightly(source, to));
  }
}

TEST(Cast, EveryHalfValueToEveryDType) {
  for (const aclDataType from : {ACL_FLOAT16, ACL_BF16}) {
    const Tensor source = EveryValue(from);
    for (const aclDataType to : kAllTypes) EXPECT_TRUE(CastsRightly(source, to));
  }
}

TEST(Cast, RoundsToEveryHalfValueFromEachSideOfEveryTie) {
  for (const aclDataType to : {ACL_FLOAT16, ACL_BF16}) {
    const Values halves = EveryValue(to).Read();
    std::vector<uint32_t> bits = {0x7F800001, 0xFF800001, 0x7FFFFFFF, 0xFFFFFFFF, 0x7F7FFFFF, 1};
    for (size_t index = 0; index + 1 < halves.size(); ++index) {
      const Real value = halves[index].real();
      const Real next = std::isinf(halves[index + 1].real()) ? 2 * value - halves[index - 1].real()
                                                             : halves[index + 1].real();
      const auto tie = std::bit_cast<uint32_t>(static_cast<float>((value + next) / 2));
      bits.insert(bits.end(), {std::bit_cast<uint32_t>(static_cast<float>(value)), tie - 1, tie, tie + 1});
    }
    EXPECT_TRUE(CastsRightly(FromBits(ACL_FLOAT, bits), to));
    if (to != ACL_FLOAT16) continue;
    for (const uint32_t each : bits) {
      const auto wide = std::bit_cast<float>(each);
      const Value expected = Converted(wide, Kind::kFloat, to);
      const aclFloat16 narrow = aclFloatToFloat16(wide);
      ASSERT_TRUE(Identical(halves[narrow], expected)) << wide;
      ASSERT_TRUE(Identical(aclFloat16ToFloat(narrow), expected)) << wide;
    }
  }
}

TEST(Cast, KnownValues) {
  const Tensor rounded = Tensor::Dense(ACL_BF16, {2});
  ASSERT_OK(RUN(Cast, Tensor::Dense(ACL_FLOAT, {2}, {1 + 0x1p-8, 1 + 0x3p-8}), ACL_BF16, rounded));
  EXPECT_TRUE(Holds(rounded, {1, 1.015625}));
  const Tensor saturated = Tensor::Dense(ACL_INT32, {4});
  ASSERT_OK(RUN(Cast, Tensor::Dense(ACL_FLOAT, {4}, {3e9, -INFINITY, NAN, -2.9}), ACL_INT32, saturated));
  EXPECT_TRUE(Holds(saturated, {INT32_MAX, INT32_MIN, 0, -2}));
}

TEST(Copy, KeepsTheBitsOfEveryNaN) {
  const Tensor source = EveryValue(ACL_FLOAT16);
  const Tensor out = Tensor::Dense(ACL_FLOAT16, source.shape);
  ASSERT_OK(RUN(InplaceCopy, out, source));
  EXPECT_TRUE(out.storage->Download() == source.storage->Download());
}

TEST(Copy, TransposesInPlace) {
  const Tensor x = Tensor::Dense(ACL_INT32, {2, 2}, {1, 2, 3, 4});
  ASSERT_OK(RUN(InplaceCopy, x, x.Viewed({2, 2}, {1, 2})));
  EXPECT_TRUE(Holds(x, {1, 3, 2, 4}));
}

TEST(Cast, AcceptsAnEmptyOutputWithZeroStridesAndNoData) {
  const Tensor empty = {ACL_FLOAT, {3, 0, 2}, {0, 0, 0}, 0, nullptr};
  EXPECT_OK(RUN(Cast, empty, ACL_FLOAT, empty));
}

TEST(Copy, RefusesBadArguments) {
  const Tensor x = Tensor::Dense(ACL_FLOAT, {2, 3});
  EXPECT_REFUSED(RUN(Cast, x, ACL_FLOAT16, x), "dtype is float16, but out has dtype float32");
  EXPECT_REFUSED(RUN(Cast, x, static_cast<aclDataType>(999), x), "999 (no aclDataType)");
  EXPECT_REFUSED(RUN(Cast, x.Viewed({3}, {1}), ACL_FLOAT, x), "out has shape [2, 3], but self has shape [3]");
  EXPECT_REFUSED(RUN(InplaceCopy, x.Viewed({3}, {1}), x), "src [2, 3] does not broadcast");
  EXPECT_REFUSED(RUN(InplaceCopy, x.Viewed({2, 3}, {3, 0}), x), "stride 0 on axis 1");
}

TEST(Cat, RefusesBadArguments) {
  const int64_t shape[] = {2, 3};
  const aclTensor* member =
      aclCreateTensor(shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 2, nullptr);
  const aclTensor* members[] = {member, member};
  const aclTensorList* pair = aclCreateTensorList(members, 2);
  const aclTensorList* none = aclCreateTensorList(nullptr, 0);
  const Tensor out = Tensor::Dense(ACL_FLOAT, {4, 3});
  EXPECT_REFUSED(RUN(Cat, none, 0, out), "tensors is an empty list");
  EXPECT_REFUSED(RUN(Cat, pair, 2, out), "dim is 2");
  EXPECT_REFUSED(RUN(Cat, pair, 1, out), "tensors[0] [2, 3] and out [4, 3] may differ on axis 1 only");
  EXPECT_REFUSED(RUN(Cat, pair, 0, out.Viewed({3, 3}, {3, 1})), "too short");
  EXPECT_REFUSED(RUN(Cat, pair, 0, Tensor::Dense(ACL_FLOAT, {5, 3})), "too long");
  EXPECT_REFUSED(RUN(Cat, pair, 0, Tensor::Dense(ACL_INT32, {4, 3})), "out has dtype int32");
  EXPECT_OK(aclDestroyTensorList(pair));
  EXPECT_OK(aclDestroyTensorList(none));
}

}  // namespace
}  // namespace test

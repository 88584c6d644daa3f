#include "aclnn_ones.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/level2/aclnn_zero.h"
#include "support/tensor.h"

namespace test {
namespace {

// As in PyTorch, an unsigned dtype also takes the negatives of its values.
bool Fits(Real integer, aclDataType dtype) {
  const bool is_unsigned = Converted(-1, Kind::kInteger, dtype).real() > 0;
  const Value wanted = is_unsigned ? std::abs(integer) : integer;
  return Converted(wanted, Kind::kInteger, dtype) == wanted;
}

TEST(FillProperty, SetsTheViewAndNothingElse) {
  for (uint64_t seed = 0; seed < 600; ++seed) {
    Random random(seed);
    const aclDataType dtype = kAllTypes[seed % kAllTypes.size()];
    const Dims shape = RandomShape(random);
    const Tensor self =
        Tensor::WithRandomLayout(random, dtype, RandomSourceShape(random, shape)).BroadcastTo(shape);
    const aclDataType value_dtype = random.Pick(kAllTypes);
    SCOPED_TRACE(seed);
    const WriteCheck writes(self, {});
    Value value = random.Any(value_dtype);
    if (random.OneIn(2)) {
      if (KindOf(value_dtype) == Kind::kInteger && KindOf(dtype) == Kind::kInteger &&
          !Fits(value.real(), dtype)) {
        EXPECT_REFUSED(RUN(InplaceFillScalar, self, Scalar(value, value_dtype)), "outside the range");
        continue;
      }
      ASSERT_OK(RUN(InplaceFillScalar, self, Scalar(value, value_dtype)));
    } else if (dtype == ACL_UINT32 || dtype == ACL_UINT64 || random.OneIn(3)) {
      value = 0;
      ASSERT_OK(RUN(InplaceZero, self));
    } else {
      value = 1;
      ASSERT_OK(RUN(InplaceOne, self));
    }
    ASSERT_TRUE(Holds(self, Values(Count(shape), Converted(value, KindOf(value_dtype), dtype))));
    ASSERT_TRUE(writes.OnlyOutputChanged());
  }
}

TEST(Fill, AnExpandedViewIsFilledOnce) {
  const Tensor storage = Tensor::Dense(ACL_FLOAT, {5});
  ASSERT_OK(RUN(InplaceOne, storage.Viewed({int64_t{1} << 50, 2}, {0, 1}, 1)));
  EXPECT_TRUE(Holds(storage, {0, 1, 1, 0, 0}));
}

TEST(Fill, InplaceOneRefusesOtherDTypesAndFormats) {
  EXPECT_REFUSED(RUN(InplaceOne, Tensor::Dense(ACL_UINT32, {1})), "self has dtype uint32");
  Tensor self = Tensor::Dense(ACL_FLOAT, {1, 1, 1, 1});
  self.format = ACL_FORMAT_NHWC;
  EXPECT_REFUSED(RUN(InplaceOne, self), "self has format NHWC");
  EXPECT_TRUE(Holds(self, {0}));
  EXPECT_OK(RUN(InplaceZero, self));
}

}  // namespace
}  // namespace test

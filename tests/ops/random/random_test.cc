#include "aclnnop/aclnn_uniform.h"
#include "support/doubles.h"

namespace test {
namespace {

// The words are the published ones of Philox4x32-10 for a key and a counter of 0.
TEST(InplaceUniform, BeginsWithTheKnownAnswerInAnyLayout) {
  Random random(3);
  Doubles expected;
  for (const uint32_t word : {0x6627E8D5U, 0xE169C58DU, 0xBC57AC4CU, 0x9B00DBD8U})
    expected.push_back(word >> 8);
  const Tensor dense = Tensor::Dense(ACL_FLOAT, {5, 7, 33});
  ASSERT_OK(RUN(InplaceUniform, dense, 0.0, 0x1p24, 0, 0));
  EXPECT_EQ(Read(dense.Viewed({4}, {1})), expected);
  for (int round = 0; round < 10; ++round) {
    const Tensor x = Tensor::WithRandomLayout(random, ACL_FLOAT, dense.shape);
    const WriteCheck check(x, {});
    ASSERT_OK(RUN(InplaceUniform, x, 0.0, 0x1p24, 0, 0));
    EXPECT_TRUE(Holds(x, dense.Read()) && check.OnlyOutputChanged()) << x;
  }
}

TEST(InplaceUniform, RefusesAnEmptyRange) {
  EXPECT_REFUSED(RUN(InplaceUniform, Tensor::Dense(ACL_FLOAT, {3}), 2.0, 1.0, 0, 0), "the range is empty");
}

}  // namespace
}  // namespace test

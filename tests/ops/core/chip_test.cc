// Runs once for each chip family, by FOOTHILL_SOC.
#include <cmath>
#include <cstdlib>
#include <string>

#include "aclnnop/aclnn_baddbmm.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_ones.h"
#include "support/tensor.h"

namespace test {
namespace {

std::string ChosenChip() {
  const char* name = std::getenv("FOOTHILL_SOC");
  return name != nullptr ? name : "Ascend910B3";
}

bool IsAtlasA2() { return ChosenChip() != "Ascend910A" && ChosenChip() != "Ascend310P3"; }

TEST(Chip, HasTheChosenName) { EXPECT_EQ(aclrtGetSocName(), ChosenChip()); }

TEST(Chip, InplaceOneTakesTheTypesOfBothPaths) {
  for (const aclDataType dtype : {ACL_FLOAT, ACL_FLOAT16, ACL_INT32, ACL_INT8, ACL_UINT8, ACL_BOOL, ACL_INT16,
                                  ACL_UINT16, ACL_INT64, ACL_DOUBLE, ACL_COMPLEX64, ACL_COMPLEX128}) {
    const Tensor self = Tensor::Dense(dtype, {3});
    EXPECT_OK(RUN(InplaceOne, self));
    EXPECT_TRUE(Holds(self, {1, 1, 1}));
  }
}

TEST(Chip, OnlyAtlasA2HasBFloat16) {
  const Tensor floats = Tensor::Dense(ACL_FLOAT, {1});
  if (IsAtlasA2()) {
    EXPECT_OK(RUN(InplaceOne, Tensor::Dense(ACL_BF16, {1})));
    EXPECT_OK(RUN(InplaceMuls, floats, Scalar(1, ACL_BF16)));
  } else {
    EXPECT_REFUSED(RUN(InplaceOne, Tensor::Dense(ACL_BF16, {1})),
                   "self has dtype bfloat16, but on " + ChosenChip());
    EXPECT_REFUSED(RUN(InplaceMuls, floats, Scalar(1, ACL_BF16)), "other has dtype bfloat16");
  }
}

TEST(Chip, CubeMathTypeFollowsTheChip) {
  // Just above a tie of float16, which rounds it up; HF32 has one more bit, and rounds it down.
  const Real factor = 1 + 0x1p-11L + 0x1p-20L;
  const Real on_a2[] = {factor, 1 + 0x1p-11L, 1 + 0x1p-10L, 1 + 0x1p-11L};
  for (int8_t mode = 0; mode < 4; ++mode) {
    const auto multiply = [&](const Tensor& out, Real value) {
      return RUN(InplaceBaddbmm, out, Tensor::Dense(out.dtype, {1, 1, 1}, {value}),
                 Tensor::Dense(out.dtype, {1, 1, 1}, {1}), Scalar(0), Scalar(1), mode);
    };
    const Tensor half = Tensor::Dense(ACL_FLOAT16, {1, 1, 1});
    EXPECT_OK(multiply(half, 3));
    EXPECT_TRUE(Holds(half, {3}));
    const Tensor single = Tensor::Dense(ACL_FLOAT, {1, 1, 1});
    if (IsAtlasA2() || mode == 1 || mode == 2) {
      EXPECT_OK(multiply(single, factor));
      EXPECT_TRUE(Holds(single, {on_a2[IsAtlasA2() ? mode : 2]}));
    } else {
      EXPECT_REFUSED(multiply(single, factor), ChosenChip() + " multiplies float32 only as float16");
    }
  }
}

}  // namespace
}  // namespace test

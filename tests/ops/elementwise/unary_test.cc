#include "aclnnop/aclnn_erf.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_log.h"
#include "aclnnop/aclnn_sigmoid.h"
#include "aclnnop/aclnn_sin.h"
#include "aclnnop/aclnn_tanh.h"
#include "support/doubles.h"

namespace test {
namespace {

TEST(Unary, AgreesWithTheCLibrary) {
  ForEachSeed(3, [](Random& random, aclDataType dtype) {
    const Tensor x = Tensor::Dense(dtype, {3001}).Fill([&] {
      return random.OneIn(4) ? random.Any(dtype)
                             : Converted(random.Between(-1100, 1100) / Real{11}, Kind::kFloat, dtype);
    });
    const Tensor out = Tensor::Dense(dtype, x.shape);
    const auto matches = [&](aclError status, double (*function)(double)) {
      EXPECT_EQ(status, ACL_SUCCESS);
      Doubles expected = Read(x);
      std::ranges::transform(expected, expected.begin(), function);
      return IsNear(out, expected, dtype == ACL_FLOAT16 ? 0x1p-24 : 0x1p-124);
    };
    EXPECT_TRUE(matches(RUN(Exp, x, out), std::exp));
    EXPECT_TRUE(matches(RUN(Log, x, out), std::log));
    EXPECT_TRUE(matches(RUN(Sin, x, out), std::sin));
    EXPECT_TRUE(matches(RUN(Tanh, x, out), std::tanh));
    EXPECT_TRUE(matches(RUN(Erf, x, out), std::erf));
    EXPECT_TRUE(matches(RUN(Sigmoid, x, out), [](double value) { return 1 / (1 + std::exp(-value)); }));
  });
}

}  // namespace
}  // namespace test

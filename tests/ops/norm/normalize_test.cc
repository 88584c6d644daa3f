#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_softmax.h"
#include "support/doubles.h"

namespace test {
namespace {

TEST(Normalize, AgreesWithPlainArithmetic) {
  ForEachSeed(30, [](Random& random, aclDataType dtype) {
    const int64_t cols = random.Pick(Dims{7, 16, 67, 300});
    const Tensor x = Ordinary(random, dtype, {random.Between(1, 9), cols});
    const Doubles values = Read(x);
    Doubles shares;
    Doubles deviations;
    for (auto row = values.begin(); row != values.end(); row += cols) {
      const double mean = std::accumulate(row, row + cols, 0.0) / cols;
      double total = 0;
      double variance = 0;
      for (int64_t col = 0; col < cols; ++col) {
        total += std::exp(row[col]);
        variance += std::pow(row[col] - mean, 2) / cols;
      }
      for (int64_t col = 0; col < cols; ++col) {
        shares.push_back(std::exp(row[col]) / total);
        deviations.push_back((row[col] - mean) / std::sqrt(variance + 1e-5));
      }
    }
    const Tensor out = Tensor::WithRandomLayout(random, dtype, x.shape);
    ASSERT_EQ(RUN(Softmax, x, 1, out), ACL_SUCCESS);
    EXPECT_TRUE(IsNear(out, shares, 1e-7));
    ASSERT_EQ(RUN(LayerNorm, x, Ints({cols}), nullptr, nullptr, 1e-5, out, nullptr, nullptr), ACL_SUCCESS);
    EXPECT_TRUE(IsNear(out, deviations, 1e-5));
  });
}

}  // namespace
}  // namespace test

#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_layer_norm_backward.h"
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

// By central differences of the forward formula, for the loss sum(grad * out).
TEST(LayerNormBackward, AgreesWithFiniteDifferences) {
  ForEachSeed(12, [](Random& random, aclDataType dtype) {
    const int64_t cols = random.Pick(Dims{7, 33});
    const Tensor x = Ordinary(random, dtype, {3, cols});
    const Tensor grad = SmallIntegers(random, dtype, x.shape);
    const Tensor weight = SmallIntegers(random, dtype, {cols});
    const Doubles grads = Read(grad);
    Doubles inputs[] = {Read(x), Read(weight), Doubles(cols)};
    const auto loss = [&] {
      double total = 0;
      for (int64_t row = 0; row < 3 * cols; row += cols) {
        const double* values = &inputs[0][row];
        const double mean = std::accumulate(values, values + cols, 0.0) / cols;
        const double variance = std::inner_product(values, values + cols, values, 0.0) / cols - mean * mean;
        for (int64_t col = 0; col < cols; ++col)
          total += grads[row + col] *
                   ((values[col] - mean) / std::sqrt(variance + 1e-5) * inputs[1][col] + inputs[2][col]);
      }
      return total;
    };
    const Tensor mean = Tensor::Dense(ACL_FLOAT, {3, 1});
    const Tensor rstd = Tensor::Dense(ACL_FLOAT, {3, 1});
    const Tensor gradients[] = {Tensor::WithRandomLayout(random, dtype, x.shape),
                                Tensor::WithRandomLayout(random, ACL_FLOAT, {cols}),
                                Tensor::WithRandomLayout(random, ACL_FLOAT, {cols})};
    const bool all[] = {true, true, true};
    const std::shared_ptr<aclBoolArray> mask(aclCreateBoolArray(all, 3), aclDestroyBoolArray);
    ASSERT_OK(RUN(LayerNorm, x, Ints({cols}), weight, nullptr, 1e-5, gradients[0], mean, rstd));
    ASSERT_OK(RUN(LayerNormBackward, grad, x, Ints({cols}), mean, rstd, weight, nullptr, mask.get(),
                  gradients[0], gradients[1], gradients[2]));
    for (const int which : {0, 1, 2}) {
      Doubles slopes;
      for (double& value : inputs[which]) {
        const double middle = std::exchange(value, value + 1e-5);
        const double above = loss();
        value = middle - 1e-5;
        slopes.push_back((above - loss()) / 2e-5);
        value = middle;
      }
      EXPECT_TRUE(IsNear(gradients[which], slopes, 1e-5));
    }
  });
}

}  // namespace
}  // namespace test

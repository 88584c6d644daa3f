#include "aclnnop/aclnn_max_pool.h"
#include "support/doubles.h"
#include "support/window.h"

namespace test {
namespace {

TEST(MaxPool, AgreesWithPlainArithmetic) {
  ForEachSeed(30, [](Random& random, aclDataType dtype) {
    const Window window(random);
    const Tensor x = Ordinary(random, dtype, window.Input());
    const Doubles values = Read(x);
    Doubles expected(window.channels * window.Positions(), -INFINITY);
    for (int64_t channel = 0; channel < window.channels; ++channel) {
      window.ForEachTap([&](int64_t position, int64_t /*tap*/, int64_t input) {
        double& largest = expected[channel * window.Positions() + position];
        largest = std::max(largest, values[channel * window.height * window.width + input]);
      });
    }
    const Tensor out = Tensor::WithRandomLayout(random, dtype, window.Output(window.channels));
    ASSERT_EQ(RUN(MaxPool, x, Ints({window.taps}), Ints({window.step}), 0, Ints({window.padding}), Ints({1}),
                  0, out),
              ACL_SUCCESS);
    EXPECT_EQ(Read(out), expected);
  });
}

}  // namespace
}  // namespace test

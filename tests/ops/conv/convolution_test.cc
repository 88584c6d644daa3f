#include "aclnnop/aclnn_convolution.h"
#include "support/doubles.h"
#include "support/window.h"

namespace test {
namespace {

TEST(Convolution, AgreesWithPlainArithmetic) {
  ForEachSeed(45, [](Random& random, aclDataType dtype) {
    Window window(random);
    const bool has_many_channels = random.OneIn(3);
    if (has_many_channels) window.channels = 17;
    const int64_t groups = random.OneIn(4) ? window.channels : 1;
    const int64_t inputs = window.channels / groups;
    const int64_t filters = groups * (has_many_channels && groups == 1 ? 35 : random.Pick(Dims{1, 7}));
    const Tensor x = SmallIntegers(random, dtype, window.Input());
    const Tensor weight = SmallIntegers(random, dtype, {filters, inputs, window.taps, window.taps});
    const Doubles values = Read(x);
    const Doubles weights = Read(weight);
    Doubles expected(filters * window.Positions());
    for (int64_t pair = 0; pair < filters * inputs; ++pair) {
      const int64_t filter = pair / inputs;
      const int64_t channel = filter / (filters / groups) * inputs + pair % inputs;
      window.ForEachTap([&](int64_t position, int64_t tap, int64_t input) {
        expected[filter * window.Positions() + position] +=
            weights[pair * window.taps * window.taps + tap] *
            values[channel * window.height * window.width + input];
      });
    }
    for (double& sum : expected) sum = static_cast<double>(Converted(sum, Kind::kFloat, dtype).real());
    const Tensor out = Tensor::WithRandomLayout(random, dtype, window.Output(filters));
    ASSERT_EQ(RUN(Convolution, x, weight, nullptr, Ints({window.step}), Ints({window.padding}), Ints({1}),
                  false, Ints({0}), groups, out, static_cast<int8_t>(random.Between(0, 1))),
              ACL_SUCCESS);
    EXPECT_EQ(Read(out), expected);
  });
}

}  // namespace
}  // namespace test

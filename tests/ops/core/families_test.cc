// Each family of inner loops against plain arithmetic. The Python tests go much deeper, but these also run
// under the sanitizers and on an emulated CPU.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "aclnnop/aclnn_amax.h"
#include "aclnnop/aclnn_argmax.h"
#include "aclnnop/aclnn_argsort.h"
#include "aclnnop/aclnn_convolution.h"
#include "aclnnop/aclnn_erf.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"

#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_log.h"
#include "aclnnop/aclnn_max_pool.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "aclnnop/aclnn_sigmoid.h"
#include "aclnnop/aclnn_sin.h"
#include "aclnnop/aclnn_softmax.h"
#include "aclnnop/aclnn_tanh.h"
#include "support/tensor.h"

namespace test {
namespace {

using Doubles = std::vector<double>;

class Ints {
 public:
  explicit Ints(const Dims& values)
      : array_(aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray) {}
  operator const aclIntArray*() const { return array_.get(); }

 private:
  std::shared_ptr<aclIntArray> array_;
};

Doubles Read(const Tensor& tensor) {
  Doubles values;
  for (const Value& value : tensor.Read()) values.push_back(static_cast<double>(value.real()));
  return values;
}

// Within PyTorch's default relative tolerance for the dtype, plus `absolute`.
testing::AssertionResult IsNear(const Tensor& tensor, const Doubles& expected, double absolute) {
  const double relative = tensor.dtype == ACL_FLOAT16 ? 1e-3 : tensor.dtype == ACL_BF16 ? 1.6e-2 : 1.3e-6;
  return EachElement(tensor, [&](size_t index, Value actual) {
    const Value rounded = Converted(expected[index], Kind::kFloat, tensor.dtype);
    if (!std::isfinite(rounded.real())) return Identical(actual, rounded);
    return std::abs(actual - rounded) <= relative * std::abs(expected[index]) + absolute;
  });
}

// Their sums and products are exact.
Tensor SmallIntegers(Random& random, aclDataType dtype, const Dims& shape) {
  return Tensor::WithRandomLayout(random, dtype, shape).Fill([&] { return Value(random.Between(-3, 3)); });
}

Tensor Ordinary(Random& random, aclDataType dtype, const Dims& shape) {
  return Tensor::WithRandomLayout(random, dtype, shape).Fill([&] { return random.Ordinary(dtype); });
}

template <class Test>
void ForEachSeed(uint64_t count, const Test& test) {
  for (uint64_t seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    test(random, kCubeTypes[seed % kCubeTypes.size()]);
  }
}

TEST(Families, Functions) {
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

TEST(Families, ReductionsAndSorts) {
  ForEachSeed(60, [](Random& random, aclDataType dtype) {
    const int64_t rows = random.Pick(Dims{1, 5, 37});
    const int64_t cols = random.Pick(Dims{1, 3, 16, 67, 300});
    const Tensor x = SmallIntegers(random, dtype, {rows, cols});
    const Doubles values = Read(x);
    Doubles sums;
    Doubles maxima;
    Doubles firsts;
    Doubles order;
    for (auto row = values.begin(); row != values.end(); row += cols) {
      sums.push_back(std::accumulate(row, row + cols, 0.0));
      maxima.push_back(*std::max_element(row, row + cols));
      firsts.push_back(static_cast<double>(std::max_element(row, row + cols) - row));
      for (int value = -3; value <= 3; ++value) {
        for (int col = 0; col < cols; ++col) {
          if (row[col] == value) order.push_back(col);
        }
      }
    }
    const Tensor out = Tensor::WithRandomLayout(random, dtype, {rows});
    const Tensor positions = Tensor::WithRandomLayout(random, ACL_INT64, {rows});
    const Tensor ranks = Tensor::WithRandomLayout(random, ACL_INT64, x.shape);
    ASSERT_EQ(RUN(ReduceSum, x, Ints({1}), false, dtype, out), ACL_SUCCESS);
    EXPECT_EQ(Read(out), sums);
    ASSERT_EQ(RUN(Amax, x, Ints({1}), false, out), ACL_SUCCESS);
    EXPECT_EQ(Read(out), maxima);
    ASSERT_EQ(RUN(ArgMax, x, 1, false, positions), ACL_SUCCESS);
    EXPECT_EQ(Read(positions), firsts);
    ASSERT_EQ(RUN(Argsort, x, 1, false, ranks), ACL_SUCCESS);
    EXPECT_EQ(Read(ranks), order);
  });
}

// The method changes with the length, at points that depend on the instruction set.
TEST(Families, SortsAreStableAtEveryLength) {
  Random random(1);
  for (const aclDataType dtype : {ACL_FLOAT, ACL_DOUBLE, ACL_INT64}) {
    for (int64_t length = 1; length <= 200; ++length) {
      const int64_t spread = random.Pick(Dims{0, 5, 1000});
      const bool descending = random.OneIn(2);
      const Tensor x = Tensor::WithRandomLayout(random, dtype, {length}).Fill([&] {
        return random.Between(-spread, spread);
      });
      const Doubles values = Read(x);
      std::vector<size_t> order(length);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](size_t at) { return descending ? -values[at] : values[at]; });
      const Tensor ranks = Tensor::WithRandomLayout(random, ACL_INT64, x.shape);
      ASSERT_EQ(RUN(Argsort, x, 0, descending, ranks), ACL_SUCCESS);
      ASSERT_EQ(Read(ranks), Doubles(order.begin(), order.end())) << x;
    }
  }
}

TEST(Families, Normalisations) {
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

// A square window that moves over the channels of one image.
struct Window {
  explicit Window(Random& random)
      : channels(random.Between(1, 4)),
        height(random.Between(7, 12)),
        width(random.Between(7, 70)),
        taps(random.Between(1, 7)),
        step(random.Between(1, 3)),
        padding(random.Between(0, taps / 2)) {}

  Dims Input() const { return {1, channels, height, width}; }
  Dims Output(int64_t out_channels) const { return {1, out_channels, Outputs(height), Outputs(width)}; }
  int64_t Outputs(int64_t inputs) const { return (inputs + 2 * padding - taps) / step + 1; }
  int64_t Positions() const { return Outputs(height) * Outputs(width); }

  // Calls visit(position in the output, tap, position in the input) for each tap that is not in the padding.
  template <class Visit>
  void ForEachTap(const Visit& visit) const {
    for (int64_t position = 0; position < Positions(); ++position) {
      for (int64_t tap = 0; tap < taps * taps; ++tap) {
        const int64_t y = position / Outputs(width) * step + tap / taps - padding;
        const int64_t x = position % Outputs(width) * step + tap % taps - padding;
        if (y >= 0 && y < height && x >= 0 && x < width) visit(position, tap, y * width + x);
      }
    }
  }

  int64_t channels;
  int64_t height;
  int64_t width;
  int64_t taps;
  int64_t step;
  int64_t padding;
};

TEST(Families, Convolutions) {
  ForEachSeed(45, [](Random& random, aclDataType dtype) {
    const Window window(random);
    const int64_t groups = random.OneIn(4) ? window.channels : 1;
    const int64_t inputs = window.channels / groups;
    const int64_t filters = groups * random.Pick(Dims{1, 7});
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
                  false, Ints({0}), groups, out, int8_t{0}),
              ACL_SUCCESS);
    EXPECT_EQ(Read(out), expected);
  });
}

TEST(Families, Pooling) {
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

// A list owns its descriptors.
std::shared_ptr<aclTensorList> ListOfDense(const Tensor& tensor) {
  const aclTensor* descriptor =
      aclCreateTensor(tensor.shape.data(), tensor.shape.size(), tensor.dtype, nullptr, 0, ACL_FORMAT_ND,
                      nullptr, 0, tensor.storage->data());
  return {aclCreateTensorList(&descriptor, 1), aclDestroyTensorList};
}

TEST(Families, Attention) {
  ForEachSeed(12, [](Random& random, aclDataType /*dtype*/) {
    const int64_t queries = random.Pick(Dims{1, 3, 19});
    const int64_t keys = random.Pick(Dims{5, 70, 300});
    const int64_t width = random.Pick(Dims{16, 40});
    const auto ordinary = [&](int64_t rows) {
      return Tensor::Dense(ACL_FLOAT16, {1, 1, rows, width}).Fill([&] {
        return random.Ordinary(ACL_FLOAT16);
      });
    };
    const Tensor tensors[] = {ordinary(queries), ordinary(keys), ordinary(keys), ordinary(queries)};
    const Doubles query = Read(tensors[0]);
    const Doubles key = Read(tensors[1]);
    const Doubles value = Read(tensors[2]);
    Doubles expected(query.size());
    for (int64_t row = 0; row < queries * width; row += width) {
      double total = 0;
      for (int64_t other = 0; other < keys * width; other += width) {
        const double weight =
            std::exp(std::inner_product(&query[row], &query[row] + width, &key[other], 0.0) / 4);
        total += weight;
        for (int64_t col = 0; col < width; ++col) expected[row + col] += weight * value[other + col];
      }
      for (int64_t col = 0; col < width; ++col) expected[row + col] /= total;
    }
    const auto key_list = ListOfDense(tensors[1]);
    const auto value_list = ListOfDense(tensors[2]);
    std::string layout = "BNSD";
    const std::nullptr_t none = nullptr;
    ASSERT_EQ(
        RUN(FusedInferAttentionScoreV2, tensors[0], key_list.get(), value_list.get(), none, none, none, none,
            none, none, none, none, none, none, none, none, none, none, none, none, none, none, none, none,
            none, 1, 0.25, 65535, 65535, layout.data(), 1, 0, 0, 0, 0, false, 0, 0, tensors[3], none),
        ACL_SUCCESS);
    EXPECT_TRUE(IsNear(tensors[3], expected, 1e-5));
  });
}

}  // namespace
}  // namespace test

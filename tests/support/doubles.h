// For testing an operator against plain arithmetic on doubles.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/tensor.h"

namespace test {

using Doubles = std::vector<double>;

inline Doubles Read(const Tensor& tensor) {
  Doubles values;
  for (const Value& value : tensor.Read()) values.push_back(static_cast<double>(value.real()));
  return values;
}

// Within PyTorch's default relative tolerance for the dtype, plus `absolute`.
inline testing::AssertionResult IsNear(const Tensor& tensor, const Doubles& expected, double absolute) {
  const double relative = tensor.dtype == ACL_FLOAT16 ? 1e-3 : tensor.dtype == ACL_BF16 ? 1.6e-2 : 1.3e-6;
  return EachElement(tensor, [&](size_t index, Value actual) {
    const Value rounded = Converted(expected[index], Kind::kFloat, tensor.dtype);
    if (!std::isfinite(rounded.real())) return Identical(actual, rounded);
    return std::abs(actual - rounded) <= relative * std::abs(expected[index]) + absolute;
  });
}

// Their sums and products are exact.
inline Tensor SmallIntegers(Random& random, aclDataType dtype, const Dims& shape) {
  return Tensor::WithRandomLayout(random, dtype, shape).Fill([&] { return Value(random.Between(-3, 3)); });
}

inline Tensor Ordinary(Random& random, aclDataType dtype, const Dims& shape) {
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

}  // namespace test

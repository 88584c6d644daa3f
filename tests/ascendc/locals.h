// Local tensors that tests fill and read one element at a time, in any of a core's memories.
#pragma once

#include <cmath>

#include "ascendc/harness.h"

namespace test {

using Numbers = std::vector<double>;

inline Numbers Drawn(Random& random, int64_t count, int64_t low = -7, int64_t high = 7, double unit = 1) {
  Numbers numbers(count);
  for (double& number : numbers) number = static_cast<double>(random.Between(low, high)) * unit;
  return numbers;
}

inline int64_t Up(int64_t count, int64_t unit) { return (count + unit - 1) / unit; }

template <class T>
inline constexpr int64_t kPerBlock = 256 / foothill::abi::kBitsOf<T>;

template <class T>
void Put(const LocalTensor<T>& tensor, int64_t index, double value) {
  if constexpr (std::is_same_v<T, int4b_t>) {
    uint8_t& pair = tensor.template ReinterpretCast<uint8_t>()(index / 2);
    const int shift = index % 2 * 4;
    pair = (pair & ~(0xF << shift)) | (static_cast<int>(value) & 0xF) << shift;
  } else {
    tensor.SetValue(index, value);
  }
}

template <class T>
double Got(const LocalTensor<T>& tensor, int64_t index) {
  if constexpr (std::is_same_v<T, int4b_t>) {
    return static_cast<int8_t>(tensor.template ReinterpretCast<uint8_t>()(index / 2)
                               << (index % 2 == 0 ? 4 : 0)) >>
           4;
  } else {
    return static_cast<double>(tensor.GetValue(index));
  }
}

// Its size is rounded up to a KiB, so that the next one starts a fractal.
template <class T, TPosition kPosition = TPosition::VECCALC>
LocalTensor<T> Holding(const Numbers& numbers) {
  TBuf<kPosition> buffer;
  GetTPipePtr()->InitBuffer(buffer, Up(numbers.size() * foothill::abi::kBitsOf<T>, 8192) * 1024);
  const LocalTensor<T> tensor = buffer.template Get<T>(numbers.size());
  for (size_t index = 0; index < numbers.size(); ++index) Put(tensor, index, numbers[index]);
  return tensor;
}

inline LocalTensor<uint8_t> Scratch(uint32_t bytes) {
  TBuf<> buffer;
  GetTPipePtr()->InitBuffer(buffer, bytes);
  return buffer.Get<uint8_t>();
}

// NaN in `expected` takes any value. The tolerance is relative above 1.
inline testing::AssertionResult Agree(const std::function<double(int64_t)>& got, const Numbers& expected,
                                      double tolerance) {
  for (size_t index = 0; index < expected.size(); ++index) {
    if (!std::isnan(expected[index]) &&
        !(std::abs(got(index) - expected[index]) <= tolerance * std::max(1.0, std::abs(expected[index]))))
      return testing::AssertionFailure()
             << "element " << index << " is " << got(index) << ", not " << expected[index];
  }
  return testing::AssertionSuccess();
}

template <class T>
testing::AssertionResult Has(const LocalTensor<T>& tensor, const Numbers& expected, double tolerance = 0) {
  return Agree([&](int64_t index) { return Got(tensor, index); }, expected, tolerance);
}

inline testing::AssertionResult Has(const Tensor& tensor, const Numbers& expected) {
  const Values values = tensor.Read();
  return Agree([&](int64_t index) { return static_cast<double>(values.at(index).real()); }, expected, 0);
}

template <class T>
Tensor OnDevice(const Numbers& numbers) {
  return Tensor::Dense(kDType<T>, {static_cast<int64_t>(numbers.size())},
                       Values(numbers.begin(), numbers.end()));
}

// One block runs `body` with a fresh TPipe.
inline testing::AssertionResult Faults(const std::function<void()>& body,
                                       const std::vector<std::string>& parts) {
  const aclError status = RunKernel(1, [&] {
    const TPipe pipe;
    body();
  });
  const std::string text = aclGetRecentErrMsg();
  for (const std::string& part : parts) {
    if (status != kFault || text.find(part) == std::string::npos)
      return testing::AssertionFailure() << "no fault with \"" << part << "\": " << text;
  }
  return testing::AssertionSuccess();
}

// The body may own no memory when it faults, so these take plain places.
template <class T, TPosition kPosition = TPosition::VECCALC>
LocalTensor<T> At(uint32_t address = 0, uint32_t count = 0) {
  return {kPosition, address, count != 0 ? count : static_cast<uint32_t>(1024 / sizeof(T))};
}

// The layouts of the cube unit, as offsets of elements. `c` elements make a block.
inline int64_t Zz(int64_t i, int64_t p, int64_t k, int64_t c) {
  return ((i / 16 * Up(k, c) + p / c) * 16 + i % 16) * c + p % c;
}
inline int64_t Zn(int64_t p, int64_t j, int64_t n, int64_t c) {
  return ((p / c * Up(n, 16) + j / 16) * 16 + j % 16) * c + p % c;
}
inline int64_t Nz(int64_t i, int64_t j, int64_t rows, int64_t c) {
  return (j / c * Up(rows, 16) * 16 + i) * c + j % c;
}

// A matrix in rows, moved to `offset_of(row, col)` among `size` elements.
inline Numbers LaidOut(const Numbers& matrix, int64_t cols, int64_t size,
                       const std::function<int64_t(int64_t, int64_t)>& offset_of, double filler = NAN) {
  Numbers stored(size, filler);
  for (size_t at = 0; at < matrix.size(); ++at) stored.at(offset_of(at / cols, at % cols)) = matrix[at];
  return stored;
}

inline Numbers ProductOf(const Numbers& a, const Numbers& b, int64_t m, int64_t n, int64_t k) {
  Numbers c(m * n);
  for (int64_t at = 0; at < m * n; ++at) {
    for (int64_t p = 0; p < k; ++p) c[at] += a[at / n * k + p] * b[p * n + at % n];
  }
  return c;
}

// The parameter of a quantisation.
inline uint64_t QuantParameter(float scale, int64_t offset = 0) {
  return FOOTHILL_BIT_CAST(uint32_t, scale) | (static_cast<uint64_t>(offset) & 0x1FF) << 37 |
         uint64_t{1} << 46;
}

}  // namespace test

#define EXPECT_FAULT(statement, ...) EXPECT_TRUE(::test::Faults([&] { statement; }, {__VA_ARGS__}))

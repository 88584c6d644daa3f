// The host side that the examples in half share.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "device_array.h"
#include "foothill/ascendc/numbers.h"

// Device memory, with a copy of its values on the host.
class HalfArray {
 public:
  explicit HalfArray(size_t size) : values_(size) {
    Check(aclrtMalloc(&data_, bytes(), ACL_MEM_MALLOC_HUGE_FIRST));
  }
  // With values from -1 to 1.
  HalfArray(size_t size, std::mt19937& random) : HalfArray(size) {
    for (half& value : values_) value = std::uniform_real_distribution<float>(-1, 1)(random);
    Check(aclrtMemcpy(data_, bytes(), values_.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE));
  }
  ~HalfArray() { Check(aclrtFree(data_)); }
  HalfArray(const HalfArray&) = delete;
  HalfArray& operator=(const HalfArray&) = delete;

  void* data() const { return data_; }
  double operator[](size_t index) const { return values_[index]; }

  // Waits for the default stream, and prints whether each value is within `tolerance` of what is expected, in
  // proportion to that where it is above 1.
  bool Matches(const std::vector<double>& expected, double tolerance) {
    Check(aclrtSynchronizeStream(nullptr));
    Check(aclrtMemcpy(values_.data(), bytes(), data_, bytes(), ACL_MEMCPY_DEVICE_TO_HOST));
    size_t right = 0;
    for (size_t at = 0; at < expected.size(); ++at)
      right +=
          std::abs((*this)[at] - expected[at]) <= tolerance * std::max(1.0, std::abs(expected[at])) ? 1 : 0;
    std::printf("%zu of %zu values are right\n", right, expected.size());
    return right == expected.size();
  }

 private:
  size_t bytes() const { return values_.size() * sizeof(half); }

  std::vector<half> values_;
  void* data_ = nullptr;
};

// The program's argument at this position, from 1 to `most`.
inline uint32_t Extent(int argc, char** argv, int position, uint32_t otherwise, uint32_t most) {
  if (position >= argc) return otherwise;
  const long extent = std::strtol(argv[position], nullptr, 10);
  if (extent >= 1 && extent <= most) return static_cast<uint32_t>(extent);
  std::fprintf(stderr, "argument %d is %s, but must be from 1 to %u\n", position, argv[position], most);
  std::exit(2);
}

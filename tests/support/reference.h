// A slow and plain model of the element types, which shares no code with the product.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "acl/acl.h"

namespace test {

// Holds every value of every dtype exactly.
using Real = long double;
using Value = std::complex<Real>;
using DTypes = std::vector<aclDataType>;

inline const DTypes kCubeTypes = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16};
inline const DTypes kArithmeticTypes = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16,      ACL_DOUBLE,
                                        ACL_INT8,  ACL_INT16,   ACL_INT32,     ACL_INT64,
                                        ACL_UINT8, ACL_BOOL,    ACL_COMPLEX64, ACL_COMPLEX128};
inline const DTypes kAllTypes = [] {
  DTypes all = kArithmeticTypes;
  all.insert(all.end(), {ACL_UINT16, ACL_UINT32, ACL_UINT64});
  return all;
}();

enum class Kind : uint8_t { kBool, kInteger, kFloat, kComplex };
Kind KindOf(aclDataType dtype);
int64_t SizeOf(aclDataType dtype);

// To nearest even, in a binary format with so many stored mantissa bits and this largest exponent.
Real RoundToFormat(Real value, int mantissa_bits, int max_exponent);

// The value after conversion to `dtype`. An integer source wraps where a float source saturates.
Value Converted(Value value, Kind source, aclDataType dtype);

Value Decode(const std::byte* bytes, aclDataType dtype);
// `value` must be one that the dtype has.
void Encode(Value value, aclDataType dtype, std::byte* bytes);

// Equal, with zeros of equal sign; or both NaN.
bool Identical(Value a, Value b);

// Seeded, and the same with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % (high - low + 1));
  }
  bool OneIn(int64_t count) { return Between(1, count) == 1; }
  template <class T>
  T Pick(const std::vector<T>& choices) {
    return choices[Between(0, static_cast<int64_t>(choices.size()) - 1)];
  }

  // A float between -2 and 2, or a small integer.
  Value Ordinary(aclDataType dtype);
  // Also extremes, subnormals, infinities and NaN.
  Value Any(aclDataType dtype);

 private:
  std::mt19937_64 engine_;
};

}  // namespace test

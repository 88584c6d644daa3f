// The float types that C++ lacks. Each object is one element, of one byte if it has 8 bits or fewer.
#pragma once

#include "../foothill/narrow_float.h"

namespace op {

using fp16_t = foothill::abi::NarrowFloat<foothill::formats::Float16>;
using bfloat16 = foothill::abi::NarrowFloat<foothill::formats::BFloat16>;
using Float8E5M2 = foothill::abi::NarrowFloat<foothill::formats::Float8E5M2>;
using Float8E4M3FN = foothill::abi::NarrowFloat<foothill::formats::Float8E4M3FN>;
using Float8E8M0 = foothill::abi::NarrowFloat<foothill::formats::Float8E8M0>;
using Float6E3M2 = foothill::abi::NarrowFloat<foothill::formats::Float6E3M2>;
using Float6E2M3 = foothill::abi::NarrowFloat<foothill::formats::Float6E2M3>;
using Float4E2M1 = foothill::abi::NarrowFloat<foothill::formats::Float4E2M1>;
using Float4E1M2 = foothill::abi::NarrowFloat<foothill::formats::Float4E1M2>;
using HiFloat8 = foothill::abi::NarrowFloat<foothill::formats::HiFloat8>;
using HiFloat4 = foothill::abi::NarrowFloat<foothill::formats::HiFloat4>;

}  // namespace op

namespace foothill::abi {

// The C++ type of values that are handed to compiled code. The numbers are part of the binary interface.
enum class SourceType : int32_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUInt8,
  kUInt16,
  kUInt32,
  kUInt64,
  kFloat32,
  kFloat64,
  kFloat16,
  kBFloat16,
  kFloat8E5M2,
  kFloat8E4M3FN,
  kFloat8E8M0,
  kFloat6E3M2,
  kFloat6E2M3,
  kFloat4E2M1,
  kFloat4E1M2,
  kHiFloat8,
  kHiFloat4,
};

// In the order of SourceType.
template <template <class...> class List>
using SourceTypes =
    List<bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, float, double,
         op::fp16_t, op::bfloat16, op::Float8E5M2, op::Float8E4M3FN, op::Float8E8M0, op::Float6E3M2,
         op::Float6E2M3, op::Float4E2M1, op::Float4E1M2, op::HiFloat8, op::HiFloat4>;

template <class... Listed>
struct SourceTypeFinder {
  // Integer types such as char and long long stand for the listed one that has their range.
  template <class T, class Each>
  static constexpr bool Matches() {
    if constexpr (std::is_integral_v<T> && std::is_integral_v<Each>) {
      return std::numeric_limits<T>::digits == std::numeric_limits<Each>::digits;
    } else {
      return std::is_same_v<T, Each>;
    }
  }

  template <class T>
  static constexpr SourceType Find() {
    static_assert((Matches<T, Listed>() || ...),
                  "tensor data must be bool, an integer of up to 64 bits, float, double, or one of the float "
                  "types in opdev/number_types.h");
    int32_t index = 0;
    static_cast<void>(((Matches<T, Listed>() || (++index, false)) || ...));
    return static_cast<SourceType>(index);
  }
};

template <class T>
inline constexpr SourceType kSourceTypeOf = SourceTypes<SourceTypeFinder>::Find<std::remove_cv_t<T>>();

}  // namespace foothill::abi

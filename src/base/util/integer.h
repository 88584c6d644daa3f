#pragma once

#include <cstddef>
#include <type_traits>

namespace foothill {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;
inline constexpr size_t kGiB = 1024 * kMiB;

// For value >= 0 and step > 0.
template <class T>
constexpr T CeilDiv(T value, std::type_identity_t<T> step) {
  return (value + step - 1) / step;
}

template <class T>
constexpr T RoundUp(T value, std::type_identity_t<T> step) {
  return CeilDiv(value, step) * step;
}

template <class T>
constexpr T RoundDown(T value, std::type_identity_t<T> step) {
  return value / step * step;
}

}  // namespace foothill

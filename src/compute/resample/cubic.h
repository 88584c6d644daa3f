// Keys' cubic convolution, a filter that reaches two elements to each side.
#pragma once

#include <array>

namespace foothill::compute {

// For a distance of at least 0. `a` is the slope at distance 1.
template <class T>
T CubicFilter(T distance, T a) {
  if (distance <= 1) return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
  return distance < 2 ? ((a * distance - 5 * a) * distance + 8 * a) * distance - 4 * a : 0;
}

// PyTorch's choice of `a`, except with antialiasing.
inline constexpr float kCubicSlope = -0.75F;

// Of the four elements around a point that lies `fraction` past the second.
template <class T>
std::array<T, 4> CubicWeights(T fraction) {
  const auto weight = [](T distance) { return CubicFilter<T>(distance, kCubicSlope); };
  return {weight(1 + fraction), weight(fraction), weight(1 - fraction), weight(2 - fraction)};
}

// Their derivatives by `fraction`.
template <class T>
std::array<T, 4> CubicWeightSlopes(T fraction) {
  constexpr T kA = kCubicSlope;
  const auto inner = [](T distance) { return (3 * (kA + 2) * distance - 2 * (kA + 3)) * distance; };
  const auto outer = [](T distance) { return (3 * kA * distance - 10 * kA) * distance + 8 * kA; };
  return {outer(1 + fraction), inner(fraction), -inner(1 - fraction), -outer(2 - fraction)};
}

}  // namespace foothill::compute

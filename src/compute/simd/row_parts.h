// What the loops over dense rows share.
#pragma once

#include <type_traits>

#include "compute/simd/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

// Enough independent vectors to hide an addition's latency.
inline constexpr int kUnroll = 4;

template <class T>
using OneLane = hn::CappedTag<T, 1>;

template <class T, class D>
HWY_INLINE hn::Vec<D> LoadAs(D d, const std::byte* from) {
  const auto values = hn::LoadU(hn::Rebind<T, D>(), reinterpret_cast<const T*>(from));
  if constexpr (std::is_same_v<T, hn::TFromD<D>>) {
    return values;
  } else {
    return hn::PromoteTo(d, values);
  }
}

// Adds the two halves of `narrow`, a vector of floats, to two vectors of doubles.
template <class V, class W>
HWY_INLINE void AddWidened(V narrow, W& lower, [[maybe_unused]] W& upper) {
  const hn::DFromV<W> wide;
  if constexpr (std::is_same_v<V, W>) {
    lower = hn::Add(lower, narrow);
  } else if constexpr (hn::MaxLanes(hn::DFromV<V>()) == 1) {
    lower = hn::Add(lower, hn::PromoteTo(wide, narrow));
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Half<hn::DFromV<V>> half;
    lower = hn::Add(lower, hn::PromoteTo(wide, hn::LowerHalf(half, narrow)));
    upper = hn::Add(upper, hn::PromoteTo(wide, hn::UpperHalf(half, narrow)));
#endif
  }
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

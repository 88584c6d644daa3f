// The arithmetic of each Fold. It merges a Term of each element into its state: by sum, product or extreme. T
// is the elements' type.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "compute/reduce/fold_kernels.h"
#include "compute/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace folds {

template <class T>
using Wide = std::conditional_t<std::is_same_v<T, float>, double, T>;

template <class T>
constexpr T kHighest =
    std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();

template <class T>
struct Sum {
  using Element = T;
  using State = Wide<T>;
  static constexpr Fold kMerge = Fold::kSum;
  static constexpr State kIdentity = 0;
  HWY_INLINE static auto Merge(auto a, auto b) { return hn::Add(a, b); }
  HWY_INLINE static auto Term(auto x, auto /*operand*/, auto /*position*/) { return x; }
};

// Every float is widened before it is added.
struct WideSum : Sum<float> {};

template <class T>
struct Product : Sum<T> {
  static constexpr Fold kMerge = Fold::kProduct;
  static constexpr Wide<T> kIdentity = 1;
  template <class V>
  HWY_INLINE static V Merge(V a, V b) {
    if constexpr (std::is_integral_v<T>) {
      const hn::RebindToUnsigned<hn::DFromV<V>> wrapping;
      return hn::BitCast(hn::DFromV<V>(), hn::Mul(hn::BitCast(wrapping, a), hn::BitCast(wrapping, b)));
    } else {
      return hn::Mul(a, b);
    }
  }
};

template <class T, bool kLargest, class StateType = T>
struct Extreme : Sum<T> {
  using State = StateType;
  static constexpr Fold kMerge = kLargest ? Fold::kMax : Fold::kMin;
  static constexpr State kIdentity = kLargest ? -kHighest<State> - 1 : kHighest<State>;
  template <class V>
  HWY_INLINE static V Merge(V a, V b) {
    if constexpr (std::is_integral_v<T>) {
      return kLargest ? hn::Max(a, b) : hn::Min(a, b);
    } else if constexpr (kExtremesKeepSecondNaN) {
      // A NaN's bits or anything are a NaN.
      return hn::Or(kLargest ? hn::Max(b, a) : hn::Min(b, a), hn::IfThenElseZero(hn::IsNaN(b), b));
    } else {
      return kLargest ? MaxOrNaN(a, b) : MinOrNaN(a, b);
    }
  }
};

template <class T>
struct NonzeroCount : Sum<T> {
  HWY_INLINE static auto Term(auto x, auto /*operand*/, auto /*position*/) {
    return hn::IfThenZeroElse(hn::Eq(x, Constant(x, 0)), Constant(x, 1));
  }
};

template <class T>
struct FirstMatch : Extreme<T, false, Wide<T>> {
  HWY_INLINE static auto Merge(auto a, auto b) { return hn::Min(a, b); }
  HWY_INLINE static auto Matches(auto x, auto operand) {
    auto matches = hn::Eq(x, operand);
    if constexpr (!std::is_integral_v<T>) matches = hn::Or(matches, hn::IsNaN(x));
    return matches;
  }
  template <class V>
  HWY_INLINE static V Term(V x, V operand, V position) {
    return hn::IfThenElse(Matches(x, operand), position, hn::Set(hn::DFromV<V>(), kHighest<Wide<T>>));
  }
};

template <class T>
struct SumWithoutNaN : Sum<T> {
  HWY_INLINE static auto Term(auto x, auto /*operand*/, auto /*position*/) {
    return hn::IfThenZeroElse(hn::IsNaN(x), x);
  }
};

template <class Base>
struct OfMagnitudes : Base {
  HWY_INLINE static auto Term(auto x, auto /*operand*/, auto /*position*/) { return hn::Abs(x); }
};

template <class T>
struct SquareSum : Sum<T> {
  HWY_INLINE static auto Term(auto x, auto operand, auto /*position*/) {
    return hn::Mul(hn::Sub(x, operand), hn::Sub(x, operand));
  }
};

template <class V>
HWY_NOINLINE V PowerOfMagnitude(V x, V exponent) {
  const hn::DFromV<V> d;
  double bases[hn::MaxLanes(d)];
  double exponents[hn::MaxLanes(d)];
  hn::StoreU(hn::Abs(x), d, bases);
  hn::StoreU(exponent, d, exponents);
  for (size_t lane = 0; lane < hn::MaxLanes(d); ++lane) bases[lane] = std::pow(bases[lane], exponents[lane]);
  return hn::LoadU(d, bases);
}

template <class T>
struct PowerSum : Sum<T> {
  HWY_INLINE static auto Term(auto x, auto operand, auto /*position*/) {
    return PowerOfMagnitude(x, operand);
  }
};

template <class T>
struct ExpSum : Sum<T> {
  template <class V>
  HWY_INLINE static V Term(V x, V operand, V /*position*/) {
    if constexpr (std::is_same_v<T, float>) {
      const hn::DFromV<V> d;
      return hn::PromoteTo(
          d, ExpOfNonPositive(hn::DemoteTo(hn::Rebind<float, hn::DFromV<V>>(), hn::Sub(x, operand))));
    } else {
      return Exp(hn::Sub(x, operand));
    }
  }
};

}  // namespace folds
}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

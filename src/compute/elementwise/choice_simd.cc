// Element-wise operators that compare and choose. Their functors take single elements, but for `Clamped`.
#include <bit>

#include "compute/elementwise/families.h"
#include "compute/elementwise/family_simd.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// The half types widen on their way in.
constexpr DTypeSet kOrdered = kRealTypes - kHalfTypes;

template <class T>
HWY_INLINE T Plain(T value) {
  return value;
}
HWY_INLINE bool Plain(Bool value) { return value.byte != 0; }

template <class T>
HWY_INLINE bool AreEqual(T a, T b) {
  if constexpr (ComplexType<T>) {
    return a.real == b.real && a.imag == b.imag;
  } else {
    return Plain(a) == Plain(b);
  }
}

// Comparisons have loops for the half types, so that an operand of another dtype is rounded on its way in.
struct Equal : Functor {
  static constexpr DTypeSet kTypes = kArithmeticTypes;
  HWY_INLINE static Bool Apply(auto a, auto b) { return {AreEqual(a, b)}; }
};

struct Unequal : Equal {
  HWY_INLINE static Bool Apply(auto a, auto b) { return {!AreEqual(a, b)}; }
};

struct Less : Functor {
  static constexpr DTypeSet kTypes = kRealTypes;
  HWY_INLINE static Bool Apply(auto a, auto b) { return {Plain(a) < Plain(b)}; }
};

struct NotAbove : Less {
  HWY_INLINE static Bool Apply(auto a, auto b) { return {Plain(a) <= Plain(b)}; }
};

struct OnFloats : Functor {
  static constexpr DTypeSet kTypes = kFloatTypes - kHalfTypes;
};

struct SignBit : OnFloats {
  // g++ 12 crashes when it vectorises std::signbit here.
  HWY_INLINE static Bool Apply(auto a) { return {std::bit_cast<hwy::MakeSigned<decltype(a)>>(a) < 0}; }
};

struct Finite : OnFloats {
  HWY_INLINE static Bool Apply(auto a) { return {std::abs(a) < INFINITY}; }
};

struct Close {
  static constexpr DTypeSet kTypes = kFloatTypes;
  static constexpr int kParameters = 3;
  HWY_INLINE static Bool Apply(auto a, auto b, auto rtol, auto atol, auto nan_equals_nan) {
    const auto gap = std::abs(a - b);
    return {a == b || (gap < INFINITY && gap <= atol + rtol * std::abs(b)) ||
            (nan_equals_nan != 0 && std::isnan(a) && std::isnan(b))};
  }
};

template <bool kBoth, bool kOne>
struct Logic : Functor {
  static constexpr DTypeSet kTypes = {DType::kBool};
  HWY_INLINE static Bool Apply(Bool a, Bool b) { return {Plain(a) == Plain(b) ? kBoth && Plain(a) : kOne}; }
};

// The upper limit wins, and a NaN over both.
struct Clamped : Functor {
  static constexpr DTypeSet kTypes = kOrdered;
  HWY_INLINE static auto Apply(auto a, auto low, auto high) { return MinOrNaN(MaxOrNaN(a, low), high); }
};

struct ClampedByNumbers : Clamped {
  static constexpr DTypeSet kTypes = kRealTypes;
  static constexpr int kParameters = 2;
};

struct Threshold {
  static constexpr DTypeSet kTypes = kOrdered - DTypeSet{DType::kBool};
  static constexpr int kParameters = 2;
  template <class T>
  HWY_INLINE static T Apply(T a, T limit, T value) {
    if constexpr (Vector<T>) {
      return IfThenElse(Le(a, limit), value, a);
    } else {
      return a <= limit ? value : a;
    }
  }
};

struct Chosen : Functor {
  HWY_INLINE static auto Apply(Bool condition, auto a, auto b) { return Plain(condition) ? a : b; }
};

consteval LoopFamily Where() {
  LoopFamily family = {.name = "where", .uniform = {}, .wide_second = {}};
  ForEachElementType([&]<class T>(DType dtype) {
    if constexpr (kArithmeticTypes.Has(kDTypeOf<T>)) family.uniform[dtype] = kLoopOf<Chosen, T, Bool, T, T>;
  });
  return family;
}

constexpr LoopFamily kFamilies[] = {
    Family<Equal, 2, Bool>("equal"),
    Family<Unequal, 2, Bool>("unequal"),
    Family<Less, 2, Bool>("less"),
    Family<NotAbove, 2, Bool>("not_above"),
    Family<SignBit, 1, Bool>("sign_bit"),
    Family<Finite, 1, Bool>("finite"),
    Family<Close, 2, Bool>("close"),
    Family<Logic<true, false>, 2, Bool>("logical_and"),
    Family<Logic<true, true>, 2, Bool>("logical_or"),
    Family<Logic<false, true>, 2, Bool>("logical_xor"),
    Family<Clamped, 3>("clamp"),
    Family<ClampedByNumbers, 1>("clamp_by_numbers"),
    Family<Threshold, 1>("threshold"),
    Where(),
};

}  // namespace

constinit const Families kChoiceLoops = kFamilies;

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

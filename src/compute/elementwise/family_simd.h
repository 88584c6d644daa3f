// Turns a functor into a LoopFamily. Beside what loop_builder.h asks for, it has kTypes.
#pragma once

#include "compute/core/per_isa.h"
#include "compute/elementwise/library_loops.h"
#include "compute/elementwise/loops.h"
#include "compute/simd/arithmetic.h"
#include "compute/simd/loop_builder.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {

// The base of a functor, whose name is its operator's with "Op" added. A dtype that is left out is computed
// in a wider one, and converted on the way.
template <DTypeSet kOwnTypes, int kCount = 0>
struct On {
  static constexpr DTypeSet kTypes = kOwnTypes;
  static constexpr int kParameters = kCount;
};

inline constexpr DTypeSet kWideFloats = kFloatTypes - kHalfTypes;

// `quick` is right only where `is_in_range`. The other lanes, which are rare, go through the library.
template <Vector V, class Mask>
HWY_INLINE V WithLibraryOutside(V quick, Mask is_in_range, V x, double (*library)(double)) {
  if constexpr (FloatVector<V> && HWY_TARGET != HWY_SCALAR) {
    if (HWY_LIKELY(hn::AllTrue(hn::DFromV<V>(), is_in_range))) return quick;
    return hn::IfThenElse(is_in_range, quick, EachLane(x, library));
  } else {
    return EachLane(x, library);
  }
}

template <Vector V>
HWY_INLINE auto Between(V x, double low, double high) {
  return hn::And(hn::Ge(x, Constant(x, low)), hn::Le(x, Constant(x, high)));
}

// A function whose `formula` serves float32 from `low` to `high`, and sees only such values, in `x`, and
// their tag, in `d`. All others, and float64, go through `library`.
#define FOOTHILL_ON_RANGE(Name, low, high, library, formula)              \
  struct Name : On<DTypeSet{DType::kFloat32}> {                           \
    static constexpr double (*kLibrary)(double) = library;                \
    template <class V>                                                    \
    HWY_INLINE static V Apply(V any) {                                    \
      if constexpr (!FloatVector<V> || HWY_TARGET == HWY_SCALAR) {        \
        return EachLane(any, library);                                    \
      } else {                                                            \
        [[maybe_unused]] const hn::DFromV<V> d;                           \
        const auto is_in_range = Between(any, low, high);                 \
        const V x = hn::IfThenElse(is_in_range, any, Constant(any, low)); \
        return WithLibraryOutside(formula, is_in_range, any, library);    \
      }                                                                   \
    }                                                                     \
  }

template <class T, size_t>
using Repeated = T;

// The result has the inputs' type, unless it is given.
template <class Op, size_t kInputs, class Result = void>
consteval LoopFamily Family() {
  LoopFamily family;
  ForEachElementType([&]<class T>(DType dtype) {
    if constexpr (Op::kTypes.Has(kDTypeOf<T>)) {
      using Out = std::conditional_t<std::is_void_v<Result>, T, Result>;
      family.uniform[dtype] = []<size_t... kInput>(std::index_sequence<kInput...>) {
        return kLoopOf<Op, Out, Repeated<T, kInput>...>;
      }(std::make_index_sequence<kInputs>());
      if constexpr (kInputs == 2 && std::is_void_v<Result>)
        family.wide_second[dtype] = kLoopOf<Op, T, T, Widened<T>>;
    }
  });
  if constexpr (requires { Op::kLibrary; })
    family.uniform[DType::kFloat64] = kLibraryLoop<Op::kLibrary, 1, double>;
  return family;
}

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

// In namespace foothill::compute, after HWY_AFTER_NAMESPACE: defines loops::Name, from the LoopFamily that
// follows. The baseline's copy of the file has the function, which chooses among the copies' tables.
#if FOOTHILL_IS_BASELINE
#define FOOTHILL_LOOPS(Name, ...)                                   \
  FOOTHILL_PER_ISA(LoopFamily, Name##Loops)                         \
  const LoopFamily& loops::Name() { return Active##Name##Loops(); } \
  constinit const LoopFamily baseline::k##Name##Loops = __VA_ARGS__
#else
#define FOOTHILL_LOOPS(Name, ...)         \
  namespace FOOTHILL_ISA {                \
  extern const LoopFamily k##Name##Loops; \
  }                                       \
  constinit const LoopFamily FOOTHILL_ISA::k##Name##Loops = __VA_ARGS__
#endif

// The element-wise operators. Each is a functor (see loop_builder.h) and a line in kFamilies.
#include "compute/simd/arithmetic.h"
#include "compute/simd/loop_builder.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

struct Functor {
  static constexpr int kParameters = 0;
};

// Subtraction too, with alpha negated.
struct ScaledSum {
  static constexpr DTypeSet kTypes = kArithmeticTypes;
  static constexpr int kParameters = 1;
  HWY_INLINE static auto Apply(auto a, auto b, auto alpha) { return MulAdd(alpha, b, a); }
};

struct Product : Functor {
  static constexpr DTypeSet kTypes = kArithmeticTypes;
  HWY_INLINE static auto Apply(auto a, auto b) { return Mul(a, b); }
};

struct Quotient : Functor {
  static constexpr DTypeSet kTypes = kFloatTypes | kComplexTypes;
  HWY_INLINE static auto Apply(auto a, auto b) { return Div(a, b); }
};

struct Larger : Functor {
  static constexpr DTypeSet kTypes = kRealTypes;
  HWY_INLINE static auto Apply(auto a, auto b) { return MaxOrNaN(a, b); }
};

struct Smaller : Functor {
  static constexpr DTypeSet kTypes = kRealTypes;
  HWY_INLINE static auto Apply(auto a, auto b) { return MinOrNaN(a, b); }
};

template <class Op>
consteval LoopFamily Binary(std::string_view name) {
  LoopFamily family = {.name = name, .uniform = {}, .wide_second = {}};
  ForEachElementType([&]<class T>(DType dtype) {
    if constexpr (Op::kTypes.Has(kDTypeOf<T>)) {
      family.uniform[dtype] = kLoopOf<Op, T, T, T>;
      family.wide_second[dtype] = kLoopOf<Op, T, T, Widened<T>>;
    }
  });
  return family;
}

constexpr LoopFamily kFamilies[] = {
    Binary<ScaledSum>("scaled_sum"), Binary<Product>("product"), Binary<Quotient>("quotient"),
    Binary<Larger>("larger"),        Binary<Smaller>("smaller"),
};

}  // namespace

constinit const std::span<const LoopFamily> kFunctorLoops = kFamilies;

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

// The loops of gated activations and of the rotary embedding.
#include "compute/elementwise/gating_loops.h"

#include "compute/elementwise/gating.h"
#include "compute/simd/loop_builder.h"
#include "compute/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

template <GateFunction kFunction>
struct Gate {
  static constexpr int kParameters = 0;
  template <Vector V>
  HWY_INLINE static V Apply(V gate, V value) {
    if constexpr (kFunction == GateFunction::kSigmoid) {
      return hn::Mul(Sigmoid(gate), value);
    } else if constexpr (kFunction == GateFunction::kSilu) {
      return hn::Mul(Silu(gate), value);
    } else if constexpr (kFunction == GateFunction::kErfGelu) {
      return hn::Mul(ErfGelu(gate), value);
    } else {
      return hn::Mul(TanhGelu(gate), value);
    }
  }
};

struct ScaledProduct {
  static constexpr int kParameters = 1;
  template <Vector V>
  HWY_INLINE static V Apply(V a, V b, V scale) {
    return hn::Mul(hn::Mul(a, b), scale);
  }
};

// Not fused, so that every instruction set gives the same bits.
struct ProductPlus {
  static constexpr int kParameters = 0;
  template <Vector V>
  HWY_INLINE static V Apply(V a, V b, V addend) {
    return hn::Add(hn::Mul(a, b), addend);
  }
};

template <class T>
constexpr GatingLoopsOfDType kGatingLoopsOf = {
    .gates = {kLoopOf<Gate<GateFunction::kSigmoid>, T, T, T>, kLoopOf<Gate<GateFunction::kSilu>, T, T, T>,
              kLoopOf<Gate<GateFunction::kErfGelu>, T, T, T>,
              kLoopOf<Gate<GateFunction::kTanhGelu>, T, T, T>},
    .scaled_product = kLoopOf<ScaledProduct, T, T, T>,
    .product_plus = kLoopOf<ProductPlus, T, T, T, T>};

}  // namespace

constinit const GatingLoops kGatingLoops = {kGatingLoopsOf<float>, kGatingLoopsOf<double>};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

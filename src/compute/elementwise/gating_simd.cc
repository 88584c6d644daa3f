// The loops of gated activations and of the rotary embedding.
#include "compute/elementwise/family_simd.h"
#include "compute/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

struct GluOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto gate, auto value) { return Mul(Sigmoid(gate), value); }
};

struct SwiGluOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto gate, auto value) { return Mul(Silu(gate), value); }
};

template <bool kByTanh>
struct GeGluOp : On<kWideFloats> {
  static constexpr int kOutputs = 2;
  template <Vector V>
  HWY_INLINE static Results<V, 2> Apply(V gate, V value) {
    const V gelu = kByTanh ? TanhGelu(gate) : ErfGelu(gate);
    return {{Mul(gelu, value), gelu}};
  }
};

// Not fused, so that every instruction set gives the same bits.
struct RotaryPositionEmbeddingOp : On<kWideFloats> {
  static constexpr int kOutputs = 2;
  template <Vector V>
  HWY_INLINE static Results<V, 2> Apply(V a, V b, V cos_a, V cos_b, V sin_a, V sin_b) {
    return {{Sub(Mul(a, cos_a), Mul(b, sin_a)), Add(Mul(b, cos_b), Mul(a, sin_b))}};
  }
};

}  // namespace
}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

namespace foothill::compute {

FOOTHILL_LOOPS(Glu, Family<GluOp, 2>());
FOOTHILL_LOOPS(SwiGlu, Family<SwiGluOp, 2>());
FOOTHILL_LOOPS(GeGlu, Family<GeGluOp<false>, 2>());
FOOTHILL_LOOPS(GeGluTanh, Family<GeGluOp<true>, 2>());
FOOTHILL_LOOPS(RotaryPositionEmbedding, Family<RotaryPositionEmbeddingOp, 6>());

}  // namespace foothill::compute

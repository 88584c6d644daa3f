// The loops of gated activations, of the rotary embedding and of recurrent cells.
#include "compute/elementwise/family_simd.h"
#include "compute/elementwise/gating.h"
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

// The slopes of the sigmoid and of tanh, from their values.
HWY_INLINE auto SlopeAtSigmoid(auto y) { return Mul(y, Sub(Constant(y, 1), y)); }
HWY_INLINE auto SlopeAtTanh(auto y) { return hn::NegMulAdd(y, y, Constant(y, 1)); }

struct GluBackwardOp : On<kWideFloats> {
  static constexpr int kOutputs = 2;
  template <Vector V>
  HWY_INLINE static Results<V, 2> Apply(V grad, V gate, V value) {
    const V sigmoid = Sigmoid(gate);
    return {{Mul(Mul(grad, value), SlopeAtSigmoid(sigmoid)), Mul(grad, sigmoid)}};
  }
};

struct SwiGluGradOp : On<kWideFloats> {
  static constexpr int kOutputs = 2;
  template <Vector V>
  HWY_INLINE static Results<V, 2> Apply(V grad, V gate, V value) {
    const V sigmoid = Sigmoid(gate);
    const V slope = hn::MulAdd(gate, SlopeAtSigmoid(sigmoid), sigmoid);
    return {{Mul(Mul(grad, value), slope), Mul(grad, Mul(gate, sigmoid))}};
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

template <int kCount>
struct CellOp : On<DTypeSet{DType::kFloat32}> {
  static constexpr int kOutputs = kCount;
};

struct LstmStateOp : CellOp<3> {
  template <Vector V>
  HWY_INLINE static Results<V, 3> Apply(V i, V f, V g, V o, V old_c) {
    const V c = hn::MulAdd(f, old_c, Mul(i, g));
    const V tanh_c = Tanh(c);
    return {{c, tanh_c, Mul(o, tanh_c)}};
  }
};

struct LstmOutputGradOp : CellOp<2> {
  template <Vector V>
  HWY_INLINE static Results<V, 2> Apply(V grad_h, V grad_c, V o, V tanh_c) {
    return {{Mul(Mul(grad_h, tanh_c), SlopeAtSigmoid(o)),
             hn::MulAdd(Mul(grad_h, o), SlopeAtTanh(tanh_c), grad_c)}};
  }
};

struct LstmStateGradOp : CellOp<3> {
  template <Vector V>
  HWY_INLINE static Results<V, 3> Apply(V grad_c, V i, V f, V g, V old_c) {
    return {{Mul(Mul(grad_c, g), SlopeAtSigmoid(i)), Mul(Mul(grad_c, old_c), SlopeAtSigmoid(f)),
             Mul(Mul(grad_c, i), SlopeAtTanh(g))}};
  }
};

struct GruCandidateOp : CellOp<2> {
  template <Vector V>
  HWY_INLINE static Results<V, 2> Apply(V input_r, V hidden_r, V input_n, V hidden_n) {
    const V r = Sigmoid(Add(input_r, hidden_r));
    return {{r, Tanh(hn::MulAdd(r, hidden_n, input_n))}};
  }
};

struct GruStateOp : CellOp<2> {
  template <Vector V>
  HWY_INLINE static Results<V, 2> Apply(V input_z, V hidden_z, V n, V old_h) {
    const V z = Sigmoid(Add(input_z, hidden_z));
    return {{z, hn::MulAdd(z, Sub(old_h, n), n)}};
  }
};

struct GruStateGradOp : CellOp<3> {
  template <Vector V>
  HWY_INLINE static Results<V, 3> Apply(V grad_h, V z, V n, V old_h) {
    return {{Mul(Mul(grad_h, Sub(old_h, n)), SlopeAtSigmoid(z)),
             Mul(Mul(grad_h, Sub(Constant(z, 1), z)), SlopeAtTanh(n)), Mul(grad_h, z)}};
  }
};

struct GruCandidateGradOp : CellOp<2> {
  template <Vector V>
  HWY_INLINE static Results<V, 2> Apply(V grad_input_n, V r, V hidden_n) {
    return {{Mul(Mul(grad_input_n, hidden_n), SlopeAtSigmoid(r)), Mul(grad_input_n, r)}};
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
FOOTHILL_LOOPS(GluBackward, Family<GluBackwardOp, 3>());
FOOTHILL_LOOPS(SwiGluGrad, Family<SwiGluGradOp, 3>());
FOOTHILL_LOOPS(RotaryPositionEmbedding, Family<RotaryPositionEmbeddingOp, 6>());
FOOTHILL_LOOPS(LstmState, Family<LstmStateOp, 5>());
FOOTHILL_LOOPS(LstmOutputGrad, Family<LstmOutputGradOp, 4>());
FOOTHILL_LOOPS(LstmStateGrad, Family<LstmStateGradOp, 5>());
FOOTHILL_LOOPS(GruCandidate, Family<GruCandidateOp, 4>());
FOOTHILL_LOOPS(GruState, Family<GruStateOp, 4>());
FOOTHILL_LOOPS(GruStateGrad, Family<GruStateGradOp, 4>());
FOOTHILL_LOOPS(GruCandidateGrad, Family<GruCandidateGradOp, 3>());

}  // namespace foothill::compute

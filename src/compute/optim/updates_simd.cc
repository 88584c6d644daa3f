#include "compute/elementwise/family_simd.h"
#include "compute/optim/update_loops.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// An update is made from its rule for each run, and has an Apply like that of a functor with several outputs.
template <class V>
class AdamUpdate {
 public:
  using Rule = AdamRule;
  static constexpr int kOutputs = 3;

  HWY_INLINE AdamUpdate(V like, const Rule& rule)
      : beta1_(Constant(like, rule.beta1)),
        beta2_(Constant(like, rule.beta2)),
        grad_weight_(Constant(like, (1 - rule.beta1) * rule.grad_sign)),
        square_weight_(Constant(like, 1 - rule.beta2)),
        epsilon_(Constant(like, rule.epsilon)),
        step_size_(Constant(like, rule.step_size)),
        root_scale_(Constant(like, rule.root_scale)),
        decay_(Constant(like, rule.decay)),
        nesterov_(rule.nesterov) {}

  HWY_INLINE Results<V, 3> Apply(V param, V mean, V square, V grad, auto... peak) const {
    const V weighted = Mul(grad_weight_, grad);
    mean = MulAdd(beta1_, mean, weighted);
    square = MulAdd(Mul(square_weight_, grad), grad, Mul(beta2_, square));
    V largest = square;
    ((largest = MaxOrNaN(peak, square)), ...);
    const V direction = nesterov_ ? MulAdd(beta1_, mean, weighted) : mean;
    const V change = Div(Mul(step_size_, direction), MulAdd(Sqrt(largest), root_scale_, epsilon_));
    return {{Sub(Mul(param, decay_), change), mean, square}};
  }

 private:
  V beta1_, beta2_, grad_weight_, square_weight_, epsilon_, step_size_, root_scale_, decay_;
  bool nesterov_;
};

template <class V>
class SgdUpdate {
 public:
  using Rule = SgdRule;
  static constexpr int kOutputs = 1;

  HWY_INLINE SgdUpdate(V /*like*/, const Rule& rule) : rule_(rule) {}

  HWY_INLINE Results<V, 1> Apply(V param, V grad) const { return {{Moved(param, Gradient(param, grad))}}; }

 protected:
  HWY_INLINE V Gradient(V param, V grad) const {
    if (rule_.grad_divisor != 1) grad = Div(grad, Constant(grad, rule_.grad_divisor));
    return rule_.weight_decay != 0 ? MulAdd(Constant(grad, rule_.weight_decay), param, grad) : grad;
  }
  HWY_INLINE V Moved(V param, V direction) const {
    return NegMulAdd(Constant(param, rule_.lr), direction, param);
  }

  Rule rule_;
};

template <class V>
class MomentumSgdUpdate : public SgdUpdate<V> {
 public:
  static constexpr int kOutputs = 2;

  HWY_INLINE MomentumSgdUpdate(V like, const SgdRule& rule) : SgdUpdate<V>(like, rule) {}

  HWY_INLINE Results<V, 2> Apply(V param, V grad, V buffer) const {
    const SgdRule& rule = this->rule_;
    const V momentum = Constant(grad, rule.momentum);
    grad = this->Gradient(param, grad);
    buffer =
        rule.is_first_step ? grad : MulAdd(Constant(grad, 1 - rule.dampening), grad, Mul(momentum, buffer));
    return {{this->Moved(param, rule.nesterov ? MulAdd(momentum, buffer, grad) : buffer), buffer}};
  }
};

template <class V>
class ScaleUpdate {
 public:
  using Rule = ScaleRule;
  static constexpr int kOutputs = 1;

  HWY_INLINE ScaleUpdate(V like, const Rule& rule)
      : factor_(Constant(like, rule.factor)), zeros_(Constant(like, 0)), found_(rule.found_non_finite) {}

  HWY_INLINE Results<V, 1> Apply(V grad) {
    zeros_ = Or(zeros_, Sub(grad, grad));  // NaN for what is not finite, and more bits leave it one
    return {{Mul(grad, factor_)}};
  }

  HWY_INLINE void Finish() const {
    if (!hn::AllFalse(hn::DFromV<V>(), IsNaN(zeros_))) found_->store(true, std::memory_order_relaxed);
  }

 private:
  V factor_, zeros_;
  std::atomic<bool>* found_;
};

template <class Update, class T, size_t... kInput>
void UpdateBlocks(const Run& run) {
  const hn::ScalableTag<T> d;
  const auto rule = LoadUnaligned<uintptr_t>((*run.parameters)[0].data());
  Update update(hn::Zero(d), *reinterpret_cast<const typename Update::Rule*>(rule));
  const std::array<std::byte*, kMaxOutputs> outs = run.out;
  for (Cursor<T, Repeated<T, kInput>...> in(run); in.HasBlock(); in.NextBlock()) {
    for (size_t at = 0; at < kLoopBlock * sizeof(T); at += kLanes<T> * sizeof(T)) {
      const auto results = update.Apply(LoadWidened<T>(d, in[kInput] + at)...);
#pragma GCC unroll 3
      for (int output = 0; output < Update::kOutputs; ++output)
        StoreNarrowed<T>(results.values[output], d, outs[output] + (in.out() - outs[0]) + at);
    }
  }
  if constexpr (requires { update.Finish(); }) update.Finish();
}

template <template <class> class Update, class T, size_t... kInput>
consteval Loop UpdateLoop(std::index_sequence<kInput...> /*inputs*/) {
  using Made = Update<hn::Vec<hn::ScalableTag<T>>>;
  return {&UpdateBlocks<Made, T, kInput...>,
          sizeof...(kInput),
          kDTypeOf<T>,
          {kDTypeOf<Repeated<T, kInput>>...},
          Made::kOutputs};
}

template <template <class> class Update, size_t kInputs>
consteval LoopFamily UpdateFamily() {
  LoopFamily family;
  family.uniform[DType::kFloat32] = UpdateLoop<Update, float>(std::make_index_sequence<kInputs>());
  family.uniform[DType::kFloat64] = UpdateLoop<Update, double>(std::make_index_sequence<kInputs>());
  return family;
}

}  // namespace
}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

namespace foothill::compute {

FOOTHILL_LOOPS(Adam, UpdateFamily<AdamUpdate, 4>());
FOOTHILL_LOOPS(Amsgrad, UpdateFamily<AdamUpdate, 5>());
FOOTHILL_LOOPS(Sgd, UpdateFamily<SgdUpdate, 2>());
FOOTHILL_LOOPS(MomentumSgd, UpdateFamily<MomentumSgdUpdate, 3>());
FOOTHILL_LOOPS(ScaleAndCheck, UpdateFamily<ScaleUpdate, 1>());

}  // namespace foothill::compute

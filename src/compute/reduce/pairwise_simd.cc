#include "compute/reduce/pairwise_kernels.h"
#include "compute/simd/math.h"
#include "compute/simd/row_parts.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

struct PairSum {
  HWY_INLINE static auto Of(auto a, auto b) { return hn::Add(a, b); }
};

struct HalfPairSum {
  template <class V>
  HWY_INLINE static V Of(V a, V b) {
    const hn::DFromV<V> d;
    const V sum = hn::Add(a, b);
    return hn::IfThenElse(hn::IsFinite(sum),
                          WidenFloat16(d, NarrowToFloat16(d, AtLeast(AtMost(sum, 65504), -65504))), sum);
  }
};

template <bool kLargest>
struct PairExtreme {
  HWY_INLINE static auto Of(auto a, auto b) {
    return hn::IfThenElse(hn::Or(hn::IsNaN(a), kLargest ? hn::Ge(a, b) : hn::Le(a, b)), a, b);
  }
};

// One level, from result `at` on, for as long as vectors are whole.
template <class Pair, class D>
HWY_INLINE void CombineRun(D d, float* results, const float* values, int64_t count, int64_t& at) {
  constexpr int64_t kStep = hn::MaxLanes(D());
  for (; at + kStep <= count; at += kStep) {
    const auto lower = hn::LoadU(d, values + 2 * at);
    const auto upper = hn::LoadU(d, values + 2 * at + kStep);
    if constexpr (kStep == 1) {
      hn::StoreU(Pair::Of(lower, upper), d, results + at);
    } else {
#if HWY_TARGET != HWY_SCALAR
      hn::StoreU(Pair::Of(hn::ConcatEven(d, upper, lower), hn::ConcatOdd(d, upper, lower)), d, results + at);
#endif
    }
  }
}

template <class Pair>
void Combine(float* results, const float* values, int64_t groups, int64_t size) {
  for (int64_t count = groups * size / 2; count >= groups; count /= 2, values = results) {
    int64_t at = 0;
    CombineRun<Pair>(hn::ScalableTag<float>(), results, values, count, at);
    if constexpr (kLanes<float> > 4) CombineRun<Pair>(hn::CappedTag<float, 4>(), results, values, count, at);
    if constexpr (kLanes<float> > 1) CombineRun<Pair>(OneLane<float>(), results, values, count, at);
  }
}

}  // namespace

constinit const PairwiseKernels kPairwiseKernels = {
    &Combine<PairSum>, &Combine<HalfPairSum>, &Combine<PairExtreme<true>>, &Combine<PairExtreme<false>>};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

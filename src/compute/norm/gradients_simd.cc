// The passes of a gradient over one dense run. What is left after the last whole vector takes the same code
// with one lane.
#include <algorithm>

#include "compute/core/traffic.h"
#include "compute/elementwise/family_simd.h"
#include "compute/norm/gradient_kernels.h"
#include "compute/norm/gradients.h"
#include "compute/simd/math.h"
#include "compute/simd/row_parts.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// Each function takes whole vectors from `at` on. It gets its structs by value, since a store of bytes could
// otherwise change them.
template <class Stored, class D>
struct GradientPasses {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;
  static constexpr int64_t kWidth = hn::MaxLanes(D());
  // So few terms in a lane of floats lose little before they join a wide total.
  static constexpr int64_t kTerms = 16;
  // In bytes. What lies a page further is a later row, or a later channel of the same image.
  static constexpr int64_t kFetchDistance = 4096;
  static constexpr int64_t kStoreDistance = 2048;

  HWY_INLINE static V Set(double value) { return hn::Set(D(), static_cast<T>(value)); }
  HWY_INLINE static V Load(const std::byte* from, int64_t at) {
    return LoadWidened<Stored>(D(), from + at * sizeof(Stored));
  }
  HWY_INLINE static V LoadWide(const std::byte* from, int64_t at) {
    return LoadAs<T>(D(), from + at * sizeof(T));
  }

  HWY_INLINE static void Store(V values, std::byte* to, int64_t at, bool bypass_cache) {
    if (bypass_cache) return StoreNarrowed<Stored, true>(values, D(), to + at * sizeof(Stored));
    if constexpr (kWidth > 1) FetchAhead(to + at * sizeof(Stored), kStoreDistance);
    StoreNarrowed<Stored>(values, D(), to + at * sizeof(Stored));
  }

  HWY_INLINE static void Fetch([[maybe_unused]] const GradientRun& run, [[maybe_unused]] int64_t at) {
    if constexpr (kWidth > 1) {
      FetchAhead(run.grad + at * sizeof(Stored), kFetchDistance);
      FetchAhead(run.x + at * sizeof(Stored), kFetchDistance);
    }
  }

  HWY_INLINE static void AddToColumns(const ColumnSums& columns, int64_t at, V grad, V factor) {
    StoreVector<false>(hn::Add(LoadWide(columns.sums, at), grad), D(), columns.sums + at * sizeof(T));
    StoreVector<false>(hn::MulAdd(grad, factor, LoadWide(columns.dots, at)), D(),
                       columns.dots + at * sizeof(T));
  }

  HWY_INLINE static void Sum(GradientRun run, ColumnSums columns, int64_t& at, GradientSums& totals) {
    if (at + kWidth > run.count) return;
    const std::conditional_t<kWidth == 1, OneLane<double>, hn::ScalableTag<double>> wide;
    const V centre = Set(run.centre);
    const V scale = Set(columns.scale);
    auto wide_sum = hn::Zero(wide);
    auto wide_dot = hn::Zero(wide);
    while (at + kWidth <= run.count) {
      V sum = hn::Zero(D());
      V dot = hn::Zero(D());
      for (const int64_t end = std::min(run.count, at + kTerms * kWidth); at + kWidth <= end; at += kWidth) {
        Fetch(run, at);
        V grad = Load(run.grad, at);
        const V centred = hn::Sub(Load(run.x, at), centre);
        if (columns.sums != nullptr) AddToColumns(columns, at, grad, hn::Mul(centred, scale));
        if (run.weights != nullptr) grad = hn::Mul(grad, LoadWide(run.weights, at));
        sum = hn::Add(sum, grad);
        dot = hn::MulAdd(grad, centred, dot);
      }
      AddWidened(sum, wide_sum, wide_sum);
      AddWidened(dot, wide_dot, wide_dot);
    }
    totals.sum += hn::GetLane(hn::SumOfLanes(wide, wide_sum));
    totals.dot += hn::GetLane(hn::SumOfLanes(wide, wide_dot));
  }

  HWY_INLINE static void SumColumns(GradientRun run, const std::byte* centres, ColumnSums columns,
                                    int64_t& at) {
    for (; at + kWidth <= run.count; at += kWidth) {
      Fetch(run, at);
      AddToColumns(columns, at, Load(run.grad, at), hn::Sub(Load(run.x, at), LoadWide(centres, at)));
    }
  }

  HWY_INLINE static void Combine(std::byte* out, GradientRun run, GradientSlopes slopes, int64_t& at) {
    const V centre = Set(run.centre);
    const V of_grad = Set(slopes.of_grad);
    const V of_x = Set(slopes.of_x);
    const V offset = Set(slopes.offset);
    for (; at + kWidth <= run.count; at += kWidth) {
      V grad = Load(run.grad, at);
      if (run.weights != nullptr) grad = hn::Mul(grad, LoadWide(run.weights, at));
      Store(hn::MulAdd(grad, of_grad, hn::MulAdd(hn::Sub(Load(run.x, at), centre), of_x, offset)), out, at,
            run.bypass_cache);
    }
  }

  HWY_INLINE static void Softmax(std::byte* out, GradientRun run, double total, const std::byte* totals,
                                 bool logarithm, int64_t& at) {
    const V common = Set(total);
    for (; at + kWidth <= run.count; at += kWidth) {
      const V own = totals != nullptr ? LoadWide(totals, at) : common;
      const V grad = Load(run.grad, at);
      const V x = Load(run.x, at);
      if (logarithm) Fetch(run, at);
      Store(logarithm ? hn::NegMulAdd(Exp(x), own, grad) : hn::Mul(x, hn::Sub(grad, own)), out, at,
            run.bypass_cache);
    }
  }
};

template <class D>
HWY_INLINE void DrainRun(D d, double* totals, std::byte* sums, int64_t count, int64_t& at, auto zero) {
  using T = decltype(zero);
  for (; at + static_cast<int64_t>(hn::MaxLanes(D())) <= count; at += hn::MaxLanes(D())) {
    hn::StoreU(hn::Add(hn::LoadU(d, totals + at), LoadAs<T>(d, sums + at * sizeof(T))), d, totals + at);
    StoreVector<false>(hn::Zero(hn::Rebind<T, D>()), hn::Rebind<T, D>(), sums + at * sizeof(T));
  }
}

template <class T>
void Drain(double* totals, std::byte* sums, int64_t count) {
  int64_t at = 0;
  DrainRun(hn::ScalableTag<double>(), totals, sums, count, at, T());
  DrainRun(OneLane<double>(), totals, sums, count, at, T());
}

template <class Stored>
struct GradientLoopsOf {
  using Vectors = GradientPasses<Stored, hn::ScalableTag<Widened<Stored>>>;
  using Rest = GradientPasses<Stored, OneLane<Widened<Stored>>>;

  static GradientSums Sum(const GradientRun& run, const ColumnSums& columns) {
    GradientSums totals;
    int64_t at = 0;
    Vectors::Sum(run, columns, at, totals);
    Rest::Sum(run, columns, at, totals);
    return totals;
  }

  static void SumColumns(const GradientRun& run, const std::byte* centres, const ColumnSums& columns) {
    int64_t at = 0;
    Vectors::SumColumns(run, centres, columns, at);
    Rest::SumColumns(run, centres, columns, at);
  }

  static void Combine(std::byte* out, const GradientRun& run, const GradientSlopes& slopes) {
    int64_t at = 0;
    Vectors::Combine(out, run, slopes, at);
    Rest::Combine(out, run, slopes, at);
  }

  static void Softmax(std::byte* out, const GradientRun& run, double total, const std::byte* totals,
                      bool logarithm) {
    int64_t at = 0;
    Vectors::Softmax(out, run, total, totals, logarithm, at);
    Rest::Softmax(out, run, total, totals, logarithm, at);
  }

  static constexpr GradientLoops kLoops = {&Sum, &SumColumns, &Drain<Widened<Stored>>, &Combine, &Softmax};
};

template <class... Stored>
consteval PerDType<GradientLoops> GradientLoopsFor() {
  PerDType<GradientLoops> loops;
  ((loops[kDTypeOf<Stored>] = GradientLoopsOf<Stored>::kLoops), ...);
  return loops;
}

struct BatchNormElemtBackwardOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto grad, auto x, auto mean, auto of_grad, auto of_x, auto offset) {
    return hn::MulAdd(grad, of_grad, hn::MulAdd(hn::Sub(x, mean), of_x, offset));
  }
};

}  // namespace

constinit const PerDType<GradientLoops> kGradientLoops = GradientLoopsFor<float, double, Float16, BFloat16>();

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

namespace foothill::compute {

FOOTHILL_LOOPS(BatchNormElemtBackward, Family<BatchNormElemtBackwardOp, 6>());

}  // namespace foothill::compute

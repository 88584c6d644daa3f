// The loops of losses and distances.
#include "compute/elementwise/family_simd.h"
#include "compute/loss/loss_kernels.h"
#include "compute/simd/row_parts.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

struct MseLossOp : On<kWideFloats> {
  HWY_INLINE static auto Apply(auto x, auto target) { return Mul(Sub(x, target), Sub(x, target)); }
};

struct MseLossBackwardOp : On<kWideFloats, 1> {
  HWY_INLINE static auto Apply(auto grad, auto x, auto target, auto scale) {
    return Mul(Mul(Sub(x, target), scale), grad);
  }
};

struct SmoothL1LossOp : On<kWideFloats, 1> {
  HWY_INLINE static auto Apply(auto x, auto target, auto beta) {
    const auto gap = Abs(Sub(x, target));
    const auto half = Constant(x, 0.5);
    return IfThenElse(Lt(gap, beta), Div(Mul(Mul(half, gap), gap), beta), Sub(gap, Mul(half, beta)));
  }
};

struct SmoothL1LossBackwardOp : On<kWideFloats, 2> {
  HWY_INLINE static auto Apply(auto grad, auto x, auto target, auto beta, auto scale) {
    const auto gap = Sub(x, target);
    const auto sign = IfThenElse(Gt(Abs(gap), Constant(x, 0)), CopySign(Constant(x, 1), gap), gap);
    return Mul(Mul(IfThenElse(Lt(Abs(gap), beta), Div(gap, beta), sign), scale), grad);
  }
};

// Each keeps a NaN.
struct NonzeroGaps {
  HWY_INLINE static auto Fold(auto total, auto gap) {
    return Add(total, IfThenElse(Gt(Abs(gap), Constant(gap, 0)), Constant(gap, 1), Abs(gap)));
  }
};
struct GapMagnitudes {
  HWY_INLINE static auto Fold(auto total, auto gap) { return Add(total, Abs(gap)); }
};
struct GapSquares {
  HWY_INLINE static auto Fold(auto total, auto gap) { return hn::MulAdd(gap, gap, total); }
};
struct LargestGap {
  HWY_INLINE static auto Fold(auto total, auto gap) { return MaxOrNaN(total, Abs(gap)); }
};

// Takes groups of kVectors vectors of columns from `col` on, for as long as they are whole.
template <class Gaps, int kVectors, class D>
HWY_INLINE void FoldGapsRun(D d, double* totals, const std::byte* point, Plane others, int64_t depth,
                            int64_t cols, int64_t& col) {
  constexpr int64_t kWidth = hn::MaxLanes(D());
  for (; col + kVectors * kWidth <= cols; col += kVectors * kWidth) {
    hn::Vec<D> running[kVectors];
#pragma GCC unroll 4
    for (int part = 0; part < kVectors; ++part) running[part] = hn::LoadU(d, totals + col + part * kWidth);
    for (int64_t row = 0; row < depth; ++row) {
      const auto own = hn::Set(d, LoadUnaligned<double>(point + row * sizeof(double)));
      const std::byte* from = others.At(row, 0) + col * sizeof(double);
#pragma GCC unroll 4
      for (int part = 0; part < kVectors; ++part)
        running[part] =
            Gaps::Fold(running[part], hn::Sub(own, LoadAs<double>(d, from + part * kWidth * sizeof(double))));
    }
#pragma GCC unroll 4
    for (int part = 0; part < kVectors; ++part) hn::StoreU(running[part], d, totals + col + part * kWidth);
  }
}

template <class Gaps>
void FoldGaps(double* totals, const std::byte* point, Plane others, int64_t depth, int64_t cols) {
  int64_t col = 0;
  FoldGapsRun<Gaps, kUnroll>(hn::ScalableTag<double>(), totals, point, others, depth, cols, col);
  FoldGapsRun<Gaps, 1>(hn::ScalableTag<double>(), totals, point, others, depth, cols, col);
  FoldGapsRun<Gaps, 1>(OneLane<double>(), totals, point, others, depth, cols, col);
}

}  // namespace

constinit const DistanceLoops kDistanceLoops = {&FoldGaps<NonzeroGaps>, &FoldGaps<GapMagnitudes>,
                                                &FoldGaps<GapSquares>, &FoldGaps<LargestGap>};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

namespace foothill::compute {

FOOTHILL_LOOPS(MseLoss, Family<MseLossOp, 2>());
FOOTHILL_LOOPS(MseLossBackward, Family<MseLossBackwardOp, 3>());
FOOTHILL_LOOPS(SmoothL1Loss, Family<SmoothL1LossOp, 2>());
FOOTHILL_LOOPS(SmoothL1LossBackward, Family<SmoothL1LossBackwardOp, 3>());

}  // namespace foothill::compute

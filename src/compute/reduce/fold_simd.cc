// Takes a fold along or across dense rows. What is left after the last whole vector takes the same code with
// vectors of one lane.
#include <algorithm>

#include "compute/core/traffic.h"
#include "compute/reduce/fold_kernels.h"
#include "compute/reduce/folds_simd.h"
#include "compute/simd/row_parts.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// How many rows `across` reads side by side, while it fetches as many more.
constexpr int64_t kStreams = 4;
// In bytes. The hardware alone stops at every page.
constexpr int64_t kFetchDistance = 8192;

// Widening is the slowest part of a sum of floats, so four at a time are first added as floats, in pairs.
HWY_INLINE auto SumOfFour(const std::byte* from, int64_t stride) {
  const hn::ScalableTag<float> d;
  return hn::Add(hn::Add(LoadAs<float>(d, from), LoadAs<float>(d, from + stride)),
                 hn::Add(LoadAs<float>(d, from + 2 * stride), LoadAs<float>(d, from + 3 * stride)));
}

// The same for the last `count` floats before `end`, which are fewer than four vectors hold. A whole vector
// before `end` can be read.
HWY_INLINE auto SumOfRest(const std::byte* end, int64_t count) {
  const hn::ScalableTag<float> d;
  constexpr int64_t kBytes = kLanes<float> * sizeof(float);
  const std::byte* from = end - count * sizeof(float);
  const int64_t whole = count / kLanes<float>;
  const auto taken = hn::FirstN(d, (whole + 1) * kLanes<float> - count);
  auto sum = hn::IfThenZeroElse(taken, LoadAs<float>(d, end - kBytes));
  if (whole % 2 != 0) sum = hn::Add(sum, LoadAs<float>(d, from + (whole - 1) * kBytes));
  if (whole >= 2) sum = hn::Add(sum, hn::Add(LoadAs<float>(d, from), LoadAs<float>(d, from + kBytes)));
  return sum;
}

template <class F>
class Folder {
  using T = typename F::Element;
  using State = typename F::State;
  using Full = hn::ScalableTag<State>;
  static constexpr int64_t kSize = sizeof(T);
  static constexpr int64_t kWidth = kLanes<State>;
  static constexpr bool kSumsFours = std::is_same_v<F, folds::Sum<float>> && kLanes<float> > 1;

 public:
  static consteval FoldKernel Kernel() { return {kDTypeOf<State>, F::kMerge, &Start, &Along, &Across}; }

 private:
  static void Start(void* states, int64_t count) {
    std::fill_n(static_cast<State*>(states), count, F::kIdentity);
  }

  // Takes groups of kVectors vectors from `index` on, for as long as they are whole.
  template <int kVectors, class D>
  HWY_INLINE static hn::Vec<D> TakeRun(D d, hn::Vec<D> state, const std::byte* row, const FoldTile& tile,
                                       State operand, int64_t& index) {
    constexpr int64_t kStep = hn::MaxLanes(D());
    if (index + kVectors * kStep > tile.depth) return state;
    hn::Vec<D> states[kVectors];
#pragma GCC unroll 4
    for (int part = 0; part < kVectors; ++part) states[part] = part == 0 ? state : hn::Set(d, F::kIdentity);
    auto position = hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<State>(tile.position + index)));
    for (; index + kVectors * kStep <= tile.depth; index += kVectors * kStep) {
      if constexpr (kStep > 1) FetchPagesAhead<kVectors * kStep * kSize>(row + index * kSize);
#pragma GCC unroll 4
      for (int part = 0; part < kVectors; ++part) {
        const auto x = LoadAs<T>(d, row + (index + part * kStep) * kSize);
        states[part] = F::Merge(
            states[part],
            F::Term(x, hn::Set(d, operand), hn::Add(position, hn::Set(d, static_cast<State>(part * kStep)))));
      }
      position = hn::Add(position, hn::Set(d, static_cast<State>(kVectors * kStep)));
    }
#pragma GCC unroll 4
    for (int part = 1; part < kVectors; ++part) states[0] = F::Merge(states[0], states[part]);
    return states[0];
  }

  template <class D>
  HWY_INLINE static hn::Vec<OneLane<State>> MergeLanes(D /*d*/, hn::Vec<D> state) {
    if constexpr (hn::MaxLanes(D()) == 1) {
      return state;
    } else {
#if HWY_TARGET != HWY_SCALAR
      const hn::Half<D> half;
      return MergeLanes(half, F::Merge(hn::LowerHalf(half, state), hn::UpperHalf(half, state)));
#endif
    }
  }

  // For rows of at least one vector.
  HWY_INLINE static void SumAlong(const FoldTile& tile) {
    constexpr int64_t kGroup = 4 * kLanes<T>;
    const Full d;
    auto* states = static_cast<State*>(tile.states);
    const int64_t rest = tile.depth % kGroup;
    for (int64_t result = 0; result < tile.results; ++result) {
      const std::byte* from = tile.elements.At(result, 0);
      auto lower = hn::Zero(d);
      auto upper = lower;
      for (int64_t left = tile.depth; left >= kGroup; left -= kGroup, from += kGroup * kSize) {
        FetchPagesAhead<kGroup * kSize>(from);
        AddWidened(SumOfFour(from, kLanes<T> * kSize), lower, upper);
      }
      if (rest > 0) {
        FetchPagesAhead<kGroup * kSize>(from);
        AddWidened(SumOfRest(from + rest * kSize, rest), lower, upper);
      }
      states[result] += hn::GetLane(MergeLanes(d, hn::Add(lower, upper)));
    }
  }

  // How many elements of a row surely come before the first match.
  HWY_INLINE static int64_t SkipToMatch(const std::byte* row, int64_t depth, State operand) {
    const hn::ScalableTag<T> d;
    constexpr int64_t kGroup = kUnroll * kLanes<T>;
    const auto wanted = hn::Set(d, static_cast<T>(operand));
    int64_t index = 0;
    for (; index + kGroup <= depth; index += kGroup) {
      auto found = hn::FirstN(d, 0);
#pragma GCC unroll 4
      for (int64_t part = 0; part < kGroup; part += kLanes<T>)
        found = hn::Or(found, F::Matches(LoadAs<T>(d, row + (index + part) * kSize), wanted));
      if (!hn::AllFalse(d, found)) break;
    }
    return index;
  }

  static void Along(const FoldTile& given) {
    FoldTile tile = given;  // a copy, which no store can change
    if constexpr (kSumsFours) {
      if (tile.depth >= kLanes<T>) return SumAlong(tile);
    }
    const Full d;
    const OneLane<State> one;
    auto* states = static_cast<State*>(tile.states);
    for (int64_t result = 0; result < tile.results; ++result) {
      const std::byte* row = tile.elements.At(result, 0);
      const State operand = tile.operands != nullptr ? static_cast<const State*>(tile.operands)[result] : 0;
      int64_t index = 0;
      if constexpr (std::is_same_v<F, folds::FirstMatch<T>>) {
        index = SkipToMatch(row, given.depth, operand);
        tile.depth = std::min(given.depth, index + kUnroll * kLanes<T>);
      }
      auto lanes = TakeRun<kUnroll>(d, hn::Set(d, F::kIdentity), row, tile, operand, index);
      if constexpr (kWidth > 1) lanes = TakeRun<1>(d, lanes, row, tile, operand, index);
      const auto state = TakeRun<1>(one, MergeLanes(d, lanes), row, tile, operand, index);
      states[result] = hn::GetLane(F::Merge(hn::Set(one, states[result]), state));
    }
  }

  // From an element to the one to fetch as `across` takes it.
  HWY_INLINE static int64_t Lookahead(const FoldTile& tile, int64_t result) {
    const int64_t next_rows = kStreams * tile.elements.row_stride;
    // Only Intel's hardware gains from the further streams, if the rows are long enough to be streams
    // themselves.
    if (!IsIntel() && tile.results * kSize >= kFetchDistance) {
      const bool passes_end = (tile.results - result) * kSize <= kFetchDistance / 4;
      return kFetchDistance / 4 + (passes_end ? next_rows - tile.results * kSize : 0);
    }
    const bool has_no_gaps = tile.elements.row_stride == tile.results * kSize;
    return has_no_gaps ? std::max(next_rows, kFetchDistance) : next_rows;
  }

  HWY_INLINE static void TakeFourRows(const FoldTile& tile, int64_t begin, int64_t& result) {
    static_assert(kStreams == 4);
    const Full d;
    auto* states = static_cast<State*>(tile.states);
    const int64_t stride = tile.elements.row_stride;
    for (; result + kLanes<T> <= tile.results; result += kLanes<T>) {
      const std::byte* from = tile.elements.At(begin, 0) + result * kSize;
#pragma GCC unroll 4
      for (int row = 0; row < kStreams; ++row)
        FetchStreamAhead<kCacheLine>(from + row * stride, Lookahead(tile, result));
      auto lower = hn::LoadU(d, states + result);
      auto upper = hn::LoadU(d, states + result + kWidth);
      AddWidened(SumOfFour(from, stride), lower, upper);
      hn::StoreU(lower, d, states + result);
      hn::StoreU(upper, d, states + result + kWidth);
    }
  }

  // Takes rows [begin, end) into groups of kVectors vectors of states from `result` on, while they are whole.
  template <int kVectors, class D>
  HWY_INLINE static void TakeStrips(D d, const FoldTile& tile, int64_t begin, int64_t end, int64_t& result) {
    constexpr int64_t kStep = hn::MaxLanes(D());
    auto* stored = static_cast<State*>(tile.states);
    const auto* given = static_cast<const State*>(tile.operands);
    for (; result + kVectors * kStep <= tile.results; result += kVectors * kStep) {
      hn::Vec<D> states[kVectors];
      hn::Vec<D> operands[kVectors];
#pragma GCC unroll 4
      for (int part = 0; part < kVectors; ++part) {
        states[part] = hn::LoadU(d, stored + result + part * kStep);
        operands[part] = given != nullptr ? hn::LoadU(d, given + result + part * kStep) : hn::Zero(d);
      }
#pragma GCC unroll 1
      for (int64_t row = begin; row < end; ++row) {
        const auto position = hn::Set(d, static_cast<State>(tile.position + row));
        FetchStreamAhead<kVectors * kStep * kSize>(tile.elements.At(row, 0) + result * kSize,
                                                   Lookahead(tile, result));
#pragma GCC unroll 4
        for (int part = 0; part < kVectors; ++part) {
          const auto x = LoadAs<T>(d, tile.elements.At(row, 0) + (result + part * kStep) * kSize);
          states[part] = F::Merge(states[part], F::Term(x, operands[part], position));
        }
      }
#pragma GCC unroll 4
      for (int part = 0; part < kVectors; ++part) hn::StoreU(states[part], d, stored + result + part * kStep);
    }
  }

  static void Across(const FoldTile& given) {
    const FoldTile tile = given;
    for (int64_t begin = 0; begin < tile.depth; begin += kStreams) {
      const int64_t end = std::min(begin + kStreams, tile.depth);
      int64_t result = 0;
      if constexpr (kSumsFours) {
        if (end - begin == kStreams) TakeFourRows(tile, begin, result);
      }
      TakeStrips<kUnroll>(Full(), tile, begin, end, result);
      if constexpr (kWidth > 1) TakeStrips<1>(Full(), tile, begin, end, result);
      TakeStrips<1>(OneLane<State>(), tile, begin, end, result);
    }
  }
};

template <class T>
consteval FoldLoops LoopsOf() {
  using namespace folds;
  FoldLoops loops{};
  const auto kernel = [&](Fold fold) -> FoldKernel& { return loops.folds[static_cast<size_t>(fold)]; };
  kernel(Fold::kSum) = Folder<Sum<T>>::Kernel();
  kernel(Fold::kProduct) = Folder<Product<T>>::Kernel();
  kernel(Fold::kMax) = Folder<Extreme<T, true>>::Kernel();
  kernel(Fold::kMin) = Folder<Extreme<T, false>>::Kernel();
  kernel(Fold::kNonzeroCount) = Folder<NonzeroCount<T>>::Kernel();
  kernel(Fold::kFirstMatch) = Folder<FirstMatch<T>>::Kernel();
  if constexpr (!std::is_integral_v<T>) {
    kernel(Fold::kWideSum) = Folder<std::conditional_t<std::is_same_v<T, float>, WideSum, Sum<T>>>::Kernel();
    kernel(Fold::kSumWithoutNaN) = Folder<SumWithoutNaN<T>>::Kernel();
    kernel(Fold::kMagnitudeSum) = Folder<OfMagnitudes<Sum<T>>>::Kernel();
    kernel(Fold::kMagnitudeMax) = Folder<OfMagnitudes<Extreme<T, true>>>::Kernel();
    kernel(Fold::kMagnitudeMin) = Folder<OfMagnitudes<Extreme<T, false>>>::Kernel();
    kernel(Fold::kSquareSum) = Folder<SquareSum<T>>::Kernel();
    kernel(Fold::kPowerSum) = Folder<PowerSum<T>>::Kernel();
    kernel(Fold::kExpSum) = Folder<ExpSum<T>>::Kernel();
  }
  return loops;
}

}  // namespace

constinit const FoldKernels kFoldKernels = {LoopsOf<float>(), LoopsOf<double>(), LoopsOf<int64_t>()};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

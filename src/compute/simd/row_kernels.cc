// Folds and normalising passes over dense rows. What is left after the last whole vector takes the same code
// with vectors of one lane.
#include "compute/row_kernels.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "compute/simd/lanes.h"
#include "compute/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// Enough independent vectors to hide an addition's latency.
constexpr int kUnroll = 4;
// How many rows `across` reads side by side, while it fetches as many more.
constexpr int64_t kStreams = 4;
// In bytes. The hardware alone stops at every page.
constexpr int64_t kFetchDistance = 8192;
constexpr int64_t kCacheLine = 64;
// So few terms in a lane of floats lose little before they join a wide total.
constexpr int64_t kTermsPerLane = 16;

template <class T>
using OneLane = hn::CappedTag<T, 1>;

template <class T>
using Wide = std::conditional_t<std::is_same_v<T, float>, double, T>;

template <class T>
constexpr T kHighest =
    std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::infinity();

template <class T, class D>
HWY_INLINE hn::Vec<D> LoadAs(D d, const std::byte* from) {
  const auto values = hn::LoadU(hn::Rebind<T, D>(), reinterpret_cast<const T*>(from));
  if constexpr (std::is_same_v<T, hn::TFromD<D>>) {
    return values;
  } else {
    return hn::PromoteTo(d, values);
  }
}

// The address need not be valid.
HWY_INLINE void FetchAhead(const std::byte* from, int64_t distance) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(from) + distance));
}

template <int64_t kBytes>
HWY_INLINE void FetchLinesAhead(const std::byte* from, int64_t distance) {
#pragma GCC unroll 4
  for (int64_t line = 0; line < kBytes / kCacheLine; ++line) FetchAhead(from, distance + line * kCacheLine);
}

// Adds the two halves of `narrow`, a vector of floats, to two vectors of doubles.
template <class V, class W>
HWY_INLINE void AddWidened(V narrow, W& lower, [[maybe_unused]] W& upper) {
  const hn::DFromV<W> wide;
  if constexpr (std::is_same_v<V, W>) {
    lower = hn::Add(lower, narrow);
  } else if constexpr (hn::MaxLanes(hn::DFromV<V>()) == 1) {
    lower = hn::Add(lower, hn::PromoteTo(wide, narrow));
  } else {
#if HWY_TARGET != HWY_SCALAR
    const hn::Half<hn::DFromV<V>> half;
    lower = hn::Add(lower, hn::PromoteTo(wide, hn::LowerHalf(half, narrow)));
    upper = hn::Add(upper, hn::PromoteTo(wide, hn::UpperHalf(half, narrow)));
#endif
  }
}

// Widening is the slowest part of a sum of floats, so four at a time are first added as floats, in pairs.
HWY_INLINE auto SumOfFour(const std::byte* from, int64_t stride) {
  const hn::ScalableTag<float> d;
  return hn::Add(hn::Add(LoadAs<float>(d, from), LoadAs<float>(d, from + stride)),
                 hn::Add(LoadAs<float>(d, from + 2 * stride), LoadAs<float>(d, from + 3 * stride)));
}

// A fold merges a Term of each element into its state: by sum, product or extreme. T is the elements' type.
template <class T>
struct Sum {
  using Element = T;
  using State = Wide<T>;
  static constexpr Fold kMerge = Fold::kSum;
  static constexpr State kIdentity = 0;
  HWY_INLINE static auto Merge(auto a, auto b) { return hn::Add(a, b); }
  HWY_INLINE static auto Term(auto x, auto /*operand*/, auto /*position*/) { return x; }
};

// Every float is widened before it is added.
struct WideSum : Sum<float> {};

template <class T>
struct Product : Sum<T> {
  static constexpr Fold kMerge = Fold::kProduct;
  static constexpr Wide<T> kIdentity = 1;
  template <class V>
  HWY_INLINE static V Merge(V a, V b) {
    if constexpr (std::is_integral_v<T>) {
      const hn::RebindToUnsigned<hn::DFromV<V>> wrapping;
      return hn::BitCast(hn::DFromV<V>(), hn::Mul(hn::BitCast(wrapping, a), hn::BitCast(wrapping, b)));
    } else {
      return hn::Mul(a, b);
    }
  }
};

template <class T, bool kLargest, class StateType = T>
struct Extreme : Sum<T> {
  using State = StateType;
  static constexpr Fold kMerge = kLargest ? Fold::kMax : Fold::kMin;
  static constexpr State kIdentity = kLargest ? -kHighest<State> - 1 : kHighest<State>;
  template <class V>
  HWY_INLINE static V Merge(V a, V b) {
    if constexpr (std::is_integral_v<T>) {
      return kLargest ? hn::Max(a, b) : hn::Min(a, b);
    } else if constexpr (HWY_ARCH_X86 && HWY_TARGET < HWY_EMU128) {
      // The instruction gives its second operand if either is NaN, and a NaN's bits or anything are a NaN.
      return hn::Or(kLargest ? hn::Max(b, a) : hn::Min(b, a), hn::IfThenElseZero(hn::IsNaN(b), b));
    } else {
      return kLargest ? MaxOrNaN(a, b) : MinOrNaN(a, b);
    }
  }
};

template <class T>
struct NonzeroCount : Sum<T> {
  HWY_INLINE static auto Term(auto x, auto /*operand*/, auto /*position*/) {
    return hn::IfThenZeroElse(hn::Eq(x, Constant(x, 0)), Constant(x, 1));
  }
};

template <class T>
struct FirstMatch : Extreme<T, false, Wide<T>> {
  HWY_INLINE static auto Merge(auto a, auto b) { return hn::Min(a, b); }
  template <class V>
  HWY_INLINE static V Term(V x, V operand, V position) {
    auto matches = hn::Eq(x, operand);
    if constexpr (!std::is_integral_v<T>) matches = hn::Or(matches, hn::IsNaN(x));
    return hn::IfThenElse(matches, position, hn::Set(hn::DFromV<V>(), kHighest<Wide<T>>));
  }
};

template <class T>
struct SumWithoutNaN : Sum<T> {
  HWY_INLINE static auto Term(auto x, auto /*operand*/, auto /*position*/) {
    return hn::IfThenZeroElse(hn::IsNaN(x), x);
  }
};

template <class Base>
struct OfMagnitudes : Base {
  HWY_INLINE static auto Term(auto x, auto /*operand*/, auto /*position*/) { return hn::Abs(x); }
};

template <class T>
struct SquareSum : Sum<T> {
  HWY_INLINE static auto Term(auto x, auto operand, auto /*position*/) {
    return hn::Mul(hn::Sub(x, operand), hn::Sub(x, operand));
  }
};

template <class V>
HWY_NOINLINE V PowerOfMagnitude(V x, V exponent) {
  const hn::DFromV<V> d;
  double bases[hn::MaxLanes(d)];
  double exponents[hn::MaxLanes(d)];
  hn::StoreU(hn::Abs(x), d, bases);
  hn::StoreU(exponent, d, exponents);
  for (size_t lane = 0; lane < hn::MaxLanes(d); ++lane) bases[lane] = std::pow(bases[lane], exponents[lane]);
  return hn::LoadU(d, bases);
}

template <class T>
struct PowerSum : Sum<T> {
  HWY_INLINE static auto Term(auto x, auto operand, auto /*position*/) {
    return PowerOfMagnitude(x, operand);
  }
};

template <class T>
struct ExpSum : Sum<T> {
  template <class V>
  HWY_INLINE static V Term(V x, V operand, V /*position*/) {
    if constexpr (std::is_same_v<T, float>) {
      const hn::DFromV<V> d;
      return hn::PromoteTo(
          d, ExpOfNonPositive(hn::DemoteTo(hn::Rebind<float, hn::DFromV<V>>(), hn::Sub(x, operand))));
    } else {
      return Exp(hn::Sub(x, operand));
    }
  }
};

template <class F>
class Folder {
  using T = typename F::Element;
  using State = typename F::State;
  using Full = hn::ScalableTag<State>;
  static constexpr int64_t kSize = sizeof(T);
  static constexpr int64_t kWidth = kLanes<State>;
  static constexpr bool kSumsFours = std::is_same_v<F, Sum<float>> && kLanes<float> > 1;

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
      FetchLinesAhead<kVectors * kStep * kSize>(row + index * kSize, kFetchDistance);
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

  static void Along(const FoldTile& given) {
    const FoldTile tile = given;  // a copy, which no store can change
    const Full d;
    const OneLane<State> one;
    auto* states = static_cast<State*>(tile.states);
    for (int64_t result = 0; result < tile.results; ++result) {
      const std::byte* row = tile.elements.At(result, 0);
      const State operand = tile.operands != nullptr ? static_cast<const State*>(tile.operands)[result] : 0;
      int64_t index = 0;
      auto lanes = hn::Set(d, F::kIdentity);
      if constexpr (kSumsFours) {
        auto upper = lanes;
        for (; index + 4 * kLanes<T> <= tile.depth; index += 4 * kLanes<T>) {
          FetchLinesAhead<4 * kLanes<T> * kSize>(row + index * kSize, kFetchDistance);
          AddWidened(SumOfFour(row + index * kSize, kLanes<T> * kSize), lanes, upper);
        }
        lanes = hn::Add(lanes, upper);
      } else {
        lanes = TakeRun<kUnroll>(d, lanes, row, tile, operand, index);
      }
      if constexpr (kWidth > 1) lanes = TakeRun<1>(d, lanes, row, tile, operand, index);
      const auto state = TakeRun<1>(one, MergeLanes(d, lanes), row, tile, operand, index);
      states[result] = hn::GetLane(F::Merge(hn::Set(one, states[result]), state));
    }
  }

  // From an element to the one to fetch as `across` takes it.
  HWY_INLINE static int64_t Lookahead(const FoldTile& tile) {
    const int64_t next_rows = kStreams * tile.elements.row_stride;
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
      for (int row = 0; row < kStreams; ++row) FetchAhead(from + row * stride, Lookahead(tile));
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
        FetchLinesAhead<kVectors * kStep * kSize>(tile.elements.At(row, 0) + result * kSize, Lookahead(tile));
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

template <class Stored, bool kWeighted, bool kBiased, class D>
HWY_INLINE void AffineRun(D d, std::byte* out, const std::byte* x, int64_t bytes, const RowAffine& affine,
                          int64_t& at) {
  using T = hn::TFromD<D>;
  constexpr int64_t kStep = hn::MaxLanes(D()) * sizeof(Stored);
  const auto shift = hn::Set(d, static_cast<T>(affine.shift));
  const auto scale = hn::Set(d, static_cast<T>(affine.scale));
  const auto offset = hn::Set(d, static_cast<T>(affine.offset));
  const std::byte* weights = affine.weights;
  const std::byte* biases = affine.biases;
  for (; at + kStep <= bytes; at += kStep) {
    // This row is in the cache by now, which leaves the memory free to bring the next.
    if constexpr (hn::MaxLanes(D()) > 1) FetchAhead(x + at, bytes);
    auto value = hn::MulAdd(hn::Sub(LoadWidened<Stored>(d, x + at), shift), scale, offset);
    if constexpr (kWeighted) value = hn::Mul(value, LoadWidened<Stored>(d, weights + at));
    if constexpr (kBiased) value = hn::Add(value, LoadWidened<Stored>(d, biases + at));
    StoreNarrowed<Stored>(value, d, out + at);
  }
}

template <class T, bool kWeighted, bool kBiased>
void AffineWith(std::byte* out, const std::byte* x, int64_t count, const RowAffine& affine) {
  const int64_t bytes = count * sizeof(T);
  int64_t at = 0;
  AffineRun<T, kWeighted, kBiased>(hn::ScalableTag<Widened<T>>(), out, x, bytes, affine, at);
  if constexpr (kLanes<Widened<T>> > 1)
    AffineRun<T, kWeighted, kBiased>(OneLane<Widened<T>>(), out, x, bytes, affine, at);
}

template <class T>
void Affine(std::byte* out, const std::byte* x, int64_t count, const RowAffine& affine) {
  if (affine.weights != nullptr) {
    (affine.biases != nullptr ? AffineWith<T, true, true> : AffineWith<T, true, false>)(out, x, count,
                                                                                        affine);
  } else {
    (affine.biases != nullptr ? AffineWith<T, false, true> : AffineWith<T, false, false>)(out, x, count,
                                                                                          affine);
  }
}

// Takes groups of kVectors vectors from `at` on, for as long as they are whole.
template <class Stored, int kVectors, class D>
HWY_INLINE void MomentsRun(D d, const std::byte* x, int64_t bytes, double centre, int64_t& at,
                           RowMoments& moments) {
  using T = hn::TFromD<D>;
  constexpr int64_t kStep = hn::MaxLanes(D()) * sizeof(Stored);
  if (at + kVectors * kStep > bytes) return;
  const std::conditional_t<hn::MaxLanes(D()) == 1, OneLane<double>, hn::ScalableTag<double>> wide;
  const auto shift = hn::Set(d, static_cast<T>(centre));
  auto wide_sum = hn::Zero(wide);
  auto wide_squares = hn::Zero(wide);
  while (at + kVectors * kStep <= bytes) {
    hn::Vec<D> sums[kVectors];
    hn::Vec<D> squares[kVectors];
#pragma GCC unroll 4
    for (int part = 0; part < kVectors; ++part) sums[part] = squares[part] = hn::Zero(d);
    const int64_t end = std::min(bytes, at + kTermsPerLane * kVectors * kStep);
    for (; at + kVectors * kStep <= end; at += kVectors * kStep) {
#pragma GCC unroll 4
      for (int part = 0; part < kVectors; ++part) {
        const auto value = hn::Sub(LoadWidened<Stored>(d, x + at + part * kStep), shift);
        sums[part] = hn::Add(sums[part], value);
        squares[part] = hn::MulAdd(value, value, squares[part]);
      }
    }
#pragma GCC unroll 4
    for (int part = 0; part < kVectors; ++part) {
      AddWidened(sums[part], wide_sum, wide_sum);
      AddWidened(squares[part], wide_squares, wide_squares);
    }
  }
  moments.sum += hn::GetLane(hn::SumOfLanes(wide, wide_sum));
  moments.squares += hn::GetLane(hn::SumOfLanes(wide, wide_squares));
}

template <class Stored>
RowMoments Moments(const std::byte* x, int64_t count, double centre) {
  using T = Widened<Stored>;
  const int64_t bytes = count * sizeof(Stored);
  RowMoments moments{};
  int64_t at = 0;
  MomentsRun<Stored, kUnroll>(hn::ScalableTag<T>(), x, bytes, centre, at, moments);
  if constexpr (kLanes<T> > 1) MomentsRun<Stored, 1>(hn::ScalableTag<T>(), x, bytes, centre, at, moments);
  MomentsRun<Stored, 1>(OneLane<T>(), x, bytes, centre, at, moments);
  return moments;
}

template <class D>
HWY_INLINE double ExponentialsRun(D d, std::byte* out, const std::byte* x, int64_t bytes, double largest,
                                  int64_t& at) {
  using T = hn::TFromD<D>;
  constexpr int64_t kStep = hn::MaxLanes(D()) * sizeof(T);

  const auto shift = hn::Set(d, static_cast<T>(largest));
  double total = 0;
  while (at + kStep <= bytes) {
    auto sum = hn::Zero(d);
    for (const int64_t end = std::min(bytes, at + kTermsPerLane * kStep); at + kStep <= end; at += kStep) {
      if constexpr (2 * kStep >= kCacheLine) FetchAhead(x + at, bytes);
      auto value = hn::Sub(LoadAs<T>(d, x + at), shift);
      if constexpr (std::is_same_v<T, float>) {
        value = ExpOfNonPositive(value);
      } else {
        value = Exp(value);
      }
      sum = hn::Add(sum, value);
      StoreVector<false>(value, d, out + at);
    }
    total += hn::GetLane(hn::SumOfLanes(d, sum));
  }
  return total;
}

template <class T>
double Exponentials(std::byte* out, const std::byte* x, int64_t count, double largest) {
  const int64_t bytes = count * sizeof(T);
  int64_t at = 0;
  double total = ExponentialsRun(hn::ScalableTag<T>(), out, x, bytes, largest, at);
  if constexpr (kLanes<T> > 4) total += ExponentialsRun(hn::CappedTag<T, 4>(), out, x, bytes, largest, at);
  if constexpr (kLanes<T> > 1) total += ExponentialsRun(OneLane<T>(), out, x, bytes, largest, at);
  return total;
}

template <class T>
consteval RowLoops LoopsOf() {
  RowLoops loops{};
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

    loops.exponentials = &Exponentials<T>;
  }
  return loops;
}

template <class... Stored>
consteval PerDType<NormalizingLoops> NormalizingLoopsOf() {
  PerDType<NormalizingLoops> loops;
  ((loops[kDTypeOf<Stored>] = {&Moments<Stored>, &Affine<Stored>}), ...);
  return loops;
}

}  // namespace

constinit const RowKernels kRowKernels = {LoopsOf<float>(), LoopsOf<double>(), LoopsOf<int64_t>(),
                                          NormalizingLoopsOf<float, double, Float16, BFloat16>()};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

// The passes of a normalisation over one dense row. What is left after the last whole vector takes the same
// code with narrower vectors.
#include <algorithm>

#include "compute/core/traffic.h"
#include "compute/norm/normalize_kernels.h"
#include "compute/simd/math.h"
#include "compute/simd/row_parts.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// So few terms in a lane of floats lose little before they join a wide total.
constexpr int64_t kTermsPerLane = 16;
// In bytes, for the lines that are about to be written.
constexpr int64_t kRowFetchDistance = 2048;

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
  const bool bypass_cache = affine.bypass_cache;
  for (; at + kStep <= bytes; at += kStep) {
    auto value = hn::MulAdd(hn::Sub(LoadWidened<Stored>(d, x + at), shift), scale, offset);
    if constexpr (kWeighted) value = hn::Mul(value, LoadWidened<Stored>(d, weights + at));
    if constexpr (kBiased) value = hn::Add(value, LoadWidened<Stored>(d, biases + at));
    if (bypass_cache) {
      StoreNarrowed<Stored, true>(value, d, out + at);
    } else {
      if constexpr (hn::MaxLanes(D()) > 1) FetchAhead(out + at, kRowFetchDistance);
      StoreNarrowed<Stored>(value, d, out + at);
    }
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
      if constexpr (kVectors > 1) FetchPagesAhead<kVectors * kStep>(x + at);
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

template <class D>
HWY_INLINE void SoftmaxDownRun(D d, Plane out, Plane x, int64_t rows, int64_t cols, bool logarithm,
                               int64_t& col) {
  for (; col + static_cast<int64_t>(hn::MaxLanes(D())) <= cols; col += hn::MaxLanes(D())) {
    auto largest = LoadAs<float>(d, x.At(0, col));
    for (int64_t row = 1; row < rows; ++row) largest = MaxOrNaN(largest, LoadAs<float>(d, x.At(row, col)));
    auto total = hn::Zero(d);
    for (int64_t row = 0; row < rows; ++row) {
      const auto shifted = hn::Sub(LoadAs<float>(d, x.At(row, col)), largest);
      const auto power = ExpOfNonPositive(shifted);
      total = hn::Add(total, power);
      StoreVector<false>(logarithm ? shifted : power, d, out.At(row, col));
    }
    const auto norm = logarithm ? EachLane(total, std::log) : hn::Div(hn::Set(d, 1), total);
    for (int64_t row = 0; row < rows; ++row) {
      const auto value = LoadAs<float>(d, out.At(row, col));
      StoreVector<false>(logarithm ? hn::Sub(value, norm) : hn::Mul(value, norm), d, out.At(row, col));
    }
  }
}

void SoftmaxDown(Plane out, Plane x, int64_t rows, int64_t cols, bool logarithm) {
  int64_t col = 0;
  SoftmaxDownRun(hn::ScalableTag<float>(), out, x, rows, cols, logarithm, col);
  if constexpr (kLanes<float> > 1) SoftmaxDownRun(OneLane<float>(), out, x, rows, cols, logarithm, col);
}

// An image has at least one vector. Its last overlaps the one before it, and so is read before any is
// written.
template <class Stored, class D>
HWY_INLINE void ScaleImagesWith(D d, std::byte* out, const std::byte* x, int64_t images, int64_t size,
                                const std::byte* scales, const std::byte* shifts) {
  constexpr int64_t kStep = hn::MaxLanes(D()) * sizeof(Stored);
  const int64_t bytes = size * sizeof(Stored);
  for (int64_t image = 0; image < images; ++image, x += bytes, out += bytes) {
    const auto scale = hn::Set(d, LoadUnaligned<float>(scales + image * sizeof(float)));
    const auto shift = hn::Set(d, LoadUnaligned<float>(shifts + image * sizeof(float)));
    const auto last = hn::MulAdd(LoadWidened<Stored>(d, x + bytes - kStep), scale, shift);
    for (int64_t at = 0; at < bytes - kStep; at += kStep) {
      FetchAhead(x + at, kRowFetchDistance);
      FetchAhead(out + at, kRowFetchDistance);
      StoreNarrowed<Stored>(hn::MulAdd(LoadWidened<Stored>(d, x + at), scale, shift), d, out + at);
    }
    StoreNarrowed<Stored>(last, d, out + bytes - kStep);
  }
}

template <class Stored>
void ScaleDenseImages(std::byte* out, const std::byte* x, int64_t images, int64_t size,
                      const std::byte* scales, const std::byte* shifts) {
  if (size >= kLanes<float>)
    return ScaleImagesWith<Stored>(hn::ScalableTag<float>(), out, x, images, size, scales, shifts);
  ScaleImagesWith<Stored>(OneLane<float>(), out, x, images, size, scales, shifts);
}

template <class... Stored>
consteval PerDType<NormalizingLoops> NormalizingLoopsOf() {
  PerDType<NormalizingLoops> loops;
  ((loops[kDTypeOf<Stored>] = {&Moments<Stored>, &Affine<Stored>, nullptr, nullptr, nullptr}), ...);
  loops[DType::kFloat32].exponentials = &Exponentials<float>;
  loops[DType::kFloat32].softmax_down = &SoftmaxDown;
  loops[DType::kFloat64].exponentials = &Exponentials<double>;
  loops[DType::kFloat32].scale_images = &ScaleDenseImages<float>;
  loops[DType::kFloat16].scale_images = &ScaleDenseImages<Float16>;
  loops[DType::kBFloat16].scale_images = &ScaleDenseImages<BFloat16>;
  return loops;
}

}  // namespace

constinit const PerDType<NormalizingLoops> kNormalizingLoops =
    NormalizingLoopsOf<float, double, Float16, BFloat16>();

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

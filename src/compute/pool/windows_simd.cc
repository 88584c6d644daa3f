// The inner loops of pooling.
#include "compute/pool/pool_kernels.h"

#include <algorithm>
#include <limits>

#include "compute/simd/arithmetic.h"
#include "compute/simd/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// The last vector may overlap the one before.
template <class D, class Pass>
HWY_INLINE void SweepWindows(D d, const Pass& pass, int64_t begin, int64_t end) {
  constexpr int64_t kWidth = hn::MaxLanes(D());
  for (int64_t col = begin; col < end; col += kWidth) pass.At(d, std::min(col, end - kWidth));
}

// With the widest vectors that fit.
template <class T, class Pass>
HWY_INLINE void CoverWindows(const Pass& pass, int64_t begin, int64_t end) {
  if (end - begin >= kLanes<T>) {
    SweepWindows(hn::ScalableTag<T>(), pass, begin, end);
  } else if (end - begin >= static_cast<int64_t>(16 / sizeof(T))) {
    SweepWindows(hn::CappedTag<T, 16 / sizeof(T)>(), pass, begin, end);
  } else {
    SweepWindows(hn::CappedTag<T, 1>(), pass, begin, end);
  }
}

// Elements that lie 1 or 2 apart. With 2 it reads one element past the last.
template <class D>
HWY_INLINE hn::Vec<D> LoadTapOfWindows(D d, const std::byte* first, [[maybe_unused]] int64_t stride) {
  using T = hn::TFromD<D>;
  const auto values = LoadWidened<T>(d, first);
#if HWY_TARGET != HWY_SCALAR
  if constexpr (hn::MaxLanes(D()) > 1) {
    if (stride == 2) return hn::ConcatEven(d, LoadWidened<T>(d, first + hn::MaxLanes(d) * sizeof(T)), values);
  }
#endif
  return values;
}

// Pooling in two passes: down the rows of each window, and then across what is left. Vectors of every width
// combine their taps in one order, so a result does not depend on its column.
template <class T, bool kAverages>
class Pooler {
 public:
  static void Run(const PoolBand& band, Plane out, Plane in) {
    const int64_t line_bytes = band.width * kSize;
    const int64_t row_step = band.window[0].dilation;
    for (int64_t row = 0; row < std::ssize(band.rows); ++row) {
      const PoolTaps taps = band.rows[row];
      const Down down = {band.scratch + row * line_bytes,
                         taps.count > 0 ? in.At(taps.first - band.first_row, 0) : nullptr, taps.count,
                         taps.count > 1 ? in.row_stride * row_step : 0};
      CoverWindows<T>(down, 0, band.width);
    }
    const WindowAxis& axis = band.window[1];
    for (int64_t row = 0; row < std::ssize(band.rows); ++row) {
      const Across across = {
          out.At(row, 0),   band.scratch + row * line_bytes,
          band.cols.data(), axis.stride,
          axis.dilation,    kAverages ? LoadUnaligned<T>(band.row_divisors + row * kSize) : 1,
          band.col_divisors};
      const bool has_vectors = axis.stride <= 2;
      SweepWindows(Single(), across, 0, has_vectors ? band.whole_begin : std::ssize(band.cols));
      if (!has_vectors) continue;
      CoverWindows<T>(across, band.whole_begin, band.whole_end);
      SweepWindows(Single(), across, band.whole_end, std::ssize(band.cols));
    }
  }

 private:
  using Single = hn::CappedTag<T, 1>;
  static constexpr int64_t kSize = sizeof(T);
  static constexpr T kIdentity = kAverages ? 0 : -std::numeric_limits<T>::infinity();

  template <class V>
  HWY_INLINE static V Combine(V a, V b) {
    if constexpr (kAverages) {
      return hn::Add(a, b);
    } else {
      return MaxOrNaN(b, a);
    }
  }

  struct Down {
    template <class D>
    HWY_INLINE void At(D d, int64_t col) const {
      auto result = hn::Set(d, kIdentity);
      for (int64_t tap = 0; tap < count; ++tap) {
        result = Combine(result, LoadWidened<T>(d, from + tap * step + col * kSize));
      }
      StoreNarrowed<T>(result, d, to + col * kSize);
    }

    std::byte* to;
    const std::byte* from;
    int64_t count;
    int64_t step;
  };

  struct Across {
    // Several lanes need whole windows, and a stride of 1 or 2.
    template <class D>
    HWY_INLINE void At(D d, int64_t col) const {
      const PoolTaps taps = cols[col];
      auto result = hn::Set(d, kIdentity);
      for (int64_t tap = 0; tap < taps.count; ++tap) {
        result = Combine(result, LoadTapOfWindows(d, from + (taps.first + tap * dilation) * kSize, stride));
      }
      if constexpr (kAverages) {
        result =
            hn::Div(result, hn::Mul(hn::Set(d, row_divisor), LoadWidened<T>(d, col_divisors + col * kSize)));
      }
      StoreNarrowed<T>(result, d, to + col * kSize);
    }

    std::byte* to;
    const std::byte* from;
    const PoolTaps* cols;
    int64_t stride;
    int64_t dilation;
    T row_divisor;
    const std::byte* col_divisors;
  };
};

// Visits the taps of each window in row-major order, with a window in each lane.
template <class T>
struct MaximaFinder {
  static void Run(const MaximaSearch& search, WindowRange rows, std::byte* values, std::byte* positions,
                  const std::byte* image) {
    const auto& [slices, lines, cols] = search.taps;
    const int64_t width = std::ssize(cols);
    const int64_t image_rows = search.extents[0] * search.extents[1];
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      const PoolTaps deep = slices[row / std::ssize(lines)];
      const PoolTaps down = lines[row % std::ssize(lines)];
      const int64_t top = deep.count > 0 && down.count > 0 ? deep.first * search.extents[1] + down.first : -1;
      const MaximaFinder finder = {values + row * width * kSize,
                                   positions + row * width * kSize,
                                   image,
                                   cols.data(),
                                   top * search.extents[2],
                                   deep.count,
                                   down.count,
                                   search.steps,
                                   search.stride};
      WindowRange regular = top < 0 ? WindowRange{} : search.regular;
      if (search.stride == 2 && regular.size() > 0) {
        // A vector must not read past the image.
        const int64_t reach = (deep.count - 1) * search.steps[0] + (down.count - 1) * search.steps[1];
        if (top + reach / search.extents[2] == image_rows - 1) --regular.end;
      }
      const hn::CappedTag<T, 1> single;
      SweepWindows(single, finder, 0, regular.begin);
      CoverWindows<T>(finder, regular.begin, regular.end);
      SweepWindows(single, finder, regular.end, width);
    }
  }

  template <class D>
  HWY_INLINE void At(D d, int64_t col) const {
    const hn::RebindToSigned<D> di;
    using PositionLane = hn::TFromD<decltype(di)>;
    using Limits = std::numeric_limits<T>;
    const PoolTaps across = cols[col];
    const bool has_taps = first_row >= 0 && across.count > 0;
    const int64_t first = has_taps ? first_row + across.first : -1;
    auto best = hn::Set(d, Limits::has_infinity ? -Limits::infinity() : Limits::lowest());
    auto where = hn::Set(di, static_cast<PositionLane>(first));
    for (int64_t slice = 0; has_taps && slice < slice_count; ++slice) {
      for (int64_t line = 0; line < line_count; ++line) {
        for (int64_t tap = 0; tap < across.count; ++tap) {
          const int64_t at = first + slice * steps[0] + line * steps[1] + tap * steps[2];
          const auto value = LoadTapOfWindows(d, image + at * kSize, stride);
          auto wins = hn::Gt(value, best);
          if constexpr (Limits::has_infinity) wins = hn::Or(wins, hn::IsNaN(value));
          best = hn::IfThenElse(wins, value, best);
          where = hn::IfThenElse(hn::RebindMask(di, wins), hn::Set(di, static_cast<PositionLane>(at)), where);
        }
      }
    }
    const auto lanes = hn::Iota(di, 0);
    StoreVector<false>(best, d, values + col * kSize);
    StoreVector<false>(hn::Add(where, stride == 2 ? hn::Add(lanes, lanes) : lanes), di,
                       positions + col * kSize);
  }

  static constexpr int64_t kSize = sizeof(T);

  std::byte* values;
  std::byte* positions;
  const std::byte* image;
  const PoolTaps* cols;
  int64_t first_row;  // the position of its start; negative if the windows have no rows
  int64_t slice_count;
  int64_t line_count;
  ImageExtents steps;
  int64_t stride;
};

consteval PerDType<MaximaKernel> MaximaFinders() {
  PerDType<MaximaKernel> kernels;
  kernels[DType::kFloat32] = &MaximaFinder<float>::Run;
  kernels[DType::kFloat64] = &MaximaFinder<double>::Run;
  kernels[DType::kInt64] = &MaximaFinder<int64_t>::Run;
  return kernels;
}

template <bool kAverages>
consteval PerDType<PoolKernel> Poolers() {
  PerDType<PoolKernel> kernels;
  kernels[DType::kFloat32] = &Pooler<float, kAverages>::Run;
  kernels[DType::kFloat64] = &Pooler<double, kAverages>::Run;
  return kernels;
}

}  // namespace

constinit const PoolKernels kPoolKernels = {
    .maximum = Poolers<false>(), .average = Poolers<true>(), .maxima = MaximaFinders()};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

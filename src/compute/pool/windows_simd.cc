// Pooling in two passes: down the rows of each window, and then across what is left.
#include "compute/pool/pool_kernels.h"

#include <algorithm>
#include <limits>

#include "compute/simd/arithmetic.h"
#include "compute/simd/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

// Vectors of every width combine their taps in one order, so a result does not depend on its column.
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
      Cover(down, 0, band.width);
    }
    const WindowAxis& axis = band.window[1];
    for (int64_t row = 0; row < std::ssize(band.rows); ++row) {
      const Across across = {
          out.At(row, 0),   band.scratch + row * line_bytes,
          band.cols.data(), axis.stride,
          axis.dilation,    kAverages ? LoadUnaligned<T>(band.row_divisors + row * kSize) : 1,
          band.col_divisors};
      const bool has_vectors = axis.stride <= 2;
      Sweep(Single(), across, 0, has_vectors ? band.whole_begin : std::ssize(band.cols));
      if (!has_vectors) continue;
      Cover(across, band.whole_begin, band.whole_end);
      Sweep(Single(), across, band.whole_end, std::ssize(band.cols));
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
        const std::byte* first = from + (taps.first + tap * dilation) * kSize;
        auto values = LoadWidened<T>(d, first);
#if HWY_TARGET != HWY_SCALAR
        if constexpr (hn::MaxLanes(D()) > 1) {
          if (stride == 2)
            values = hn::ConcatEven(d, LoadWidened<T>(d, first + hn::MaxLanes(d) * kSize), values);
        }
#endif
        result = Combine(result, values);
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

  // The last vector may overlap the one before.
  template <class D, class Pass>
  HWY_INLINE static void Sweep(D d, const Pass& pass, int64_t begin, int64_t end) {
    constexpr int64_t kWidth = hn::MaxLanes(D());
    for (int64_t col = begin; col < end; col += kWidth) pass.At(d, std::min(col, end - kWidth));
  }

  // With the widest vectors that fit.
  template <class Pass>
  HWY_INLINE static void Cover(const Pass& pass, int64_t begin, int64_t end) {
    if (end - begin >= kLanes<T>) {
      Sweep(hn::ScalableTag<T>(), pass, begin, end);
    } else if (end - begin >= 16 / kSize) {
      Sweep(hn::CappedTag<T, 16 / kSize>(), pass, begin, end);
    } else {
      Sweep(Single(), pass, begin, end);
    }
  }
};

template <bool kAverages>
consteval PerDType<PoolKernel> Poolers() {
  PerDType<PoolKernel> kernels;
  kernels[DType::kFloat32] = &Pooler<float, kAverages>::Run;
  kernels[DType::kFloat64] = &Pooler<double, kAverages>::Run;
  return kernels;
}

}  // namespace

constinit const PoolKernels kPoolKernels = {.maximum = Poolers<false>(), .average = Poolers<true>()};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

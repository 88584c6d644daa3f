// Eigen's transform takes time in proportion to the prime factors of the length. Bluestein's algorithm turns
// a length with a large one into a convolution, which a power of two can do.
#include <algorithm>
#include <bit>
#include <complex>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/fft/fourier.h"

namespace foothill::compute {
namespace {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

// The operator recovers infinities from NaN, which is slow.
Number Times(Number a, Number b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

bool HasLargeFactor(int64_t length) {
  constexpr int64_t kLargestDirectFactor = 31;
  for (int64_t factor = 2; factor <= kLargestDirectFactor; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length > 1;
}

// The forward transform of one length. It has working memory, so each thread needs its own.
class Transform {
 public:
  explicit Transform(int64_t length) : length_(length) {
    if (!HasLargeFactor(length)) return;
    const auto padded = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(2 * length - 1)));
    chirp_.resize(length);
    signal_.resize(padded);
    spectrum_.resize(padded);
    filter_.resize(padded);
    for (int64_t at = 0; at < length; ++at) {
      const auto half_turns = static_cast<double>(at * at % (2 * length)) / static_cast<double>(length);
      chirp_[at] = std::polar(1.0, -std::numbers::pi * half_turns);
      signal_[at] = signal_[(padded - at) % padded] = std::conj(chirp_[at]) / static_cast<double>(padded);
    }
    engine_.fwd(filter_.data(), signal_.data(), padded);
  }

  void Run(Number* out, const Number* in) {
    if (length_ == 1) {
      *out = *in;
    } else if (chirp_.empty()) {
      engine_.fwd(out, in, length_);
    } else {
      Convolve(out, in);
    }
  }

 private:
  // An inverse transform is the forward one between two conjugations.
  void Convolve(Number* out, const Number* in) {
    const int64_t padded = std::ssize(signal_);
    for (int64_t at = 0; at < padded; ++at) signal_[at] = at < length_ ? Times(in[at], chirp_[at]) : 0;
    engine_.fwd(spectrum_.data(), signal_.data(), padded);
    for (int64_t at = 0; at < padded; ++at) spectrum_[at] = std::conj(Times(spectrum_[at], filter_[at]));
    engine_.fwd(signal_.data(), spectrum_.data(), padded);
    for (int64_t at = 0; at < length_; ++at) out[at] = Times(std::conj(signal_[at]), chirp_[at]);
  }

  int64_t length_;
  Eigen::FFT<double> engine_;
  Numbers chirp_, filter_, signal_, spectrum_;
};

// The first elements of rows of `length` numbers, as many as `shape` has.
View RowsIn(Numbers& numbers, int64_t length, const Shape& shape) {
  const bool has_parts = shape.rank == 4;
  const int64_t unit = has_parts ? 2 : 1;
  return {reinterpret_cast<std::byte*>(numbers.data()),
          has_parts ? DType::kFloat64 : DType::kComplex128,
          {shape, {0, shape[1] > 1 ? unit * length : 0, shape[2] > 1 ? unit : 0, has_parts ? 1 : 0}}};
}

void Prepare(Number* row, const Numbers& weights, const FourierOptions& options) {
  const int64_t length = options.length;
  for (int64_t at = length / 2 + 1; options.is_hermitian && at < length; ++at)
    row[at] = std::conj(row[length - at]);
  for (int64_t at = 0; at < std::ssize(weights); ++at) row[at] = Times(row[at], weights[at]);
  for (int64_t at = 0; options.is_inverse && at < length; ++at) row[at] = std::conj(row[at]);
}

}  // namespace

void Fourier(const View& out, const View& in, const View* window, const FourierOptions& options) {
  constexpr int64_t kBlockElements = 4096;
  constexpr int64_t kTaskBlocks = 8;
  const int64_t length = options.length;
  const int64_t rows = in.layout.shape[1];
  const int64_t block_rows = std::min(CeilDiv(kBlockElements, length), rows);
  const int64_t blocks = CeilDiv(rows, block_rows);
  Numbers weights(window != nullptr ? length : 0);
  if (window != nullptr)
    Copy({reinterpret_cast<std::byte*>(weights.data()), DType::kComplex128,
          Layout::Dense(Shape::Of({length}))},
         *window);
  const double imaginary_scale = options.is_inverse ? -options.scale : options.scale;
  // A task pays for its tables, so each thread gets one or two. A row's result does not depend on that.
  const int64_t count = in.layout.shape[0] * blocks;
  const int64_t grain = std::max(CeilDiv(kTaskBlocks * kBlockElements, block_rows * length),
                                 ParallelWidth() == 1 ? count : CeilDiv<int64_t>(count, 2 * ParallelWidth()));
  ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
    Transform transform(length);
    Numbers given(block_rows * length);
    Numbers results(block_rows * length);
    for (int64_t block = begin; block < end; ++block) {
      const int64_t first = block % blocks * block_rows;
      const int64_t taken = std::min(block_rows, rows - first);
      const auto block_of = [&](const View& view) {
        return SliceOf(SliceOf(view, 0, block / blocks, 1), 1, first, taken);
      };
      const View from = block_of(in);
      Copy(RowsIn(given, length, from.layout.shape), from);
      for (int64_t row = 0; row < taken; ++row) {
        Prepare(&given[row * length], weights, options);
        transform.Run(&results[row * length], &given[row * length]);
      }
      for (Number& result : results)
        result = {result.real() * options.scale, result.imag() * imaginary_scale};
      const View to = block_of(out);
      Copy(to, RowsIn(results, length, to.layout.shape));
    }
  });
}

}  // namespace foothill::compute

#include "compute/pool/bilinear.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "compute/core/row_matrix.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {
namespace {

// The two input positions around an output's, and the weight of the second.
template <class T>
struct Neighbours {
  int64_t first;
  int64_t second;
  T weight;
};

template <class T>
std::vector<Neighbours<T>> NeighboursAlong(int64_t count, int64_t extent, bool aligns_corners, double scale) {
  const auto ratio = [](int64_t a, int64_t b) { return b > 0 ? static_cast<T>(a) / static_cast<T>(b) : 0; };
  const T step = aligns_corners ? ratio(extent - 1, count - 1)
                 : scale > 0    ? static_cast<T>(1 / scale)
                                : ratio(extent, count);
  std::vector<Neighbours<T>> all(count);
  for (int64_t at = 0; at < count; ++at) {
    const T position = static_cast<T>(at);
    const T source = count == extent  ? position
                     : aligns_corners ? step * position
                                      : std::max<T>(step * (position + T{0.5}) - T{0.5}, 0);
    const int64_t first = std::min(SaturatingTruncate<int64_t>(source), extent - 1);
    all[at] = {first, count == extent ? first : std::min(first + 1, extent - 1),
               std::clamp<T>(source - static_cast<T>(first), 0, 1)};
  }
  return all;
}

// The views are dense. Each input row is resized once for all the output rows that need it.
template <class T>
void ResizeDenseImages(const View& out, const View& in, bool aligns_corners, std::array<double, 2> scales) {
  const Shape& from = in.layout.shape;
  const Shape& to = out.layout.shape;
  const auto rows = NeighboursAlong<T>(to[2], from[2], aligns_corners, scales[0]);
  const auto cols = NeighboursAlong<T>(to[3], from[3], aligns_corners, scales[1]);
  const int64_t width = to[3];
  ParallelFor(to[0] * to[1] * to[2], CeilDiv(32 * kKiB, width), [&](int64_t begin, int64_t end) {
    std::vector<T> lines(2 * width);
    int64_t held[2] = {-1, -1};
    // Neighbouring rows never want the same line.
    const auto resized = [&](int64_t row) {
      T* line = &lines[row % 2 * width];
      if (std::exchange(held[row % 2], row) == row) return line;
      const auto value = [&](int64_t col) {
        return LoadUnaligned<T>(in.data + (row * from[3] + col) * sizeof(T));
      };
      for (int64_t at = 0; at < width; ++at)
        line[at] = (1 - cols[at].weight) * value(cols[at].first) + cols[at].weight * value(cols[at].second);
      return line;
    };
    for (int64_t row = begin; row < end; ++row) {
      const auto [first, second, weight] = rows[row % to[2]];
      const T* upper = resized(row / to[2] * from[2] + first);
      const T* lower = resized(row / to[2] * from[2] + second);
      std::byte* result = out.data + row * width * sizeof(T);
      for (int64_t at = 0; at < width; ++at)
        StoreUnaligned<T>((1 - weight) * upper[at] + weight * lower[at], result + at * sizeof(T));
    }
  });
}

}  // namespace

void ResizeBilinearly(const View& out, const View& in, bool aligns_corners, std::array<double, 2> scales) {
  const DType dtype = WidenedDType(in.dtype);
  std::optional<DenseTemporary> staged;
  if (out.dtype != dtype || out.layout != Layout::Dense(out.layout.shape))
    staged.emplace(dtype, out.layout.shape);
  (dtype == DType::kFloat64 ? ResizeDenseImages<double>
                            : ResizeDenseImages<float>)(staged ? staged->view : out,
                                                        DenseInput(in, dtype).view(), aligns_corners, scales);
  if (staged) Copy(out, staged->view);
}

}  // namespace foothill::compute

#include "compute/sort/search.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/system/thread_pool.h"
#include "base/types/scalar.h"
#include "compute/core/row_matrix.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {
namespace {

constexpr int64_t kSearchesPerTask = 2048;
// A search that converts what it looks at costs about as much as converting this many elements beforehand.
constexpr int64_t kConversionsPerSearch = 512;

// The bisection is PyTorch's, so that NaN and a sequence that is out of order give the same places. Several
// run side by side and without branches, since each waits for its own loads.
template <class T, class Load>
void Bisect(int64_t* places, const std::byte* values, int64_t count, int64_t length, bool right,
            const Load& element_at) {
  constexpr int64_t kAbreast = 8;
  for (int64_t first = 0; first < count; first += kAbreast) {
    const int64_t lanes = std::min(kAbreast, count - first);
    std::array<int64_t, kAbreast> low{};
    std::array<int64_t, kAbreast> high{};
    high.fill(length);
    for (int64_t rest = length; rest > 0; rest /= 2) {
      for (int64_t lane = 0; lane < lanes; ++lane) {
        const T value = LoadUnaligned<T>(values + (first + lane) * sizeof(T));
        const int64_t middle = (low[lane] + high[lane]) >> 1;
        const T element = element_at(std::min(middle, length - 1));
        const bool stops = (right ? element > value : element >= value) | (middle == high[lane]);
        const int64_t mask = -int64_t{stops};
        high[lane] ^= (high[lane] ^ middle) & mask;
        low[lane] ^= (low[lane] ^ (middle + 1)) & ~mask;
      }
    }
    std::copy_n(low.begin(), lanes, places + first);
  }
}

template <class T>
void SearchRows(int64_t* places, const RowMatrix& sequences, const View& values, bool right) {
  const int64_t count = values.layout.shape.ElementCount();
  const int64_t per_row = count / sequences.rows.count();
  const int64_t stride = sequences.cols.stride();
  ParallelFor(count, kSearchesPerTask, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin / per_row; begin < end; ++row) {
      const std::byte* sequence = sequences.data + sequences.rows.Offset(row);
      const int64_t searches = std::min(end, (row + 1) * per_row) - begin;
      const auto search = [&](const auto& element_at) {
        Bisect<T>(places + begin, values.data + begin * sizeof(T), searches, sequences.cols.count(), right,
                  element_at);
      };
      if (sequences.dtype == kDTypeOf<T>) {
        search([=](int64_t at) { return LoadUnaligned<T>(sequence + at * stride); });
      } else {
        search([&](int64_t at) { return Scalar(sequence + at * stride, sequences.dtype).As<T>(); });
      }
      begin += searches;
    }
  });
}

}  // namespace

void SearchSorted(const View& out, const View& sequences, const View& values, DType dtype, bool right) {
  const Shape& shape = sequences.layout.shape;
  if (shape.IsEmpty()) return Fill(out, Scalar::Of(0));
  std::optional<DenseInput> converted;
  if (sequences.dtype != dtype &&
      out.layout.shape.ElementCount() >= shape.ElementCount() / kConversionsPerSearch)
    converted.emplace(sequences, dtype);
  const RowSplit split(Layout::Dense(shape), AxisSet().set(shape.rank - 1), RowSplit::Order::kByIndex);
  const RowMatrix rows = split(converted ? converted->view() : sequences);
  const DenseInput dense(values, dtype);
  const DenseTemporary places(DType::kInt64, out.layout.shape);
  WithLoopType(dtype, [&]<class T>() {
    SearchRows<T>(reinterpret_cast<int64_t*>(places.view.data), rows, dense.view(), right);
  });
  Copy(out, places.view);
}

}  // namespace foothill::compute

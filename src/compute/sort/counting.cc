#include "compute/sort/counting.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>
#include <vector>

#include "acl/error_codes/rt_error_codes.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "compute/core/row_matrix.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/index/host_lists.h"
#include "compute/reduce/reduce.h"
#include "compute/sort/sort.h"

namespace foothill::compute {
namespace {

View LineAt(void* data, DType dtype, int64_t count) {
  return {static_cast<std::byte*>(data), dtype, Layout::Dense(Shape::Of({count}))};
}

// Moves the distinct values of `sorted` to its start. `places` and `positions` are both null, or neither.
template <class T>
int64_t KeepDistinct(T* sorted, int64_t count, const int64_t* positions, int64_t* places, int64_t* counts) {
  int64_t last = 0;
  counts[0] = 0;
  for (int64_t at = 0; at < count; ++at) {
    if (at > 0 && sorted[at] != sorted[last]) {
      sorted[++last] = sorted[at];
      counts[last] = 0;
    }
    ++counts[last];
    if (places != nullptr) places[positions[at]] = last;
  }
  return last + 1;
}

// Integers that lie close together, such as tokens or labels, are counted in a table and need no sort.
// Returns 0 for any others.
int64_t TallyDistinct(const View& line, int64_t* distinct, int64_t* places, int64_t* counts) {
  const int64_t count = line.layout.shape[0];
  const std::array ends = ExtremesOf<int64_t>(line);
  const uint64_t span = static_cast<uint64_t>(ends[1]) - static_cast<uint64_t>(ends[0]);
  if (span >= 4 * static_cast<uint64_t>(count)) return 0;
  const auto slot = [&](int64_t at) {
    return LoadUnaligned<int64_t>(line.data + at * sizeof(int64_t)) - ends[0];
  };
  std::vector<int64_t> table(span + 1);  // of counts, and then of places
  for (int64_t at = 0; at < count; ++at) ++table[slot(at)];
  int64_t found = 0;
  for (int64_t at = 0; at < std::ssize(table); ++at) {
    if (table[at] == 0) continue;
    distinct[found] = ends[0] + at;
    counts[found] = std::exchange(table[at], found);
    ++found;
  }
  for (int64_t at = 0; places != nullptr && at < count; ++at) places[at] = table[slot(at)];
  return found;
}

// The bin is computed as PyTorch does, in the precision of the data. Values outside go to a spare first one.
template <class T>
void CountInBins(std::vector<int64_t>& totals, const std::byte* values, int64_t count, T low, T high) {
  constexpr int64_t kChunk = 512;
  const auto bins = std::ssize(totals);
  const T last_bin = static_cast<T>(bins - 1);
  std::mutex mutex;
  const int64_t grain = std::max<int64_t>({64 * kKiB, 8 * bins, CeilDiv(count, 64)});
  ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
    std::vector<int64_t> own(bins + 1);
    for (int64_t first = begin; first < end; first += kChunk) {
      const int64_t length = std::min(kChunk, end - first);
      T places[kChunk];
      for (int64_t at = 0; at < length; ++at) {
        const T value = LoadUnaligned<T>(values + (first + at) * sizeof(T));
        const T place = (value - low) * static_cast<T>(bins) / (high - low);
        places[at] = ((value >= low) & (value <= high)) ? (place < last_bin ? place : last_bin) : -1;
      }
      for (int64_t at = 0; at < length; ++at) ++own[std::min(static_cast<int64_t>(places[at]) + 1, bins)];
    }
    const std::lock_guard lock(mutex);
    for (int64_t bin = 0; bin < bins; ++bin) totals[bin] += own[bin + 1];
  });
}

}  // namespace

int64_t ListDistinct(const View& values, const View* inverse, const View* counts, const View& x) {
  if (x.layout.shape.IsEmpty()) return 0;
  const int64_t count = x.layout.shape.ElementCount();
  const DType dtype = ArithmeticDType(x.dtype);
  const DenseInput dense(x, dtype);
  const DenseTemporary sorted(dtype, Shape::Of({count}));
  const DenseTemporary numbers(DType::kInt64, Shape::Of({inverse != nullptr ? 3 : 1, count}));
  auto* const tallies = reinterpret_cast<int64_t*>(numbers.view.data);
  int64_t* const positions = inverse != nullptr ? tallies + count : nullptr;
  int64_t* const places = inverse != nullptr ? positions + count : nullptr;
  const View line = LineAt(dense.view().data, dtype, count);
  int64_t distinct = dtype == DType::kInt64
                         ? TallyDistinct(line, reinterpret_cast<int64_t*>(sorted.view.data), places, tallies)
                         : 0;
  if (distinct == 0) {
    const View order = LineAt(positions, DType::kInt64, count);
    RankRows(&sorted.view, inverse != nullptr ? &order : nullptr, line, 1, Ranking::kAscending);
    WithLoopType(dtype, [&]<class T>() {
      distinct = KeepDistinct(reinterpret_cast<T*>(sorted.view.data), count, positions, places, tallies);
    });
  }
  Copy(SliceOf(values, 0, 0, distinct), LineAt(sorted.view.data, dtype, distinct));
  if (counts != nullptr) Copy(SliceOf(*counts, 0, 0, distinct), LineAt(tallies, DType::kInt64, distinct));
  if (inverse != nullptr)
    Copy(*inverse, {reinterpret_cast<std::byte*>(places), DType::kInt64, Layout::Dense(x.layout.shape)});
  return distinct;
}

void Histogram(const View& out, const View& x, double low, double high) {
  std::vector<int64_t> totals(out.layout.shape[0]);
  if (!x.layout.shape.IsEmpty()) {
    const DType dtype = kFloatTypes.Has(x.dtype) ? WidenedDType(x.dtype) : DType::kFloat64;
    const int64_t count = x.layout.shape.ElementCount();
    const DenseInput dense(x, dtype);
    const View line = LineAt(dense.view().data, dtype, count);
    if (low == high) {
      const std::array ends = ExtremesOf<double>(line);
      low = ends[0];
      high = ends[1];
      if (!std::isfinite(low) || !std::isfinite(high))
        Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "the range of self, [{}, {}], is not finite", low, high);
    }
    if (low == high) {
      --low;
      ++high;
    }
    if (dtype == DType::kFloat32) {
      CountInBins(totals, line.data, count, static_cast<float>(low), static_cast<float>(high));
    } else {
      CountInBins(totals, line.data, count, low, high);
    }
  }
  Copy(out, LineAt(totals.data(), DType::kInt64, std::ssize(totals)));
}

void CountOccurrences(const View& out, const View& x, const View* weights) {
  const std::vector<int64_t> bins = ListIndices(x, out.layout.shape[0]);
  if (weights == nullptr) {
    std::vector<int64_t> counts(out.layout.shape[0]);
    for (const int64_t bin : bins) ++counts[bin];
    return WriteList(out, counts);
  }
  const std::vector<double> terms = ReadList<double>(*weights);
  std::vector<double> sums(out.layout.shape[0]);
  for (size_t at = 0; at < bins.size(); ++at) sums[bins[at]] += terms[at];
  WriteList(out, sums);
}

}  // namespace foothill::compute

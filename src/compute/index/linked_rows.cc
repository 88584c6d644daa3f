// Links are grouped by a counting sort, so that each row of the output is summed by one thread and written
// once.
#include "compute/index/linked_rows.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "compute/core/row_matrix.h"
#include "compute/core/traffic.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {
namespace {

// A band of sums stays in the first-level cache.
constexpr int64_t kWidestBand = 2048;
constexpr int64_t kNarrowestBand = 128;
constexpr int64_t kLinkedTaskElements = 64 * kKiB;
// Finding a row costs about as much as adding this many of its elements.
constexpr int64_t kLinkOverhead = 64;

RowMatrix LastAxisAsRows(const View& view) {
  const Shape& shape = view.layout.shape;
  return RowSplit(Layout::Dense(shape), AxisSet().set(shape.rank - 1), RowSplit::Order::kByIndex)(view);
}

DType SummingDType(const View& a, const View& b) {
  return a.dtype == DType::kFloat64 || b.dtype == DType::kFloat64 ? DType::kFloat64 : DType::kFloat32;
}

class LinkGroups {
 public:
  LinkGroups(std::span<const RowLink> links, int64_t rows) : starts_(rows + 2), sorted_(links.size()) {
    for (const RowLink& link : links) ++starts_[link.to + 2];
    for (const int64_t size : starts_) {
      largest_ = std::max(largest_, size);
      used_rows_ += size > 0 ? 1 : 0;
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const RowLink& link : links) sorted_[starts_[link.to + 1]++] = link;
  }

  std::span<const RowLink> operator[](int64_t row) const {
    return std::span(sorted_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
  }
  std::span<const RowLink> all() const { return sorted_; }
  int64_t largest() const { return largest_; }
  int64_t used_rows() const { return used_rows_; }

  // With a unit of work for each link and each row, this is the first row that starts at `work` or later.
  int64_t RowAt(int64_t work) const {
    int64_t low = 0;
    for (int64_t high = std::ssize(starts_) - 2; low < high;) {
      const int64_t middle = std::midpoint(low, high);
      if (starts_[middle] + middle < work) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

 private:
  std::vector<int64_t> starts_;
  std::vector<RowLink> sorted_;
  int64_t largest_ = 0;
  int64_t used_rows_ = 0;
};

// One thread's access to the same columns of the linked rows of a table.
class LinkedBand {
 public:
  // It gives elements of `dtype`. The links that it is asked for are among `all`, and come in their order.
  LinkedBand(const RowMatrix& table, DType dtype, int64_t col, int64_t cols, std::span<const RowLink> all)
      : stage_(table, dtype),
        window_{0, col, 1, cols},
        last_link_(&all.back()),
        first_row_(table.data + table.cols.Offset(col)),
        row_stride_(table.rows.run() == table.rows.count() ? table.rows.stride() : 0),
        fetched_bytes_(std::min(cols * SizeOf(table.dtype), kFetchedOfRow)),
        is_in_place_(stage_.IsInPlace({0, col, table.rows.count(), cols})) {}

  int64_t cols() const { return window_.cols; }

  // The hardware cannot foresee which rows come next, so their starts are fetched by hand.
  const std::byte* Read(const RowLink& link) {
    const RowLink& coming = (&link)[std::min(kLinksAhead, last_link_ - &link)];
    for (int64_t at = 0; at < fetched_bytes_; at += kCacheLine)
      FetchAhead(first_row_, coming.from * row_stride_ + at);
    if (is_in_place_) return first_row_ + link.from * row_stride_;
    window_.row = link.from;
    return stage_.Read(window_).data;
  }

 private:
  static constexpr int64_t kFetchedOfRow = 8 * kCacheLine;
  static constexpr ptrdiff_t kLinksAhead = 6;

  RowStage stage_;
  RowWindow window_;
  const RowLink* last_link_;
  const std::byte* first_row_;
  int64_t row_stride_;
  int64_t fetched_bytes_;
  bool is_in_place_;
};

// Each of these pools some links into dense memory at any alignment.
template <class T, class Element = T>
void SumBand(std::byte* sums, LinkedBand& table, std::span<const RowLink> links, bool averages) {
  const auto sum_at = [sums](int64_t col) { return LoadUnaligned<T>(sums + col * sizeof(T)); };
  const auto update = [sums, cols = table.cols()](const auto& value_at) {
    for (int64_t col = 0; col < cols; ++col) StoreUnaligned<T>(value_at(col), sums + col * sizeof(T));
  };
  for (const RowLink& link : links) {
    const auto term_at = [row = table.Read(link), weight = static_cast<T>(link.weight)](int64_t col) {
      return weight * Convert<T>(LoadUnaligned<Element>(row + col * sizeof(Element)));
    };
    if (&link == links.data()) {
      update(term_at);
    } else {
      update([=](int64_t col) { return sum_at(col) + term_at(col); });
    }
  }
  if (averages && links.size() > 1)
    update([sum_at, count = static_cast<T>(links.size())](int64_t col) { return sum_at(col) / count; });
}

template <class T>
void MaximizeBand(std::byte* maxima, std::byte* winners, LinkedBand& table, std::span<const RowLink> links) {
  for (const RowLink& link : links) {
    const std::byte* row = table.Read(link);
    for (int64_t col = 0; col < table.cols(); ++col) {
      const T value = LoadUnaligned<T>(row + col * sizeof(T));
      if (&link != links.data() && !(value > LoadUnaligned<T>(maxima + col * sizeof(T)))) continue;
      StoreUnaligned(value, maxima + col * sizeof(T));
      StoreUnaligned(link.from, winners + col * sizeof(int64_t));
    }
  }
}

// In lanes, which a compiler may turn into vectors without changing the result.
template <class T>
double DotOfRows(const std::byte* a, const std::byte* b, int64_t count) {
  constexpr int64_t kDotLanes = 16;
  const auto product = [&](int64_t at) {
    return LoadUnaligned<T>(a + at * sizeof(T)) * LoadUnaligned<T>(b + at * sizeof(T));
  };
  std::array<T, kDotLanes> lanes{};
  int64_t at = 0;
  for (; at + kDotLanes <= count; at += kDotLanes) {
    for (int64_t lane = 0; lane < kDotLanes; ++lane) lanes[lane] += product(at + lane);
  }
  double total = std::accumulate(lanes.begin(), lanes.end(), 0.0);
  for (; at < count; ++at) total += product(at);
  return total;
}

}  // namespace

void PoolLinkedRows(const View& out, const View& table, std::span<const RowLink> links, RowPooling pooling,
                    const View* winners) {
  if (out.layout.shape.IsEmpty()) return;
  const RowMatrix out_rows = LastAxisAsRows(out);
  const int64_t rows = out_rows.rows.count();
  const int64_t cols = out_rows.cols.count();
  const LinkGroups groups(links, rows);
  // One fill is quicker than many, as for the gradient of a large vocabulary.
  const bool clears_first = winners != nullptr || groups.used_rows() <= rows / 2;
  if (clears_first) Fill(out, Scalar::Of(0));
  if (winners != nullptr) Fill(*winners, Scalar::Of(0));
  if (links.empty()) return;

  const RowMatrix table_rows = LastAxisAsRows(table);
  const RowMatrix winner_rows = LastAxisAsRows(winners != nullptr ? *winners : out);
  const DType dtype = SummingDType(out, table);
  // Widening bfloat16 is a shift, which costs less in the sum than in a pass of its own.
  const bool shifts =
      table.dtype == DType::kBFloat16 && dtype == DType::kFloat32 && pooling != RowPooling::kMaximum;
  const auto sum = shifts                     ? SumBand<float, BFloat16>
                   : dtype == DType::kFloat32 ? SumBand<float>
                                              : SumBand<double>;
  const auto maximize = dtype == DType::kFloat32 ? MaximizeBand<float> : MaximizeBand<double>;
  // Threads share the columns of a row that has much of the work. Columns are independent, so no bit changes.
  const bool is_skewed = groups.largest() * ParallelWidth() > std::ssize(links);
  const int64_t share = is_skewed ? RoundUp(CeilDiv(cols, int64_t{ParallelWidth()}), kNarrowestBand) : cols;
  const int64_t width = std::min(share, kWidestBand);
  const int64_t grain = CeilDiv(kLinkedTaskElements, width + kLinkOverhead);
  const int64_t bands = CeilDiv(cols, width);
  ParallelFor(CeilDiv(rows + std::ssize(links), grain) * bands, 1, [&](int64_t task, int64_t /*end*/) {
    RowStage out_stage(out_rows, dtype);
    RowStage winner_stage(winner_rows, DType::kInt64);
    const int64_t col = task % bands * width;
    LinkedBand band(table_rows, shifts ? table.dtype : dtype, col, std::min(width, cols - col), groups.all());
    const int64_t end_row = groups.RowAt((task / bands + 1) * grain);
    for (int64_t row = groups.RowAt(task / bands * grain); row < end_row; ++row) {
      if (clears_first && groups[row].empty()) continue;
      const RowWindow window = {row, col, 1, band.cols()};
      std::byte* target = out_stage.Target(window).data;
      if (pooling == RowPooling::kMaximum) {
        maximize(target, winner_stage.Target(window).data, band, groups[row]);
        winner_stage.Commit();
      } else if (groups[row].empty()) {
        std::fill_n(target, band.cols() * SizeOf(dtype), std::byte{0});
      } else {
        sum(target, band, groups[row], pooling == RowPooling::kMean);
      }
      out_stage.Commit();
    }
  });
}

void WeighByDotProducts(std::span<RowLink> links, const View& to, const View& from) {
  for (RowLink& link : links) link.weight = 0;
  if (to.layout.shape.IsEmpty() || from.layout.shape.IsEmpty()) return;
  const RowMatrix to_rows = LastAxisAsRows(to);
  const RowMatrix from_rows = LastAxisAsRows(from);
  const int64_t cols = to_rows.cols.count();
  const DType dtype = SummingDType(to, from);
  const auto dot = dtype == DType::kFloat32 ? DotOfRows<float> : DotOfRows<double>;
  const int64_t grain = CeilDiv(kLinkedTaskElements, cols + kLinkOverhead);
  ParallelFor(std::ssize(links), grain, [&](int64_t begin, int64_t end) {
    RowStage to_stage(to_rows, dtype);
    RowStage from_stage(from_rows, dtype);
    for (RowLink& link : links.subspan(begin, end - begin)) {
      for (int64_t col = 0; col < cols; col += kWidestBand) {
        const int64_t count = std::min(kWidestBand, cols - col);
        link.weight += dot(to_stage.Read({link.to, col, 1, count}).data,
                           from_stage.Read({link.from, col, 1, count}).data, count);
      }
    }
  });
}

}  // namespace foothill::compute

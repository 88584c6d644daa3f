// Each element becomes an unsigned key in the same order, paired with its position. Long rows get a radix
// sort, a byte at a time from the lowest, which skips bytes that all keys share.
#include "compute/sort/sort.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "compute/sort/sort_kernels.h"

namespace foothill::compute {
namespace {

// A heap is quicker than a sort for fewer than one element in so many.
constexpr int64_t kHeapRatio = 64;

// The position is as wide as the key.
template <class Key>
struct Item {
  Key key;
  Key position;

  bool operator<(const Item& other) const {
    return key < other.key || (key == other.key && position < other.position);
  }
};

template <class Key, class T>
Key KeyOf(T value) {
  constexpr Key kSign = Key{1} << (8 * sizeof(Key) - 1);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Key>(value) ^ kSign;
  } else {
    // Both zeros get one key, and the unused low bits of a widened half stay 0.
    const Key bits = std::bit_cast<Key>(value);
    const Key magnitude = bits & ~kSign;
    const Key negative = Key{0} - (bits >> (8 * sizeof(Key) - 1));
    const Key key = kSign + ((magnitude ^ negative) - negative);
    return magnitude > std::bit_cast<Key>(std::numeric_limits<T>::infinity()) ? ~Key{0} : key;
  }
}

bool IsShort(int64_t count) { return count <= ActiveSortKernels().longest_counted_row; }

// Each of these leaves the sorted items in one of its two arrays, and returns that.
template <class Key>
Item<Key>* SortByCounting(const Item<Key>* items, Item<Key>* spare, int64_t count) {
  alignas(64) Key keys[kMaxCountedRow];
  alignas(64) Key ranks[kMaxCountedRow];
  for (int64_t index = 0; index < count; ++index) keys[index] = items[index].key;
  if constexpr (sizeof(Key) == 4) {
    ActiveSortKernels().count_ranks_32(ranks, keys, count);
  } else {
    ActiveSortKernels().count_ranks_64(ranks, keys, count);
  }
  // Equal keys have one rank, and take the places from there on in turn.
  uint8_t taken[kMaxCountedRow];
  std::fill_n(taken, count, 0);
  for (int64_t index = 0; index < count; ++index) spare[ranks[index] + taken[ranks[index]]++] = items[index];
  return spare;
}

template <class Key>
Item<Key>* SortByRadix(Item<Key>* items, Item<Key>* spare, int64_t count) {
  constexpr int kDigits = sizeof(Key);
  // Small numbers of both signs share their high bytes only as distances from the least.
  Key least = items[0].key;
  for (int64_t index = 1; index < count; ++index) least = std::min(least, items[index].key);
  Key starts[kDigits][256] = {};
  for (int64_t index = 0; index < count; ++index) {
    const Key key = items[index].key -= least;
    for (int digit = 0; digit < kDigits; ++digit) ++starts[digit][(key >> (8 * digit)) & 255];
  }
  for (int digit = 0; digit < kDigits; ++digit) {
    Key* next = starts[digit];
    if (next[0] == static_cast<Key>(count)) continue;
    Key total = 0;
    for (int value = 0; value < 256; ++value) total += std::exchange(next[value], total);
    for (int64_t index = 0; index < count; ++index) {
      const Item<Key> item = items[index];
      spare[next[(item.key >> (8 * digit)) & 255]++] = item;
    }
    std::swap(items, spare);
  }
  return items;
}

// The first `wanted` items in order.
template <class Key>
const Item<Key>* Leading(Item<Key>* items, Item<Key>* spare, int64_t count, int64_t wanted) {
  if (wanted <= count / kHeapRatio) {
    std::partial_sort(items, items + wanted, items + count);
    return items;
  }
  return IsShort(count) ? SortByCounting(items, spare, count) : SortByRadix(items, spare, count);
}

// Narrows down a byte at a time from the highest, keeping the items whose byte is that of the wanted one.
template <class Key>
const Item<Key>* ItemOfRank(Item<Key>* items, Item<Key>* spare, int64_t count, int64_t rank) {
  for (int shift = 8 * sizeof(Key) - 8; !IsShort(count); shift -= 8) {
    if (shift < 0) return items + rank;
    int64_t counts[256] = {};
    for (int64_t index = 0; index < count; ++index) ++counts[(items[index].key >> shift) & 255];
    Key byte = 0;
    while (rank >= counts[byte]) rank -= counts[byte++];
    int64_t kept = 0;
    for (int64_t index = 0; index < count; ++index) {
      const Item<Key> item = items[index];
      items[kept] = item;
      kept += ((item.key >> shift) & 255) == byte ? 1 : 0;
    }
    count = kept;
  }
  return SortByCounting(items, spare, count) + rank;
}

struct RankedRow {
  std::byte* values;  // either may be null
  std::byte* positions;
  const std::byte* x;
  int64_t count;
  int64_t wanted;
  int64_t nth;
};

template <class T>
void RankRow(RankedRow row, Ranking ranking, GrowingBuffer& buffer) {
  using Key = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  const auto element = [x = row.x](int64_t position) { return LoadUnaligned<T>(x + position * sizeof(T)); };
  auto* items = buffer.Reserve<Item<Key>>(2 * row.count);
  const Key flip = ranking == Ranking::kDescending ? ~Key{0} : 0;
  for (int64_t index = 0; index < row.count; ++index) {
    items[index] = {KeyOf<Key>(element(index)) ^ flip, static_cast<Key>(index)};
  }
  const Item<Key>* ranked = items;
  if (ranking == Ranking::kMedian) {
    while (ranked != items + row.count && !std::isnan(element(ranked->position))) ++ranked;
    if (ranked == items + row.count)
      ranked = ItemOfRank(items, items + row.count, row.count, (row.count - 1) / 2);
  } else if (ranking == Ranking::kMedianOfNumbers) {
    int64_t numbers = 0;
    for (int64_t index = 0; index < row.count; ++index) numbers += std::isnan(element(index)) ? 0 : 1;
    if (numbers > 0) ranked = ItemOfRank(items, items + row.count, row.count, (numbers - 1) / 2);
  } else if (ranking == Ranking::kNth) {
    ranked = ItemOfRank(items, items + row.count, row.count, row.nth);
  } else {
    ranked = Leading(items, items + row.count, row.count, row.wanted);
  }
  for (int64_t index = 0; index < row.wanted; ++index) {
    const auto position = static_cast<int64_t>(ranked[index].position);
    if (row.values != nullptr) StoreUnaligned(element(position), row.values + index * sizeof(T));
    if (row.positions != nullptr) StoreUnaligned(position, row.positions + index * sizeof(position));
  }
}

}  // namespace

void RankRows(const View* values, const View* positions, const View& x, AxisSet axes, Ranking ranking,
              int64_t nth) {
  const RowSplit split(x.layout, axes, RowSplit::Order::kAsInMemory);
  const RowMatrix inputs = split(x);
  const RowMatrix value_rows = split(values != nullptr ? *values : *positions);
  const RowMatrix position_rows = split(positions != nullptr ? *positions : *values);
  DType dtype = ComparisonDType(x.dtype);
  if (dtype == DType::kFloat32 && inputs.cols.count() > UINT32_MAX) dtype = DType::kFloat64;
  void (*rank_row)(RankedRow, Ranking, GrowingBuffer&) = nullptr;
  WithLoopType(dtype, [&]<class T>() { rank_row = RankRow<T>; });
  const RowBlocks blocks(inputs);
  blocks.InParallel([&](int64_t begin, int64_t end) {
    RowStage in_stage(inputs, dtype);
    RowStage value_stage(value_rows, dtype);
    RowStage position_stage(position_rows, DType::kInt64);
    GrowingBuffer items;
    for (int64_t block = begin; block < end; ++block) {
      const RowWindow window = blocks[block];
      const RowWindow leading = {window.row, 0, window.rows, value_rows.cols.count()};
      const Plane from = in_stage.Read(window);
      const Plane to = values != nullptr ? value_stage.Target(leading) : Plane{};
      const Plane where = positions != nullptr ? position_stage.Target(leading) : Plane{};
      for (int64_t row = 0; row < window.rows; ++row) {
        rank_row({to.At(row, 0), where.At(row, 0), from.At(row, 0), window.cols, leading.cols, nth}, ranking,
                 items);
      }
      if (values != nullptr) value_stage.Commit();
      if (positions != nullptr) position_stage.Commit();
    }
  });
}

}  // namespace foothill::compute

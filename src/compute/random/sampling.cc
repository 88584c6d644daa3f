#include "compute/random/sampling.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "acl/error_codes/rt_error_codes.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "compute/core/row_matrix.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/sort/sort.h"

namespace foothill::compute {
namespace {

// A row is summed in blocks, and a sample first finds its block. That is one quick pass over a large
// vocabulary, where running sums would be a slow one.
constexpr int64_t kCategoryBlock = 64;

template <class T>
class WeightRow {
 public:
  // Throws unless the weights are a distribution.
  WeightRow(const std::byte* data, int64_t count, int64_t row) : data_(data), count_(count) {
    ends_.reserve(CeilDiv(count, kCategoryBlock));
    double total = 0;
    T least = 0;
    for (int64_t first = 0; first < count; first += kCategoryBlock) {
      constexpr int kAbreast = 8;
      double sums[kAbreast] = {};
      T lows[kAbreast] = {};
      const auto add = [&](int64_t at, int64_t lane) {
        sums[lane] += (*this)[at];
        lows[lane] = (*this)[at] < lows[lane] ? (*this)[at] : lows[lane];
      };
      const int64_t end = std::min(first + kCategoryBlock, count);
      int64_t at = first;
      for (; at + kAbreast <= end; at += kAbreast) {
        for (int lane = 0; lane < kAbreast; ++lane) add(at + lane, lane);
      }
      for (; at < end; ++at) add(at, 0);
      for (int lane = 0; lane < kAbreast; ++lane) {
        total += sums[lane];
        least = std::min(least, lows[lane]);
      }
      ends_.push_back(total);
    }
    if (least < 0 || !std::isfinite(total) || total == 0) {
      Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "row {} of self is no distribution: {}", row,
           least < 0    ? "it has a negative weight"
           : total == 0 ? "all its weights are 0"
                        : "it has an infinity or a NaN");
    }
  }

  T operator[](int64_t at) const { return LoadUnaligned<T>(data_ + at * sizeof(T)); }

  // Rounding never leads to a category of weight 0.
  int64_t Sample(double unit) const {
    const double target = std::min(unit * ends_.back(), std::nextafter(ends_.back(), 0.0));
    const int64_t block = std::ranges::upper_bound(ends_, target) - ends_.begin();
    double sum = block > 0 ? ends_[block - 1] : 0;
    int64_t chosen = 0;
    const int64_t end = std::min((block + 1) * kCategoryBlock, count_);
    for (int64_t at = block * kCategoryBlock; at < end && sum <= target; ++at) {
      sum += (*this)[at];
      chosen = (*this)[at] > 0 ? at : chosen;
    }
    return chosen;
  }

 private:
  const std::byte* data_;
  int64_t count_;
  std::vector<double> ends_;
};

// The numbers become the samples, or without replacement the keys of Efraimidis and Spirakis, whose smallest
// are the samples.
template <class T>
void SampleRows(const View& numbers, const View& weights, bool makes_keys) {
  const int64_t categories = weights.layout.shape[1];
  const int64_t length = numbers.layout.shape[1];
  const int64_t grain = CeilDiv(32 * kKiB, categories + 16 * length);
  ParallelFor(weights.layout.shape[0], grain, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const WeightRow<T> own(weights.data + row * categories * sizeof(T), categories, row);
      double* units = reinterpret_cast<double*>(numbers.data) + row * length;
      for (int64_t at = 0; at < length; ++at) {
        units[at] = !makes_keys   ? static_cast<double>(own.Sample(units[at]))
                    : own[at] > 0 ? -std::log(1 - units[at]) / own[at]
                                  : NAN;
      }
    }
  });
}

}  // namespace

void FillPermutation(const View& out, RandomStream stream) {
  FillIntegers(out, stream, 0, UINT64_MAX);
  auto* values = reinterpret_cast<uint64_t*>(out.data);
  // Fisher and Yates' shuffle, from the front: each position's number is used up as the position is reached.
  for (uint64_t at = 0; at < static_cast<uint64_t>(out.layout.shape[0]); ++at) {
    const auto other = static_cast<uint64_t>(static_cast<__uint128_t>(values[at]) * (at + 1) >> 64);
    values[at] = values[other];
    values[other] = at;
  }
}

void SampleCategories(const View& out, const View& weights, bool replaces, RandomStream stream) {
  const DenseInput dense(weights, WidenedDType(weights.dtype));
  const bool makes_keys = !replaces && out.layout.shape[1] > 1;
  const DenseTemporary numbers(DType::kFloat64, makes_keys ? weights.layout.shape : out.layout.shape);
  FillUnitInterval(numbers.view, stream);
  (weights.dtype == DType::kFloat64 ? SampleRows<double> : SampleRows<float>)(numbers.view, dense.view(),
                                                                              makes_keys);
  if (makes_keys) return RankRows(nullptr, &out, numbers.view, 0b10, Ranking::kAscending);
  Copy(out, numbers.view);
}

void UnpackBits(const View& out, const View& bits) {
  const int64_t count = out.layout.shape.ElementCount();
  ParallelFor(count, 256 * kKiB, [&](int64_t begin, int64_t end) {
    const auto spread = [&](int64_t at) {
      // Byte k keeps bit k of its copy, and the sum carries that into its highest bit.
      const uint64_t own_bits =
          std::to_integer<uint64_t>(bits.data[at / 8]) * 0x0101010101010101 & 0x8040201008040201;
      return (own_bits + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101;
    };
    int64_t at = begin;
    for (; at + 8 <= end; at += 8) StoreUnaligned(spread(at), out.data + at);
    if (at == end) return;
    const uint64_t last = spread(at);
    std::memcpy(out.data + at, &last, end - at);
  });
}

}  // namespace foothill::compute

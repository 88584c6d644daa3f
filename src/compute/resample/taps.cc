// The result is cut into boxes that fit the cache. Each is made from its part of the source in one pass for
// each axis.
#include "compute/resample/taps.h"

#include <algorithm>
#include <cstring>
#include <span>

#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "base/util/small_vector.h"
#include "compute/core/row_matrix.h"

namespace foothill::compute {
namespace {

// Images, depth, height and width.
using BoxAxes = std::array<int64_t, 4>;
constexpr int kBoxWidth = 3;

// Some elements of the source, the result, or what lies between two passes. Rows are dense.
template <class T>
struct TapBox {
  DenseRun<T> origin;  // the element at `begin`
  BoxAxes begin;
  BoxAxes extents;
  BoxAxes strides;

  DenseRun<T> Row(int64_t image, int64_t slice, int64_t row) const {
    return origin.From(image * strides[0] + slice * strides[1] + row * strides[2]);
  }
};

BoxAxes DenseBoxStrides(const BoxAxes& extents) {
  return {extents[1] * extents[2] * extents[3], extents[2] * extents[3], extents[3], 1};
}

BoxAxes WholeBox(const Images& images) {
  return {images.count, images.extents[0], images.extents[1], images.extents[2]};
}

template <class T>
TapBox<T> BoxOf(const Images& images, const BoxAxes& begin, const BoxAxes& extents) {
  const TapBox<T> whole = {{images.data}, {}, {}, DenseBoxStrides(WholeBox(images))};
  return {whole.Row(begin[0], begin[1], begin[2]).From(begin[3]), begin, extents, whole.strides};
}

// to = the weighted sum of `count` rows that lie `step` apart, in their order.
template <class T>
void SumOfRows(DenseRun<T> to, DenseRun<T> from, int64_t step, const T* weights, int64_t count,
               int64_t width) {
  if (count == 0) std::memset(to.data, 0, width * sizeof(T));
  for (int64_t tap = 0; tap < count; tap += 2) {
    const bool is_pair = tap + 1 < count;
    const DenseRun<T> a = from.From(tap * step);
    const DenseRun<T> b = a.From(is_pair ? step : 0);
    const T of_a = weights[tap];
    const T of_b = weights[tap + is_pair];
    if (tap == 0 && is_pair) {
      for (int64_t at = 0; at < width; ++at) to.Set(at, of_a * a[at] + of_b * b[at]);
    } else if (tap == 0) {
      for (int64_t at = 0; at < width; ++at) to.Set(at, of_a * a[at]);
    } else if (is_pair) {
      for (int64_t at = 0; at < width; ++at) to.Set(at, to[at] + of_a * a[at] + of_b * b[at]);
    } else {
      for (int64_t at = 0; at < width; ++at) to.Add(at, of_a * a[at]);
    }
  }
}

// The pass for the depth or the height.
template <class T>
void TapsDown(const TapBox<T>& to, const TapBox<T>& from, int axis, const TapRun* runs, const T* weights) {
  for (int64_t image = 0; image < to.extents[0]; ++image) {
    for (int64_t slice = 0; slice < to.extents[1]; ++slice) {
      for (int64_t row = 0; row < to.extents[2]; ++row) {
        const TapRun& run = runs[to.begin[axis] + (axis == 1 ? slice : row)];
        const int64_t first = run.first - from.begin[axis];
        SumOfRows(to.Row(image, slice, row),
                  axis == 1 ? from.Row(image, first, row) : from.Row(image, slice, first), from.strides[axis],
                  weights + run.weights, run.count, to.extents[kBoxWidth]);
      }
    }
  }
}

// Several rows at once share the loads of the table, and hide the latency of each other's sums.
template <int kRows, class T>
void TapsWithinRows(const DenseRun<T>* to_rows, const DenseRun<T>* from_rows, int64_t from_begin,
                    std::span<const TapRun> runs, const T* weights) {
  std::array<DenseRun<T>, kRows> to{};
  std::array<DenseRun<T>, kRows> from{};
  std::copy_n(to_rows, kRows, to.begin());
  std::copy_n(from_rows, kRows, from.begin());
  for (int64_t at = 0; const TapRun run : runs) {
    std::array<T, kRows> sums{};
    for (int64_t tap = 0; tap < run.count; ++tap) {
      for (int row = 0; row < kRows; ++row)
        sums[row] += weights[run.weights + tap] * from[row][run.first - from_begin + tap];
    }
    for (int row = 0; row < kRows; ++row) to[row].Set(at, sums[row]);
    ++at;
  }
}

// The pass for the width.
template <class T>
void TapsAcross(const TapBox<T>& to, const TapBox<T>& from, const TapRun* all_runs, const T* weights) {
  constexpr int kRows = 4;
  const std::span<const TapRun> runs(all_runs + to.begin[kBoxWidth], to.extents[kBoxWidth]);
  DenseRun<T> targets[kRows];
  DenseRun<T> sources[kRows];
  int held = 0;
  for (int64_t image = 0; image < to.extents[0]; ++image) {
    for (int64_t slice = 0; slice < to.extents[1]; ++slice) {
      for (int64_t row = 0; row < to.extents[2]; ++row) {
        targets[held] = to.Row(image, slice, row);
        sources[held] = from.Row(image, slice, row);
        held = (held + 1) % kRows;
        if (held == 0) TapsWithinRows<kRows>(targets, sources, from.begin[kBoxWidth], runs, weights);
      }
    }
  }
  for (int row = 0; row < held; ++row)
    TapsWithinRows<1>(&targets[row], &sources[row], from.begin[kBoxWidth], runs, weights);
}

// The size of the boxes, and the order of the passes. Both follow from the shapes alone.
struct TapSchedule {
  BoxAxes box;
  SmallVector<int, 3> order;
};

TapSchedule ScheduleTaps(const BoxAxes& out, const BoxAxes& in, const std::array<AxisTaps, 3>& taps) {
  constexpr int64_t kWidest = 2048;  // so that a box of long rows has several
  TapSchedule schedule{};
  int64_t room = kImageTaskElements;
  for (int axis = kBoxWidth; axis >= 0; --axis) {
    const int64_t shrinkage = CeilDiv(in[axis], out[axis]);
    const int64_t fitting = (axis == kBoxWidth && out[axis] > 1 ? kWidest : room) / shrinkage;
    schedule.box[axis] = std::clamp<int64_t>(fitting, 1, out[axis]);
    room /= schedule.box[axis] * shrinkage;
  }
  // The pass for the width has no vectors, so it comes where there are fewest rows.
  const auto has_pass = [&](int axis) { return !taps[axis - 1].runs.empty(); };
  const auto shrinks = [&](int axis) { return out[axis] <= in[axis] || schedule.box[axis] == 1; };
  for (const int axis : {1, 2}) {
    if (has_pass(axis) && shrinks(axis)) schedule.order.push_back(axis);
  }
  if (has_pass(kBoxWidth)) schedule.order.push_back(kBoxWidth);
  for (const int axis : {2, 1}) {
    if (has_pass(axis) && !shrinks(axis)) schedule.order.push_back(axis);
  }
  return schedule;
}

template <class T>
void ApplyTapsAs(const Images& out, const Images& in, const std::array<AxisTaps, 3>& taps) {
  const BoxAxes whole = WholeBox(out);
  const TapSchedule schedule = ScheduleTaps(whole, WholeBox(in), taps);
  if (schedule.order.empty()) {
    std::memcpy(out.data, in.data, out.count * out.volume * sizeof(T));
    return;
  }
  std::array<std::vector<T>, 3> weights;
  for (int axis = 0; axis < 3; ++axis)
    weights[axis].assign(taps[axis].weights.begin(), taps[axis].weights.end());
  BoxAxes counts{};
  for (int axis = 0; axis <= kBoxWidth; ++axis) counts[axis] = CeilDiv(whole[axis], schedule.box[axis]);

  ParallelFor(counts[0] * counts[1] * counts[2] * counts[3], 1, [&](int64_t number, int64_t /*end*/) {
    BoxAxes begin{};
    BoxAxes extents{};
    for (int axis = kBoxWidth; axis >= 0; number /= counts[axis--]) {
      begin[axis] = number % counts[axis] * schedule.box[axis];
      extents[axis] = std::min(schedule.box[axis], whole[axis] - begin[axis]);
    }
    BoxAxes source_begin = begin;
    BoxAxes source_extents = extents;
    for (const int axis : schedule.order) {
      const std::vector<TapRun>& runs = taps[axis - 1].runs;
      source_begin[axis] = runs[begin[axis]].first;
      source_extents[axis] = runs[begin[axis] + extents[axis] - 1].end() - source_begin[axis];
    }
    GrowingBuffer between[2];
    TapBox<T> from = BoxOf<T>(in, source_begin, source_extents);
    for (size_t done = 0; const int axis : schedule.order) {
      TapBox<T> to = from;
      to.begin[axis] = begin[axis];
      to.extents[axis] = extents[axis];
      if (++done == schedule.order.size()) {
        to = BoxOf<T>(out, begin, extents);
      } else {
        to.strides = DenseBoxStrides(to.extents);
        to.origin = {between[done - 1].Reserve(to.extents[0] * to.strides[0] * sizeof(T))};
      }
      if (axis == kBoxWidth) {
        TapsAcross(to, from, taps[axis - 1].runs.data(), weights[axis - 1].data());
      } else {
        TapsDown(to, from, axis, taps[axis - 1].runs.data(), weights[axis - 1].data());
      }
      from = to;
    }
  });
}

}  // namespace

std::vector<TapRun> RunsCovering(const std::vector<TapRun>& runs, int64_t extent) {
  std::vector<TapRun> covering(extent);
  int64_t ended = 0;
  int64_t started = 0;
  for (int64_t position = 0; position < extent; ++position) {
    while (started < std::ssize(runs) && runs[started].first <= position) ++started;
    while (ended < started && runs[ended].end() <= position) ++ended;
    covering[position] = {ended, started - ended, 0};
  }
  return covering;
}

AxisTaps TransposedTaps(const AxisTaps& taps, int64_t extent) {
  if (taps.runs.empty()) return {};
  AxisTaps transposed = {RunsCovering(taps.runs, extent), {}};
  for (int64_t position = 0; TapRun & run : transposed.runs) {
    run.weights = std::ssize(transposed.weights);
    for (const TapRun& user : std::span(taps.runs).subspan(run.first, run.count)) {
      FOOTHILL_DCHECK(user.first <= position && position < user.end());
      transposed.weights.push_back(taps.weights[user.weights + position - user.first]);
    }
    ++position;
  }
  return transposed;
}

void ApplyTaps(const Images& out, const Images& in, const std::array<AxisTaps, 3>& taps) {
  if (in.dtype == DType::kInt64) return ApplyTapsAs<uint64_t>(out, in, taps);
  WithImageType(in.dtype, [&]<class T>() { ApplyTapsAs<T>(out, in, taps); });
}

}  // namespace foothill::compute

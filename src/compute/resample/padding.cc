#include "compute/resample/padding.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {
namespace {

// `count` positions of the padded axis from `begin`, which show the input's from `source`, `step` apart.
struct PaddedRun {
  int64_t begin;
  int64_t count;
  int64_t source;
  int64_t step;
};

// What comes before the input, the input, and what comes after it. Cropping may leave any of them empty.
std::array<PaddedRun, 3> PaddedRuns(EdgeRule rule, int64_t before, int64_t padded_extent, int64_t extent) {
  const int64_t last = extent - 1;
  // Positions count from the first element of the input, and each shows origin + step * position.
  const auto run = [&](int64_t begin, int64_t end, int64_t origin, int64_t step) {
    begin = std::max(begin, -before);
    end = std::min(end, padded_extent - before);
    return begin < end ? PaddedRun{begin + before, end - begin, origin + step * begin, step} : PaddedRun{};
  };
  const bool reflects = rule == EdgeRule::kReflect;
  const int64_t step = reflects ? -1 : 0;
  return {run(INT64_MIN, 0, 0, step), run(0, extent, 0, 1),
          run(extent, INT64_MAX, reflects ? 2 * last : last, step)};
}

void PadEdgesFrom(int done, const View& out, const View& in, const EdgePadding& padding) {
  if (done == padding.axes) return Copy(out, in);
  const int axis = out.layout.shape.rank - 1 - done;
  for (const PaddedRun& run :
       PaddedRuns(padding.rule, padding.before[done], out.layout.shape[axis], in.layout.shape[axis])) {
    if (run.count == 0) continue;
    PadEdgesFrom(done + 1, SliceOf(out, axis, run.begin, run.count),
                 SliceOf(in, axis, run.source, run.count, run.step), padding);
  }
}

// For each position of the padded axis, the one that it shows.
std::vector<int64_t> PaddedSources(const std::array<PaddedRun, 3>& runs) {
  std::vector<int64_t> sources;
  for (const PaddedRun& run : runs) {
    for (int64_t at = 0; at < run.count; ++at) sources.push_back(run.source + at * run.step);
  }
  return sources;
}

template <class T>
void AddPaddedRow(DenseRun<T> row, DenseRun<T> padded, const std::array<PaddedRun, 3>& runs) {
  for (const PaddedRun run : runs) {
    const DenseRun<T> to = row.From(run.source);
    const DenseRun<T> from = padded.From(run.begin);
    if (run.step == 1) {  // apart, so that it becomes vector code
      for (int64_t at = 0; at < run.count; ++at) to.Add(at, from[at]);
    } else {
      for (int64_t at = 0; at < run.count; ++at) row.Add(run.source + at * run.step, from[at]);
    }
  }
}

}  // namespace

void PadEdges(const View& out, const View& in, const EdgePadding& padding) {
  PadEdgesFrom(0, out, in, padding);
}

void PadEdgesBackward(const Images& grad_in, const Images& grad_out, const EdgePadding& padding) {
  const auto runs_along = [&](int axis) {
    return PaddedRuns(padding.rule, padding.before[2 - axis], grad_out.extents[axis], grad_in.extents[axis]);
  };
  const std::vector<int64_t> slices = PaddedSources(runs_along(0));
  const std::vector<int64_t> rows = PaddedSources(runs_along(1));
  const std::array<PaddedRun, 3> across = runs_along(2);
  const int64_t grain = CeilDiv(kImageTaskElements, std::max(grad_in.volume, grad_out.volume));
  WithImageType(grad_in.dtype, [&]<class T>() {
    ParallelFor(grad_in.count, grain, [&](int64_t begin, int64_t end) {
      for (int64_t image = begin; image < end; ++image) {
        const DenseRun<T> sums = grad_in.Image<T>(image);
        DenseRun<T> padded = grad_out.Image<T>(image);
        std::memset(sums.data, 0, grad_in.volume * sizeof(T));
        for (const int64_t slice : slices) {
          for (const int64_t row : rows) {
            AddPaddedRow(sums.From((slice * grad_in.extents[1] + row) * grad_in.extents[2]), padded, across);
            padded = padded.From(grad_out.extents[2]);
          }
        }
      }
    });
  });
}

}  // namespace foothill::compute

#include "compute/resample/padding.h"

#include <algorithm>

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

}  // namespace

void PadEdges(const View& out, const View& in, const EdgePadding& padding) {
  PadEdgesFrom(0, out, in, padding);
}

}  // namespace foothill::compute

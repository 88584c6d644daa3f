#include "compute/shape/sequence.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "acl/error_codes/rt_error_codes.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/index/host_lists.h"

namespace foothill::compute {
namespace {

constexpr int64_t kBlock = 2048;

template <class T>
void FillBlocks(const View& out, DType dtype, T start, T step) {
  ParallelFor(out.layout.shape[0], 16 * kBlock, [&](int64_t begin, int64_t end) {
    T values[kBlock];
    for (int64_t first = begin; first < end; first += kBlock) {
      const auto count = static_cast<int32_t>(std::min(kBlock, end - first));
      // The counter has 32 bits, since those convert in vectors on every processor.
      for (int32_t at = 0; at < count; ++at) values[at] = start + (static_cast<T>(first) + at) * step;
      Copy(SliceOf(out, 0, first, count),
           {reinterpret_cast<std::byte*>(values), dtype, Layout::Dense(Shape::Of({count}))});
    }
  });
}

}  // namespace

void FillSequence(const View& out, const Scalar& start, const Scalar& step) {
  if (start.dtype() == DType::kFloat64) {
    FillBlocks(out, DType::kFloat64, start.As<double>(), step.As<double>());
  } else {  // unsigned, because the product may overflow where the sum does not
    FillBlocks(out, DType::kInt64, start.As<uint64_t>(), step.As<uint64_t>());
  }
}

void FillRepeatedPositions(const View& out, const View& counts) {
  const int64_t length = out.layout.shape[0];
  std::vector<int64_t> positions;
  positions.reserve(length);
  for (int64_t position = 0; const int64_t count : ReadList<int64_t>(counts)) {
    if (count < 0) Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "repeats has the negative value {}", count);
    if (count > length - std::ssize(positions))
      Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "repeats adds up to more than {}, the extent that was given",
           length);
    positions.insert(positions.end(), count, position++);
  }
  if (std::ssize(positions) < length) {
    Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "repeats adds up to {}, but the extent that was given is {}",
         positions.size(), length);
  }
  WriteList(out, positions);
}

void FillWindowPositions(const View& out, int64_t size, int64_t step) {
  std::vector<int64_t> positions(out.layout.shape[0]);
  for (int64_t window = 0; window * size < std::ssize(positions); ++window)
    std::iota(positions.begin() + window * size, positions.begin() + (window + 1) * size, window * step);
  WriteList(out, positions);
}

}  // namespace foothill::compute

#include "compute/shape/sequence.h"

#include <algorithm>

#include "base/system/thread_pool.h"
#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"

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

}  // namespace foothill::compute

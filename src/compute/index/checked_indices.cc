#include "compute/index/checked_indices.h"

#include <atomic>

#include "base/debug/dcheck.h"
#include "base/system/thread_pool.h"
#include "base/util/error.h"
#include "compute/elementwise/elementwise.h"

namespace foothill::compute {

CheckedIndices::CheckedIndices(const View& index, int64_t extent) {
  FOOTHILL_DCHECK(!index.layout.shape.IsEmpty());
  const View distinct = {index.data, index.dtype, index.layout.WithoutRepeats()};
  const int64_t count = distinct.layout.shape.ElementCount();
  view_ = {index.data, DType::kInt64, Layout::Dense(distinct.layout.shape)};
  if (index.dtype != DType::kInt64 || distinct.layout != view_.layout) {
    if (count > std::ssize(few_)) many_ = AllocateBuffer(count * sizeof(int64_t));
    view_.data = many_ ? many_.get() : reinterpret_cast<std::byte*>(few_.data());
    Copy(view_, distinct);
  }
  view_.layout = view_.layout.BroadcastTo(index.layout.shape);

  const auto value = [data = view_.data](int64_t at) {
    return LoadUnaligned<int64_t>(data + at * sizeof(int64_t));
  };
  constexpr int64_t kIndicesInTask = 1 << 17;
  std::atomic<bool> has_fault = false;
  ParallelFor(count, kIndicesInTask, [&](int64_t begin, int64_t end) {
    uint64_t signs = 0;  // unlike a comparison of 64 bits, this becomes vector code on every processor
    for (int64_t at = begin; at < end; ++at) {
      const auto bits = static_cast<uint64_t>(value(at));
      signs |= bits | (static_cast<uint64_t>(extent - 1) - bits);
    }
    if (static_cast<int64_t>(signs) < 0) has_fault = true;
  });
  for (int64_t at = 0; has_fault && at < count; ++at) {
    if (value(at) < 0 || value(at) >= extent) {
      FailIndex("index {} is out of the range [0, {})", value(at), extent);
    }
  }
}

}  // namespace foothill::compute

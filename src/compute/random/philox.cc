#include "compute/random/philox.h"

#include <cstring>

#include "base/debug/dcheck.h"
#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "compute/random/philox_kernels.h"

namespace foothill::compute {

void FillUnitInterval(const View& out, RandomStream stream) {
  FOOTHILL_DCHECK((out.dtype == DType::kFloat32 || out.dtype == DType::kFloat64) &&
                  out.layout == Layout::Dense(out.layout.shape));
  constexpr int64_t kBatchBytes = kPhiloxBatch * 4 * sizeof(uint32_t);
  constexpr int64_t kBatchesPerTask = 64;
  const PhiloxKernels& kernels = ActivePhiloxKernels();
  const auto fill = out.dtype == DType::kFloat32 ? kernels.unit_floats : kernels.unit_doubles;
  const int64_t size = out.layout.shape.ElementCount() * SizeOf(out.dtype);
  const int64_t whole_batches = size / kBatchBytes;
  ParallelFor(whole_batches, kBatchesPerTask, [&](int64_t begin, int64_t end) {
    for (int64_t batch = begin; batch < end; ++batch) fill(out.data + batch * kBatchBytes, batch, stream);
  });
  if (size % kBatchBytes == 0) return;
  std::byte last[kBatchBytes];
  fill(last, whole_batches, stream);
  std::memcpy(out.data + whole_batches * kBatchBytes, last, size % kBatchBytes);
}

}  // namespace foothill::compute

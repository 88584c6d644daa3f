#include "compute/random/philox.h"

#include <cmath>
#include <cstring>

#include "base/debug/dcheck.h"
#include "base/system/thread_pool.h"
#include "base/util/integer.h"
#include "compute/random/philox_kernels.h"

namespace foothill::compute {
namespace {

constexpr int64_t kBatchBytes = kPhiloxBatch * 4 * sizeof(uint32_t);

// fill(to, batch) writes kBytes.
template <int64_t kBytes, class Fill>
void FillByBatches(const View& out, const Fill& fill) {
  FOOTHILL_DCHECK(out.layout == Layout::Dense(out.layout.shape));
  constexpr int64_t kBatchesPerTask = 64;
  const int64_t size = out.layout.shape.ElementCount() * SizeOf(out.dtype);
  const int64_t whole_batches = size / kBytes;
  ParallelFor(whole_batches, kBatchesPerTask, [&](int64_t begin, int64_t end) {
    for (int64_t batch = begin; batch < end; ++batch) fill(out.data + batch * kBytes, batch);
  });
  if (size % kBytes == 0) return;
  std::byte last[kBytes];
  fill(last, whole_batches);
  std::memcpy(out.data + whole_batches * kBytes, last, size % kBytes);
}

}  // namespace

void FillUnitInterval(const View& out, RandomStream stream) {
  FOOTHILL_DCHECK(out.dtype == DType::kFloat32 || out.dtype == DType::kFloat64);
  const PhiloxKernels& kernels = ActivePhiloxKernels();
  const auto fill = out.dtype == DType::kFloat32 ? kernels.unit_floats : kernels.unit_doubles;
  FillByBatches<kBatchBytes>(out, [&](std::byte* to, int64_t batch) { fill(to, batch, stream); });
}

void FillIntegers(const View& out, RandomStream stream, int64_t lowest, uint64_t count) {
  FillByBatches<kBatchBytes>(out, [&, fill = ActivePhiloxKernels().words](std::byte* to, int64_t batch) {
    fill(to, batch, stream);
    for (std::byte* at = to; at < to + kBatchBytes; at += sizeof(uint64_t)) {
      const auto step =
          static_cast<uint64_t>(static_cast<__uint128_t>(LoadUnaligned<uint64_t>(at)) * count >> 64);
      StoreUnaligned(static_cast<uint64_t>(lowest) + step, at);
    }
  });
}

void FillKeepBits(const View& out, RandomStream stream, float p) {
  const auto limit = static_cast<uint32_t>(std::ceil(p * 0x1p24F));
  FillByBatches<kPhiloxBatch * 4 / 8>(
      out, [&, fill = ActivePhiloxKernels().keep_bits](std::byte* to, int64_t batch) {
        fill(to, batch, stream, limit);
      });
}

}  // namespace foothill::compute

// The inner loops of normalisations. Elements may have any alignment, and `out` may be `x`.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/types/dtype.h"
#include "compute/core/per_isa.h"
#include "compute/core/plane.h"

namespace foothill::compute {

// out = ((x - shift) * scale + offset) * weights + biases, where a null array is left out.
struct RowAffine {
  double shift = 0;
  double scale = 1;
  double offset = -0.0;  // adding +0 would lose the sign of a zero
  const std::byte* weights = nullptr;
  const std::byte* biases = nullptr;
  bool bypass_cache = false;  // `out` is whole cache lines, and the caller ends with FenceBypassedStores
};

struct RowMoments {
  double sum;
  double squares;
};

// For a float dtype, which the weights and biases have too. Half types are computed in float32.
struct NormalizingLoops {
  RowMoments (*moments)(const std::byte* x, int64_t count, double centre);  // of x - centre
  void (*affine)(std::byte* out, const std::byte* x, int64_t count, const RowAffine& affine);
  // out = e^(x - largest). Returns the sum. Null for half types.
  double (*exponentials)(std::byte* out, const std::byte* x, int64_t count, double largest);
  // The softmax of each column, of few elements. Both planes have dense rows. For float32 only.
  void (*softmax_down)(Plane out, Plane x, int64_t rows, int64_t cols, bool logarithm);
  // out = x * scale + shift for dense images of `size` elements, each with its own float32 scale and shift.
  // Null for float64.
  void (*scale_images)(std::byte* out, const std::byte* x, int64_t images, int64_t size,
                       const std::byte* scales, const std::byte* shifts);
};

FOOTHILL_PER_ISA(PerDType<NormalizingLoops>, NormalizingLoops)

}  // namespace foothill::compute

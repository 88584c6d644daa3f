#include "compute/core/kernels.h"

#include "base/settings.h"

namespace foothill::compute {

namespace baseline {
Kernels GetKernels();
}
namespace avx2 {
Kernels GetKernels();
}
namespace avx512 {
Kernels GetKernels();
}

const Kernels& ActiveKernels() {
  static const Kernels kernels = [] {
#if FOOTHILL_HAVE_AVX512
    if (GetSettings().isa == Isa::kAvx512) return avx512::GetKernels();
#endif
#if FOOTHILL_HAVE_AVX2
    if (GetSettings().isa == Isa::kAvx2) return avx2::GetKernels();
#endif
    return baseline::GetKernels();
  }();
  return kernels;
}

}  // namespace foothill::compute

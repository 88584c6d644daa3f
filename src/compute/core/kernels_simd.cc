#include "compute/simd/target.h"

namespace foothill::compute::FOOTHILL_ISA {

Kernels GetKernels() { return {kCastLoops, kPlaneCopies, kGemmKernels, kHostRoutes}; }

}  // namespace foothill::compute::FOOTHILL_ISA

#include "compute/simd/target.h"

namespace foothill::compute::FOOTHILL_ISA {

Kernels GetKernels() { return {kFunctorLoops, kCastLoops, kPlaneCopies, kGemmKernels, kHostRoutes}; }

}  // namespace foothill::compute::FOOTHILL_ISA

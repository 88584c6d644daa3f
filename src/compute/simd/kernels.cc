#include "compute/simd/target.h"

namespace foothill::compute::FOOTHILL_ISA {

Kernels GetKernels() { return {kFunctorLoops, kCastLoops, kPlaneCopies, kGemmKernels}; }

}  // namespace foothill::compute::FOOTHILL_ISA

// The loops that several families share, compiled once per instruction set from the files in simd/.
#pragma once

#include <span>

#include "compute/gemm_kernels.h"
#include "compute/host_routes.h"
#include "compute/loop.h"
#include "compute/plane.h"

namespace foothill::compute {

struct Kernels {
  const PerDType<PerDType<Loop>>& cast_loops;  // [to][from]
  const PerDType<PlaneCopy>& plane_copies;
  const GemmKernels& gemm;
  const HostRoutes& host_routes;
};

// Those of the instruction set in the settings.
const Kernels& ActiveKernels();

}  // namespace foothill::compute

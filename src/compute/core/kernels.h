// The loops that several families share, compiled once per instruction set from the *_simd.cc files.
#pragma once

#include <span>

#include "compute/core/loop.h"
#include "compute/core/plane.h"
#include "compute/elementwise/host_routes.h"
#include "compute/gemm/gemm_kernels.h"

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

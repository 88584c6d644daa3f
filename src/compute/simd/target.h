// The *_simd.cc files are compiled once per instruction set, each time into the namespace FOOTHILL_ISA. Only
// they may include the headers in this folder and those named *_simd.h.
//
// They get no -m flags. Only code between HWY_BEFORE_NAMESPACE and HWY_AFTER_NAMESPACE may use wide
// instructions, so an inline function from a shared header is the same in every copy, whichever one the
// linker keeps. For that reason every #include goes above HWY_BEFORE_NAMESPACE.
#pragma once

#include <hwy/highway.h>

#include "compute/core/kernels.h"

namespace foothill::compute::FOOTHILL_ISA {

namespace hn = hwy::HWY_NAMESPACE;

// Each file's part of Kernels. They are constants, so no wide code runs when the library is loaded.
extern const PerDType<PerDType<Loop>> kCastLoops;
extern const PerDType<PlaneCopy> kPlaneCopies;
extern const GemmKernels kGemmKernels;
extern const HostRoutes kHostRoutes;

}  // namespace foothill::compute::FOOTHILL_ISA

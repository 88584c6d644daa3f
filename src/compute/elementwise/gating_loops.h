// What gating.cc shares with its loops in gating_simd.cc.
#pragma once

#include <array>

#include "compute/core/loop.h"
#include "compute/core/per_isa.h"

namespace foothill::compute {

struct GatingLoopsOfDType {
  std::array<Loop, 4> gates;  // by GateFunction
  Loop scaled_product;        // a * b * parameter
  Loop product_plus;          // a * b + c
};

// Half types are widened on the way.
struct GatingLoops {
  GatingLoopsOfDType of_float;
  GatingLoopsOfDType of_double;
};

FOOTHILL_PER_ISA(GatingLoops, GatingLoops)

}  // namespace foothill::compute

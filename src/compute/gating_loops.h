// What gating.cc shares with its loops in simd/.
#pragma once

#include <array>

#include "compute/loop.h"
#include "compute/per_isa.h"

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

// What a request to a Matmul object costs the cube core that serves it. The library's own instructions are
// not simulated, so it is taken to fill L1 in large copies, and to overlap copies, loads and products.
#pragma once

#include "ascendc/observer.h"
#include "trace/profile/costs/costs.h"

namespace foothill::profile {

struct RequestCost {
  double cycles = 0;
  double fixed_cycles = 0;  // of those, what sharing it among more cores would not shorten
  double cube_cycles = 0;   // of the products alone
  int64_t bytes_in = 0;     // of the factors, from global memory
};

// The request multiplies, or stores a result, or both.
RequestCost CostOfRequest(const ascendc::Operation& request, const Costs& costs);

}  // namespace foothill::profile

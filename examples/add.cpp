// A file of kernels for foothill.compile: z = x + y, on `length` floats.
#include "foothill/templates/elementwise.h"

extern "C" __global__ __aicore__ void add_custom(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t length) {
  foothill::ElementwiseKernel<float, 2>().Run({x, y}, z, length, foothill::AddOp());
}

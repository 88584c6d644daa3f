#include "foothill/templates/elementwise.h"

// The C library has this name too.
extern "C" __global__ __aicore__ void erf(GM_ADDR x, GM_ADDR step, GM_ADDR y, GM_ADDR, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  AscendC::GlobalTensor<DTYPE_STEP> steps;
  steps.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_STEP*>(step));
  const auto add = [first = steps.GetValue(0)](const auto& out, const auto& in, uint32_t count) {
    AscendC::Adds(out, in, first, count);
  };
  foothill::ElementwiseKernel<DTYPE_X, 1>().Run({x}, y, data.length, add);
}

// y = -x, on the one core that the generated tiling asks for.
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void negate_custom(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/,
                                                    GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  AscendC::GlobalTensor<DTYPE_X> in;
  AscendC::GlobalTensor<DTYPE_X> out;
  in.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(x), data.size);
  out.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(y), data.size);
  for (uint64_t index = 0; index < data.size; ++index)
    out.SetValue(index, static_cast<DTYPE_X>(-static_cast<float>(in.GetValue(index))));
}

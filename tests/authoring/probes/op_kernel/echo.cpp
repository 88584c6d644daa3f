#include "kernel_operator.h"

extern "C" __global__ __aicore__ void echo(GM_ADDR extra, GM_ADDR sizes, GM_ADDR seen, GM_ADDR /*workspace*/,
                                           GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  GET_TILING_DATA_MEMBER(EchoTilingData, pair, pair, tiling);
  AscendC::GlobalTensor<float> out;
  out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(seen));
  AscendC::GlobalTensor<int32_t> host_values;
  host_values.SetGlobalBuffer(reinterpret_cast<__gm__ int32_t*>(sizes));
  int at = 0;
  for (; at < data.length; ++at) out.SetValue(at, data.values[at]);
  out.SetValue(at++, data.pair.scale);
  out.SetValue(at++, 10 * pair.flag + pair.colour);
  out.SetValue(at++, extra != nullptr);
  out.SetValue(at, host_values.GetValue(0));
}

// The kernel of BaddbmmCustom: the fused matmul template, with a functor that scales and adds.
#include "baddbmm_custom_tiling_data.h"
#include "foothill/templates/matmul.h"

struct ScaledSum {
  __aicore__ inline void operator()(const foothill::Tile<float>& out, const foothill::Tile<float>& product,
                                    const foothill::Tile<float>& self, uint32_t count) const {
    AscendC::Muls(out, self, beta, count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Axpy(out, product, alpha, count);
  }

  float beta;
  float alpha;
};

extern "C" __global__ __aicore__ void baddbmm_custom(GM_ADDR self, GM_ADDR batch1, GM_ADDR batch2,
                                                     GM_ADDR out, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(BaddbmmCustomTilingData);
  GET_TILING_DATA(data, tiling);
  // With beta 0, self is not read, so that a NaN in it does not spread.
  if (data.beta == 0) {
    foothill::FusedMatmul<DTYPE_OUT, 1> kernel;
    kernel.Run(batch1, batch2, nullptr, out, data.shape, data.product, foothill::ScaleOp<float>{data.alpha});
  } else {
    foothill::FusedMatmul<DTYPE_OUT, 2> kernel;
    kernel.Run(batch1, batch2, self, out, data.shape, data.product, ScaledSum{data.beta, data.alpha});
  }
}

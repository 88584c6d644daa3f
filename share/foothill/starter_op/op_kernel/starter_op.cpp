// The kernel of StarterOp. The element-wise template shares the work among the cores and moves the tiles, so
// the functor is all there is to write.
#include "foothill/templates/elementwise.h"
#include "kernel_operator.h"

struct StarterOpFunctor {
  // The inputs may be used as scratch.
  template <class T>
  __aicore__ inline void operator()(const foothill::Tile<T>& out, const foothill::Tile<T>& x,
                                    const foothill::Tile<T>& y, uint32_t count) const {
    AscendC::Muls(y, y, static_cast<T>(alpha), count);
    AscendC::PipeBarrier<PIPE_V>();
    AscendC::Add(out, x, y, count);
  }

  float alpha;
};

// Inputs, outputs, workspace and tiling. It is compiled once for each dtype, which DTYPE_X names.
extern "C" __global__ __aicore__ void starter_op(GM_ADDR x, GM_ADDR y, GM_ADDR out, GM_ADDR /*workspace*/,
                                                 GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  foothill::ElementwiseKernel<DTYPE_X, 2> kernel;
  kernel.Run({x, y}, out, data.length, StarterOpFunctor{data.alpha});
}

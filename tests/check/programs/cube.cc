// Mistakes with the cube unit, and with flags between cores.
#include "kernel.h"
#include "lib/matmul_intf.h"

namespace {

using Floats = MatmulType<TPosition::GM, CubeFormat::ND, float>;
using Product = Matmul<Floats, Floats, Floats>;

// Of 8 x 8 by 8 x 8.
TCubeTiling Tiling(int32_t base = 16) {
  TCubeTiling tiling;
  tiling.M = tiling.N = tiling.Ka = tiling.Kb = tiling.singleCoreM = tiling.singleCoreN = tiling.singleCoreK =
      8;
  tiling.baseM = tiling.baseN = base;
  tiling.baseK = 8;
  return tiling;
}

// Its factors are the first tile of x.
Product ProductOf(GM_ADDR x) {
  Product product;
  const TCubeTiling tiling = Tiling();
  product.Init(&tiling);
  product.SetTensorA(Global(x));
  product.SetTensorB(Global(x));
  return product;
}

}  // namespace

KERNEL_CASE(BaseBlockTooLarge, "cube-overflow", 1) {
  TPipe pipe;
  Product product;
  const TCubeTiling tiling = Tiling(fixed ? 128 : 256);
  REGIST_MATMUL_OBJ(&pipe, nullptr, product, &tiling);  // reported
}

KERNEL_CASE(TooMuchInL1, "cube-overflow", 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  TPipe pipe;
  TBuf<TPosition::A1> a;
  TBuf<TPosition::B1> b;
  pipe.InitBuffer(a, 300000);                   // noted
  pipe.InitBuffer(b, fixed ? 200000 : 300000);  // reported
}

KERNEL_CASE(ProductReadTooSoon, "pipe-race", 1) {
  TPipe pipe;
  Product product = ProductOf(x);
  product.IterateAll<false>(Global(y), 0, false, true);  // noted
  fixed ? product.WaitIterateAll() : PipeBarrier<PIPE_ALL>();
  DataCopy(Tile(pipe), Global(y), kTile);  // reported
}

KERNEL_CASE(FactorRefilledTooSoon, "pipe-race", 1) {
  TPipe pipe;
  const LocalTensor<float> ones = TileOfOnes(pipe);
  Product product = ProductOf(x);
  for (int step = 0; step < 2; ++step) {
    DataCopy(Global(x), ones, kTile);                                              // reported
    fixed ? product.IterateAll(Global(y)) : product.IterateAll<false>(Global(y));  // noted
  }
}

KERNEL_CASE(BothVectorCoresMultiply, "core-race", 1) {
  REGIST_MATMUL_OBJ(nullptr, nullptr);
  ProductOf(x).IterateAll(Global(y)[fixed ? GetBlockIdx() * kTile : 0]);  // reported
}

KERNEL_CASE(ProductAddedToFreshMemory, "uninitialized", 1) {
  ProductOf(x).IterateAll(Global(y), fixed ? 0 : 1);  // reported
}

KERNEL_CASE(CubeRunsAhead, "core-race", 2) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  TPipe pipe;
  const GlobalTensor<float> shared = Global(y)[GetBlockIdx() / GetTaskRation() * kTile];
  for (int step = 0; step < 3; ++step) {
    if ASCEND_IS_AIC {
      ProductOf(x).IterateAll(shared);  // noted
      CrossCoreSetFlag<2, PIPE_FIX>(0);
      if (fixed) CrossCoreWaitFlag(1);
    } else {
      CrossCoreWaitFlag(0);
      DataCopy(Tile(pipe), shared, kTile);  // reported
      if (fixed) CrossCoreSetFlag<2, PIPE_MTE2>(1);
    }
  }
}

KERNEL_CASE(FlagOnTheWrongPipe, "core-race", 2) {
  TPipe pipe;
  DataCopy(Global(x)[GetBlockIdx() * kTile], TileOfOnes(pipe), kTile);  // noted
  fixed ? CrossCoreSetFlag<0, PIPE_MTE3>(0) : CrossCoreSetFlag<0, PIPE_V>(0);
  CrossCoreWaitFlag(0);
  DataCopy(Tile(pipe), Global(x)[(1 - GetBlockIdx()) * kTile], kTile);  // reported
}

KERNEL_CASE(CrossCoreFlagLeftSet, "unmatched-flag", 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  if ASCEND_IS_AIC {
    CrossCoreSetFlag<2, PIPE_FIX>(3);  // reported
  } else if (fixed || GetSubBlockIdx() == 0) {
    CrossCoreWaitFlag(3);
  }
}

// The last block reads what the first wrote, and hears of it only through those between.
KERNEL_CASE(CorrectChainOfEvents, "", 4) {
  TPipe pipe;
  const auto own = static_cast<int32_t>(GetBlockIdx());
  if (own > 0) IBWait({}, {}, own - 1, 0);
  if (own == 0) DataCopy(Global(y), TileOfOnes(pipe), kTile);
  if (own == 3) DataCopy(Tile(pipe), Global(y), kTile);
  IBSet({}, {}, own, 0);
}

// The vendor's pattern for a fused activation.
KERNEL_CASE(FusedResultCopiedOutTooSoon, "pipe-race", 1) {
  TurnAutoSyncOff();
  TPipe pipe;
  TQue<TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, kTileBytes);
  Matmul<Floats, Floats, MatmulType<TPosition::VECIN, CubeFormat::ND, float>> product;
  const TCubeTiling tiling = Tiling();
  product.Init(&tiling);
  for (uint32_t step = 0; step < 3; ++step) {
    product.SetTensorA(Global(x));
    product.SetTensorB(Global(x));
    while (product.Iterate<true>()) {
      const LocalTensor<float> tile = queue.AllocTensor<float>();
      product.GetTensorC<true>(tile, false, true);
      Relu(tile, tile, kTile);  // noted
      if (fixed) queue.EnQue(tile), queue.DeQue<float>();
      DataCopy(Global(y)[step * kTile], tile, kTile);  // reported
      if (!fixed) return;
      queue.FreeTensor(tile);
    }
  }
}

KERNEL_CASE(CorrectWholeProductsIntoOneBuffer, "", 1) {
  TPipe pipe;
  const LocalTensor<float> tile = Tile(pipe);
  Matmul<Floats, Floats, MatmulType<TPosition::VECIN, CubeFormat::ND, float>> product;
  const TCubeTiling tiling = Tiling();
  product.Init(&tiling);
  for (uint32_t step = 0; step < 2; ++step) {
    product.SetTensorA(Global(x));
    product.SetTensorB(Global(x));
    product.IterateAll(tile);
    Relu(tile, tile, kTile);
  }
}

KERNEL_CASE(ScalesWrittenByAnotherCore, "core-race", 2) {
  TPipe pipe;
  const GlobalTensor<uint64_t> scales = Global<uint64_t>(x)[256];
  if (GetBlockIdx() == 0) DataCopy(scales, TileOfOnes(pipe).ReinterpretCast<uint64_t>(), 8);  // noted
  if (fixed) SyncAll();
  if (GetBlockIdx() == 0) return;
  Matmul<Floats, Floats, MatmulType<TPosition::GM, CubeFormat::ND, int8_t>> product;
  const TCubeTiling tiling = Tiling();
  product.Init(&tiling);
  product.SetTensorA(Global(x));
  product.SetTensorB(Global(x));
  product.SetQuantVector(scales);
  product.IterateAll(Global<int8_t>(y));  // reported
}

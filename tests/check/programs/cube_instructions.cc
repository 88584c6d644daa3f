// Mistakes with the cube unit's own instructions and memories.
#include "kernel.h"

namespace {

constexpr uint32_t kFractal = 256;  // elements

// One fractal at each stage of a product.
struct Stages {
  void CopyIn(GM_ADDR x) const { DataCopy(a1, Global<half>(x), Nd2NzParams(1, 16, 16, 0, 16, 16, 1, 0)); }

  void Load() const {
    LoadData(a2, a1, kOneFractal);
    LoadData(b2, a1, kOneFractal);
  }

  void Prepare(GM_ADDR x) const {
    CopyIn(x);
    Sync<HardEvent::MTE2_MTE1>();
    Load();
    Sync<HardEvent::MTE1_M>();
  }

  static inline const LoadData2DParams kOneFractal = {0, 1, 1, 0, 0, false, 0};

  TPipe pipe;
  LocalTensor<half> a1{TPosition::A1, 0, kFractal};
  LocalTensor<half> a2{TPosition::A2, 0, kFractal};
  LocalTensor<half> b2{TPosition::B2, 0, kFractal};
  LocalTensor<float> sums{TPosition::CO1, 0, 2 * kFractal};
  MmadParams first = {16, 16, 16, 0, false, true};
  MmadParams next = {16, 16, 16, 0, false, false};
  FixpipeParamsV220 out = {16, 16, 16, 16, false};
};

}  // namespace

KERNEL_CASE(SumsLeaveBeforeTheProduct, "pipe-race", 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  const Stages at;
  at.Prepare(x);
  Mmad(at.sums, at.a2, at.b2, at.first);  // noted
  if (fixed) Sync<HardEvent::M_FIX>();
  Fixpipe(Global(y), at.sums, at.out);  // reported
}

KERNEL_CASE(OnlyOneSideHasAUnitFlag, "pipe-race", 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  Stages at;
  at.Prepare(x);
  at.first.unitFlag = 3;
  at.out.unitFlag = fixed ? 3 : 0;
  Mmad(at.sums, at.a2, at.b2, at.first);  // noted
  Fixpipe(Global(y), at.sums, at.out);    // reported
}

KERNEL_CASE(OnlyFixpipeHasAUnitFlag, "pipe-race", 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  Stages at;
  at.Prepare(x);
  at.first.unitFlag = fixed ? 3 : 0;
  at.out.unitFlag = 3;
  Mmad(at.sums, at.a2, at.b2, at.first);  // noted
  Fixpipe(Global(y), at.sums, at.out);    // reported
}

KERNEL_CASE(LoadBeforeL1IsFilled, "pipe-race", 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  const Stages at;
  at.CopyIn(x);
  if (fixed) Sync<HardEvent::MTE2_MTE1>();
  LoadData(at.a2, at.a1, Stages::kOneFractal);  // reported
}

KERNEL_CASE(L0ARefilledDuringTheProduct, "pipe-race", 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  const Stages at;
  at.Prepare(x);
  Mmad(at.sums, at.a2, at.b2, at.first);  // noted
  if (fixed) Sync<HardEvent::M_MTE1>();
  LoadData(at.a2, at.a1, Stages::kOneFractal);  // reported
}

KERNEL_CASE(SmallProductsOvertakeEachOther, "vector-race", 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  TurnAutoSyncOff();
  const Stages at;
  at.Prepare(x);
  Mmad(at.sums, at.a2, at.b2, at.first);  // noted
  if (fixed) PipeBarrier<PIPE_M>();
  Mmad(at.sums, at.a2, at.b2, at.next);  // reported
}

__global__ __aicore__ void AddOneProduct(GM_ADDR x, GM_ADDR y, bool starts_from_zero) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  const Stages at;
  at.Prepare(x);
  Mmad(at.sums, at.a2, at.b2, starts_from_zero ? at.first : at.next);
  Sync<HardEvent::M_FIX>();
  Fixpipe(Global(y), at.sums, at.out);
}

CASE(ProductAddedToFreshL0C, "uninitialized") {
  uint8_t* y = Zeros(1024);
  LAUNCH(AddOneProduct, 1)(Zeros(512), y, fixed);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), 1024, y, 1024, kToHost);  // reported
}

KERNEL_CASE(TooMuchInL0B, "cube-overflow", 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  TPipe pipe;
  TQue<TPosition::B2, 1> queue;
  pipe.InitBuffer(queue, 2, fixed ? 32768 : 32768 + 512);  // reported
}

KERNEL_CASE(FixpipeAnnouncedOnTheWrongPipe, "core-race", 1) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
  if ASCEND_IS_AIC {
    const Stages at;
    at.Prepare(x);
    Mmad(at.sums, at.a2, at.b2, at.first);
    Sync<HardEvent::M_FIX>();
    Fixpipe(Global(y), at.sums, at.out);  // noted
    fixed ? CrossCoreSetFlag<2, PIPE_FIX>(0) : CrossCoreSetFlag<2, PIPE_M>(0);
  } else {
    TPipe pipe;
    CrossCoreWaitFlag(0);
    DataCopy(Tile(pipe), Global(y), kTile);  // reported
  }
}

// Reset waits for the work on a pool's buffers.
KERNEL_CASE(CorrectReuseOfAPool, "", 1) {
  TurnAutoSyncOff();
  TPipe pipe;
  TBufPool<TPosition::VECCALC> pool;
  pipe.InitBufPool(pool, kTileBytes);
  for (uint32_t step = 0; step < 2; ++step) {
    TBuf<> buffer;
    pool.InitBuffer(buffer, kTileBytes);
    DataCopy(buffer.Get<float>(), Global(x), kTile);
    Sync<HardEvent::MTE2_MTE3>();
    DataCopy(Global(y)[step * kTile], buffer.Get<float>(), kTile);
    pool.Reset();
  }
}

// Mistakes in the order of a kernel's pipes and blocks.
#include "kernel.h"

KERNEL_CASE(ComputeBeforeTheCopy, "pipe-race", 2) {
  TPipe pipe;
  const LocalTensor<float> tile = Tile(pipe);
  DataCopy(tile, Global(x), kTile);  // noted
  if (fixed) Sync<HardEvent::MTE2_V>();
  Exp(tile, tile, kTile);  // reported
}

KERNEL_CASE(BufferRefilledTooSoon, "pipe-race", 1) {
  TPipe pipe;
  const LocalTensor<float> tile = Tile(pipe);
  for (uint32_t start = 0; start < 4 * kTile; start += kTile) {
    DataCopy(tile, Global(x)[start], kTile);  // reported
    Sync<HardEvent::MTE2_MTE3>();
    DataCopy(Global(y)[start], tile, kTile);  // noted
    if (fixed) Sync<HardEvent::MTE3_MTE2>();
  }
}

template <class Queue>
void CopyThrough(GM_ADDR x, GM_ADDR y);

KERNEL_CASE(InputQueueCopiedOut, "pipe-race", 1) {
  if (fixed) return CopyThrough<TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>>(x, y);
  CopyThrough<TQue<TPosition::VECIN, 1>>(x, y);
}

template <class Queue>
void CopyThrough(GM_ADDR x, GM_ADDR y) {
  TPipe pipe;
  Queue queue;
  pipe.InitBuffer(queue, 1, kTileBytes);
  const LocalTensor<float> tile = queue.template AllocTensor<float>();
  DataCopy(tile, Global(x), kTile);  // noted
  queue.EnQue(tile);
  DataCopy(Global(y), queue.template DeQue<float>(), kTile);  // reported
}

KERNEL_CASE(OwnResultReadBack, "pipe-race", 1) {
  TPipe pipe;
  DataCopy(Global(y), TileOfOnes(pipe), kTile);  // noted
  if (fixed) Sync<HardEvent::MTE3_MTE2>();
  DataCopy(Tile(pipe), Global(y), kTile);  // reported
}

KERNEL_CASE(ChainWithoutBarrier, "vector-race", 1) {
  TurnAutoSyncOff();
  TPipe pipe;
  const LocalTensor<float> tile = TileOfOnes(pipe);
  Muls(tile, tile, 2.0F, kTile);  // noted
  if (fixed) PipeBarrier<PIPE_V>();
  Exp(tile, tile, kTile);  // reported
}

KERNEL_CASE(InterleavedBlocks, "vector-race", 1) {
  TurnAutoSyncOff();
  TPipe pipe;
  const LocalTensor<float> tile = Tile(pipe, 1024);
  Duplicate(tile, 0.0F, kTile, 1, 2, 16);                  // noted
  Duplicate(tile[fixed ? 8 : 16], 1.0F, kTile, 1, 2, 16);  // reported
}

KERNEL_CASE(SumReadTooSoon, "scalar-race", 1) {
  TurnAutoSyncOff();
  TPipe pipe;
  const LocalTensor<float> sum = Tile(pipe);
  ReduceSum(sum, TileOfOnes(pipe), Tile(pipe), kTile);  // noted
  if (fixed) Sync<HardEvent::V_S>();
  Global(y).SetValue(0, sum.GetValue(0));  // reported
}

KERNEL_CASE(ScalarsCopiedTooSoon, "scalar-race", 1) {
  TurnAutoSyncOff();
  TPipe pipe;
  const LocalTensor<float> tile = Tile(pipe);
  for (uint32_t index = 0; index < kTile; ++index) tile.SetValue(index, index);  // noted
  if (fixed) Sync<HardEvent::S_MTE3>();
  DataCopy(Global(y), tile, kTile);  // reported
}

KERNEL_CASE(BufferNeverFreed, "queue-misuse", 1) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> queue;
  pipe.InitBuffer(queue, 2, kTileBytes);
  for (int step = 0; step < 3; ++step) {
    const LocalTensor<float> tile = queue.AllocTensor<float>();  // reported
    if (fixed) queue.FreeTensor(tile);
  }
}

KERNEL_CASE(NothingToDequeue, "queue-misuse", 1) {
  TPipe pipe;
  TQue<TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, kTileBytes);
  const LocalTensor<float> tile = queue.AllocTensor<float>();
  if (fixed) queue.EnQue(tile);
  queue.DeQue<float>();  // reported
}

KERNEL_CASE(WaitForAnotherId, "unmatched-flag", 1) {
  SetFlag<HardEvent::MTE2_V>(0);
  WaitFlag<HardEvent::MTE2_V>(fixed ? 0 : 1);  // reported
}

KERNEL_CASE(LastFlagLeftSet, "unmatched-flag", 2) {
  for (int step = 0; step < 3; ++step) {
    if (step > 0) WaitFlag<HardEvent::MTE3_MTE2>(0);
    SetFlag<HardEvent::MTE3_MTE2>(0);  // reported
  }
  if (fixed) WaitFlag<HardEvent::MTE3_MTE2>(0);
}

KERNEL_CASE(IdleBlockReturnsEarly, "deadlock", 4) {
  if (GetBlockIdx() == 3 && !fixed) return;
  SyncAll();  // reported
}

KERNEL_CASE(BarrierInAnUnevenLoop, "deadlock", 2) {
  const int64_t tiles = fixed ? 3 : 2 + GetBlockIdx();
  for (int64_t tile = 0; tile < tiles; ++tile) SyncAll();  // reported
}

KERNEL_CASE(BlocksOfAnotherChip, "wide-barrier", fixed ? 40 : 48) {
  SyncAll();  // reported
}

KERNEL_CASE(ABlockForEachRow, "wide-barrier", 300) {
  if (fixed) return;
  for (int step = 0; step < 2; ++step) SyncAll();  // reported
}

KERNEL_CASE(SharesRoundedUp, "core-race", 4) {
  TPipe pipe;
  const GlobalTensor<float> share = Global(y)[GetBlockIdx() * 20];
  if (fixed) DataCopyPad(share, TileOfOnes(pipe), DataCopyExtParams(1, 80, 0, 0, 0));
  if (!fixed) DataCopy(share, TileOfOnes(pipe), 24);  // reported
}

KERNEL_CASE(PartialSumsReadTooSoon, "core-race", 4) {
  TPipe pipe;
  DataCopy(Global(x)[GetBlockIdx() * 8], TileOfOnes(pipe), 8);  // noted
  fixed ? SyncAll() : PipeBarrier<PIPE_ALL>();
  if (GetBlockIdx() == 3) DataCopy(Tile(pipe), Global(x), 32);  // reported
}

KERNEL_CASE(ClearedWhileOthersAdd, "core-race", 2) {
  TPipe pipe;
  const LocalTensor<float> ones = TileOfOnes(pipe);
  if (GetBlockIdx() == 0) DataCopy(Global(x), ones, kTile);  // noted
  if (fixed) SyncAll();
  SetAtomicAdd<float>();
  DataCopy(Global(x), ones, kTile);  // reported
  SetAtomicNone();
}

// Every block clears the whole output, and any order leaves the same zeros.
KERNEL_CASE(FilledByAll, "core-race", 3) {
  InitOutput<float>(Global(x), kTile, fixed ? 0 : GetBlockIdx() + 1);  // reported
}

// Each block clears its share and adds to it. The copy's last two elements land in the next share.
KERNEL_CASE(AddsPastItsShare, "core-race", 2) {
  TPipe pipe;
  const LocalTensor<float> tile = TileOfOnes(pipe);
  const GlobalTensor<float> share = Global(x)[GetBlockIdx() * 14];
  tile.SetValue(14, 0);
  tile.SetValue(15, fixed ? 0 : 1);
  InitOutput<float>(share, 14, 0);  // noted
  SetAtomicAdd<float>();
  DataCopy(share, tile, 16);  // reported
  SetAtomicNone();
}

KERNEL_CASE(AScalarForEachBlock, "shared-cache-line", 4) {
  Global(y).SetValue(GetBlockIdx() * (fixed ? 16 : 1), 1);  // reported
}

KERNEL_CASE(SharesOfOddLength, "shared-cache-line", 3) {
  const GlobalTensor<int16_t> share = Global<int16_t>(y)[GetBlockIdx() * 100];
  for (int index = 0; index < 100; ++index) share.SetValue(index, index);  // reported
  if (fixed) DataCacheCleanAndInvalid<int16_t, CacheLine::ENTIRE_DATA_CACHE>(share);
}

// The compiler orders the vector instructions, and the scalar unit with every pipe. So its wait for Muls also
// puts the copy behind that.
KERNEL_CASE(CopyOutOfWhatNoScalarHasRead, "pipe-race", 1) {
  TPipe pipe;
  const LocalTensor<float> tile = Tile(pipe);
  DataCopy(tile, Global(x), kTile);
  tile.SetValue(0, tile.GetValue(1));
  Abs(tile, tile, kTile);
  Muls(tile, tile, tile.GetValue(0), kTile);  // noted
  if (fixed) tile.SetValue(0, tile.GetValue(1));
  DataCopy(Global(y), tile, kTile);  // reported
}

KERNEL_CASE(UpdatesAfterMuchReading, "core-race", 4) {
  TPipe pipe;
  const LocalTensor<float> tile = Tile(pipe);
  for (int index = 0; index < 3000; ++index) Global(x).GetValue(512 + index % 16);
  DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(Global(x)[512]);
  for (int update = 0; update < 16; ++update) {
    if (GetBlockIdx() > 0) DataCopy(tile, Global(x), kTile);  // reported
    PipeBarrier<PIPE_ALL>();
    if (GetBlockIdx() == 0) DataCopy(Global(x)[fixed ? kTile : 0], TileOfOnes(pipe), kTile);  // noted
  }
}

KERNEL_CASE(CleanOfAnotherLine, "shared-cache-line", 2) {
  Global(y).SetValue(GetBlockIdx(), 1);  // reported
  DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(Global(fixed ? y : x));
}

// Block 1 waits for block 0 by a flag. That says nothing of the other two.
KERNEL_CASE(RaceBesideAPoll, "core-race", 4) {
  TPipe pipe;
  const int64_t block = GetBlockIdx();
  if (block == 0 && !fixed) Global<int32_t>(x).SetValue(0, 1);
  while (block == 1 && !fixed && Global<int32_t>(x).GetValue(0) == 0) {
  }
  if (block >= 2) DataCopy(Global(y)[fixed ? block * kTile : 0], TileOfOnes(pipe), kTile);  // reported
}

__global__ __aicore__ void StoreOwnShare(GM_ADDR y, int share);

// The array does not start a line here, but would on a device.
CASE(LinesOfAnArrayOnTheHost, "shared-cache-line") {
  FOOTHILL_LAUNCHER("StoreOwnShare", foothill::abi::Grid::InCaller(2), StoreOwnShare)(Host() + 16,
                                                                                      fixed ? 32 : 12);
}

__global__ __aicore__ void StoreOwnShare(GM_ADDR y, int share) {
  for (int index = 0; index < share; ++index)
    Global(y).SetValue(GetBlockIdx() * share + index, 1);  // reported
}

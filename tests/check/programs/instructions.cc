// Mistakes with the operands of a kernel.
#include "foothill/pool.h"
#include "kernel.h"

KERNEL_CASE(TailCopiedIn, "partial-block", 1) {
  TPipe pipe;
  DataCopy(Tile(pipe), Global(x), fixed ? 24 : 20);  // reported
}

KERNEL_CASE(TailCopiedOut, "partial-block", 1) {
  TPipe pipe;
  const LocalTensor<float> tile = TileOfOnes(pipe);
  if (fixed) DataCopyPad(Global(y), tile, DataCopyExtParams(1, 12, 0, 0, 0));
  if (!fixed) DataCopy(Global(y), tile, 3);  // reported
}

KERNEL_CASE(TooManyBuffers, "ub-overflow", 2) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> in;
  TQue<TPosition::VECOUT, 1> out;
  pipe.InitBuffer(in, 2, 65536);               // noted
  pipe.InitBuffer(out, fixed ? 1 : 2, 49152);  // reported
}

KERNEL_CASE(BytesAsACount, "ub-overflow", 1) {
  TPipe pipe;
  Duplicate(Tile(pipe), 0.0F, fixed ? kTile : kTileBytes);  // reported
}

KERNEL_CASE(CountRoundedUp, "buffer-overrun", 1) {
  TPipe pipe;
  Duplicate(Tile(pipe, fixed ? 256 : 160), 0.0F, 64);  // reported
}

KERNEL_CASE(ElementPastTheEnd, "buffer-overrun", 1) {
  TPipe pipe;
  Tile(pipe).SetValue(fixed ? kTile - 1 : kTile, 1);  // reported
}

KERNEL_CASE(OffsetOfOneElement, "misaligned", 1) {
  TPipe pipe;
  const LocalTensor<float> ones = TileOfOnes(pipe);
  Adds(Tile(pipe), ones[fixed ? 8 : 1], 1.0F, 8);  // reported
}

KERNEL_CASE(RowsPackedTightly, "misaligned", 1) {
  TPipe pipe;
  const LocalTensor<float> rows = Tile(pipe);
  for (uint32_t row = 0; row < 3; ++row)
    DataCopy(rows[row * (fixed ? 16 : 12)], Global(x)[row * 12], 8);  // reported
}

KERNEL_CASE(ShiftedInPlace, "operand-overlap", 1) {
  TPipe pipe;
  const LocalTensor<float> tile = TileOfOnes(pipe);
  Adds(tile[fixed ? 0 : 8], tile, 1.0F, 32);  // reported
}

KERNEL_CASE(FoldedUnevenly, "operand-overlap", 1) {
  TPipe pipe;
  const LocalTensor<float> tile = TileOfOnes(pipe);
  Add(tile, tile, tile[24], fixed ? 24 : 40);  // reported
}

KERNEL_CASE(LastBlockRunsOver, "out-of-bounds", 4) {
  TPipe pipe;
  const uint32_t share = fixed ? 256 : 320;
  DataCopy(Global(y)[GetBlockIdx() * share], TileOfOnes(pipe, 4 * share), share);  // reported
}

__global__ __aicore__ void FillWithOnes(GM_ADDR y, uint32_t count) {
  TPipe pipe;
  DataCopy(Global(y), TileOfOnes(pipe), count);
}

__global__ __aicore__ void ReadTile(GM_ADDR x);

CASE(KernelLeavesItsPiece, "out-of-bounds") {
  uint8_t* pool = Fresh(4096);
  foothill_pool_take(pool, fixed ? 250 : 128);  // noted
  LAUNCH(ReadTile, 1)(pool);                    // noted
}

__global__ __aicore__ void ReadTile(GM_ADDR x) {
  TPipe pipe;
  DataCopy(Tile(pipe), Global(x), kTile);  // reported
}

KERNEL_CASE(TailRoundedUp, "padding-write", 1) {
  TPipe pipe;
  DataCopy(Global(y)[fixed ? 1016 : 1020], TileOfOnes(pipe), 8);  // reported
}

CASE(HostArrayForAKernel, "host-pointer") {
  LAUNCH(FillWithOnes, 1)(fixed ? Fresh(256) : Host(), kTile);  // reported
}

CASE(KernelResultCopiedEarly, "missing-sync") {
  uint8_t* y = Fresh(kTileBytes);
  LAUNCH(FillWithOnes, 1)(y, kTile);  // noted
  if (fixed) aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), kTileBytes, y, kTileBytes, kToHost);  // reported
}

CASE(TailNeverWritten, "uninitialized") {
  uint8_t* y = Fresh(kTileBytes);
  LAUNCH(FillWithOnes, 1)(y, fixed ? kTile : kTile - 8);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), kTileBytes, y, kTileBytes, kToHost);  // reported
}

__global__ __aicore__ void Accumulate(GM_ADDR y, bool clears) {
  TPipe pipe;
  const LocalTensor<float> sums = Tile(pipe);
  if (clears) Duplicate(sums, 0.0F, kTile);
  Add(sums, sums, TileOfOnes(pipe), kTile);
  PipeBarrier<PIPE_ALL>();
  DataCopy(Global(y), sums, kTile);
}

CASE(SumsNeverCleared, "uninitialized") {
  uint8_t* y = Zeros(kTileBytes);
  LAUNCH(Accumulate, 1)(y, fixed);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), kTileBytes, y, kTileBytes, kToHost);  // reported
}

KERNEL_CASE(ReductionOverThePadding, "uninitialized", 1) {
  TPipe pipe;
  const LocalTensor<float> row = Tile(pipe);
  const LocalTensor<float> sum = Tile(pipe);
  DataCopy(row, Global(x), 40);
  Sync<HardEvent::MTE2_V>();
  Exp(row, row, kTile);
  PipeBarrier<PIPE_V>();
  ReduceSum(sum, row, Tile(pipe), fixed ? 40 : kTile);
  Sync<HardEvent::V_S>();
  Global(y).SetValue(0, sum.GetValue(0));  // reported
}

KERNEL_CASE(AtomicsIntoFreshMemory, "uninitialized", 4) {
  TPipe pipe;
  const LocalTensor<float> ones = TileOfOnes(pipe);
  SetAtomicAdd<float>();
  DataCopy(Global(fixed ? x : y), ones, kTile);  // reported
  SetAtomicNone();
}

KERNEL_CASE(AtomicAddNeverEnded, "atomic-left-on", 2) {
  TPipe pipe;
  SetAtomicAdd<float>();
  DataCopy(Global(x), TileOfOnes(pipe), kTile);  // reported
  if (fixed) SetAtomicNone();
}

KERNEL_CASE(EarlyReturnInAtomicMode, "atomic-left-on", 2) {
  TPipe pipe;
  SetAtomicMax<float>();
  DataCopy(Global(x), TileOfOnes(pipe), kTile);  // reported
  if (GetBlockIdx() == 1 && !fixed) return;
  SetAtomicNone();
}

KERNEL_CASE(BufferNeverSet, "kernel-fault", 1) {
  TPipe pipe;
  DataCopy(Tile(pipe), fixed ? Global(x) : GlobalTensor<float>(), kTile);  // reported
}

KERNEL_CASE(TooManyRows, "kernel-fault", 1) {
  TPipe pipe;
  const DataCopyExtParams rows(fixed ? 1024 : 4096, 1, 0, 0, 0);
  DataCopyPad(Tile(pipe, 131072).ReinterpretCast<uint8_t>(), Global<uint8_t>(x), rows, {});  // reported
}

KERNEL_CASE(SourceShorterThanTheCount, "buffer-overrun", 1) {
  TPipe pipe;
  const LocalTensor<float> source = TileOfOnes(pipe, fixed ? 480 : 256);
  TileOfOnes(pipe);
  Adds(Tile(pipe, 512), source, 1.0F, 128);  // reported
}

KERNEL_CASE(ElementOfTheNextBuffer, "buffer-overrun", 1) {
  TPipe pipe;
  const LocalTensor<float> first = TileOfOnes(pipe);
  TileOfOnes(pipe);
  Global(y).SetValue(0, first.GetValue(fixed ? kTile - 1 : kTile));  // reported
}

KERNEL_CASE(RawPointerRunsOn, "out-of-bounds", 1) {
  volatile uint8_t* const bytes = y;
  // AddressSanitizer would end the program before the guard page is reached.
  [&]() __attribute__((no_sanitize("address"))) {
    for (int index = 0; index < (fixed ? 4096 : 8192); ++index) bytes[index] = 1;  // reported
  }();
}

KERNEL_CASE(ComputeAfterFreeTensor, "freed-tensor", 1) {
  TPipe pipe;
  TQue<TPosition::VECIN, 1> queue;
  pipe.InitBuffer(queue, 1, kTileBytes);
  for (int step = 0; step < 2; ++step) {
    const LocalTensor<float> tile = queue.AllocTensor<float>();
    DataCopy(tile, Global(x), kTile);
    queue.EnQue(tile);
    queue.DeQue<float>();
    if (!fixed) queue.FreeTensor(tile);   // noted
    Adds(Tile(pipe), tile, 1.0F, kTile);  // reported
    if (!fixed) return;
    queue.FreeTensor(tile);
  }
}

KERNEL_CASE(CopyOutAfterFreeTensor, "freed-tensor", 1) {
  TPipe pipe;
  TQue<TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 2, kTileBytes);
  const LocalTensor<float> tile = queue.AllocTensor<float>();
  Duplicate(tile, 1.0F, kTile);
  PipeBarrier<PIPE_ALL>();
  queue.FreeTensor(fixed ? queue.AllocTensor<float>() : tile);  // noted
  DataCopy(Global(y), tile[8], 8);                              // reported
}

KERNEL_CASE(CounterModeNeverEnded, "mask-left-on", 1) {
  SetMaskCount();
  SetVectorMask<float>(0, 8);  // reported
  if (fixed) SetMaskNorm(), ResetMask();
}

KERNEL_CASE(MaskNeverReset, "mask-left-on", 1) {
  TPipe pipe;
  SetVectorMask<float>(8);  // reported
  if (fixed) Duplicate(Tile(pipe), 0.0F, 16, 1, 1, 8);
}

KERNEL_CASE(CastWithoutRounding, "may-fail-on-device", 1) {
  TPipe pipe;
  const RoundMode mode = fixed ? RoundMode::CAST_RINT : RoundMode::CAST_NONE;
  Cast(Tile(pipe).ReinterpretCast<int32_t>(), TileOfOnes(pipe), mode, kTile);  // reported
}

// A device overwrites the rest of the block, whatever was there.
KERNEL_CASE(TailKeptUnderDataCopyPad, "uninitialized", 1) {
  TPipe pipe;
  const LocalTensor<float> tile = TileOfOnes(pipe);
  DataCopyPad(tile, Global(x), DataCopyExtParams(1, 12, 0, 0, 0), {fixed, 0, 5, 1.0F});
  PipeBarrier<PIPE_ALL>();
  Global(y).SetValue(0, tile.GetValue(7));  // reported
}

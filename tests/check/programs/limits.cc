// Correct programs on which the checker gives up, and says so. With `fixed` they stay within its limit.
#include <unistd.h>

#include <cstdlib>

#include "aclnnop/aclnn_index_select.h"
#include "aclnnop/aclnn_zero.h"
#include "kernel.h"

namespace {

// Each block hands a tile to the next, by a flag in global memory.
__global__ __aicore__ void Relay(GM_ADDR flags, GM_ADDR y) {
  TPipe pipe;
  const int64_t block = GetBlockIdx();
  const LocalTensor<float> tile = TileOfOnes(pipe);
  while (block > 0 && Global<int32_t>(flags).GetValue((block - 1) * 16) == 0) {
  }
  if (block > 0) DataCopy(tile, Global(y)[(block - 1) * kTile], kTile);
  PipeBarrier<PIPE_ALL>();
  DataCopy(Global(y)[block * kTile], tile, kTile);
  PipeBarrier<PIPE_ALL>();
  Global<int32_t>(flags).SetValue(block * 16, 1);
}

__global__ __aicore__ void CopyOnceFlagged(GM_ADDR flag, GM_ADDR x, GM_ADDR y) {
  while (Global<int32_t>(flag).GetValue(0) == 0) {
  }
  Global(y).SetValue(0, Global(x).GetValue(0));
}

__global__ __aicore__ void RaiseFlag(GM_ADDR flag) { Global<int32_t>(flag).SetValue(0, 1); }

// Every second byte of the first `count` pairs.
__global__ __aicore__ void ReadPieces(GM_ADDR x, uint32_t count) {
  for (uint32_t index = 0; index < count; ++index) Global<uint8_t>(x).GetValue(2 * index);
}

// Far enough apart in time that none is merged with another.
__global__ __aicore__ void RereadPieces(GM_ADDR x, uint32_t count) {
  for (uint32_t index = 0; GetBlockIdx() == 0 && index < count; ++index)
    Global<uint8_t>(x).GetValue(2 * (index % 16));
}

__global__ __aicore__ void PassFlags(int count) {
  for (int step = 0; step < count; ++step) {
    CrossCoreSetFlag<0, PIPE_MTE3>(0);
    CrossCoreWaitFlag(0);
  }
}

}  // namespace

CASE(BlocksThatPoll, "unchecked") {
  LAUNCH(Relay, fixed ? 1 : 4)(Zeros(4096), Fresh(4096));  // reported
}

CASE(KernelThatWaitsForALaterOne, "unchecked") {
  uint8_t* flag = Zeros(64);
  uint8_t* x = Fresh(64);
  uint8_t* y = Fresh(64);
  aclrtStream producer = NewStream();
  const auto produce = [&] {
    aclrtMemsetAsync(x, 64, 7, 64, producer);
    LAUNCH_ON(producer, RaiseFlag, 1)(flag);
  };
  if (fixed) produce();
  LAUNCH_ON(fixed ? producer : nullptr, CopyOnceFlagged, 1)(flag, x, y);  // reported
  if (!fixed) produce();
  if (aclrtSynchronizeDevice() != ACL_SUCCESS) std::exit(4);
  aclrtMemcpy(Host(), 4, y, 4, kToHost);
  if (Host()[0] != 7) std::exit(4);
}

CASE(KernelThatWaitsForTheHost, "unchecked") {
  uint8_t* flag = Zeros(64);
  uint8_t* x = Zeros(64);
  const auto produce = [&] {
    aclrtMemset(x, 64, 7, 64);
    aclrtMemset(flag, 64, 1, 1);
  };
  if (fixed) produce();
  LAUNCH(CopyOnceFlagged, 1)(flag, x, Fresh(64));  // reported
  if (!fixed) produce();
}

CASE(ManyUnfinishedAccesses, "unchecked") {
  uint8_t* x = Fresh(17000);
  for (int index = 0; index < (fixed ? 16384 : 17000); ++index) aclrtMemsetAsync(x + index, 1, 0, 1, nullptr);
  aclrtMemset(Fresh(1), 1, 0, 1);  // reported
}

CASE(ManyPiecesInOneLaunch, "unchecked") {
  LAUNCH(ReadPieces, 1)(Zeros(140000), fixed ? 65536 : 70000);  // reported
}

// With many blocks, each has a small share of the limit.
CASE(ManyAccessesOfOneBlock, "unchecked") {
  LAUNCH(RereadPieces, 256)(Zeros(64), fixed ? 8000 : 9000);  // reported
}

CASE(ManyFlagsBetweenCores, "unchecked") {
  LAUNCH(PassFlags, 2)(fixed ? 100 : 66000);  // reported
}

KERNEL_CASE(ManyAccessesOfOnePipe, "unchecked", 1) {
  TPipe pipe;
  const LocalTensor<float> tile = Tile(pipe, 600 * 64);
  for (uint32_t index = 0; index < 600; ++index) Duplicate(tile[16 * index], 1.0F, 8);
  if (fixed) Sync<HardEvent::V_MTE3>();
  DataCopy(Global(y), tile, 8);  // reported
}

CASE(ManyIndices, "unchecked") {
  const int64_t count = fixed ? 4096 : 4097;
  uint8_t* table = Zeros(1024);
  aclTensor* picked = Tensor(Indices(std::vector<int64_t>(count)), count, ACL_INT64);
  aclrtMemsetAsync(table + 512, 512, 0, 512, NewStream());
  RUN(IndexSelect, nullptr, Tensor(table, 256), 0, picked, Tensor(Fresh(4 * count), count));  // reported
}

CASE(ManyCallsWhileAKernelIsHeld, "unchecked") {
  aclrtStream stream = NewStreamWithCallbacks();
  uint8_t* x = Zeros(64);
  aclrtLaunchCallback([](void*) {}, nullptr, ACL_CALLBACK_BLOCK, stream);
  LAUNCH_ON(stream, ReadPieces, 1)(x, 1);
  for (int call = 0; call < (fixed ? 4096 : 4097); ++call) aclrtMemset(x + 8, 1, 0, 1);  // reported
  aclrtProcessReport(-1);
}

CASE(ManyAllocations, "unchecked") {
  for (int each = 0; each < (fixed ? 100 : 16385); ++each) {
    void* memory = nullptr;
    aclrtMalloc(&memory, 1, ACL_MEM_MALLOC_HUGE_FIRST);  // reported
  }
}

CASE(ManyPinnedPieces, "unchecked") {
  const size_t page = sysconf(_SC_PAGESIZE);
  const size_t count = fixed ? 100 : 8200;
  uint8_t* x = Fresh(page);
  char* pinned = nullptr;
  aclrtMallocHost(reinterpret_cast<void**>(&pinned), 2 * count * page);
  for (size_t each = 0; each < count; ++each)
    aclrtMemcpyAsync(x, page, pinned + 2 * each * page, page, kToDevice, nullptr);  // reported
}

CASE(ManyUndefinedPieces, "unchecked") {
  const int64_t count = fixed ? 1000 : 270000;
  RUN(InplaceZero, nullptr, Tensor(Fresh(2 * count), count, ACL_INT8, 2));  // reported
}

CASE(MuchUnprotectedMemory, "") { Fresh((fixed ? 1 : 257) << 20); }

// The mistakes that the manual says go unreported, and its two false reports.
#include <unistd.h>

#include <thread>

#include "aclnnop/aclnn_zero.h"
#include "kernel.h"

// A kernel on `x` and `y`, both of zeros. The host then copies the first tile of `y`.
#define KERNEL_MISS(name, kind, blocks)                                                           \
  __global__ __aicore__ void name##Kernel(GM_ADDR, GM_ADDR, bool);                                \
  MISS(name, kind) { RunAndFetch(name##Kernel, blocks, in_sight); }                               \
  __global__ __aicore__ void name##Kernel([[maybe_unused]] GM_ADDR x, [[maybe_unused]] GM_ADDR y, \
                                          bool in_sight)

namespace {

void RunAndFetch(void (*kernel)(GM_ADDR, GM_ADDR, bool), int blocks, bool in_sight) {
  uint8_t* y = Zeros(4096);
  LAUNCH(kernel, blocks)(Zeros(4096), y, in_sight);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), kTileBytes, y, kTileBytes, kToHost);
}

__global__ __aicore__ void Fill(GM_ADDR y, uint32_t bytes) {
  TPipe pipe;
  DataCopyPad(Global(y), TileOfOnes(pipe), DataCopyExtParams(1, bytes, 0, 0, 0));
}

__global__ __aicore__ void AddAtomically(GM_ADDR y) {
  TPipe pipe;
  SetAtomicAdd<float>();
  DataCopy(Global(y), TileOfOnes(pipe), kTile);
  SetAtomicNone();
}

}  // namespace

KERNEL_MISS(RawPointerRace, "core-race", 2) {
  in_sight ? Global(y).SetValue(0, 1) : __atomic_store_n(y, 1, __ATOMIC_RELAXED);
}

KERNEL_MISS(StoreThroughAReference, "shared-cache-line", 2) {
  in_sight ? Global(y).SetValue(GetBlockIdx(), 1) : static_cast<void>(Global(y)(GetBlockIdx()) = 1);
}

KERNEL_MISS(ShortRawOverrun, "out-of-bounds", 1) { y[4096 + (in_sight ? 544 : 64)] = 1; }

KERNEL_MISS(ShortReadPastABuffer, "buffer-overrun", 1) {
  TPipe pipe;
  const LocalTensor<float> source = TileOfOnes(pipe);
  TileOfOnes(pipe);
  Adds(Tile(pipe, 512), source, 1.0F, in_sight ? 128 : 120);
}

KERNEL_MISS(FreedTensorHandedOutAgain, "freed-tensor", 1) {
  TPipe pipe;
  TQue<TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, kTileBytes);
  const LocalTensor<float> stale = queue.AllocTensor<float>();
  queue.FreeTensor(stale);
  if (!in_sight) queue.AllocTensor<float>();
  Duplicate(stale, 1.0F, kTile);
}

// The device's wait for the first tile need not cover the second.
KERNEL_MISS(OrderedByAnUnrelatedScalar, "pipe-race", 1) {
  TPipe pipe;
  const LocalTensor<float> first = Tile(pipe);
  const LocalTensor<float> second = Tile(pipe);
  Duplicate(first, 1.0F, kTile);
  Duplicate(second, 1.0F, kTile);
  if (!in_sight) first.GetValue(0);
  DataCopy(Global(y), second, kTile);
}

KERNEL_MISS(DependencyThatTheCompilerCannotSee, "vector-race", 1) {
  if (in_sight) TurnAutoSyncOff();
  TPipe pipe;
  const LocalTensor<float> tile = Tile(pipe);
  void (*const volatile not_inlined)(const LocalTensor<float>&) = [](const LocalTensor<float>& same) {
    Exp(same, same, kTile);
  };
  Duplicate(tile, 1.0F, kTile);
  not_inlined(tile);
}

KERNEL_MISS(UndefinedThroughOr, "uninitialized", 1) {
  TPipe pipe;
  const LocalTensor<int16_t> garbage = Tile(pipe).ReinterpretCast<int16_t>();
  in_sight ? Add(garbage, garbage, garbage, 128) : Or(garbage, garbage, garbage, 128);
  PipeBarrier<PIPE_ALL>();
  DataCopy(Global<int16_t>(y), garbage, 128);
}

MISS(FewBytesLeftByAKernel, "uninitialized") {
  uint8_t* y = Fresh(64);
  LAUNCH(Fill, 1)(y, in_sight ? 60 : 62);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(Host(), 64, y, 64, kToHost);
}

MISS(UndefinedInMemoryMappedTwice, "uninitialized") {
  constexpr size_t kSize = 2 << 20;
  aclrtPhysicalMemProp properties = {};
  properties.location.type = ACL_MEM_LOCATION_TYPE_DEVICE;
  aclrtDrvMemHandle physical = nullptr;
  void* addresses = nullptr;
  aclrtMallocPhysical(&physical, kSize, &properties, 0);
  aclrtReserveMemAddress(&addresses, 2 * kSize, 0, nullptr, 0);
  aclrtMapMem(addresses, kSize, 0, physical, 0);
  if (!in_sight) aclrtMapMem(static_cast<char*>(addresses) + kSize, kSize, 0, physical, 0);
  aclrtMemcpy(Host(), 64, addresses, 64, kToHost);
}

MISS(WaitOfAnotherThread, "missing-sync") {
  uint8_t* x = Zeros(256);
  aclrtStream stream = NewStream();
  aclrtMemsetAsync(x, 256, 1, 256, stream);
  // It would pass too if nothing put this thread behind the other.
  if (!in_sight) std::thread(aclrtSynchronizeStream, stream).join();
  aclrtMemcpy(Host(), 256, x, 256, kToHost);
}

MISS(PageableResultReadEarly, "missing-sync") {
  volatile uint8_t* result = in_sight ? Pinned(256) : Host();
  aclrtMemcpyAsync(const_cast<uint8_t*>(result), 256, Zeros(256), 256, kToHost, nullptr);
  Host()[999] = result[0];
}

MISS(AtomicUpdateReadEarly, "missing-sync") {
  uint8_t* x = Zeros(kTileBytes);
  LAUNCH(AddAtomically, 1)(x);
  in_sight ? aclrtMemset(x, 4, 0, 4) : aclrtMemcpy(Host(), 4, x, 4, kToHost);
}

MISS(FreeUnderAHeldKernel, "freed-in-use") {
  aclrtStream stream = NewStreamWithCallbacks();
  uint8_t* x = Zeros(kTileBytes);
  aclrtLaunchCallback([](void*) {}, nullptr, ACL_CALLBACK_BLOCK, stream);
  LAUNCH_ON(stream, Fill, 1)(x, 64);
  if (in_sight) aclrtProcessReport(-1);
  aclrtFree(x);
  if (!in_sight) aclrtProcessReport(-1);
}

MISS(PartOfAPinnedPage, "missing-sync") {
  volatile uint8_t* result = Pinned(512);
  aclrtMemcpyAsync(const_cast<uint8_t*>(result), 512, Zeros(512), in_sight ? 512 : 256, kToHost, nullptr);
  Host()[0] = result[0];
}

MISS(DeviceMemoryInsideALoop, "host-access") {
  volatile uint8_t* x = Zeros(256);
  aclTensor* tensor = Tensor(const_cast<uint8_t*>(x), 64);
  const volatile int steps = in_sight ? 4 : 5;  // so that the loop is not unrolled
  for (int step = 0; step < steps; ++step) RUN(InplaceZero, nullptr, tensor);
  Host()[0] = x[0];
}

MISS(SystemCallOnDeviceMemory, "host-access") {
  volatile uint8_t* x = Zeros(256);
  int ends[2];
  if (pipe(ends) != 0 || write(ends[1], const_cast<uint8_t*>(x), 1) != -1 || errno != EFAULT) std::exit(4);
  if (in_sight) Host()[0] = x[0];
}

// These two are correct in both forms, and are reported `in_sight`.

__global__ __aicore__ void AwaitFlag(GM_ADDR x, bool cleans) {
  do {
    if (cleans) DataCacheCleanAndInvalid<int32_t, CacheLine::SINGLE_CACHE_LINE>(Global<int32_t>(x));
  } while (Global<int32_t>(x).GetValue(0) == 0);
}

MISS(FlagSetBeforeTheFirstLook, "missing-sync") {
  uint8_t* flag = Zeros(64);
  aclrtMemsetAsync(flag, 64, 1, 4, NewStream());
  LAUNCH(AwaitFlag, 1)(flag, !in_sight);
}

KERNEL_MISS(RawStoreOverUndefinedValues, "uninitialized", 1) {
  TPipe pipe;
  DataCopy(Global(y), Tile(pipe), 8);
  PipeBarrier<PIPE_ALL>();
  for (int index = 0; index < 32; ++index)
    in_sight ? static_cast<void>(y[index] = 1) : Global<uint8_t>(y).SetValue(index, 1);
}

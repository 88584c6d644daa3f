// Mistakes around collectives. One thread drives two ranks, so the first one's call waits for a while.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "aclnnop/aclnn_exp.h"
#include "foothill/pool.h"
#include "hccl/hccl.h"
#include "kernel.h"

namespace {

constexpr HcclDataType kFloats = HCCL_DATA_TYPE_FP32;

// The cases are about rank 0. The other makes its all-reduce of a tile when it is told to, or else at the
// end.
class TwoRanks {
 public:
  TwoRanks() {
    int32_t devices[] = {0, 1};
    HcclComm comms[2];
    HcclCommInitAll(2, devices, comms);
    comm = comms[0];
    other_ = comms[1];
    aclrtSetDevice(1);
    other_stream_ = NewStream();
    other_values_ = Zeros(kTileBytes);
    aclrtSetDevice(0);
  }
  ~TwoRanks() { LetTheOtherCall(); }

  void LetTheOtherCall() {
    if (HcclComm other = std::exchange(other_, nullptr))
      HcclAllReduce(other_values_, other_values_, kTile, kFloats, HCCL_REDUCE_SUM, other, other_stream_);
  }

  void Finish() {
    LetTheOtherCall();
    aclrtSynchronizeStream(stream);
  }

  HcclComm comm;
  aclrtStream stream = NewStream();

 private:
  HcclComm other_;
  aclrtStream other_stream_;
  uint8_t* other_values_;
};

#define ALL_REDUCE(ranks, in, out) \
  HcclAllReduce(in, out, kTile, kFloats, HCCL_REDUCE_SUM, (ranks).comm, (ranks).stream)

__global__ __aicore__ void FillTile(GM_ADDR y) {
  TPipe pipe;
  DataCopy(Global(y), TileOfOnes(pipe), kTile);
}

}  // namespace

CASE(SumReadTooEarly, "missing-sync") {
  TwoRanks ranks;
  uint8_t* values = Zeros(kTileBytes);
  ALL_REDUCE(ranks, values, values);  // noted
  if (fixed) ranks.Finish();
  aclrtMemcpy(Host(), kTileBytes, values, kTileBytes, kToHost);  // reported
}

CASE(SumOfValuesFromAnotherStream, "missing-sync") {
  TwoRanks ranks;
  uint8_t* values = Zeros(kTileBytes);
  RUN(InplaceExp, fixed ? ranks.stream : nullptr, Tensor(values, kTile));  // noted
  ALL_REDUCE(ranks, values, Fresh(kTileBytes));                            // reported
}

CASE(PinnedCopyOfASumReadTooEarly, "missing-sync") {
  TwoRanks ranks;
  uint8_t* values = Zeros(kTileBytes);
  uint8_t* pinned = Pinned(kTileBytes);
  ALL_REDUCE(ranks, values, values);
  aclrtMemcpyAsync(pinned, kTileBytes, values, kTileBytes, kToHost, ranks.stream);  // noted
  if (fixed) ranks.Finish();
  Host()[0] = *static_cast<volatile uint8_t*>(pinned);  // reported
}

CASE(FreedWhileBeingSummed, "freed-in-use") {
  TwoRanks ranks;
  uint8_t* values = Zeros(kTileBytes);
  ALL_REDUCE(ranks, values, Fresh(kTileBytes));  // noted
  if (fixed) ranks.Finish();
  aclrtFree(values);  // reported
}

CASE(SumOfUnwrittenValues, "uninitialized") {
  TwoRanks ranks;
  uint8_t* values = fixed ? Zeros(kTileBytes) : Fresh(kTileBytes);
  ALL_REDUCE(ranks, values, values);  // reported
}

CASE(SumOfHostMemory, "host-pointer") {
  TwoRanks ranks;
  ALL_REDUCE(ranks, fixed ? Zeros(kTileBytes) : Host(), Fresh(kTileBytes));  // reported
}

CASE(RanksOnOneDevice, "may-fail-on-device") {
  HcclRootInfo root_info;
  HcclGetRootInfo(&root_info);
  const auto join = [&](uint32_t rank) {
    aclrtSetDevice(fixed ? static_cast<int32_t>(rank) : 0);
    HcclComm comm = nullptr;
    HcclCommInitRootInfo(2, &root_info, rank, &comm);  // reported
    HcclCommDestroy(comm);
  };
  std::jthread ranks[2];
  for (const uint32_t rank : {0, 1}) ranks[rank] = std::jthread(join, rank);
}

// The kernel runs only after its piece has gone back to the pool, and out again with another size.
CASE(CorrectKernelBehindACollective, "") {
  TwoRanks ranks;
  uint8_t* values = Zeros(kTileBytes);
  uint8_t* pool = Fresh(kTileBytes);
  ALL_REDUCE(ranks, values, values);
  foothill_pool_take(pool, kTileBytes);
  LAUNCH_ON(ranks.stream, FillTile, 1)(pool);
  foothill_pool_return(pool);
  foothill_pool_take(pool, 32);
  LAUNCH(FillTile, 1)(Fresh(kTileBytes));
}

CASE(CorrectForkWhileACollectiveWaits, "") {
  TwoRanks ranks;
  uint8_t* values = Zeros(kTileBytes);
  ALL_REDUCE(ranks, values, values);
  if (fork() == 0) _exit(aclrtSynchronizeStream(NewStream()));
  int status = -1;
  if (wait(&status) < 0 || status != 0) std::abort();
}

MISS(PieceTakenDuringACollective, "uninitialized") {
  TwoRanks ranks;
  uint8_t* values = Zeros(kTileBytes);
  uint8_t* pool = Zeros(kTileBytes);
  if (in_sight) foothill_pool_take(pool, kTileBytes);
  ALL_REDUCE(ranks, values, values);
  if (!in_sight) foothill_pool_take(pool, kTileBytes);
  aclrtMemcpy(Host(), kTileBytes, pool, kTileBytes, kToHost);
}

MISS(UnwrittenValuesSentOn, "uninitialized") {
  TwoRanks ranks;
  uint8_t* values = Zeros(kTileBytes);
  uint8_t* unwritten = Fresh(kTileBytes);
  HcclSendRecvItem items[] = {{HCCL_SEND, unwritten, kTile, kFloats, 0},
                              {HCCL_RECV, values, kTile, kFloats, 0}};
  in_sight ? aclrtMemcpyAsync(values, kTileBytes, unwritten, kTileBytes, kOnDevice, ranks.stream)
           : HcclBatchSendRecv(items, 2, ranks.comm, ranks.stream);
  ALL_REDUCE(ranks, values, values);
}

MISS(BufferOfAWaitingCollective, "host-access") {
  TwoRanks ranks;
  uint8_t* values = Zeros(kTileBytes);
  uint8_t* other = Zeros(kTileBytes);
  ALL_REDUCE(ranks, values, values);
  Host()[0] = *static_cast<volatile uint8_t*>(in_sight ? other : values);
}

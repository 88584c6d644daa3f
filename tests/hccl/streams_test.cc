// Collectives as queued work. One thread drives all ranks, so a call that waited would never return.
#include "ranks.h"

namespace test {
namespace {

class OneThread : public testing::Test {
 protected:
  static constexpr int kRanks = 3;
  static constexpr uint64_t kCount = 100001;

  OneThread() {
    std::array<int32_t, kRanks> devices = {2, 0, 1};
    Must(HcclCommInitAll(kRanks, devices.data(), comms_.data()));
    for (int rank = 0; rank < kRanks; ++rank) {
      Must(aclrtSetDevice(devices[rank]));
      streams_[rank].emplace();
      values_[rank].emplace(Ints(kCount, rank + 1));
    }
  }

  ~OneThread() override {
    for (HcclComm comm : comms_) EXPECT_OK(comm != nullptr ? HcclCommDestroy(comm) : HCCL_SUCCESS);
    EXPECT_OK(aclrtSetDevice(0));
  }

  HcclResult AllReduce(int rank, void* data = nullptr) {
    if (data == nullptr) data = values_[rank]->data();
    return HcclAllReduce(data, data, kCount, kInt32, kSum, comms_[rank], *streams_[rank]);
  }

  void ExpectDone() {
    for (const auto& stream : streams_) EXPECT_OK(aclrtSynchronizeStream(*stream));
  }

  void ExpectAll(int32_t value) {
    for (int rank = 0; rank < kRanks; ++rank) {
      ASSERT_OK(aclrtSynchronizeStream(*streams_[rank]));
      EXPECT_TRUE(values_[rank]->Read() == Ints(kCount, value)) << rank;
    }
  }

  std::array<HcclComm, kRanks> comms_{};
  std::array<std::optional<Stream>, kRanks> streams_;
  std::array<std::optional<Array<int32_t>>, kRanks> values_;
};

TEST_F(OneThread, WorkBeforeAndAfterKeepsItsOrder) {
  const Allocation copy(4 * kCount);
  Gate gate(*streams_[2]);
  ASSERT_OK(aclrtMemsetAsync(values_[2]->data(), 4 * kCount, 0, 4 * kCount, *streams_[2]));
  for (const int rank : {0, 0, 1, 1, 2, 2}) ASSERT_OK(AllReduce(rank));
  ASSERT_OK(
      aclrtMemcpyAsync(copy.data(), 4, values_[0]->data(), 4, ACL_MEMCPY_DEVICE_TO_DEVICE, *streams_[0]));
  aclrtStreamStatus status{};
  ASSERT_OK(aclrtStreamQuery(*streams_[0], &status));
  EXPECT_EQ(status, ACL_STREAM_STATUS_NOT_READY);
  gate.Open();
  ExpectAll(9);
  EXPECT_EQ(copy.Read()[0], 9);
}

TEST_F(OneThread, AGroupMayHoldTheCallsOfAllRanks) {
  ASSERT_OK(HcclGroupStart());
  for (int rank = 0; rank < kRanks; ++rank) ASSERT_OK(AllReduce(rank));
  ASSERT_OK(aclrtSynchronizeStream(*streams_[0]));
  EXPECT_EQ(values_[0]->Read()[0], 1);
  ASSERT_OK(HcclGroupEnd());
  ExpectAll(6);
}

TEST_F(OneThread, ASendWaitsForItsReceive) {
  ASSERT_OK(HcclSend(values_[0]->data(), 1, kInt32, 1, comms_[0], *streams_[0]));
  aclrtStreamStatus status{};
  ASSERT_OK(aclrtStreamQuery(*streams_[0], &status));
  EXPECT_EQ(status, ACL_STREAM_STATUS_NOT_READY);
  ASSERT_OK(HcclRecv(values_[1]->data(), 1, kInt32, 0, comms_[1], *streams_[1]));
  for (const int rank : {0, 1}) ASSERT_OK(aclrtSynchronizeStream(*streams_[rank]));
  EXPECT_EQ(values_[1]->Read()[0], 1);
}

TEST_F(OneThread, CapturedCallsRunAtEachReplay) {
  std::array<aclmdlRI, kRanks> graphs{};
  for (int rank = 0; rank < kRanks; ++rank) {
    int32_t* const data = values_[rank]->data();
    ASSERT_OK(aclmdlRICaptureBegin(*streams_[rank], ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    ASSERT_OK(AllReduce(rank));
    ASSERT_OK(HcclGroupStart());
    ASSERT_OK(HcclSend(data, 1, kInt32, (rank + 1) % kRanks, comms_[rank], *streams_[rank]));
    ASSERT_OK(HcclRecv(data + 1, 1, kInt32, (rank + 2) % kRanks, comms_[rank], *streams_[rank]));
    ASSERT_OK(HcclGroupEnd());
    ASSERT_OK(aclmdlRICaptureEnd(*streams_[rank], &graphs[rank]));
  }
  EXPECT_TRUE(values_[0]->Read() == Ints(kCount, 1));
  for (const int rank : {0, 0, 1, 2, 1, 2}) ASSERT_OK(aclmdlRIExecuteAsync(graphs[rank], *streams_[rank]));
  ExpectAll(18);
  ASSERT_OK(HcclCommDestroy(std::exchange(comms_[0], nullptr)));
  ASSERT_OK(aclmdlRIExecuteAsync(graphs[0], *streams_[0]));
  EXPECT_FAILS(aclrtSynchronizeStream(*streams_[0]), HCCL_E_PARA, "comm was destroyed");
  for (aclmdlRI graph : graphs) EXPECT_OK(aclmdlRIDestroy(graph));
}

// A full queue makes a launch wait, but not for the call that the same thread is about to make.
TEST_F(OneThread, ManyQueuedCallsDoNotWaitForLaterOnes) {
  Gate gate(*streams_[0]);
  const std::jthread opener([&] {
    usleep(300'000);
    gate.Open();
  });
  for (int round = 0; round < 5000; ++round) {
    for (int rank = 0; rank < kRanks; ++rank) ASSERT_OK(HcclBarrier(comms_[rank], *streams_[rank]));
  }
  ExpectDone();
}

TEST_F(OneThread, TwoThreadsMayShareARank) {
  OnThreads(2 * kRanks, [&](uint32_t thread) {
    for (int round = 0; round < 300; ++round) Must(HcclBarrier(comms_[thread / 2], *streams_[thread / 2]));
  });
  ExpectDone();
}

TEST_F(OneThread, QueuedCallsOutliveTheirCommunicator) {
  for (int rank = 0; rank < kRanks; ++rank) {
    ASSERT_OK(AllReduce(rank));
    ASSERT_OK(HcclCommDestroy(std::exchange(comms_[rank], nullptr)));
  }
  ExpectAll(6);
}

TEST_F(OneThread, FreeingAndUnmappingDoNotWaitForOtherRanks) {
  constexpr size_t kSize = 2 << 20;
  aclrtPhysicalMemProp properties = {};
  properties.location.type = ACL_MEM_LOCATION_TYPE_DEVICE;
  void* mapped = nullptr;
  aclrtDrvMemHandle handle = nullptr;
  ASSERT_OK(aclrtReserveMemAddress(&mapped, kSize, 0, nullptr, 1));
  ASSERT_OK(aclrtMallocPhysical(&handle, kSize, &properties, 0));
  ASSERT_OK(aclrtMapMem(mapped, kSize, 0, handle, 0));
  ASSERT_OK(aclrtMemcpy(mapped, kSize, values_[0]->data(), 4 * kCount, ACL_MEMCPY_DEVICE_TO_DEVICE));
  ASSERT_OK(AllReduce(0, mapped));
  ASSERT_OK(aclrtMemcpyAsync(values_[0]->data(), kSize, mapped, 4 * kCount, ACL_MEMCPY_DEVICE_TO_DEVICE,
                             *streams_[0]));
  ASSERT_OK(aclrtUnmapMem(mapped));
  ASSERT_OK(aclrtFreePhysical(handle));
  ASSERT_OK(aclrtReleaseMemAddress(mapped));
  {
    const Array freed(Ints(kCount, 2));
    ASSERT_OK(AllReduce(1, freed.data()));
    ASSERT_OK(aclrtMemcpyAsync(values_[1]->data(), kSize, freed.data(), 4 * kCount,
                               ACL_MEMCPY_DEVICE_TO_DEVICE, *streams_[1]));
  }
  ASSERT_OK(AllReduce(2));
  ExpectAll(6);
}

TEST_F(OneThread, RefusesBadArgumentsAndGoesOn) {
  int32_t* const data = values_[0]->data();
  HcclComm comm = comms_[0];
  aclrtStream stream = *streams_[0];
  EXPECT_FAILS(HcclAllReduce(nullptr, data, 1, kInt32, kSum, comm, stream), HCCL_E_PTR, "sendBuf is null");
  EXPECT_FAILS(HcclAllReduce(data, data, 1, kInt32, kSum, nullptr, stream), HCCL_E_PTR, "comm is null");
  EXPECT_FAILS(HcclAllReduce(data, data, 1, kInt32, kSum, data, stream), HCCL_E_PARA,
               "is not a communicator");
  EXPECT_FAILS(HcclAllReduce(data, data, 1, kInt32, kSum, comm, data), HCCL_E_PARA, "is not a stream");
  EXPECT_FAILS(HcclAllReduce(data, data, 1, kInt32, kSum, comm, *streams_[1]), HCCL_E_PARA,
               "stream belongs to device 0, but comm to device 2");
  EXPECT_FAILS(HcclAllReduce(data, data, 1, HCCL_DATA_TYPE_RESERVED, kSum, comm, stream), HCCL_E_NOT_SUPPORT,
               "the type is 12");
  EXPECT_FAILS(HcclAllReduce(data, data, 1, kInt32, HCCL_REDUCE_RESERVED, comm, stream), HCCL_E_PARA,
               "op is 4");
  EXPECT_FAILS(HcclAllReduce(data, data, -1, kInt32, kSum, comm, stream), HCCL_E_PARA, "has it overflowed?");
  EXPECT_FAILS(HcclAllReduce(data, data + 1, 2, kInt32, kSum, comm, stream), HCCL_E_PARA,
               "overlap, but not in place");
  EXPECT_FAILS(HcclAllGather(data, data, kCount, kInt32, comm, stream), HCCL_E_PARA, "recvBuf does not fit");
  EXPECT_FAILS(HcclBroadcast(data, 1, kInt32, 3, comm, stream), HCCL_E_PARA,
               "root is 3, but the ranks go from 0 to 2");
  EXPECT_FAILS(HcclRecv(data, 1, kInt32, -1, comm, stream), HCCL_E_PARA, "srcRank is 4294967295");
  EXPECT_FAILS(HcclSend(data, 1, kInt32, 0, comm, stream), HCCL_E_PARA, "they must pair up");
  EXPECT_FAILS(HcclAlltoAll(data, 1, kInt32, data, 2, kInt32, comm, stream), HCCL_E_PARA,
               "but recvCount is 2");
  EXPECT_FAILS(HcclAlltoAll(data, 1, kInt32, data, 1, HCCL_DATA_TYPE_FP32, comm, stream), HCCL_E_PARA,
               "but recvType is 4");
  const uint64_t twos[] = {2, 2, 2};
  const uint64_t close[] = {0, 2, 3};
  const uint64_t far[] = {0, 2, ~uint64_t{0}};
  EXPECT_FAILS(HcclAllGatherV(data + 9, 2, data, twos, close, kInt32, comm, stream), HCCL_E_PARA,
               "ranks 1 and 2 overlap");
  EXPECT_FAILS(HcclAllGatherV(data + 9, 2, data, twos, far, kInt32, comm, stream), HCCL_E_PARA, "overflowed");
  EXPECT_FAILS(HcclAllGatherV(data + 9, 2, data, twos, nullptr, kInt32, comm, stream), HCCL_E_PTR,
               "recvDispls is null");
  HcclSendRecvItem items[] = {{HCCL_SEND, data, 1, kInt32, 1}, {HCCL_SEND_RECV_RESERVED, data, 1, kInt32, 1}};
  EXPECT_FAILS(HcclBatchSendRecv(items, 2, comm, stream), HCCL_E_PARA, "item 1: sendRecvType is 2");
  EXPECT_FAILS(HcclGroupEnd(), HCCL_E_PARA, "has not called HcclGroupStart");
  for (int rank = 0; rank < kRanks; ++rank) ASSERT_OK(AllReduce(rank));
  ExpectAll(6);
}

// Both ranks capture their send first. The second round has a mismatch in the branch.
TEST(Graphs, RunTheirBranchesSideBySide) {
  const HcclRootInfo second_root_info = NewRootInfo();
  RunRanks(2, [&](Rank& self) {
    const Rank second(self.rank, 2, second_root_info);
    const uint32_t peer = 1 - self.rank;
    const Array sent(Ints(4, static_cast<int32_t>(self.rank) + 5));
    const Array received(Ints(4, 0));
    const Array copied(Ints(4, 0));
    aclrtEvent event = nullptr;
    ASSERT_OK(aclrtCreateEvent(&event));
    const auto order = [&](aclrtStream first, aclrtStream then) {
      Must(aclrtRecordEvent(event, first));
      Must(aclrtStreamWaitEvent(then, event));
    };
    for (const uint64_t count : {4, 3}) {
      aclmdlRI graph = nullptr;
      ASSERT_OK(aclmdlRICaptureBegin(self.stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
      order(self.stream, second.stream);
      ASSERT_OK(
          HcclSend(sent.data(), 4, kInt32, peer, self.rank == 0 ? self.comm : second.comm, self.stream));
      ASSERT_OK(HcclRecv(received.data(), self.rank == 0 ? count : 4, kInt32, peer,
                         self.rank == 0 ? second.comm : self.comm, second.stream));
      order(second.stream, self.stream);
      ASSERT_OK(
          aclrtMemcpyAsync(copied.data(), 16, received.data(), 16, ACL_MEMCPY_DEVICE_TO_DEVICE, self.stream));
      ASSERT_OK(aclmdlRICaptureEnd(self.stream, &graph));
      ASSERT_OK(aclmdlRIExecuteAsync(graph, self.stream));
      ASSERT_OK(aclmdlRIDestroy(graph));
      EXPECT_TRUE(count == 4 ? Succeeded(self.Sync())
                             : Failed(self.Sync(), kFailedCollective, "disagree on the count"));
      EXPECT_EQ(copied.Read(), Ints(4, static_cast<int32_t>(peer) + 5));
    }
    EXPECT_OK(aclrtDestroyEvent(event));
  });
}

using Forked = OneThread;

TEST_F(Forked, ChildNeitherWaitsForCallsNorTakesPart) {
  ASSERT_OK(AllReduce(0));
  EXPECT_EQ(OnProcesses(1,
                        [&](uint32_t) {
                          EXPECT_FAILS(AllReduce(1), HCCL_E_PARA, "belongs to the parent process");
                          EXPECT_OK(aclrtSynchronizeStream(*streams_[0]));
                          EXPECT_OK(HcclCommDestroy(comms_[0]));
                        }),
            Ints{0});
  for (const int rank : {1, 2}) ASSERT_OK(AllReduce(rank));
  ExpectAll(6);
}

}  // namespace
}  // namespace test

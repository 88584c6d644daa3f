// Each allocation of a call fails in turn. This file needs the failing heap, so sanitizer builds leave it
// out.
#include <filesystem>

#include "hccl/ranks.h"
#include "support/heap/failing_heap.h"

namespace test {
namespace {

ptrdiff_t OpenFileCount() { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); }

// Calls `attempt` with 1, 2 and so on, until the allocation with that number is never made.
void ForEachAllocation(const std::function<void(int)>& attempt) {
  for (int number = 1; number < 1000; ++number) {
    SCOPED_TRACE(number);
    const int64_t before = FailedAllocationCount();
    attempt(number);
    if (FailedAllocationCount() == before) return;
  }
  ADD_FAILURE() << "the allocations do not end";
}

// With a fault or without.
bool HasEnded(aclrtStream stream) {
  aclrtStreamStatus status = ACL_STREAM_STATUS_COMPLETE;
  aclrtStreamQuery(stream, &status);
  return status == ACL_STREAM_STATUS_COMPLETE;
}

// The two ranks of a communicator, on one thread.
struct RankPair {
  HcclResult Open() {
    int32_t devices[] = {0, 1};
    return HcclCommInitAll(2, devices, comms);
  }
  ~RankPair() {
    for (HcclComm comm : comms) {
      if (comm != nullptr) HcclCommDestroy(comm);
    }
  }

  HcclComm comms[2] = {};
};

TEST(LackOfMemory, LeavesNothingOfACommunicator) {
  ASSERT_OK(RankPair().Open());
  const ptrdiff_t files = OpenFileCount();
  ForEachAllocation([&](int number) {
    RankPair pair;
    const FailingAllocation failure(number);
    if (pair.Open() == HCCL_SUCCESS) return;
    EXPECT_TRUE(pair.comms[0] == nullptr && pair.comms[1] == nullptr);
  });
  EXPECT_LE(OpenFileCount(), files);
}

TEST(LackOfMemory, NeverLetsACollectiveOutliveItsSync) {
  ForEachAllocation([](int number) {
    RankPair pair;
    ASSERT_OK(pair.Open());
    ASSERT_OK(aclrtSetDevice(1));
    const Stream late_stream;
    const Array late_values(Ints(4, 2));
    ASSERT_OK(aclrtSetDevice(0));
    const Stream stream;
    const Array values(Ints(4, 1));
    const auto broadcast = [&] {
      const FailingAllocation failure(number);
      return HcclBroadcast(values.data(), 4, kInt32, 1, pair.comms[0], stream);
    };
    broadcast();
    const bool has_ended_alone = HasEnded(stream);
    HcclBroadcast(late_values.data(), 4, kInt32, 1, pair.comms[1], late_stream);
    // These end after the broadcasts, or fail.
    HcclBarrier(pair.comms[1], late_stream);
    HcclBarrier(pair.comms[0], stream);
    aclrtSynchronizeStream(late_stream);
    aclrtSynchronizeStream(stream);
    if (has_ended_alone) {
      EXPECT_EQ(values.Read(), Ints(4, 1));
    }
  });
}

// The threads of the communicator and of the stream have nobody to throw to.
TEST(LackOfMemory, DoesNotEndTheProcessWhileAFailureIsRecorded) {
  ForEachAllocation([](int number) {
    const FailingAllocation none_here(0);
    RankPair pair;
    ASSERT_OK(pair.Open());
    ASSERT_OK(aclrtSetDevice(0));
    const Stream stream;
    ASSERT_OK(HcclBarrier(pair.comms[0], stream));
    FailAllocationOfOtherThreads(number);
    ASSERT_OK(HcclCommDestroy(std::exchange(pair.comms[1], nullptr)));
    // A sync would do the stream's work here.
    aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
    aclError result = ACL_SUCCESS;
    for (int turn = 0; turn < 30'000 && result == ACL_SUCCESS && status != ACL_STREAM_STATUS_COMPLETE;
         ++turn) {
      usleep(1000);
      result = aclrtStreamQuery(stream, &status);
    }
    FailAllocationOfOtherThreads(0);
    EXPECT_NE(result != ACL_SUCCESS ? result : aclrtSynchronizeStream(stream), ACL_SUCCESS);
  });
}

}  // namespace
}  // namespace test

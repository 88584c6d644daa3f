// Many threads and streams at once. This is what ThreadSanitizer is run for.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_mm.h"
#include "support/streams.h"
#include "support/tensor.h"

namespace test {
namespace {

// Two streams take turns on one tensor, with work on both sides of the size that runs in the caller.
void TakeTurns(int device, uint64_t seed) {
  Random random(seed);
  Must(aclrtSetDevice(device));
  const Stream streams[2];
  const Tensor counter = Tensor::Dense(ACL_FLOAT, {1024, 1024});
  const Tensor product = Tensor::Dense(ACL_FLOAT, {96, 96});
  const Tensor corner = counter.Viewed({96, 96}, {1024, 1});
  constexpr int kTurns = 24;
  for (int turn = 0; turn < kTurns; ++turn) {
    aclrtStream stream = streams[turn % 2];
    Must(LAUNCH(stream, InplaceAdds, random.OneIn(3) ? counter : corner, Scalar(1), Scalar(1)));
    Must(LAUNCH(stream, Mm, corner, corner, product, int8_t{0}));
    const Allocation freed_while_queued(1 << 16);
    Must(aclrtMemsetAsync(freed_while_queued.data(), 1 << 16, turn, 1 << 16, stream));
    aclrtEvent event = nullptr;
    Must(aclrtCreateEvent(&event));
    Must(aclrtRecordEvent(event, stream));
    Must(random.OneIn(4) ? aclrtSynchronizeEvent(event) : aclrtStreamWaitEvent(streams[1 - turn % 2], event));
    Must(aclrtDestroyEvent(event));
  }
  Must(aclrtSynchronizeDevice());
  EXPECT_TRUE(Holds(product, Values(size_t{96} * 96, 96 * kTurns * kTurns)));
}

template <class Body>
void OnThreads(int count, const Body& body) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) threads.emplace_back(body, index);
  for (std::thread& thread : threads) thread.join();
}

TEST(Concurrency, ThreadsWithTheirOwnStreams) {
  OnThreads(8, [](int index) { TakeTurns(index % 2, index); });
}

TEST(Concurrency, ThreadsSharingAStreamAndAnExecutor) {
  const Stream stream;
  const Tensor counter = Tensor::Dense(ACL_INT32, {64});
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnInplaceAddsGetWorkspaceSize(counter, Scalar(1, ACL_INT32), Scalar(1, ACL_INT32), &size,
                                             &executor));
  ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
  OnThreads(6, [&](int index) {
    for (int round = 0; round < 3000; ++round) {
      Must(aclnnInplaceAdds(nullptr, 0, executor, stream));
      if (round % 500 == index) Must(aclrtSynchronizeStream(stream));
    }
  });
  ASSERT_OK(aclDestroyAclOpExecutor(executor));
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_TRUE(Holds(counter, Values(64, 18000)));
}

aclError AddOne(const Allocation& memory, int64_t count, aclrtStream stream) {
  aclTensor* tensor =
      aclCreateTensor(&count, 1, ACL_INT8, nullptr, 0, ACL_FORMAT_ND, &count, 1, memory.data());
  const aclError status = LAUNCH(stream, InplaceAdds, tensor, Scalar(1, ACL_INT8), Scalar(1, ACL_INT8));
  Must(aclDestroyTensor(tensor));
  return status;
}

TEST(Fork, AChildLeavesQueuedWorkToItsParentAndStartsItsOwn) {
  constexpr int64_t kCount = 32 << 20;
  const Stream stream;
  const Allocation busy(kCount);
  const Tensor shared = Tensor::Dense(ACL_INT32, {1});
  for (int round = 1; round <= 5; ++round) {
    for (int launch = 0; launch < 4; ++launch) ASSERT_OK(AddOne(busy, kCount, stream));
    ASSERT_OK(LAUNCH(stream, InplaceAdds, shared, Scalar(1, ACL_INT8), Scalar(1, ACL_INT8)));
    const pid_t child = fork();
    if (child == 0) {
      const Allocation own(kCount);
      const bool right = AddOne(own, kCount, stream) == ACL_SUCCESS &&
                         aclrtSynchronizeStream(stream) == ACL_SUCCESS &&
                         own.Read() == std::string(kCount, 1);
      AddOne(own, kCount, stream);
      std::exit(right ? 0 : 1);  // with work in flight
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
  }
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_TRUE(busy.Read() == std::string(kCount, 20));
  EXPECT_TRUE(Holds(shared, {5}));
}

// Runs with ASCEND_LAUNCH_BLOCKING=1 only.
TEST(Blocking, WorkIsDoneWhenTheLaunchReturns) {
  constexpr int64_t kCount = 64 << 20;
  const Stream stream;
  const Allocation memory(kCount);
  ASSERT_OK(AddOne(memory, kCount, stream));
  char last = 0;
  ASSERT_OK(aclrtMemcpy(&last, 1, memory.data() + kCount - 1, 1, ACL_MEMCPY_DEVICE_TO_HOST));
  EXPECT_EQ(last, 1);
}

}  // namespace
}  // namespace test

#include <string>

#include "support/streams.h"

namespace test {
namespace {

class Event {
 public:
  Event() { Must(aclrtCreateEvent(&handle_)); }
  ~Event() { EXPECT_OK(aclrtDestroyEvent(handle_)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  operator aclrtEvent() const { return handle_; }

  bool IsComplete() const {
    aclrtEventRecordedStatus status{};
    Must(aclrtQueryEventStatus(handle_, &status));
    return status == ACL_EVENT_RECORDED_STATUS_COMPLETE;
  }

  bool AreWaitsOver() const {
    aclrtEventWaitStatus status{};
    Must(aclrtQueryEventWaitStatus(handle_, &status));
    return status == ACL_EVENT_WAIT_STATUS_COMPLETE;
  }

 private:
  aclrtEvent handle_ = nullptr;
};

void Append(void* text) { *static_cast<std::string*>(text) += "x"; }

TEST(Stream, RunsInOrderAndApartFromOthers) {
  const Stream held;
  const Allocation memory(3, '.');
  Gate gate(held);
  ASSERT_OK(aclrtMemsetAsync(memory.data(), 3, 'a', 2, held));
  ASSERT_OK(aclrtMemsetAsync(memory.data(), 3, 'b', 1, held));
  ASSERT_OK(aclrtMemsetAsync(memory.data() + 2, 1, 'n', 1, nullptr));
  ASSERT_OK(aclrtSynchronizeStream(nullptr));
  EXPECT_EQ(memory.Read(), "..n");
  gate.Open();
  ASSERT_OK(aclrtSynchronizeStream(held));
  EXPECT_EQ(memory.Read(), "ban");
}

TEST(Stream, MakesProgressWithoutASync) {
  const Stream stream;
  const Event done;
  const Allocation memory(32 << 20);
  ASSERT_OK(aclrtMemsetAsync(memory.data(), 32 << 20, 'w', 32 << 20, stream));
  ASSERT_OK(aclrtRecordEvent(done, stream));
  while (!done.IsComplete()) std::this_thread::yield();
  EXPECT_EQ(memory.Read().back(), 'w');
}

TEST(Stream, IsDrainedWhenDestroyedAndThenRefused) {
  aclrtStream stream = nullptr;
  EXPECT_FAILS(aclrtCreateStreamWithConfig(&stream, 0, 64), ACL_ERROR_INVALID_PARAM, "flag is 64");
  ASSERT_OK(aclrtCreateStreamWithConfig(&stream, 0, ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC));
  const Allocation memory(32 << 20);
  ASSERT_OK(aclrtMemsetAsync(memory.data(), 32 << 20, 'w', 32 << 20, stream));
  ASSERT_OK(aclrtDestroyStream(stream));
  EXPECT_EQ(memory.Read().back(), 'w');
  EXPECT_FAILS(aclrtSynchronizeStream(stream), ACL_ERROR_RT_INVALID_HANDLE, "was destroyed");
  EXPECT_FAILS(aclrtDestroyStream(stream), ACL_ERROR_RT_INVALID_HANDLE, "was destroyed");
  EXPECT_FAILS(aclrtDestroyStream(nullptr), ACL_ERROR_INVALID_PARAM, "stream is null");
}

TEST(Event, OrdersTwoStreams) {
  const Stream producer;
  const Stream consumer;
  const Allocation memory(2, '.');
  const Event event;
  Gate gate(producer);
  ASSERT_OK(aclrtMemsetAsync(memory.data(), 1, 'p', 1, producer));
  ASSERT_OK(aclrtRecordEvent(event, producer));
  ASSERT_OK(aclrtStreamWaitEvent(consumer, event));
  ASSERT_OK(aclrtMemcpyAsync(memory.data() + 1, 1, memory.data(), 1, ACL_MEMCPY_DEVICE_TO_DEVICE, consumer));
  EXPECT_FALSE(event.IsComplete());
  EXPECT_FALSE(event.AreWaitsOver());
  ASSERT_OK(aclrtRecordEvent(event, nullptr));  // a later record does not move the earlier wait
  EXPECT_TRUE(event.IsComplete());
  EXPECT_EQ(memory.Read(), "..");
  gate.Open();
  ASSERT_OK(aclrtSynchronizeStream(consumer));
  EXPECT_TRUE(event.AreWaitsOver());
  EXPECT_EQ(memory.Read(), "pp");
}

TEST(Event, BlocksNothingUntilRecordedAndIsResetInStreamOrder) {
  const Stream stream;
  const Event event;
  EXPECT_OK(aclrtStreamWaitEvent(stream, event));
  EXPECT_OK(aclrtSynchronizeEvent(event));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_FALSE(event.IsComplete());
  ASSERT_OK(aclrtRecordEvent(event, stream));
  Gate gate(stream);
  ASSERT_OK(aclrtResetEvent(event, stream));
  EXPECT_TRUE(event.IsComplete());
  gate.Open();
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_FALSE(event.IsComplete());
}

TEST(Event, MeasuresTheTimeBetweenRecords) {
  const Stream stream;
  const Event start;
  const Event end;
  float milliseconds = -1;
  EXPECT_FAILS(aclrtEventElapsedTime(&milliseconds, start, end), 107006, "startEvent has not been recorded");
  ASSERT_OK(aclrtRecordEvent(start, stream));
  Gate gate(stream);
  ASSERT_OK(aclrtRecordEvent(end, stream));
  EXPECT_FAILS(aclrtEventElapsedTime(&milliseconds, start, end), 507006, "endEvent is not complete");
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
  gate.Open();
  ASSERT_OK(aclrtSynchronizeEvent(end));
  ASSERT_OK(aclrtEventElapsedTime(&milliseconds, start, end));
  EXPECT_GE(milliseconds, 5);
}

TEST(Event, IsRefusedOnceDestroyed) {
  aclrtEvent event = nullptr;
  ASSERT_OK(aclrtCreateEvent(&event));
  ASSERT_OK(aclrtDestroyEvent(event));
  EXPECT_FAILS(aclrtRecordEvent(event, nullptr), ACL_ERROR_RT_INVALID_HANDLE, "was destroyed");
  EXPECT_FAILS(aclrtSynchronizeEvent(nullptr), ACL_ERROR_INVALID_PARAM, "event is null");
}

TEST(Callback, RunsOnTheSubscribedThreadOnly) {
  const Stream stream;
  std::string calls;
  EXPECT_FAILS(aclrtLaunchCallback(Append, &calls, ACL_CALLBACK_NO_BLOCK, stream), 107000,
               "aclrtSubscribeReport");
  ASSERT_OK(aclrtSubscribeReport(pthread_self(), stream));
  EXPECT_FAILS(aclrtSubscribeReport(1, stream), 107000, "already subscribed");
  EXPECT_FAILS(aclrtLaunchCallback(nullptr, nullptr, ACL_CALLBACK_BLOCK, stream), 100000, "fn is null");
  ASSERT_OK(aclrtLaunchCallback(Append, &calls, ACL_CALLBACK_NO_BLOCK, stream));
  ASSERT_OK(aclrtSynchronizeStream(stream));
  std::thread([] { EXPECT_FAILS(aclrtProcessReport(1), 107019, "no callback was due"); }).join();
  EXPECT_EQ(calls, "");
  ASSERT_OK(aclrtProcessReport(-1));
  EXPECT_EQ(calls, "x");
  EXPECT_FAILS(aclrtUnSubscribeReport(1, stream), 107000, "not subscribed");
  EXPECT_OK(aclrtUnSubscribeReport(pthread_self(), stream));
}

TEST(Callback, WaitingForOnesOwnIsAnErrorAndNoHang) {
  const Stream stream;
  const Stream follower;
  const Event event;
  const Allocation memory(32 << 20);
  std::string calls;
  ASSERT_OK(aclrtSubscribeReport(pthread_self(), stream));
  ASSERT_OK(aclrtMemsetAsync(memory.data(), 32 << 20, 1, 32 << 20, stream));
  for (int index = 0; index < 3; ++index)
    ASSERT_OK(aclrtLaunchCallback(Append, &calls, ACL_CALLBACK_BLOCK, stream));
  ASSERT_OK(aclrtRecordEvent(event, stream));
  ASSERT_OK(aclrtStreamWaitEvent(follower, event));
  EXPECT_FAILS(aclrtSynchronizeStream(follower), 107000, "would never end");
  ASSERT_OK(aclrtProcessReport(-1));
  for (int index = 0; index < 5000; ++index)
    ASSERT_OK(aclrtMemsetAsync(memory.data(), 1, 2, 1, stream));  // past the queue's depth
  ASSERT_OK(aclrtUnSubscribeReport(pthread_self(), stream));
  EXPECT_OK(aclrtSynchronizeDevice());
  EXPECT_EQ(calls, "x");
}

}  // namespace
}  // namespace test

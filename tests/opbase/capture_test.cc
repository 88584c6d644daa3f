// Graph capture.
#include <thread>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_mul.h"
#include "kernel_operator.h"
#include "support/tensor.h"

namespace test {
namespace {

__global__ __aicore__ void Increment(GM_ADDR x) {
  AscendC::GlobalTensor<float> values;
  values.SetGlobalBuffer(reinterpret_cast<float*>(x));
  values.SetValue(0, values.GetValue(0) + 1);
}

class Capture : public testing::Test {
 protected:
  Capture() { Must(aclrtCreateStream(&stream_)); }
  ~Capture() override { EXPECT_OK(aclrtDestroyStream(stream_)); }

  aclError Replay() const {
    Must(aclmdlRIExecuteAsync(graph_, stream_));
    return aclrtSynchronizeStream(stream_);
  }

  aclmdlRICaptureStatus Status() const {
    aclmdlRICaptureStatus status{};
    Must(aclmdlRICaptureGetInfo(stream_, &status, nullptr));
    return status;
  }

  aclrtStream stream_ = nullptr;
  aclmdlRI graph_ = nullptr;
  Tensor x_ = Tensor::Dense(ACL_FLOAT, {2}, {1, 2});
  Tensor y_ = Tensor::Dense(ACL_FLOAT, {2}, {9, 9});
};

TEST_F(Capture, RecordsWithoutRunningAndReadsMemoryAtEachReplay) {
  ASSERT_OK(aclmdlRICaptureBegin(stream_, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
  EXPECT_EQ(Status(), ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE);
  ASSERT_OK(LAUNCH(stream_, InplaceMuls, x_, Scalar(10)));
  ASSERT_OK(FOOTHILL_LAUNCHER("Increment", foothill::abi::Grid(1, nullptr, stream_),
                              Increment)(reinterpret_cast<uint8_t*>(x_.storage->data())));
  ASSERT_OK(aclrtMemsetAsync(y_.storage->data(), 8, 0, 8, stream_));
  ASSERT_OK(
      aclrtMemcpyAsync(y_.storage->data(), 8, x_.storage->data(), 4, ACL_MEMCPY_DEVICE_TO_DEVICE, stream_));
  ASSERT_OK(aclmdlRICaptureEnd(stream_, &graph_));
  x_.descriptors.clear();
  EXPECT_EQ(Status(), ACL_MODEL_RI_CAPTURE_STATUS_NONE);
  ASSERT_OK(aclrtSynchronizeStream(stream_));
  EXPECT_TRUE(Holds(x_, {1, 2}));

  ASSERT_OK(Replay());
  EXPECT_TRUE(Holds(y_, {11, 0}));
  x_.Write({3, 4});
  ASSERT_OK(aclmdlRIExecuteAsync(graph_, stream_));
  ASSERT_OK(aclmdlRIExecuteAsync(graph_, stream_));
  ASSERT_OK(aclmdlRIDestroy(graph_));
  ASSERT_OK(aclrtSynchronizeStream(stream_));
  EXPECT_TRUE(Holds(x_, {311, 400}));
  EXPECT_FAILS(aclmdlRIExecuteAsync(graph_, stream_), ACL_ERROR_RT_INVALID_HANDLE, "was destroyed");
}

TEST_F(Capture, MemoryThatWasFreedSinceIsAFault) {
  void* memory = nullptr;
  ASSERT_OK(aclmdlRICaptureBegin(stream_, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
  ASSERT_OK(aclrtMalloc(&memory, 4, ACL_MEM_MALLOC_HUGE_FIRST));
  aclTensor* tensor = aclCreateTensor(nullptr, 0, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, memory);
  ASSERT_OK(LAUNCH(stream_, InplaceMuls, tensor, Scalar(0)));
  ASSERT_OK(aclDestroyTensor(tensor));
  ASSERT_OK(aclmdlRICaptureEnd(stream_, &graph_));
  ASSERT_OK(Replay());
  ASSERT_OK(aclrtFree(memory));
  EXPECT_FAILS(Replay(), ACL_ERROR_RT_AICORE_EXCEPTION, "has been freed");
  EXPECT_OK(aclmdlRIDestroy(graph_));
}

TEST_F(Capture, AnotherStreamJoinsByAnEvent) {
  aclrtEvent event = nullptr;
  ASSERT_OK(aclrtCreateEvent(&event));
  ASSERT_OK(aclmdlRICaptureBegin(stream_, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
  ASSERT_OK(LAUNCH(stream_, InplaceMuls, x_, Scalar(10)));
  ASSERT_OK(aclrtRecordEvent(event, stream_));
  ASSERT_OK(aclrtStreamWaitEvent(nullptr, event));
  ASSERT_OK(LAUNCH(nullptr, InplaceAdd, y_, x_, Scalar(1)));
  ASSERT_OK(aclrtRecordEvent(event, nullptr));
  ASSERT_OK(aclrtStreamWaitEvent(stream_, event));
  ASSERT_OK(aclmdlRICaptureEnd(stream_, &graph_));
  ASSERT_OK(aclrtSynchronizeDevice());
  EXPECT_TRUE(Holds(y_, {9, 9}));
  ASSERT_OK(Replay());
  EXPECT_TRUE(Holds(y_, {19, 29}));
  EXPECT_OK(aclmdlRIDestroy(graph_));
  EXPECT_OK(aclrtDestroyEvent(event));
}

TEST_F(Capture, AnIllegalCallVoidsIt) {
  const auto copy = [&] { return aclrtMemset(y_.storage->data(), 8, 0, 8); };
  const std::pair<const char*, std::function<aclError()>> calls[] = {
      {"aclrtSynchronizeStream", [&] { return aclrtSynchronizeStream(stream_); }},
      {"aclrtSynchronizeDevice", aclrtSynchronizeDevice},
      {"aclrtDestroyStream", [&] { return aclrtDestroyStream(stream_); }},
      {"aclrtMemset", copy}};
  for (const auto& [name, call] : calls) {
    ASSERT_OK(aclmdlRICaptureBegin(stream_, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
    std::thread([&] { EXPECT_OK(copy()); }).join();
    // The statuses that devices have given for a blocking copy, and for a sync.
    EXPECT_FAILS(call(), name == std::string("aclrtMemset") ? 107030 : 107027, "illegal");
    EXPECT_EQ(Status(), ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED);
    EXPECT_FAILS(aclmdlRICaptureEnd(stream_, &graph_), ACL_ERROR_RT_STREAM_CAPTURED, name);
  }
  EXPECT_FAILS(aclmdlRICaptureEnd(stream_, &graph_), ACL_ERROR_RT_PARAM_INVALID, "was not called");
  ASSERT_OK(aclmdlRICaptureBegin(stream_, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
  EXPECT_FAILS(aclmdlRICaptureBegin(stream_, ACL_MODEL_RI_CAPTURE_MODE_RELAXED), ACL_ERROR_RT_STREAM_CAPTURED,
               "already");
  EXPECT_OK(copy());
  ASSERT_OK(aclmdlRICaptureEnd(stream_, &graph_));
  EXPECT_OK(aclmdlRIDestroy(graph_));
}

}  // namespace
}  // namespace test

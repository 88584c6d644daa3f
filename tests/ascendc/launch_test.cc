// Launches, and blocks that work together.
#include <thread>

#include "aclnnop/aclnn_mul.h"
#include "ascendc/harness.h"
#include "support/streams.h"
#include "tikicpulib.h"

namespace test {
namespace {

__global__ __aicore__ void AddToEach(GM_ADDR x, float amount, int32_t times = 1) {
  GlobalTensor<float> mine;
  mine.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(ParamOffset<float>(x, 1)));
  while (times-- > 0) mine(0) += amount;  // each block has its own `times`
}

TEST(Launch, RunsInOrderWithOperatorsAndKeepsItsArguments) {
  const Stream stream;
  const Tensor x = Tensor::Dense(ACL_FLOAT, {3}, {1, 2, 3});
  auto* data = reinterpret_cast<uint8_t*>(x.storage->data());
  const foothill::abi::Grid grid(3, nullptr, stream);
  Gate gate(stream);
  int amount = 1;
  FOOTHILL_LAUNCHER("first", grid, AddToEach)(data, amount, 2);
  amount = 5;
  ASSERT_OK(LAUNCH(stream, InplaceMuls, x, Scalar(10)));
  FOOTHILL_LAUNCHER("second", grid, AddToEach)(data, amount);
  EXPECT_TRUE(Holds(x, {1, 2, 3}));
  gate.Open();
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_TRUE(Holds(x, {35, 45, 55}));
}

TEST(Launch, MemoryMayBeFreedAfterItButNotBefore) {
  const Stream stream;
  const foothill::abi::Grid grid(1, nullptr, stream);
  Gate gate(stream);
  uint8_t* data = nullptr;
  {
    const Allocation memory(4);
    data = reinterpret_cast<uint8_t*>(memory.data());
    FOOTHILL_LAUNCHER("in_time", grid, AddToEach)(data, 1);
  }
  gate.Open();
  EXPECT_OK(aclrtSynchronizeStream(stream));
  FOOTHILL_LAUNCHER("late", grid, AddToEach)(data, 1);
  EXPECT_FAILS(aclrtSynchronizeStream(stream), 507035, "has been freed");
}

TEST(Launch, HostMemoryServesAsAnArgument) {
  float host = 1;
  FOOTHILL_LAUNCHER("on_host", 1, AddToEach)(reinterpret_cast<uint8_t*>(&host), 2);
  ASSERT_OK(aclrtSynchronizeStream(nullptr));
  EXPECT_EQ(host, 3);
}

TEST(Launch, EachOfTheMostBlocksKnowsItsPlace) {
  const Tensor seen = Tensor::Dense(ACL_INT32, {65535});
  ASSERT_OK(RunKernel(65535, [&] {
    const bool agrees = block_idx == get_block_idx() && block_num == 65535 &&
                        get_block_num() == GetBlockNum() && GetSysWorkSpacePtr() == nullptr;
    SetSysWorkspace(GlobalOf<uint8_t>(seen).GetPhyAddr());
    if ASCEND_IS_AIV {
      GlobalOf<int32_t>(seen).SetValue(
          GetBlockIdx(), agrees ? GetUserWorkspace(GetSysWorkSpacePtr()) - GetSysWorkSpacePtr() : 0);
    }
  }));
  EXPECT_TRUE(Holds(seen, Values(65535, 16 << 20)));
  EXPECT_FAILS(RunKernel(0, [] {}), 507035, "blockDim is 0");
  EXPECT_FAILS(RunKernel(65536, [] {}), 507035, "blockDim is 65536");
}

// In each round a block takes its neighbour's value, which is right only if every barrier holds.
void PassAround(int64_t blocks, int64_t idle_blocks) {
  int next = 0;
  const Tensor ring = Tensor::Dense(ACL_INT32, {blocks}).Fill([&] { return next++; });
  ASSERT_OK(RunKernel(blocks + idle_blocks, [&] {
    if (GetBlockIdx() >= blocks) return;
    const GlobalTensor<int32_t> values = GlobalOf<int32_t>(ring);
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 32);
    const auto barrier = [&] {
      idle_blocks == 0 ? SyncAll() : SyncAll(values, buffer.Get<int32_t>(), static_cast<int32_t>(blocks));
    };
    for (int round = 0; round < 3; ++round) {
      buffer.Get<int32_t>()(0) = values.GetValue((GetBlockIdx() + 1) % blocks);
      barrier();
      values.SetValue(GetBlockIdx(), buffer.Get<int32_t>()(0));
      barrier();
    }
  }));
  EXPECT_TRUE(
      EachElement(ring, [&](size_t index, Value value) { return value == Value((index + 3) % blocks); }));
}

TEST(SyncAll, HoldsMoreBlocksThanThreadsOnSeveralStreams) {
  std::thread other([] {
    Must(aclrtSetDevice(1));
    PassAround(200, 0);
  });
  PassAround(48, 0);
  PassAround(5, 4);
  other.join();
}

TEST(Polling, MakesProgressInTheWorstOrder) {
  const Tensor turn = Tensor::Dense(ACL_INT32, {1}, {19});
  ASSERT_OK(RunKernel(20, [&] {
    while (GlobalOf<int32_t>(turn).GetValue(0) != GetBlockIdx()) {
    }
    GlobalOf<int32_t>(turn).SetValue(0, GetBlockIdx() - 1);
  }));
  EXPECT_TRUE(Holds(turn, {-1}));
}

TEST(Printf, TakesHalfValues) {
  testing::internal::CaptureStdout();
  EXPECT_OK(RunKernel(3, [] {
    if (GetBlockIdx() == 2) AscendC::printf("%ld %d %.1f %.1f\n", block_idx, 7, half(1.5), bfloat16_t(2));
  }));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "2 7 1.5 2.0\n");
}

__global__ __aicore__ void WriteKey(GM_ADDR out) { *out = TILING_KEY_IS(7) ? 1 : TILING_KEY_IS(0) ? 2 : 3; }

TEST(Launch, TheCpuModeHasATilingKey) {
  uint8_t result = 0;
  ICPU_SET_TILING_KEY(7);
  ICPU_RUN_KF(WriteKey, 1, &result);
  EXPECT_EQ(result, 1);
  ICPU_SET_TILING_KEY(0);
  ICPU_RUN_KF(WriteKey, 1, &result);
  EXPECT_EQ(result, 2);
}

}  // namespace
}  // namespace test

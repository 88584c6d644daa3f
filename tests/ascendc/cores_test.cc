// Mixed kernels, and flags between cores.
#include <mutex>
#include <set>
#include <tuple>

#include "ascendc/harness.h"
#include "lib/matmul_intf.h"

namespace test {
namespace {

// Whether it is a cube core, and its index, the blocks, its place in its block, and the cores of its kind
// there.
using Identity = std::tuple<bool, int64_t, int64_t, int64_t, int64_t>;
using Identities = std::multiset<Identity>;

Identities CoresOf(const std::function<void(const std::function<void()>&)>& kernel) {
  std::mutex mutex;
  Identities cores;
  EXPECT_OK(RunKernel(2, [&] {
    kernel([&] {
      const Identity own = {g_coreType == AIC, GetBlockIdx(), GetBlockNum(), GetSubBlockIdx(),
                            GetTaskRation()};
      if ASCEND_IS_AIC {
        EXPECT_TRUE(std::get<0>(own));
      }
      const std::lock_guard lock(mutex);
      cores.insert(own);
    });
  }));
  return cores;
}

TEST(Cores, FollowTheKernelsType) {
  const auto of_type = [](KernelMetaType type) {
    return CoresOf([=](const auto& enter) {
      KERNEL_TASK_TYPE_DEFAULT(type);
      enter();
    });
  };
  const auto both = [](Identities some, const Identities& more) {
    some.insert(more.begin(), more.end());
    return some;
  };
  const Identities cubes = {{true, 0, 2, 0, 1}, {true, 1, 2, 0, 1}};
  const Identities singles = {{false, 0, 2, 0, 1}, {false, 1, 2, 0, 1}};
  const Identities pairs = {
      {false, 0, 2, 0, 2}, {false, 1, 2, 1, 2}, {false, 2, 2, 0, 2}, {false, 3, 2, 1, 2}};
  EXPECT_EQ(of_type(KERNEL_TYPE_AIV_ONLY), singles);
  EXPECT_EQ(of_type(KERNEL_TYPE_AIC_ONLY), cubes);
  EXPECT_EQ(of_type(KERNEL_TYPE_MIX_AIC_1_1), both(singles, cubes));
  EXPECT_EQ(of_type(KERNEL_TYPE_MIX_AIC_1_2), both(pairs, cubes));
  for (const KernelMetaType type : {KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_MIX_AIC_1_2}) {
    EXPECT_EQ(CoresOf([=](const auto& enter) {
                KERNEL_TASK_TYPE_DEFAULT(type);
                REGIST_MATMUL_OBJ(nullptr, nullptr);
                enter();
              }),
              pairs);
  }
}

// The vector cores each hand a value to their cube core, which hands back the two swapped, through its L1
// Buffer.
TEST(Cores, ACubeAndItsVectorsTakeTurns) {
  constexpr int kBlocks = 3;
  const Tensor up = Tensor::Dense(ACL_INT32, {2 * kBlocks, 8});
  const Tensor down = Tensor::Dense(ACL_INT32, {2 * kBlocks, 8});
  ASSERT_OK(RunKernel(kBlocks, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    TPipe pipe;
    TBuf<TPosition::A1> l1;
    TBuf<> ub;
    pipe.InitBuffer(l1, 300000);
    pipe.InitBuffer(ub, 32);
    const int64_t own = GetBlockIdx();
    Duplicate(ub.Get<int32_t>(), own + 1, 8);
    for (int turn = 0; turn < 21; ++turn) {
      PipeBarrier<PIPE_ALL>();
      DataCopy(GlobalOf<int32_t>(up)[8 * own], ub.Get<int32_t>(), 8);  // a cube core leaves this out
      if ASCEND_IS_AIV {
        CrossCoreSetFlag<2, PIPE_MTE3>(1);
        CrossCoreWaitFlag(2);
        DataCopy(ub.Get<int32_t>(), GlobalOf<int32_t>(down)[8 * own], 8);
        PipeBarrier<PIPE_ALL>();
        Adds(ub.Get<int32_t>(), ub.Get<int32_t>(), 10, 8);
      } else {
        const LocalTensor<int32_t> pair = l1.Get<int32_t>()[70000];
        CrossCoreWaitFlag(1);
        DataCopy(pair, GlobalOf<int32_t>(up)[16 * own], 16);
        PipeBarrier<PIPE_ALL>();
        DataCopy(GlobalOf<int32_t>(down)[16 * own], pair[8], 8);
        DataCopy(GlobalOf<int32_t>(down)[16 * own + 8], pair, 8);
        CrossCoreSetFlag<2, PIPE_MTE3>(2);
      }
    }
  }));
  EXPECT_TRUE(
      EachElement(down, [](size_t at, Value value) { return value == Value((at / 8 ^ 1) + 1 + 200); }));
}

// Each core adds up what its partners wrote before the flag or barrier.
TEST(Cores, EachModeJoinsItsOwnCores) {
  const auto sums_after = [](const std::function<void()>& join, int64_t (*first)(int64_t), int64_t count) {
    const Tensor marks = Tensor::Dense(ACL_INT32, {9, 16});
    const Tensor sums = Tensor::Dense(ACL_INT32, {9});
    EXPECT_OK(RunKernel(3, [&] {
      KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
      const int64_t own = GetBlockIdx() + (g_coreType == AIC ? 6 : 0);
      GlobalOf<int32_t>(marks).SetValue(16 * own, 1 << own);
      join();
      int32_t sum = 0;
      for (int64_t other = first(own); other < first(own) + count && other < 9 && (own < 6 || count == 9);
           ++other)
        sum += GlobalOf<int32_t>(marks).GetValue(16 * other);
      GlobalOf<int32_t>(sums).SetValue(own, sum);
    }));
    return sums.Read();
  };
  const auto from_start = [](int64_t /*own*/) { return int64_t{0}; };
  const Values of_vectors = {63, 63, 63, 63, 63, 63, 0, 0, 0};
  EXPECT_EQ(sums_after([] { SyncAll(); }, from_start, 6), of_vectors);
  EXPECT_EQ(sums_after([] { SyncAll<false>(); }, from_start, 9), Values(9, 511));
  EXPECT_EQ(sums_after(
                [] {
                  CrossCoreSetFlag<0, PIPE_MTE3>(10);
                  CrossCoreWaitFlag(10);
                },
                from_start, 6),
            of_vectors);
  EXPECT_EQ(sums_after(
                [] {
                  if ASCEND_IS_AIC
                    return;
                  CrossCoreSetFlag<1, PIPE_MTE3>(0);
                  CrossCoreWaitFlag(0);
                },
                [](int64_t own) { return own / 2 * 2; }, 2),
            (Values{3, 3, 12, 12, 48, 48, 0, 0, 0}));
}

TEST(Cores, EventsChainBlocksBackwards) {
  const Tensor sums = Tensor::Dense(ACL_INT32, {5});
  ASSERT_OK(RunKernel(5, [&] {
    const auto own = static_cast<int32_t>(GetBlockIdx());
    const GlobalTensor<int32_t> global = GlobalOf<int32_t>(sums);
    global.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    if (own < 4) IBWait({}, {}, own + 1, 3);
    global.SetValue(own, own + (own < 4 ? global.GetValue(own + 1) : 0));
    IBSet({}, {}, own, 3);
  }));
  EXPECT_TRUE(Holds(sums, {10, 10, 9, 7, 4}));
}

void ExpectFault(KernelMetaType type, int line, const std::function<void()>& body, const std::string& cause) {
  EXPECT_EQ(RunKernel(2,
                      [&] {
                        KERNEL_TASK_TYPE_DEFAULT(type);
                        body();
                      }),
            kFault)
      << cause;
  const std::string text = aclGetRecentErrMsg();
  for (const std::string& part :
       {cause, std::string("test_kernel"), "cores_test.cc:" + std::to_string(line) + " "})
    EXPECT_NE(text.find(part), std::string::npos) << part << " is not in: " << text;
}

// clang-format off
// Each FAULTS stays on one line, which is the line of the fault.
#define FAULTS(type, statement, cause) ExpectFault(KERNEL_TYPE_##type, __LINE__, [] { statement; asm volatile(""); }, cause)

TEST(Cores, MistakesNameTheKernelAndTheLine) {
  FAULTS(MIX_AIC_1_2, if ASCEND_IS_AIC CrossCoreWaitFlag(4), "it waits for cross-core flag 4");
  FAULTS(MIX_AIC_1_2, if ASCEND_IS_AIC (CrossCoreSetFlag<2, PIPE_FIX>(4)), "cube core 0 sets cross-core flag 4, but no");
  FAULTS(MIX_AIC_1_2, if (GetSubBlockIdx() == 1) (CrossCoreSetFlag<2, PIPE_MTE3>(4)), "block 1 sets cross-core flag 4, but no");
  FAULTS(MIX_AIC_1_2, (CrossCoreSetFlag<0, PIPE_MTE3>(11)), "must be from 0 to 10");
  FAULTS(MIX_AIC_1_2, KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY), "already declared other cores");
  FAULTS(AIV_ONLY, (CrossCoreSetFlag<2, PIPE_MTE3>(0)), "KERNEL_TYPE_MIX_AIC_1_2");
  FAULTS(AIV_ONLY, GetSubBlockIdx(); KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2), "start the entry with");
  FAULTS(AIV_ONLY, IBWait({}, {}, 1, 0), "it waits for event 0 of block 1");
  FAULTS(AIV_ONLY, IBSet({}, {}, 2, 0), "there are 2 vector cores");
  FAULTS(AIC_ONLY, TPipe pipe; TBuf<TPosition::B1> buffer; pipe.InitBuffer(buffer, 524289), "the L1 Buffer overflows");
}
// clang-format on

#undef FAULTS

}  // namespace
}  // namespace test

// Runs with FOOTHILL_KERNEL_TIMEOUT=2 for the tests of Timeout.
#include <stdexcept>

#include "ascendc/harness.h"
#include "support/streams.h"

namespace test {
namespace {

// What most faulty kernels start from.
struct Fixture {
  explicit Fixture(const Allocation& memory) {
    pipe.InitBuffer(queue, 1, 256);
    pipe.InitBuffer(buffer, 256);
    x = buffer.Get<float>();
    global.SetGlobalBuffer(reinterpret_cast<float*>(memory.data()));
  }

  TPipe pipe;
  TQue<QuePosition::VECIN, 1> queue;
  TBuf<> buffer;
  LocalTensor<float> x;
  GlobalTensor<float> global;
};

// Block 2 of 4 runs `body`. The report must have the kernel, the block, the line and each part of `parts`.
void ExpectFault(int line, const std::function<void(Fixture&)>& body, const std::vector<std::string>& parts) {
  const Allocation memory(256, 1);
  const aclError status = RunKernel(4, [&] {
    Fixture fixture(memory);
    if (GetBlockIdx() == 2) body(fixture);
  });
  const std::string text = aclGetRecentErrMsg();
  EXPECT_EQ(status, ACL_ERROR_RT_VECTOR_CORE_EXCEPTION) << "line " << line;
  std::vector<std::string> wanted = parts;
  wanted.insert(wanted.end(), {"test_kernel", "block 2 of 4", "fault_test.cc:" + std::to_string(line) + " "});
  for (const std::string& part : wanted)
    EXPECT_NE(text.find(part), std::string::npos) << part << " is not in: " << text;
  EXPECT_EQ(memory.Read(), std::string(256, 1));
  EXPECT_OK(RunKernel(4, [] {}));
}

// clang-format off
// Each FAULTS stays on one line, which is the line of the fault.
#define FAULTS(statement, ...) ExpectFault(__LINE__, [&]([[maybe_unused]] Fixture& f) { statement; asm volatile(""); }, {__VA_ARGS__})

TEST(Fault, OfLocalOperands) {
  FAULTS(f.pipe.InitBuffer(f.buffer, 192 * 1024), "InitBuffer", "Unified Buffer overflows", "512 of the 196608");
  FAULTS(Add(f.x, f.x[1], f.x, 8), "Add", "src0 is misaligned", "byte 260");
  FAULTS(Adds(f.x, f.x, 1, 129), "Adds", "dst is out of range", "its buffer ends at 512");
  FAULTS(Abs(f.x, f.x[1 << 20], 8), "Abs", "src is out of range");
  FAULTS(Exp(f.x, f.x, 64, 255, {1, 1, 0, 255}), "Exp", "src is out of range");
  FAULTS(Duplicate(f.x, 0, -1), "Duplicate", "the count is -1");
  FAULTS(Relu(f.x, f.x, 129, 1, {}), "Relu", "mask is 129");
  FAULTS(Sqrt(LocalTensor<float>(), f.x, 8), "Sqrt", "dst has no memory");
  FAULTS(f.x.SetValue(128, 1), "SetValue", "out of range");
  FAULTS(f.x(128) = 1, "operator()", "out of range");
  FAULTS(AlignUp(uint64_t{5} << 30, 32), "fits in 32 bits");
  FAULTS(f.x.GetValue(-100), "GetValue", "out of range");
  FAULTS(ReduceMax(f.x[1], f.x, f.x, 8, true), "ReduceMax", "misaligned");
  FAULTS(f.buffer.Get<float>(65), "Get", "out of range of a TBuf of 256");
  FAULTS(TBuf<>().Get<float>(), "Get", "InitBuffer was not called");
  const auto gather = [](Fixture& f) { return f.x.SetValue(0, 1), f.x.ReinterpretCast<uint32_t>(); };
  FAULTS(Gather(f.x, f.x, gather(f), 0, 1), "Gather", "offset 0", "out of range");
}

TEST(Fault, OfGlobalOperands) {
  FAULTS(DataCopy(f.global[16], f.x, 64), "DataCopy", "dst does not fit", "bytes 64 to 320");
  FAULTS(DataCopy(f.x, f.global[1 << 28], 8), "DataCopy", "src does not fit");
  FAULTS(DataCopyPad(f.global, f.x, DataCopyParams(2, 4, 0, 999)), "DataCopyPad", "does not fit");
  FAULTS(DataCopy(f.x, f.global, {4096, 1, 0, 0}), "blockCount is 4096");
  FAULTS(DataCopy(f.x, GlobalTensor<float>(), 8), "SetGlobalBuffer was not called");
  FAULTS(f.global.SetValue(-1, 0), "SetValue", "does not fit");
  FAULTS(InitOutput(f.global, 100), "InitOutput", "does not fit");
  float host[8] = {};
  GlobalTensor<float> elsewhere;
  elsewhere.SetGlobalBuffer(host);
  FAULTS(DataCopy(elsewhere, f.x, 8), "outside every device allocation");
}

TEST(Fault, OfQueuesAndFlags) {
  const auto taken = [](Fixture& f) { return f.queue.AllocTensor<float>(); };
  const auto freed = [&](Fixture& f) {
    const LocalTensor<float> tensor = taken(f);
    f.queue.FreeTensor(tensor);
    return tensor;
  };
  TQue<QuePosition::VECIN, 1> unset;
  FAULTS((taken(f), f.queue.AllocTensor<float>()), "AllocTensor", "a FreeTensor is missing");
  FAULTS(f.queue.DeQue<float>(), "DeQue", "the queue is empty");
  FAULTS(f.queue.EnQue(f.x), "EnQue", "does not belong to this queue");
  FAULTS(f.queue.FreeTensor(freed(f)), "FreeTensor", "already been freed");
  const auto queued = [&](Fixture& f) { const auto tensor = taken(f); f.queue.EnQue(tensor); f.queue.FreeTensor(tensor); };
  FAULTS((queued(f), f.queue.DeQue<float>()), "freed while it was in the queue");
  FAULTS(unset.AllocTensor<float>(), "InitBuffer was not called");
  FAULTS(WaitFlag<HardEvent::MTE2_V>(1), "WaitFlag", "deadlock", "MTE2_V with id 1");
  FAULTS(SetFlag<HardEvent::V_S>(8), "SetFlag", "the event id is 8");
}

TEST(Fault, OfAssertionsAndBarriers) {
  FAULTS(ASSERT(GetBlockIdx() < 2), "ASSERT", "GetBlockIdx() < 2 is false");
  FAULTS(ASSERT(false, "size %d", 5), "is false: size 5");
  FAULTS(SyncAll(), "SyncAll", "deadlock", "waits for 4 blocks, but block 0 has ended");
  EXPECT_FAILS(RunKernel(2000, [] { SyncAll(); }), 507035, "block 1024 cannot start");
  EXPECT_FAILS(RunKernel(1, [] { throw std::runtime_error("oops"); }), 507035, "exception: oops");
}

TEST(Fault, IsThatOfTheLowestBlock) {
  for (int round = 0; round < 5; ++round) {
    EXPECT_FAILS(RunKernel(40, [] { ASSERT(GetBlockIdx() < 11); }), 507035, "block 11 of 40");
  }
}

volatile int zero = 0;

[[gnu::noinline]] int Recurse(int depth) {
  volatile int frame[64] = {depth};
  return zero == 0 ? Recurse(depth + 1) + frame[zero] : 0;
}

TEST(Trap, OfTheProcessorIsAFaultToo) {
#if defined(__x86_64__)  // Arm does not trap
  FAULTS(f.x.ReinterpretCast<int64_t>()(0) = GetBlockIdx() / zero, "division by zero");
#endif
  FAULTS(*reinterpret_cast<volatile int*>(zero + intptr_t{64}) = 1, "invalid memory access at 0x40");
  FAULTS(std::abort(), "it called abort");
  for (int round = 0; round < 2; ++round)
    EXPECT_FAILS(RunKernel(3, [] { Recurse(0); }), 507035, "stack of 1 MiB overflowed");
}

TEST(Trap, OutsideAKernelStillEndsTheProgram) {
  ASSERT_OK(RunKernel(1, [] {}));
  EXPECT_EXIT(*reinterpret_cast<volatile int*>(zero + intptr_t{64}) = 1, testing::KilledBySignal(SIGSEGV),
              "");
  EXPECT_EXIT(GetBlockIdx(), testing::ExitedWithCode(1), "GetBlockIdx was called outside a kernel");
}

TEST(Stall, OfAPollingBlockIsADeadlock) {
  FAULTS(while (f.global.GetValue(0) != 0){}, "GetValue", "deadlock: it has polled global memory");
}

TEST(Stall, ABlockThatOnlyReadsForLongIsNone) {
  const Allocation table(1024);
  EXPECT_OK(RunKernel(1, [&] {
    Fixture f(table);
    float sum = 0;
    for (const time_t start = time(nullptr); time(nullptr) - start < 7;) {
      for (int index = 0; index < 100000; ++index) sum += f.global.GetValue(index % 256);
    }
    f.global.SetValue(0, sum);
  }));
}

TEST(Timeout, EndsLoopsWithAndWithoutInstructions) {
  FAULTS(while (zero == 0){}, "still running after 2 s", "FOOTHILL_KERNEL_TIMEOUT");
  FAULTS(while (true) Abs(f.x, f.x, 64), "still running after 2 s");
}

// clang-format on

}  // namespace
}  // namespace test

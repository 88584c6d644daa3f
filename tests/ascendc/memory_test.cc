// Copies, buffers and queues.
#include "ascendc/harness.h"

namespace test {
namespace {

constexpr int64_t kCount = 3000;

Tensor Counting() {
  int next = 0;
  return Tensor::Dense(ACL_INT16, {kCount}).Fill([&] { return next++; });
}

// Copies in with random parameters, moves the rows within local memory, and copies them out again.
TEST(DataCopy, GapsAreBlocks) {
  const Tensor in = Counting();
  const Tensor out = Counting();
  Values expected = out.Read();
  ForSeeds([&](Random& random) {
    const auto small = [&](int64_t least) { return static_cast<uint16_t>(random.Between(least, 4)); };
    const uint16_t rows = small(1);
    const uint16_t blocks = small(1);
    const uint16_t gaps[] = {small(0), small(0), small(0), small(0)};
    Buffer first(ACL_INT16, random);
    Buffer second(ACL_INT16, random);
    DataCopy(first.As<int16_t>(), GlobalOf<int16_t>(in)[3], {rows, blocks, gaps[0], gaps[1]});
    DataCopy(second.As<int16_t>(), first.As<int16_t>(), {rows, blocks, gaps[1], gaps[2]});
    DataCopy(GlobalOf<int16_t>(out)[5], second.As<int16_t>(), {rows, blocks, gaps[2], gaps[3]});
    for (int64_t at = 0; at < rows * blocks * 16; ++at) {
      const auto place = [&](int side) { return at + at / (blocks * 16) * gaps[side] * 16; };
      first.Expect(place(1), place(0) + 3);
      second.Expect(place(2), place(0) + 3);
      expected[place(3) + 5] = place(0) + 3;
    }
    EXPECT_TRUE(first.IsAsExpected());
    EXPECT_TRUE(second.IsAsExpected());
  });
  EXPECT_TRUE(Holds(out, expected));
}

TEST(DataCopy, DropsAPartialBlockExceptOfInt4) {
  const Tensor in = Counting();
  const Tensor out = Tensor::Dense(ACL_INT16, {40});
  ForSeeds(
      [&](Random& random) {
        Buffer local(ACL_INT16, random);
        DataCopy(local.As<int16_t>(), GlobalOf<int16_t>(in), 47);
        DataCopy(local.As<int16_t>()[64], local.As<int16_t>(), 31);
        DataCopy(local.As<int4b_t>()[512], GlobalOf<int4b_t>(in)[4], 32);
        DataCopy(GlobalOf<int16_t>(out), local.As<int16_t>()[16], 17);
        for (int index = 0; index < 32; ++index) local.Expect(index, index);
        for (int index = 0; index < 16; ++index) local.Expect(64 + index, index);
        for (int index = 0; index < 16; ++index) local.Expect(128 + index, index + 1);
        EXPECT_TRUE(local.IsAsExpected());
      },
      1);
  EXPECT_TRUE(EachElement(
      out, [](size_t index, Value value) { return value == Value(index < 16 ? index + 16 : 0); }));
}

TEST(DataCopyPad, LengthsAreBytesAndLocalRowsWholeBlocks) {
  const Tensor in = Counting();
  const Tensor out = Counting();
  Values expected = out.Read();
  ForSeeds([&](Random& random) {
    const auto between = [&](int64_t low, int64_t high) {
      return static_cast<uint8_t>(random.Between(low, high));
    };
    const uint8_t rows = between(1, 4);
    const uint8_t length = between(1, 40);
    const uint8_t global_gap = between(0, 9);
    const uint8_t local_gap = between(0, 2);
    const uint8_t left = between(0, 16);
    const uint8_t right = between(0, 16);
    const auto bytes = [](int elements) { return static_cast<uint16_t>(2 * elements); };
    Buffer local(ACL_INT16, random);
    const LocalTensor<int16_t> tensor = local.As<int16_t>();
    if (random.OneIn(2)) {
      DataCopyPad(tensor, GlobalOf<int16_t>(in), {rows, bytes(length), bytes(global_gap), local_gap, 0},
                  {true, left, right, -1});
      DataCopyPad(GlobalOf<int16_t>(out)[1], tensor,
                  DataCopyExtParams(rows, bytes(length), local_gap, bytes(global_gap), 0));
    } else {
      DataCopyPad(tensor, GlobalOf<int16_t>(in), {rows, bytes(length), bytes(global_gap), local_gap},
                  {true, left, right, 0xFFFF});
      DataCopyPad(GlobalOf<int16_t>(out)[1], tensor,
                  DataCopyParams(rows, bytes(length), local_gap, bytes(global_gap)));
    }
    const int padded = static_cast<int>(AlignUp(left + length + right, 16));
    for (int at = 0; at < rows * padded; ++at) {
      const int col = at % padded - left;
      const int first = at / padded * (length + global_gap);
      const int filler = left + right > 0 ? -1 : first;
      local.Expect(at + at / padded * local_gap * 16, col < 0 || col >= length ? filler : first + col);
    }
    for (int at = 0; at < rows * length; ++at) {
      expected[1 + at + at / length * global_gap] =
          local.At(at / length * (AlignUp(length, 16) + local_gap * 16) + at % length);
    }
    EXPECT_TRUE(local.IsAsExpected());
  });
  EXPECT_TRUE(Holds(out, expected));
}

TEST(DataCopyPad, FillsWithTheFirstElementOfTheRowUnlessAPaddingIsAskedFor) {
  const Tensor in = Counting();
  const auto tail = [&](const DataCopyPadExtParams<int16_t>& padding) {
    std::vector<int> ends;
    ForSeeds(
        [&](Random& random) {
          const LocalTensor<int16_t> tensor = Buffer(ACL_INT16, random).As<int16_t>();
          DataCopyPad(tensor, GlobalOf<int16_t>(in)[5], DataCopyExtParams(2, 6, 0, 0, 0), padding);
          ends = {tensor.GetValue(3), tensor.GetValue(15), tensor.GetValue(31)};
        },
        1);
    return ends;
  };
  EXPECT_EQ(tail({true, 0, 0, -1}), std::vector({5, 5, 8}));
  EXPECT_EQ(tail({}), std::vector({5, 5, 8}));
  EXPECT_EQ(tail({true, 0, 1, -1}), std::vector({-1, -1, -1}));
}

TEST(Overflow, SaturatesInThatMode) {
  const auto results = [](aclrtFloatOverflowMode mode) {
    EXPECT_OK(aclrtSetDeviceSatMode(mode));
    aclrtFloatOverflowMode in_use{};
    EXPECT_OK(aclrtGetDeviceSatMode(&in_use));
    EXPECT_EQ(in_use, mode);
    std::vector<float> values;
    ForSeeds(
        [&](Random& random) {
          const LocalTensor<half> x = Buffer(ACL_FLOAT16, random).As<half>();
          const LocalTensor<float> y = Buffer(ACL_FLOAT, random).As<float>();
          Duplicate(x, half(12), 32);
          Exp(x, x, 16);
          values.push_back(x.GetValue(15));
          Muls(x[16], x[16], half(-6e4), 16, 1, {2, 2, 8, 8});
          values.push_back(x.GetValue(16));
          Duplicate(y, HUGE_VALF, 8);
          values.push_back(y.GetValue(0));
          Cast(x, y, RoundMode::CAST_NONE, 8);
          values.push_back(x.GetValue(0));
          Sub(y, y, y, 8);
          values.push_back(std::isnan(y.GetValue(0)) ? -1 : y.GetValue(0));
        },
        1);
    return values;
  };
  EXPECT_EQ(results(ACL_RT_OVERFLOW_MODE_SATURATION),
            std::vector<float>({65504, -65504, HUGE_VALF, 65504, 0}));
  EXPECT_EQ(results(ACL_RT_OVERFLOW_MODE_INFNAN),
            std::vector<float>({HUGE_VALF, -HUGE_VALF, HUGE_VALF, HUGE_VALF, -1}));
}

TEST(GlobalTensor, ElementsAndFills) {
  const Tensor x = Tensor::Dense(ACL_FLOAT16, {9});
  ASSERT_OK(RunKernel(1, [&] {
    GlobalTensor<half> global;
    global.SetGlobalBuffer(GlobalOf<half>(x).GetPhyAddr(1), 8);
    EXPECT_EQ(global[3].GetSize(), 5U);
    InitGlobalMemory(global, 7, 2);
    InitOutput(global[2], 3);
    global.SetValue(0, global.GetValue(1) + 1);
    global(6) = 5;
    DataCacheCleanAndInvalid<half, CacheLine::SINGLE_CACHE_LINE>(global);
  }));
  EXPECT_TRUE(Holds(x, {0, 3, 2, 0, 0, 0, 2, 5, 0}));
}

template <class T>
void CheckAtomics() {
  const Tensor totals = Tensor::Dense(kDType<T>, {4, 32}).Fill([] { return 3; });
  ASSERT_OK(RunKernel(60, [&] {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 256);
    const LocalTensor<T> local = buffer.Get<T>();
    for (int index = 0; index < 32; ++index) local.SetValue(index, GetBlockIdx() % 5 - 1);
    SetAtomicAdd<T>();
    DataCopy(GlobalOf<T>(totals), local, 32);
    SetAtomicMin<T>();
    DataCopyPad(GlobalOf<T>(totals)[32], local, DataCopyParams(1, 32 * sizeof(T), 0, 0));
    SetAtomicMax<T>();
    DataCopy(GlobalOf<T>(totals)[64], local, 32);
    SetAtomicNone();
    if (GetBlockIdx() == 7) DataCopy(GlobalOf<T>(totals)[96], local, 32);
    SetAtomicAdd<T>();  // the next block on this core starts without it
  }));
  const Real expected[] = {63, -1, 3, 1};
  EXPECT_TRUE(EachElement(totals, [&](size_t index, Value value) { return value == expected[index / 32]; }));
}

TEST(Atomics, CombineTheCopiesOfAllBlocks) {
  CheckAtomics<float>();
  CheckAtomics<half>();
  CheckAtomics<bfloat16_t>();
  CheckAtomics<int8_t>();
  CheckAtomics<int16_t>();
  CheckAtomics<int32_t>();
}

TEST(Queue, IsFirstInFirstOutUpToItsDepth) {
  ASSERT_OK(RunKernel(1, [] {
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 2> queue;
    pipe.InitBuffer(queue, 3, 33);
    LocalTensor<int32_t> tensors[3];
    for (int index = 0; index < 3; ++index) {
      tensors[index] = queue.AllocTensor<int32_t>();
      tensors[index].SetValue(0, index);
      EXPECT_EQ(queue.EnQue(tensors[index]), index < 2);
    }
    EXPECT_EQ(tensors[0].GetSize(), 16U);
    EXPECT_FALSE(queue.HasIdleBuffer() || queue.VacantInQue());
    EXPECT_EQ(queue.DeQue<int32_t>()(0), 0);
    EXPECT_EQ(queue.DeQue<int32_t>()(0), 1);
    EXPECT_FALSE(queue.HasTensorInQue());
    queue.FreeTensor(tensors[1].ReinterpretCast<half>());
    EXPECT_EQ(queue.AllocTensor<half>().GetPhyAddr(), tensors[1].GetPhyAddr());
  }));
}

TEST(Pipe, ARoundedUpCountSpillsIntoTheNextBufferAsOnADevice) {
  ASSERT_OK(RunKernel(1, [] {
    TPipe pipe;
    TBuf<> buffers[2];
    for (TBuf<>& buffer : buffers) pipe.InitBuffer(buffer, 50 * sizeof(float));
    Duplicate(buffers[0].Get<float>(), 3, 64);
    EXPECT_EQ(buffers[1].Get<float>()(7), 3);
  }));
}

TEST(Pipe, HandsOutTheWholeUnifiedBufferAndEventIds) {
  ASSERT_OK(RunKernel(1, [] {
    TPipe pipe;
    EXPECT_EQ(GetTPipePtr(), &pipe);
    TBuf<TPosition::LCM> buffer;
    for (int round = 0; round < 2; ++round) {
      pipe.Reset();
      pipe.InitBuffer(buffer, 192 * 1024);
    }
    EXPECT_EQ(buffer.Get<float>(10).GetSize(), 10U);
    EXPECT_EQ(buffer.GetWithOffset<float>(8, 64).GetPhyAddr(), buffer.Get<half>()[32].GetPhyAddr());
    EXPECT_EQ(pipe.AllocEventID<HardEvent::V_S>(), 0);
    EXPECT_EQ(pipe.FetchEventID(HardEvent::V_S), 1);
    EXPECT_EQ(pipe.FetchEventID(HardEvent::S_V), 0);
    pipe.ReleaseEventID<HardEvent::V_S>(0);
    EXPECT_EQ(pipe.FetchEventID<HardEvent::V_S>(), 0);
    SetFlag<HardEvent::MTE2_V>(EVENT_ID3);
    wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID3);
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
    WaitFlag<HardEvent::V_MTE3>(0);
    pipe.Destroy();
    EXPECT_EQ(GetTPipePtr(), nullptr);
  }));
}

}  // namespace
}  // namespace test

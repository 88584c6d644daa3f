// Pools, fixed addresses, dumps, assertions, and the less common vector instructions.
#include <numeric>

#include "ascendc/locals.h"
#include "kernel_operator_list_tensor_intf.h"
#include "securec.h"

namespace test {
namespace {

TEST(Buffers, PoolsNestShareAndStartAnew) {
  ASSERT_OK(RunKernel(1, [] {
    TPipe outer;
    TPipe pipe;
    pipe = outer;
    TBuf<> first, a, b, after;
    TBufPool<TPosition::VECCALC> whole, left, right;
    TQue<TPosition::VECIN, 0> queue;
    const auto address = [](const TBuf<>& buffer) { return buffer.Get<float>().address_.bufferAddr; };
    outer.InitBuffer(first, 1);
    pipe.InitBufPool(whole, 1024);
    pipe.InitBuffer(after, 32);
    whole.InitBuffer(queue, 2, 64);
    whole.InitBufPool(left, 512);
    whole.InitBufPool(right, 256, left);
    left.InitBuffer(a, 500);
    right.InitBuffer(b, 256);
    EXPECT_EQ(std::tuple(address(a), address(b), address(after)), std::tuple(160, 160, 1056));
    left.Reset();
    left.InitBuffer(a, 512);
    LocalTensor<half> tensor;
    queue.AllocTensor(tensor);
    EXPECT_TRUE(queue.EnQue(tensor));
    queue.DeQue(tensor);
    EXPECT_EQ(std::tuple(tensor.address_.bufferAddr, tensor.GetLength(), tensor.GetPosition()),
              std::tuple(32, 64, int(TPosition::VECIN)));
    PopStackBuffer<half, TPosition::LCM>(tensor);
    EXPECT_EQ(tensor.GetLength(), TOTAL_UB_SIZE - 1088);
  }));
  TBufPool<TPosition::VECCALC> pool, other;
  TBuf<> buffer;
  TBuf<TPosition::A1> in_l1;
  EXPECT_FAULT(pool.InitBuffer(buffer, 32), "InitBufPool was not called");
  EXPECT_FAULT(GetTPipePtr()->InitBufPool(pool, 64);
               pool.InitBuffer(buffer, 65), "TBufPool overflows", "0 of its 64");
  EXPECT_FAULT(GetTPipePtr()->InitBufPool(pool, 64); pool.InitBuffer(in_l1, 32), "must be in the L1 Buffer");
  EXPECT_FAULT(GetTPipePtr()->InitBufPool(pool, 64);
               GetTPipePtr()->InitBufPool(other, 96, pool), "the one that it shares has 64");
}

TEST(Buffers, EveryWayToAFixedAddressMeets) {
  ASSERT_OK(RunKernel(1, [] {
    InitSocState();
    LocalMemAllocator<Hardware::UB> allocator;
    allocator.Alloc<half>(3);
    Duplicate(allocator.Alloc<float, 16>(), 7, 16);
    EXPECT_EQ(allocator.GetCurAddr(), 96U);
    EXPECT_TRUE(Has(LocalTensor<float>(TPosition::VECIN, 32, 16), Numbers(16, 7)));
    LocalTensor<uint8_t> bytes;
    bytes.InitBuffer(0, 1024);
    bytes.address_.logicPos = static_cast<uint8_t>(TPosition::VECOUT);
    const LocalTensor<float> floats = bytes[64].ReinterpretCast<float>();
    Adds(floats, floats, 1, 8);
    EXPECT_EQ(floats.GetSize(), 240U);
    set_vector_mask(0, 1);
    vmuls(reinterpret_cast<__ubuf__ float*>(64), reinterpret_cast<__ubuf__ float*>(floats.GetPhyAddr()), 2, 1,
          1, 1, 8, 8);
    EXPECT_TRUE(Has(floats, {16, 8}));
  }));
  EXPECT_FAULT(At<float>(TOTAL_UB_SIZE - 32, 9), "LocalTensor", "needs 36 bytes", "which has 196608");
  EXPECT_FAULT(At<float>(4), "misaligned");
  EXPECT_FAULT(vabs(reinterpret_cast<float*>(TOTAL_UB_SIZE), reinterpret_cast<float*>(32), 1, 1, 1, 8, 8),
               "vabs", "dst is out of range");
}

TEST(Debugging, DumpsShowTheirPlaceTypeAndShape) {
  const Tensor global = OnDevice<int32_t>({1, -2, 3, 4, 5});
  testing::internal::CaptureStdout();
  ASSERT_OK(RunKernel(1, [&] {
    const TPipe pipe;
    Scratch(64);
    const uint32_t extents[] = {2, 2};
    DumpTensor(Holding<half>({0.5, 1, 2, 3}), 5, 4, ShapeInfo(2, extents));
    DumpAccChkPoint(Holding<int8_t, TPosition::A1>({1, -2, 3}), 6, 1, 2);
    DumpTensor(GlobalOf<int32_t>(global), 7, 3);
    for (int dump = 0; dump < 200; ++dump) DumpTensor(At<uint64_t>(0, 1024), 8, 1024);
  }));
  const std::string text = testing::internal::GetCapturedStdout();
  for (const char* part : {"DumpTensor: desc=5, addr=40, data_type=float16, position=UB, "
                           "dump_size=4\n[[0.500000, 1.000000],\n[2.000000, 3.000000]]\n",
                           "desc=6, addr=1, data_type=int8, position=L1, dump_size=2\n[-2, 3]\n",
                           "position=GM, dump_size=3\n[1, -2, 3]\n"})
    EXPECT_NE(text.find(part), std::string::npos) << part;
  EXPECT_EQ(text.substr(text.find("DumpTensor: this core")),
            "DumpTensor: this core has dumped 1 MiB, so its further dumps are left out\n");
  EXPECT_FAULT(DumpTensor(GlobalOf<int32_t>(global), 0, 1 << 20), "DumpTensor", "does not fit");
}

TEST(Debugging, AssertionsHaveMessages) {
  EXPECT_FAULT(ascendc_assert(block_idx > 0, "block %ld has %f", block_idx, half(1.5)),
               "block_idx > 0 is false: block 0 has 1.500000");
  EXPECT_FAULT(ASCENDC_ASSERT(GetBlockNum() > 1, { KERNEL_LOG(KERNEL_ERROR, "%s", "an expected line"); }),
               "GetBlockNum() > 1 is false");
  EXPECT_FAULT(Trap(), "Trap", "everyday_test.cc:");
  const int64_t before = GetSystemCycle();
  usleep(1000);
  EXPECT_GE(GetSystemCycle() - before, 50000);
}

TEST(Vector, FusedAndConvertingForms) {
  ForSeeds(
      [](Random& random) {
        const int32_t count = random.Between(1, 300);
        const Numbers a = Drawn(random, count, -20, 20);
        const Numbers b = Drawn(random, count, -20, 20);
        const Numbers old = Drawn(random, count, -20, 20);
        const auto expected = [&](const std::function<double(double, double, double)>& formula) {
          Numbers all(count);
          for (int32_t at = 0; at < count; ++at) all[at] = formula(a[at], b[at], old[at]);
          return all;
        };
        SetDeqScale(half(0.25));
#define CHECK(Dst, Src, Name, formula)                                                                     \
  {                                                                                                        \
    const auto dst = Holding<Dst>(old);                                                                    \
    Name(dst, Holding<Src>(a), Holding<Src>(b), count);                                                    \
    EXPECT_TRUE(Has(dst, expected([](double x, double y, [[maybe_unused]] double z) { return formula; }))) \
        << #Name;                                                                                          \
  }
        CHECK(int16_t, int16_t, SubRelu, std::max(x - y, 0.0))
        CHECK(half, half, FusedMulAdd, x * z + y)
        CHECK(float, float, FusedMulAddRelu, std::max(x * z + y, 0.0))
        CHECK(float, float, MulAddRelu, std::max(x * y + z, 0.0))
        CHECK(float, half, MulAddDst, x* y + z)
        CHECK(half, float, AddReluCast, std::max(x + y, 0.0))
        CHECK(int8_t, int16_t, SubReluCast, std::max(x - y, 0.0))
        CHECK(int8_t, half, MulCast, std::clamp(x * y, -128.0, 127.0))
        CHECK(half, int32_t, AddDeqRelu, std::max(x + y, 0.0) / 4)
#undef CHECK
        const auto halves = Holding<half>(old);
        Cast(halves, Holding<int32_t>(a), RoundMode::CAST_NONE, count);
        EXPECT_TRUE(Has(halves, expected([](double x, double /*y*/, double /*z*/) { return x / 4; })));
        const auto sums = Holding<float>(a);
        ReduceSum(sums, sums, sums, count);
        EXPECT_EQ(GetAccVal<float>(), std::accumulate(a.begin(), a.end(), 0.0));
      },
      6);
}

TEST(Vector, ScatterAndGatherbFollowTheirOffsets) {
  ForSeeds(
      [](Random& random) {
        const Form form(random, 64);
        const Numbers values = Drawn(random, 1536);
        const Numbers offsets = Drawn(random, 1024, 0, 99, 4);
        Numbers expected(108, 9);
        const auto dst = Holding<float>(expected);
        form.Call(PARTIAL(Scatter, dst, Holding<float>(values), Holding<uint32_t>(offsets), 32),
                  form.step[1]);
        form.ForEachLane([&](int64_t repeat, int64_t lane) {
          expected[8 + static_cast<int64_t>(offsets[repeat * 64 + lane]) / 4] =
              values[repeat * 8 * (form.kind == Form::kCount ? 8 : form.step[1]) + lane];
        });
        EXPECT_TRUE(Has(dst, expected));
        const Numbers blocks = Drawn(random, 16, 0, 50, 32);
        const auto gathered = Holding<int16_t>(Numbers(512));
        Gatherb(gathered, Holding<int16_t>(values), Holding<uint32_t>(blocks), 2, {2, 16});
        for (int64_t at = 0; at < 256; ++at)
          ASSERT_EQ(Got(gathered, at / 16 * 32 + at % 16),
                    values[static_cast<int64_t>(blocks[at / 16]) / 2 + at % 16]);
      },
      12);
  const auto offset = [](uint32_t bytes) {
    return Duplicate(At<uint32_t>(2048), bytes, 8), At<uint32_t>(2048);
  };
  EXPECT_FAULT(Scatter(At<float>(), At<float>(), offset(1 << 20), 0, 1), "Scatter", "out of range");
  EXPECT_FAULT(Scatter(At<float>(), At<float>(), offset(4096), 0, 1), "its buffer ends at 1024");
  EXPECT_FAULT(Gatherb(At<float>(), At<float>(), offset(16), 1, {}), "Gatherb", "16 is no multiple of 32");
}

template <class T>
void CheckTransDataTo5HD() {
  static constexpr int64_t kC = kPerBlock<T>;
  ForSeeds(
      [](Random& random) {
        const TransDataTo5HDParams p(random.OneIn(2), random.OneIn(2), random.Between(1, 3), 16, 1);
        const Numbers values = Drawn(random, 64 * kC, -99, 99);
        Numbers expected(48 * kC, 9);
        const auto src = Holding<T>(values);
        const auto dst = Holding<T>(expected);
        LocalTensor<T> tensors[2][NCHW_CONV_ADDR_LIST_SIZE];
        uint64_t addresses[2][NCHW_CONV_ADDR_LIST_SIZE];
        for (int i = 0; i < 16; ++i) {
          addresses[0][i] = (tensors[0][i] = dst[i * kC]).GetPhyAddr();
          addresses[1][i] = (tensors[1][i] = src[i * 4 * kC]).GetPhyAddr();
        }
        random.OneIn(2) ? TransDataTo5HD(tensors[0], tensors[1], p)
                        : TransDataTo5HD<T>(addresses[0], addresses[1], p);
        for (int64_t r = p.repeatTimes == 1 ? 1 : 0; r < std::max<int64_t>(p.repeatTimes, 2); ++r) {
          for (int64_t at = 0; at < 16 * std::min<int64_t>(kC, 16); ++at) {
            const int64_t i = at % 16;
            const int64_t j = at / 16;
            const int64_t to = sizeof(T) == 4 ? (2 * j + i / 8) * 8 + i % 8
                                              : j * kC + i + (sizeof(T) == 1 && p.dstHighHalf ? 16 : 0);
            expected[r * 16 * kC + to] =
                values[(i * 4 + r) * kC + j + (sizeof(T) == 1 && p.srcHighHalf ? 16 : 0)];
          }
        }
        EXPECT_TRUE(Has(dst, expected));
      },
      8);
}

TEST(Vector, Transposes) {
  CheckTransDataTo5HD<int8_t>();
  CheckTransDataTo5HD<half>();
  CheckTransDataTo5HD<float>();
  ForSeeds(
      [](Random& random) {
        const Numbers image = Drawn(random, 2 * 3 * 40, 0, 99);
        const auto x = Holding<uint32_t>(image);
        Transpose(x, x, Scratch(32), {2, 3, 5, 8, TransposeType::TRANSPOSE_NCHW2NHWC});
        EXPECT_TRUE(Has(x, LaidOut(image, 40, 240, [](auto plane, auto pixel) {
                          return (plane / 3 * 40 + pixel) * 3 + plane % 3;
                        })));
        Transpose(x, x, Scratch(32), {2, 3, 5, 8, TransposeType::TRANSPOSE_NHWC2NCHW});
        EXPECT_TRUE(Has(x, image));
      },
      1);
}

TEST(Vector, ProposalsSortWithTheirOtherFields) {
  ForSeeds(
      [](Random& random) {
        const Numbers scores = Drawn(random, 64);
        Numbers order(64);
        std::iota(order.begin(), order.end(), 0);
        const auto labels = Holding<half>(order);
        const auto proposals = Holding<half>(Numbers(512));
        const auto merged = Holding<half>(Numbers(512));
        ProposalConcat(proposals, Holding<half>(scores), 4, 4);
        ProposalConcat(proposals, labels, 4, 5);
        RpSort16(proposals, proposals, 4);
        const uint16_t lengths[] = {16, 16, 16, 16};
        MrgSort4(merged, {proposals, proposals[128], proposals[256], proposals[384]},
                 {lengths, false, 15, 1});
        ProposalExtract(labels, merged, 4, 5);
        std::stable_sort(order.begin(), order.end(),
                         [&](double a, double b) { return scores[a] > scores[b]; });
        EXPECT_TRUE(Has(labels, order));
      },
      4);
  EXPECT_FAULT(ProposalConcat(At<half>(), At<half>(), 1, 6), "modeNumber is 6");
}

TEST(Vector, RawInstructionsComputeASoftmax) {
  Random random(1);
  const Numbers x = Drawn(random, 8 * 20, -8, 8, 0.5);
  const Tensor in = OnDevice<half>(x);
  const Tensor out = OnDevice<float>(Numbers(8 * 20));
  ASSERT_OK(RunKernel(1, [&] {
    auto* const halves = reinterpret_cast<__ubuf__ half*>(get_imm(512));
    auto* const rows = reinterpret_cast<__ubuf__ float*>(get_imm(1024));
    auto* const statistic = rows + 512;
    auto* const spread = rows + 576;
    set_mov_pad_val(half(-1000));
    copy_gm_to_ubuf_align_b16(halves, Address(in), 0, 8, 40, 0, 12, 0, 0);
    set_mask_count();
    set_vector_mask(0, 256);
    vconv_f162f32(rows, halves, 1, 1, 1, 8, 4);
    set_mask_norm();
    set_vector_mask(0, 0xFFFFFFFF);
    vcmax(statistic, rows, 8, 1, 1, 4, ONLY_VALUE);
    vbrcb(spread, statistic, 1, 8, 1);
    vsub(rows, rows, spread, 8, 1, 1, 0, 4, 4, 1);
    vexp(rows, rows, 8, 1, 1, 4, 4);
    vcadd(statistic, rows, 8, 1, 1, 4, false);
    vbrcb(spread, statistic, 1, 8, 1);
    vdiv(rows, rows, spread, 8, 1, 1, 0, 4, 4, 1);
    copy_ubuf_to_gm_align_b32(Address(out), rows, 0, 8, 80, 0, 0, 1, 0);
  }));
  const Values got = out.Read();
  for (int64_t at = 0; at < 160; ++at) {
    const double sum = std::accumulate(&x[at / 20 * 20], &x[at / 20 * 20] + 20, 0.0,
                                       [](double s, double v) { return s + std::exp(v); });
    ASSERT_NEAR(got[at].real(), std::exp(x[at]) / sum, 1e-6);
  }
}

TEST(Cores, AGroupBarrierHoldsItsWaitersAndAKeyChoosesTheCores) {
  const Tensor marks = OnDevice<int32_t>(Numbers(2));
  ASSERT_OK(RunKernel(5, [&] {
    GroupBarrier<PipeMode::MTE3_MODE> barrier(Address(marks), 2, 3);
    const auto own = static_cast<uint32_t>(GetBlockIdx());
    if (own >= 3) return GlobalOf<int32_t>(marks).SetValue(own - 3, own), barrier.Arrive(own - 3);
    barrier.Wait(own);
    EXPECT_EQ(GlobalOf<int32_t>(marks)(0) + GlobalOf<int32_t>(marks)(1), 7);
  }));
  EXPECT_FAULT(GroupBarrier<PipeMode::MTE3_MODE>(Address(marks), 1, 1).Wait(0),
               "deadlock: it waits for a GroupBarrier");
  std::atomic<int> cores = 0;
  ASSERT_OK(RunKernel(1, [&] {
    KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIC_ONLY);
    KERNEL_TASK_TYPE(0, KERNEL_TYPE_MIX_AIC_1_2);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    ASCEND_IS_AIC ? ffts_cross_core_sync(PIPE_FIX, 1 + (2 << 4) + (15 << 8)) : wait_flag_dev(15);
    cores += 1 + static_cast<int>(get_subblockid());
  }));
  EXPECT_EQ(cores, 4);
}

TEST(Scalars, TheSmallHelpers) {
  static_assert(ScalarGetCountOfValue<0>(7) == 61 && ScalarCountLeadingZero(1) == 63 &&
                CountBitsCntSameAsSignBit(-2) == 62);
  static_assert(Std::max(1U, 2) == 2 && CeilDivision(7, 2) == 4 && ToFloat(ToBfloat16(1.00390625F)) == 1);
  static_assert(IsSameType<Conditional<false, int, float32_t>::type, float>::value &&
                SupportType<half, int, half>());
  char text[4];
  EXPECT_EQ(memcpy_s(text, 4, "abcde", 5), ERANGE);
  EXPECT_EQ(strcpy_s(text, 4, "abc"), EOK);
  EXPECT_STREQ(text, "abc");
  EXPECT_EQ(snprintf_s(text, 4, 2, "%d", 123), -1);
  EXPECT_STREQ(text, "12");
  EXPECT_EQ(sprintf_s(text, 4, "%d", 1234), -1);
  EXPECT_STREQ(text, "");
  // A table that a host has written by hand has each member's index where ours has the count.
  const Tensor list = OnDevice<uint64_t>({40, 1, 7, 1 + 0x1p32, 8, 100, 200});
  ASSERT_OK(RunKernel(1, [&] {
    EXPECT_EQ(ListTensorDesc(Address(list)).GetSize(), 2U);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(ListTensorDesc(Address(list), 56, 2).GetDataPtr<half>(1)), 200U);
  }));
}

}  // namespace
}  // namespace test

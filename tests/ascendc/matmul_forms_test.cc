// The Matmul object's formats, batches, quantisation and configurations.
#include "ascendc/locals.h"
#include "lib/matmul_intf.h"
#include "tiling/tiling_api.h"

namespace test {
namespace {

template <class T, CubeFormat kFormat = CubeFormat::ND, TPosition kPosition = TPosition::GM,
          LayoutMode kLayout = LayoutMode::NONE>
using Stored = matmul::MatmulType<kPosition, kFormat, T, true, kLayout>;

// With base blocks of 32 x 32.
template <class T>
TCubeTiling TilingOf(int32_t m, int32_t n, int32_t k,
                     const std::function<void(matmul_tiling::BatchMatmulTiling&)>& more = nullptr) {
  matmul_tiling::BatchMatmulTiling tiler;
  tiler.SetAType(matmul_tiling::TPosition::GM, matmul_tiling::CubeFormat::ND,
                 static_cast<matmul_tiling::DataType>(kDType<T>));
  tiler.SetBType(matmul_tiling::TPosition::GM, matmul_tiling::CubeFormat::ND,
                 static_cast<matmul_tiling::DataType>(kDType<T>));
  tiler.SetShape(m, n, k);
  tiler.SetFixSplit(32, 32, kPerBlock<T>);
  if (more) more(tiler);
  TCubeTiling tiling;
  EXPECT_EQ(tiler.GetTiling(tiling), 0);
  return tiling;
}

// Runs body(object) on a cube core.
template <class Object>
aclError OnCubeCore(const TCubeTiling& tiling, const std::function<void(Object&)>& body) {
  return RunKernel(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
    TPipe pipe;
    Object object;
    object.SetSubBlockIdx(0);
    object.Init(&tiling, &pipe);
    body(object);
    object.End();
  });
}

template <class T>
Tensor Uploaded(Numbers numbers) {
  if constexpr (std::is_same_v<T, int4b_t>) {
    for (size_t at = 0; at < numbers.size() / 2; ++at)
      numbers[at] =
          (static_cast<int>(numbers[2 * at]) & 0xF) + 16 * (static_cast<int>(numbers[2 * at + 1]) & 0xF);
    numbers.resize(numbers.size() / 2);
    return OnDevice<uint8_t>(numbers);
  } else {
    return OnDevice<T>(numbers);
  }
}

Numbers AsStored(const Numbers& matrix, int64_t rows, int64_t cols, bool is_transposed, int64_t strip,
                 double filler = 1) {
  const int64_t lines = is_transposed ? cols : rows;
  const int64_t length = is_transposed ? rows : cols;
  return LaidOut(
      matrix, cols, strip == 0 ? rows * cols : Up(lines, 16) * 16 * Up(length, strip) * strip,
      [&](int64_t i, int64_t j) {
        if (is_transposed) std::swap(i, j);
        return strip == 0 ? i * length + j : Nz(i, j, lines, strip);
      },
      filler);
}

template <class T, class Sum, CubeFormat kFormat>
void CheckFormat() {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    Random random(seed);
    const auto [m, n, k] =
        std::array{2 * random.Between(1, 40), 2 * random.Between(1, 40), 2 * random.Between(1, 70)};
    const Numbers a = Drawn(random, m * k, -3, 3);
    const Numbers b = Drawn(random, k * n, -3, 3);
    const int64_t strip = kFormat == CubeFormat::NZ ? kPerBlock<T> : 0;
    const Tensor left = Uploaded<T>(AsStored(a, m, k, seed & 1, strip));
    const Tensor right = Uploaded<T>(AsStored(b, k, n, seed & 2, strip));
    const Numbers expected = AsStored(ProductOf(a, b, m, n, k), m, n, false, strip != 0 ? 16 : 0, 0);
    const Tensor c = OnDevice<Sum>(Numbers(expected.size()));
    using Object = MatmulImpl<Stored<T, kFormat>, Stored<T, kFormat>, Stored<Sum, kFormat>>;
    ASSERT_OK(OnCubeCore<Object>(TilingOf<T>(m, n, k), [&](Object& object) {
      object.SetTensorA(GlobalOf<T>(left), seed & 1);
      object.SetTensorB(GlobalOf<T>(right), seed & 2);
      // Adding shows that the vector core leaves the calls out.
      if (seed < 4) return object.IterateAll(GlobalOf<Sum>(c), 1);
      while (object.Iterate()) object.GetTensorC(GlobalOf<Sum>(c));
    }));
    EXPECT_TRUE(Has(c, expected)) << seed;
  }
}

TEST(MatmulForms, NzAndInt4) {
  CheckFormat<half, float, CubeFormat::NZ>();
  CheckFormat<float, float, CubeFormat::NZ>();
  CheckFormat<int8_t, int32_t, CubeFormat::NZ>();
  CheckFormat<int4b_t, int32_t, CubeFormat::NZ>();
  CheckFormat<int4b_t, int32_t, CubeFormat::ND>();
}

TEST(MatmulForms, AVectorCoreFillsL1AndGetsScaledFractalsBack) {
  Random random(1);
  const Numbers a = Drawn(random, 20 * 70, -3, 3);
  const Numbers b = Drawn(random, 70 * 40, -3, 3);
  const Tensor tensors[] = {OnDevice<int8_t>(a), OnDevice<int8_t>(b), OnDevice<uint64_t>(Numbers(40))};
  tensors[2].Fill([j = 0]() mutable { return Real(QuantParameter(0.5F * static_cast<float>(j++ % 3))); });
  const TCubeTiling tiling = TilingOf<int8_t>(20, 40, 70);
  Numbers expected = ProductOf(a, b, 20, 40, 70);
  for (int64_t at = 0; at < 800; ++at) expected[at] *= 0.5 * static_cast<double>(at % 40 % 3);
  ASSERT_OK(RunKernel(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    TPipe pipe;
    Matmul<Stored<int8_t, CubeFormat::NZ, TPosition::TSCM>, Stored<int8_t>,
           Stored<half, CubeFormat::NZ, TPosition::LCM>, Stored<int32_t>>
        object;
    REGIST_MATMUL_OBJ(&pipe, nullptr, object, &tiling);
    TSCM<TPosition::GM, 1> queue;
    pipe.InitBuffer(queue, 1, 32 * 96);
    LocalTensor<int8_t> in_l1 = queue.AllocTensor<int8_t>();
    DataCopy(in_l1, GlobalOf<int8_t>(tensors[0]), Nd2NzParams(1, 20, 70, 0, 70, 32, 1, 0));
    queue.EnQue(in_l1);
    object.SetTensorA(queue.DeQue<int8_t>());
    object.SetTensorB(GlobalOf<int8_t>(tensors[1]));
    object.SetQuantVector(GlobalOf<uint64_t>(tensors[2]));
    const LocalTensor<half> c = Holding<half>(Numbers(32 * 48));
    object.IterateAll(c);
    EXPECT_TRUE(Has(c, AsStored(expected, 20, 40, false, 16, 0)));
    // Packed blocks, one at a time, take the parameters of their own columns.
    object.Iterate();
    object.Iterate();
    object.GetTensorC(c, 0, true);
    EXPECT_EQ(Got(c, 16 + 2), expected[40 + 34]);
  }));
}

TEST(MatmulForms, ResultsOfEightBitsSaturateAndBlocksCanFollowEachOther) {
  Random random(2);
  const Numbers a = Drawn(random, 40 * 30);
  const Numbers b = Drawn(random, 30 * 33);
  const Tensor tensors[] = {OnDevice<half>(a), OnDevice<half>(b), OnDevice<int8_t>(Numbers(4096)),
                            OnDevice<int8_t>(Numbers(4096))};
  using Object =
      Matmul<Stored<half>, Stored<half>, Stored<int8_t, CubeFormat::ND, TPosition::VECIN>, Stored<float>>;
  ASSERT_OK(OnCubeCore<Object>(TilingOf<half>(40, 33, 30), [&](Object& object) {
    if ASCEND_IS_AIC
      return;
    object.SetTensorA(GlobalOf<half>(tensors[0]));
    object.SetTensorB(GlobalOf<half>(tensors[1]));
    object.SetQuantScalar(QuantParameter(0.5F, 7));
    object.IterateAll(GlobalOf<int8_t>(tensors[2]), 0, true);
    object.IterateAll(GlobalOf<int8_t>(tensors[3]), 0, false, false, /*fakeMsg=*/true);
    object.SetWorkspace(GlobalOf<int8_t>(tensors[3]));
    object.Iterate<false>();
    for (int64_t block = 0; block < 4; ++block)
      EXPECT_EQ(object.GetTensorC<false>().GetPhyAddr(),
                GlobalOf<int8_t>(tensors[3]).GetPhyAddr(block * 1024));
  }));
  Numbers product = ProductOf(a, b, 40, 33, 30);
  for (double& value : product) value = std::clamp(std::nearbyint(value / 2) + 7, -128.0, 127.0);
  const Numbers expected = LaidOut(
      product, 33, 4096,
      [](auto i, auto j) { return (j / 32 * 2 + i / 32) * 1024 + i % 32 * (j < 32 ? 32 : 1) + j % 32; }, 0);
  EXPECT_TRUE(Has(tensors[2], expected));
  EXPECT_TRUE(Has(tensors[3], expected));
}

constexpr MatmulConfig kLoopsOverBatches =
    GetNormalConfig(false, true, false, BatchMode::BATCH_LESS_THAN_L1, false);

// A is [2, S, 2, 2, D] in the layout's order, and B has one matrix for each two of A.
template <LayoutMode kLayout>
void CheckBatches() {
  constexpr int64_t kM = 5, kN = 7, kK = 9;
  Random random(3);
  const Numbers a = Drawn(random, 8 * kM * kK);
  const Numbers b = Drawn(random, 4 * kN * kK);
  const Numbers bias = Drawn(random, 8 * kN);
  const auto offset = [](int64_t matrix, int64_t per_batch, int64_t s, int64_t rows, int64_t d,
                         int64_t cols) {
    return kLayout == LayoutMode::BSNGD
               ? ((matrix / per_batch * rows + s) * per_batch + matrix % per_batch) * cols + d
           : kLayout == LayoutMode::SBNGD ? (s * 2 * per_batch + matrix) * cols + d
                                          : (matrix * rows + s) * cols + d;
  };
  Numbers expected(8 * kM * kN);
  for (int64_t at = 0; at < 8 * kM * kN; ++at) {
    const auto [t, i, j] = std::array{at / (kM * kN), at / kN % kM, at % kN};
    double sum = bias[t * kN + j];
    for (int64_t p = 0; p < kK; ++p) sum += a[offset(t, 4, i, kM, p, kK)] * b[offset(t / 2, 2, j, kN, p, kK)];
    expected[offset(t, 4, i, kM, j, kN)] = sum;
  }
  const TCubeTiling tiling = TilingOf<half>(kM, kN, kK, [](auto& tiler) {
    tiler.SetALayout(2, kM, 2, 2, kK);
    tiler.SetBLayout(2, kN, 2, 1, kK);
    tiler.SetCLayout(2, kM, 2, 2, kN);
    tiler.SetBatchNum(4);
  });
  using Halves = Stored<half, CubeFormat::ND, TPosition::GM, kLayout>;
  using Object = MatmulImpl<Halves, Halves, Stored<float, CubeFormat::ND, TPosition::GM, kLayout>,
                            Stored<float>, kLoopsOverBatches>;
  for (const bool loops : {false, true}) {
    const Tensor tensors[] = {OnDevice<half>(a), OnDevice<half>(b), OnDevice<float>(bias),
                              OnDevice<float>(Numbers(expected.size()))};
    ASSERT_OK(OnCubeCore<Object>(tiling, [&](Object& object) {
      object.SetTensorA(GlobalOf<half>(tensors[0]));
      object.SetTensorB(GlobalOf<half>(tensors[1]), true);
      object.SetBias(GlobalOf<float>(tensors[2]));
      object.SetWorkspace(GlobalOf<float>(tensors[3]));
      loops ? object.template IterateNBatch<false, true>(4, 2, 1, false)
            : object.template IterateBatch<false, true>(GlobalOf<float>(tensors[3]), 8, 4, false);
      object.WaitIterateBatch();
    }));
    EXPECT_TRUE(Has(tensors[3], expected)) << loops;
  }
  EXPECT_FAILS(OnCubeCore<Object>(
                   tiling, [](Object& object) { object.IterateBatch(GlobalTensor<float>(), 3, 2, false); }),
               kFault, "must divide the larger");
}

TEST(MatmulForms, BatchesInEachLayout) {
  CheckBatches<LayoutMode::NORMAL>();
  CheckBatches<LayoutMode::BSNGD>();
  CheckBatches<LayoutMode::SBNGD>();
}

// The rows of A are those that a table in the user's data picks.
void LoadPickedRows(const LocalTensor<int8_t>& block, const __gm__ void* matrix, int row, int col, int rows,
                    int cols, uint64_t pitch, uint64_t picks) {
  GlobalTensor<half> a;
  a.SetGlobalBuffer(static_cast<half*>(const_cast<void*>(matrix)));
  for (int line = 0; line < rows; ++line) {
    DataCopy(block.ReinterpretCast<half>()[line * 16],
             a[reinterpret_cast<const int64_t*>(picks)[row * 32 + line] * pitch + col * 16],
             Nd2NzParams(1, 1, cols, 0, pitch, Up(rows, 16) * 16, 1, 0));
  }
}

constexpr MatmulApiStaticTiling kConstantTiling =
    GetMatmulApiTiling<Stored<half>, Stored<half>, Stored<float>, Stored<float>>(
        GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{40, 9, 35, 32, 16, 16}));

TEST(MatmulForms, ACallbackLoadsAUnderATilingOfConstants) {
  Random random(4);
  const Numbers a = Drawn(random, 40 * 35);
  const Numbers b = Drawn(random, 35 * 9);
  std::array<int64_t, 40> picks;
  Numbers picked;
  for (int64_t& pick : picks) {
    pick = random.Between(0, 39);
    picked.insert(picked.end(), a.begin() + pick * 35, a.begin() + (pick + 1) * 35);
  }
  const Tensor tensors[] = {OnDevice<half>(a), OnDevice<half>(b), OnDevice<float>(Numbers(360))};
  ASSERT_OK(RunKernel(1, [&] {
    Matmul<Stored<half>, Stored<half>, Stored<float>, Stored<float>, kConstantTiling,
           MatmulCallBackFunc<nullptr, LoadPickedRows>>
        object;
    REGIST_MATMUL_OBJ(nullptr, nullptr, object, static_cast<TCubeTiling*>(nullptr));
    if (GetBlockIdx() > 0) return;
    object.SetUserDefInfo(35);
    object.SetSelfDefineData(reinterpret_cast<uint64_t>(picks.data()));
    object.SetTensorA(GlobalOf<half>(tensors[0]));
    object.SetTensorB(GlobalOf<half>(tensors[1]));
    object.IterateAll(GlobalOf<float>(tensors[2]));
  }));
  EXPECT_TRUE(Has(tensors[2], ProductOf(picked, b, 40, 9, 35)));
}

TEST(MatmulForms, VectorCoresThatShareBothFactorsGetOneProduct) {
  const Tensor ones = OnDevice<half>(Numbers(256, 1));
  const Tensor c = OnDevice<float>(Numbers(256));
  const TCubeTiling tiling = TilingOf<half>(16, 16, 16);
  using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
  ASSERT_OK(RunKernel(1, [&] {
    Matmul<Shared, Shared, Stored<float>, Stored<float>, CFG_IBSHARE_NORM> object;
    REGIST_MATMUL_OBJ(nullptr, nullptr, object, &tiling);
    object.SetTensorA(GlobalOf<half>(ones));
    object.SetTensorB(GlobalOf<half>(ones));
    object.IterateAll(GlobalOf<float>(c), 1);
    EXPECT_EQ(GlobalOf<float>(c).GetValue(255), 16);
  }));
  EXPECT_TRUE(Has(c, Numbers(256, 16)));
}

TEST(MatmulForms, AFaultNamesTheSplit) {
  matmul_tiling::MultiCoreMatmulTiling tiler;
  tiler.SetDim(4);
  tiler.SetShape(100, 16, 16);
  TCubeTiling tiling;
  ASSERT_EQ(tiler.GetTiling(tiling), 0);
  const Tensor a = OnDevice<half>(Numbers(1 << 16));
  using Object = MatmulImpl<Stored<half>, Stored<half>, Stored<half>>;
  EXPECT_FAILS(OnCubeCore<Object>(tiling,
                                  [&](Object& object) {
                                    object.SetTensorA(GlobalOf<half>(a)[(1 << 20)]);
                                    object.Iterate();
                                  }),
               kFault, "splits 100 x 16 among 4 cores (usedCoreNum) in shares of 32 x 16");
}

TEST(MatmulForms, SharesOfAnNzOperandStartAStrip) {
  namespace host = matmul_tiling;
  host::MultiCoreMatmulTiling tiler(host::PlatformInfo{platform_ascendc::SocVersion::ASCEND910B, 1 << 19,
                                                       1 << 14, 1 << 17, 1 << 16, 1 << 16});
  tiler.SetDim(3);
  tiler.SetAType(host::TPosition::TSCM, host::CubeFormat::NZ, host::DataType::DT_INT4);
  tiler.SetBType(host::TPosition::GM, host::CubeFormat::NZ, host::DataType::DT_INT4);
  tiler.SetShape(16, 240, 4096);
  optiling::TCubeTiling tiling;
  ASSERT_EQ(tiler.GetTiling(tiling), 0);
  EXPECT_EQ(tiling.get_singleCoreN(), 128);
  host::SysTilingTempBufSize sizes;
  ASSERT_EQ(MultiCoreMatmulGetTmpBufSize(tiling, sizes), 0);
  EXPECT_EQ(sizes.l0cSize, 16 * 128 * 4);
}

}  // namespace
}  // namespace test

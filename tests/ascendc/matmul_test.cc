// The Matmul object and its tiling, and the templates on top of them, against plain loops.
#include "foothill/templates/matmul.h"

#include "ascendc/harness.h"
#include "foothill/templates/convolution.h"
#include "foothill/templates/cube_tiling.h"

namespace test {
namespace {

namespace host = matmul_tiling;

template <class T, TPosition kPosition = TPosition::GM, CubeFormat kFormat = CubeFormat::ND>
using Matrix = matmul::MatmulType<kPosition, kFormat, T, true>;

template <class T>
constexpr auto kHostType = static_cast<host::DataType>(kDType<T>);

// Small whole numbers, so that every sum is exact in any order.
Tensor Whole(aclDataType dtype, const Dims& shape, Random& random, int64_t largest = 3) {
  return Tensor::Dense(dtype, shape).Fill([&] { return random.Between(-largest, largest); });
}

struct Problem {
  Problem(aclDataType factor, int32_t rows, int32_t cols, int32_t depth, Random& random,
          bool may_transpose = false)
      : m(rows),
        n(cols),
        k(depth),
        is_a_transposed(may_transpose && random.OneIn(2)),
        is_b_transposed(may_transpose && random.OneIn(2)),
        a(Whole(factor, {m * k}, random, factor == ACL_INT8 ? 127 : 3)),
        b(Whole(factor, {k * n}, random, factor == ACL_INT8 ? 127 : 3)) {}

  Values Product() const {
    const Values x = a.Read();
    const Values y = b.Read();
    Values product(m * n);
    for (int at = 0; at < m * n; ++at) {
      Real sum = 0;
      for (int step = 0; step < k; ++step)
        sum += x[is_a_transposed ? step * m + at / n : at / n * k + step].real() *
               y[is_b_transposed ? at % n * k + step : step * n + at % n].real();
      product[at] = sum;
    }
    return product;
  }

  template <class Tiler>
  TCubeTiling Tile(Tiler& tiler) const {
    tiler.SetAType(host::TPosition::GM, host::CubeFormat::ND, static_cast<host::DataType>(a.dtype),
                   is_a_transposed);
    tiler.SetBType(host::TPosition::GM, host::CubeFormat::ND, static_cast<host::DataType>(b.dtype),
                   is_b_transposed);
    tiler.SetOrgShape(m, n, k);
    tiler.SetShape(m, n, k);
    optiling::TCubeTiling made;
    EXPECT_EQ(tiler.GetTiling(made), 0);
    TCubeTiling tiling;
    made.SaveToBuffer(&tiling, sizeof(tiling));
    return tiling;
  }

  TCubeTiling Tile(int32_t base_m = -1, int32_t base_n = -1,
                   host::MatrixTraverse order = host::MatrixTraverse::NOSET) const {
    host::MatmulApiTiling tiler;
    tiler.SetFixSplit(base_m, base_n);
    tiler.SetTraverse(order);
    return Tile(tiler);
  }

  // Runs body(matmul) on one vector core, with A and B set.
  template <class Object, class T, class Body>
  aclError Run(const TCubeTiling& tiling, const Body& body) const {
    return RunKernel(1, [&] {
      TPipe pipe;
      Object object;
      REGIST_MATMUL_OBJ(&pipe, nullptr, object, &tiling);
      if (GetBlockIdx() > 0) return;
      object.SetTensorA(GlobalOf<T>(a), is_a_transposed);
      object.SetTensorB(GlobalOf<T>(b), is_b_transposed);
      body(object);
      object.End();
    });
  }

  int32_t m;
  int32_t n;
  int32_t k;
  bool is_a_transposed;
  bool is_b_transposed;
  Tensor a;
  Tensor b;
};

testing::AssertionResult HoldsRounded(const Tensor& tensor, Values exact) {
  for (Value& value : exact) value = Converted(value, Kind::kFloat, tensor.dtype);
  return Holds(tensor, exact);
}

// Over several cores, with tails, transposes, a bias, atomics, and both ways to get the result.
template <class T, class Result, class Bias>
void CheckSharedProduct() {
  for (uint64_t seed = 0; seed < 16; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const bool is_deep = seed % 8 == 0;
    const Problem problem(kDType<T>, random.Between(1, is_deep ? 9 : 300),
                          random.Between(1, is_deep ? 9 : 300), is_deep ? 2500 : random.Between(1, 12),
                          random, true);
    const Tensor bias = Whole(kDType<Bias>, {problem.n}, random);
    const Tensor c = Whole(kDType<Result>, {problem.m * problem.n}, random);
    const bool has_bias = random.OneIn(2);
    const bool goes_by_blocks = random.OneIn(2);
    const auto atomic = static_cast<uint8_t>(seed % 4);
    host::MultiCoreMatmulTiling tiler;
    tiler.SetDim(static_cast<int32_t>(random.Between(1, 7)));
    tiler.SetTraverse(random.OneIn(2) ? host::MatrixTraverse::FIRSTM : host::MatrixTraverse::FIRSTN);
    const TCubeTiling tiling = problem.Tile(tiler);
    Values expected = problem.Product();
    const Values before = c.Read();
    const Values biases = bias.Read();
    for (size_t at = 0; at < expected.size(); ++at) {
      const Real fresh =
          Converted(expected[at] + (has_bias ? biases[at % problem.n] : 0), Kind::kFloat, c.dtype).real();
      const Real old = before[at].real();
      expected[at] = std::array{fresh, fresh + old, std::max(fresh, old), std::min(fresh, old)}[atomic];
    }
    const WriteCheck writes(c, {problem.a, problem.b, bias});
    ASSERT_OK(RunKernel((tiling.usedCoreNum + 1) / 2, [&] {
      TPipe pipe;
      matmul::Matmul<Matrix<T>, Matrix<T>, Matrix<Result>, Matrix<Bias>, CFG_MDL> object;
      REGIST_MATMUL_OBJ(&pipe, nullptr, object);
      if (GetBlockIdx() >= tiling.usedCoreNum) return;
      const int64_t down = DivCeil(problem.m, tiling.singleCoreM);
      const int64_t row = GetBlockIdx() % down * tiling.singleCoreM;
      const int64_t col = GetBlockIdx() / down * tiling.singleCoreN;
      object.Init(&tiling);
      object.SetTensorA(GlobalOf<T>(problem.a)[problem.is_a_transposed ? row : row * problem.k],
                        problem.is_a_transposed);
      object.SetTensorB(GlobalOf<T>(problem.b)[problem.is_b_transposed ? col * problem.k : col],
                        problem.is_b_transposed);
      object.SetBias(GlobalOf<Bias>(bias)[col]);
      if (!has_bias) object.DisableBias();
      object.SetTail(min(tiling.singleCoreM, problem.m - row), min(tiling.singleCoreN, problem.n - col));
      const GlobalTensor<Result> part = GlobalOf<Result>(c)[row * problem.n + col];
      if (goes_by_blocks) {
        while (object.Iterate()) object.GetTensorC(part, atomic);
      } else {
        object.template IterateAll<false>(part, atomic, false, true);
        object.WaitIterateAll();
      }
    }));
    EXPECT_TRUE(HoldsRounded(c, expected));
    EXPECT_TRUE(writes.OnlyOutputChanged());
  }
}

TEST(Matmul, Half) { CheckSharedProduct<half, half, float>(); }
TEST(Matmul, BFloat16) { CheckSharedProduct<bfloat16_t, float, bfloat16_t>(); }
TEST(Matmul, Float) { CheckSharedProduct<float, float, float>(); }
TEST(Matmul, Int8) { CheckSharedProduct<int8_t, int32_t, int32_t>(); }

using FloatMatmul = Matmul<Matrix<float>, Matrix<float>, Matrix<float>>;

TEST(Matmul, Int8SumsAreExactPastFloatsPrecisionAndCanBeScaled) {
  Random random(1);
  const Problem problem(ACL_INT8, 1, 1, 3001, random);
  problem.a.Write(Values(3001, 127));
  problem.b.Write(Values(3001, 127));
  const Tensor sum = Tensor::Dense(ACL_INT32, {1});
  ASSERT_OK((problem.Run<Matmul<Matrix<int8_t>, Matrix<int8_t>, Matrix<int32_t>>, int8_t>(
      problem.Tile(), [&](auto& object) { object.IterateAll(GlobalOf<int32_t>(sum)); })));
  EXPECT_TRUE(Holds(sum, {127 * 127 * 3001}));
  const Tensor scaled = Tensor::Dense(ACL_FLOAT16, {1});
  const auto run = [&](bool has_scale) {
    return problem.Run<Matmul<Matrix<int8_t>, Matrix<int8_t>, Matrix<half>>, int8_t>(
        problem.Tile(), [&](auto& object) {
          if (has_scale) object.SetQuantScalar(0x39800000);  // 2^-12
          object.IterateAll(GlobalOf<half>(scaled));
        });
  };
  EXPECT_FAILS(run(false), kFault, "SetQuantScalar");
  ASSERT_OK(run(true));
  EXPECT_TRUE(HoldsRounded(scaled, {127 * 127 * 3001 / 4096.0}));
}

// Kernels that copy whole base blocks out count on that.
TEST(Matmul, CoresGetEqualSharesWhereThatCostsLittle) {
  Random random(1);
  const Problem problem(ACL_FLOAT16, 1024, 640, 256, random, false);
  for (const int32_t cores : {32, 40, 48}) {
    host::MultiCoreMatmulTiling tiler;
    tiler.SetDim(cores);
    tiler.SetFixSplit(-1, 160, -1);
    const TCubeTiling tiling = problem.Tile(tiler);
    EXPECT_EQ(tiling.usedCoreNum, 32);
    EXPECT_EQ(tiling.singleCoreM, 128);
    EXPECT_EQ(tiling.singleCoreN, 160);
  }
}

TEST(Matmul, BlocksReachTheUnifiedBufferInTheTilingsOrder) {
  Random random(2);
  const Problem problem(ACL_FLOAT, 20, 37, 5, random);
  const Values product = problem.Product();
  for (const bool across_first : {false, true}) {
    const TCubeTiling tiling =
        problem.Tile(16, 16, across_first ? host::MatrixTraverse::FIRSTN : host::MatrixTraverse::FIRSTM);
    ASSERT_OK(
        (problem
             .Run<Matmul<Matrix<float>, Matrix<float>, Matrix<float, TPosition::VECIN, CubeFormat::ND_ALIGN>>,
                  float>(tiling, [&](auto& object) {
               const LocalTensor<float> tile = Buffer(ACL_FLOAT, random).As<float>();
               if (across_first) object.template Iterate<false>();
               for (int index = 0; index < 6; ++index) {
                 ASSERT_TRUE(across_first || object.Iterate());
                 object.GetTensorC(tile, 0, true);
                 const int row = 16 * (across_first ? index / 3 : index % 2);
                 const int col = 16 * (across_first ? index % 3 : index / 2);
                 const int cols = min(16, 37 - col);
                 for (int at = 0; at < min(16, 20 - row) * cols; ++at)
                   ASSERT_EQ(Value(tile(at / cols * AlignUp(cols, 8) + at % cols)),
                             product[(row + at / cols) * 37 + col + at % cols]);
               }
               EXPECT_FALSE(object.Iterate());
             })));
  }
}

TEST(Matmul, TakesLocalOperandsAndAddsUpPartialSums) {
  Random random(3);
  const Problem problem(ACL_FLOAT, 8, 8, 16, random);
  const TCubeTiling tiling = problem.Tile();
  const Tensor c = Tensor::Dense(ACL_FLOAT, {8, 10});
  ASSERT_OK(RunKernel(1, [&] {
    TPipe pipe;
    FloatMatmul unused;
    Matmul<Matrix<float, TPosition::VECOUT>, Matrix<float>, Matrix<float>> object;
    REGIST_MATMUL_OBJ(&pipe, nullptr, unused, &tiling, object, &tiling);
    if (GetBlockIdx() > 0) return;
    const LocalTensor<float> a = Buffer(ACL_FLOAT, random).As<float>();
    DataCopy(a, GlobalOf<float>(problem.a), 128);
    object.SetOrgShape(8, 8, 16, 16, 10);
    object.SetSingleShape(8, 8, 8);
    for (const int first : {0, 8}) {
      object.SetTensorA(a[first]);
      object.SetTensorB(GlobalOf<float>(problem.b)[first * 8]);
      object.Iterate<false>(first > 0);
    }
    object.GetTensorC(GlobalOf<float>(c));
  }));
  EXPECT_TRUE(Holds(c.Viewed({8, 8}, {10, 1}), problem.Product()));
}

TEST(Matmul, RoundsToHf32OnRequest) {
  Random random(4);
  const Problem problem(ACL_FLOAT, 1, 1, 1, random);
  problem.a.Write({1 + 0x1p-20L});
  problem.b.Write({1});
  const Tensor c = Tensor::Dense(ACL_FLOAT, {1});
  for (const bool rounds : {false, true}) {
    ASSERT_OK((problem.Run<FloatMatmul, float>(problem.Tile(), [&](auto& object) {
      object.SetHF32(rounds);
      object.IterateAll(GlobalOf<float>(c));
    })));
    EXPECT_TRUE(Holds(c, {rounds ? 1 : 1 + 0x1p-20L}));
  }
}

TEST(Matmul, MistakesAreFaults) {
  Random random(5);
  const Problem problem(ACL_FLOAT, 32, 32, 32, random);
  const Tensor result = Tensor::Dense(ACL_FLOAT, {32, 32});
  const GlobalTensor<float> c = GlobalOf<float>(result);
  const auto expect_fault = [&](int32_t TCubeTiling::* field, int32_t value,
                                const std::function<void(FloatMatmul&)>& body, const char* cause) {
    TCubeTiling tiling = problem.Tile(16, 16);
    tiling.*field = value;
    EXPECT_EQ((problem.Run<FloatMatmul, float>(tiling, body)), kFault) << cause;
    const std::string text = aclGetRecentErrMsg();
    for (const char* part : {cause, "test_kernel", "matmul_test.cc:"})
      EXPECT_NE(text.find(part), std::string::npos) << part << " is not in: " << text;
  };
  const auto all = [&](FloatMatmul& object) { object.IterateAll(c); };
  expect_fault(&TCubeTiling::baseK, 0, all, "not filled in");
  expect_fault(&TCubeTiling::baseM, 272, all, "69632 bytes of L0A");
  expect_fault(&TCubeTiling::baseN, INT32_MAX, all, "of L0B");
  expect_fault(&TCubeTiling::dbL0C, 200, all, "of L0C");
  expect_fault(&TCubeTiling::depthB1, 300, all, "of L1");
  expect_fault(&TCubeTiling::singleCoreM, 1 << 20, all, "A does not fit");
  expect_fault(&TCubeTiling::singleCoreN, 33, all, "SetOrgShape");
  expect_fault(&TCubeTiling::singleCoreK, -2, all, "32 x 32 x -2");
  const auto with = [&](const std::function<void(FloatMatmul&)>& body, const char* cause) {
    expect_fault(&TCubeTiling::isBias, 0, body, cause);
  };
  with([&](auto& object) { object.IterateAll(c[1 << 20]); }, "C does not fit");
  with([&](auto& object) { object.IterateAll(GlobalOf<float>(problem.a)); }, "overlaps");
  with([&](auto& object) { object.IterateAll(c, 4); }, "enAtomic is 4");
  with([&](auto& object) { object.GetTensorC(c); }, "needs an Iterate");
  with([&](auto& object) { object.Iterate(true); }, "enPartialSum");
  with([&](auto& object) { object.WaitIterateAll(); }, "deadlock");
  with([&](auto& /*object*/) { FloatMatmul().IterateAll(c); }, "has no tiling");
  EXPECT_TRUE(Holds(result, Values(1024, 0)));
}

TEST(MatmulTiling, CoversTheShapeOrRefuses) {
  host::MultiCoreMatmulTiling tiler;
  TCubeTiling tiling;
  EXPECT_EQ(tiler.GetTiling(tiling), -1);
  tiler.SetShape(1024, 640, 256);
  tiler.SetDim(2);
  tiler.SetFixSplit(256, 128);
  ASSERT_EQ(tiler.GetTiling(tiling), 0);
  EXPECT_EQ(
      std::tuple(tiling.usedCoreNum, tiling.singleCoreM, tiling.singleCoreN, tiling.baseM, tiling.baseN),
      std::tuple(2, 512, 640, 256, 128));
  tiler.SetFixSplit(256, 256);
  EXPECT_EQ(tiler.GetTiling(tiling), -1);
  tiler.SetFixSplit();
  tiler.SetBufferSpace(-1, 4096);
  ASSERT_EQ(tiler.GetTiling(tiling), 0);
  EXPECT_LE(tiling.baseM * tiling.baseN * 4, 4096);
  tiler.SetSingleShape(100, 100);
  tiler.SetDim(3);
  ASSERT_EQ(tiler.GetTiling(tiling), 0);
  EXPECT_EQ(std::tuple(tiling.usedCoreNum, tiling.singleCoreM, tiling.singleCoreN), std::tuple(3, 100, 100));
  int32_t cores = 0, down = 0, across = 0;
  tiler.GetCoreNum(cores, down, across);
  EXPECT_EQ(std::tuple(cores, down, across), std::tuple(3, 11, 7));
  tiler.SetSingleShape(100, 100, 16);
  EXPECT_EQ(tiler.GetTiling(tiling), -1);
  EXPECT_NE(std::string(aclGetRecentErrMsg()).find("K cannot be split"), std::string::npos);
}

const platform_ascendc::PlatformAscendC kPlatform(nullptr);

TEST(Templates, MatmulPassesEachTileThroughItsFunctor) {
  Random random(6);
  const Problem problem(ACL_FLOAT16, 70, 133, 9, random);
  const Tensor addend = Whole(ACL_FLOAT16, {70, 140}, random);
  const Tensor out = Tensor::Dense(ACL_FLOAT16, {70, 133});
  const foothill::FusedMatmulShape shape = {1, 70, 133, 9, 0, 140, 1};
  const foothill::CubeLaunch launch = TileFusedMatmul(kPlatform, shape, kHostType<half>);
  const auto functor = Fuse(foothill::SubOp(), foothill::ReluOp());
  FOOTHILL_LAUNCHER("matmul", launch.blocks, foothill::FusedMatmulKernel<half, 2>)(
      Address(problem.a), Address(problem.b), Address(addend), Address(out), Address(out), shape,
      launch.tiling, functor);
  ASSERT_OK(aclrtSynchronizeStream(nullptr));
  const Values product = problem.Product();
  const Values subtracted = addend.Viewed({70, 133}, {140, 1}).Read();
  EXPECT_TRUE(EachElement(out, [&](size_t at, Value value) {
    return value == std::max<Real>((product[at] - subtracted[at]).real(), 0);
  }));
}

// Few blocks get many tiles each, and a last round that is cut up.
template <class T>
void CheckFusedMatmul(uint64_t seed) {
  SCOPED_TRACE(seed);
  Random random(seed);
  const auto m = static_cast<uint32_t>(random.Between(1, 300));
  const auto n = static_cast<uint32_t>(random.Between(1, seed % 2 == 0 ? 70 : 600));
  const Problem problem(kDType<T>, m, n, 3, random);
  const Tensor addend = Whole(kDType<T>, {m, n}, random);
  const Tensor out = Tensor::Dense(kDType<T>, {m, n});
  const uint32_t col_stride = seed % 3 != 0 ? 1 : 0;
  const uint32_t row_stride = seed % 3 != 1 ? n : 0;
  const foothill::FusedMatmulShape shape = {1, m, n, 3, 0, row_stride, col_stride};
  // The tiling of many batches has large tiles.
  foothill::FusedMatmulShape tiled = shape;
  tiled.batches = random.OneIn(2) ? 1 : 100;
  const foothill::CubeLaunch launch = TileFusedMatmul(kPlatform, tiled, kHostType<T>);
  const auto blocks = static_cast<uint32_t>(random.Between(1, launch.blocks));
  FOOTHILL_LAUNCHER("matmul", blocks, foothill::FusedMatmulKernel<T, 2>)(
      Address(problem.a), Address(problem.b), Address(addend), Address(out), Address(out), shape,
      launch.tiling, foothill::AddOp());
  ASSERT_OK(aclrtSynchronizeStream(nullptr));
  const Values product = problem.Product();
  const Values added = addend.Viewed({m, n}, {row_stride, col_stride}).Read();
  EXPECT_TRUE(EachElement(out, [&](size_t at, Value value) { return value == product[at] + added[at]; }));
}

TEST(Templates, MatmulCoversAnyShapeOnAnyBlocks) {
  for (uint64_t seed = 0; seed < 12; ++seed) {
    CheckFusedMatmul<half>(seed);
    CheckFusedMatmul<float>(seed + 12);
  }
}

Real Convolved(const foothill::ConvolutionShape& shape, const Values& x, const Values& weights, int64_t pixel,
               int64_t filter) {
  const auto& [batches, channels, filters, height, width] = shape;
  Real sum = 0;
  for (int64_t tap = 0; tap < height.kernel * width.kernel; ++tap) {
    const int64_t row = pixel / width.out_size % height.out_size * height.stride +
                        tap / width.kernel * height.dilation - height.padding;
    const int64_t col =
        pixel % width.out_size * width.stride + tap % width.kernel * width.dilation - width.padding;
    for (int64_t channel = 0;
         channel < channels && row >= 0 && row < height.size && col >= 0 && col < width.size; ++channel) {
      sum +=
          x[((pixel / width.out_size / height.out_size * height.size + row) * width.size + col) * channels +
            channel]
              .real() *
          weights[(filter * height.kernel * width.kernel + tap) * channels + channel].real();
    }
  }
  return sum;
}

template <class T>
void CheckConvolution(uint64_t seed, const Tensor& workspace) {
  SCOPED_TRACE(seed);
  Random random(seed);
  const auto up_to = [&](int64_t low, int64_t high) {
    return static_cast<uint32_t>(random.Between(low, high));
  };
  const bool is_deep = seed % 4 == 0;
  const auto axis = [&](int64_t longest) {
    return foothill::ConvolutionShape::Axis{up_to(5, longest), up_to(1, 3), up_to(1, 3), up_to(0, 3),
                                            up_to(1, 2)};
  };
  foothill::ConvolutionShape shape = {up_to(1, 2), is_deep ? 270 : up_to(1, 5), up_to(1, 4),
                                      axis(is_deep ? 5 : 30), axis(is_deep ? 6 : 90)};
  const foothill::CubeLaunch launch = TileConvolution(kPlatform, shape, kHostType<T>);
  ASSERT_LE(launch.workspace_bytes, workspace.storage->size());
  const Tensor x =
      Whole(kDType<T>, {shape.batches, shape.height.size, shape.width.size, shape.channels}, random);
  const Tensor weights =
      Whole(kDType<T>, {shape.filters, shape.height.kernel, shape.width.kernel, shape.channels}, random);
  const Tensor bias = Whole(ACL_FLOAT, {shape.filters}, random);
  const Tensor out =
      Whole(kDType<T>, {shape.batches, shape.height.out_size, shape.width.out_size, shape.filters}, random);
  const WriteCheck writes(out, {x, weights});
  FOOTHILL_LAUNCHER("convolution", launch.blocks, foothill::ConvolutionKernel<T>)(
      Address(x), Address(weights), is_deep ? nullptr : Address(bias), Address(out), Address(workspace),
      shape, launch.tiling);
  ASSERT_OK(aclrtSynchronizeStream(nullptr));
  const std::array values = {x.Read(), weights.Read(), bias.Read()};
  Values expected(Count(out.shape));
  for (size_t at = 0; at < expected.size(); ++at)
    expected[at] = Convolved(shape, values[0], values[1], at / shape.filters, at % shape.filters) +
                   (is_deep ? 0 : values[2][at % shape.filters]);
  EXPECT_TRUE(HoldsRounded(out, expected));
  EXPECT_TRUE(writes.OnlyOutputChanged());
}

TEST(Templates, ConvolutionMatchesPlainLoops) {
  const Tensor workspace = {ACL_UINT8, {}, {}, 0, std::make_shared<Storage>(24 << 20, true)};
  for (uint64_t seed = 0; seed < 12; ++seed) {
    CheckConvolution<float>(seed, workspace);
    CheckConvolution<half>(seed + 12, workspace);
  }
  foothill::ConvolutionShape too_small = {1, 1, 1, {2, 3}, {3, 3}};
  EXPECT_EQ(TileConvolution(kPlatform, too_small, kHostType<float>).blocks, 0U);
  EXPECT_NE(std::string(aclGetRecentErrMsg()).find("must fit"), std::string::npos);
}

}  // namespace
}  // namespace test

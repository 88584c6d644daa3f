// The instructions of the cube unit, against the formulas of their layouts.
#include "ascendc/locals.h"

namespace test {
namespace {

constexpr auto kA1 = TPosition::A1;
constexpr auto kA2 = TPosition::A2;
constexpr auto kB2 = TPosition::B2;
constexpr auto kCO1 = TPosition::CO1;

template <class T, TPosition kTarget>
void CheckNd2Nz() {
  constexpr int64_t kC = kPerBlock<T>;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    Nd2NzParams p(random.Between(1, 2), random.Between(1, 35), random.Between(1, 70), 0, 0, 0,
                  random.Between(1, 2), 0);
    p.srcDValue = p.dValue + random.Between(0, 5);
    p.srcNdMatrixStride = p.nValue * p.srcDValue + 3;
    p.dstNzC0Stride = p.nValue * p.dstNzNStride + random.Between(0, 3);
    p.dstNzMatrixStride = Up(p.dValue, kC) * p.dstNzC0Stride * kC;
    const Numbers source = Drawn(random, p.ndNum * p.srcNdMatrixStride);
    const Tensor global = OnDevice<T>(source);
    Numbers expected(p.ndNum * p.dstNzMatrixStride, 9);
    ASSERT_OK(RunKernel(1, [&] {
      const TPipe pipe;
      const LocalTensor<T> dst = Holding<T, kTarget>(expected);
      (kTarget == kA1) && seed % 2 == 0 ? DataCopy(dst, Holding<T>(source), p)
                                        : DataCopy(dst, GlobalOf<T>(global), p);
      for (int64_t t = 0; t < p.ndNum; ++t) {
        for (int64_t r = 0; r < p.nValue; ++r) {
          for (int64_t j = 0; j < Up(p.dValue, kC) * kC; ++j) {
            expected[t * p.dstNzMatrixStride + (j / kC * p.dstNzC0Stride + r * p.dstNzNStride) * kC +
                     j % kC] = j < p.dValue ? source[t * p.srcNdMatrixStride + r * p.srcDValue + j] : 0;
          }
        }
      }
      EXPECT_TRUE(Has(dst, expected)) << seed;
    }));
  }
}

TEST(Cube, RowsBecomeFractals) {
  CheckNd2Nz<half, kA1>();
  CheckNd2Nz<int8_t, kA1>();
  CheckNd2Nz<float, TPosition::VECIN>();
}

TEST(Cube, FractalsBecomeRows) {
  Random random(1);
  const Numbers matrix = Drawn(random, 20 * 48);
  const Tensor out = OnDevice<float>(Numbers(20 * 50, 9));
  ASSERT_OK(RunKernel(1, [&] {
    const TPipe pipe;
    DataCopy(GlobalOf<float>(out),
             Holding<float>(LaidOut(
                 matrix, 48, 32 * 48, [](auto i, auto j) { return Nz(i, j, 20, 16); }, 0)),
             Nz2NdParamsFull(1, 20, 48, 0, 32, 50, 0));
  }));
  EXPECT_TRUE(Has(out, LaidOut(matrix, 48, 20 * 50, [](auto i, auto j) { return i * 50 + j; }, 9)));
}

TEST(Cube, LoadDataMovesAndTransposesFractals) {
  ForSeeds(
      [](Random& random) {
        LoadData2DParams p(random.Between(0, 3), random.Between(0, 4), random.Between(0, 3), 0,
                           random.Between(0, 2), random.OneIn(2), random.OneIn(3));
        if (p.addrMode == 1) p.startIndex += 9;
        const Numbers source = Drawn(random, 16 * 256, -99, 99);
        Numbers expected(12 * 256, 9);
        const LocalTensor<half> dst =
            random.OneIn(2) ? Holding<half, kA2>(expected) : Holding<half, kB2>(expected);
        LoadData(dst, Holding<half, kA1>(source), p);
        for (int64_t at = 0; at < p.repeatTimes * 256; ++at) {
          const int64_t r = at / 256;
          const int64_t e = at % 256;
          expected[r * (1 + p.dstGap) * 256 + e] =
              source[(p.startIndex + (p.addrMode == 1 ? -r : r) * p.srcStride) * 256 +
                     (p.ifTranspose ? e % 16 * 16 + e / 16 : e)];
        }
        EXPECT_TRUE(Has(dst, expected));
      },
      20);
}

TEST(Cube, LoadDataReadsGlobalMemory) {
  Random random(1);
  const Numbers source = Drawn(random, 3 * 512);
  const Tensor global = OnDevice<int8_t>(source);
  ASSERT_OK(RunKernel(1, [&] {
    const TPipe pipe;
    for (const LocalTensor<int8_t>& dst :
         {Holding<int8_t, kA1>(Numbers(1024)), Holding<int8_t, kA2>(Numbers(1024))}) {
      LoadData(dst, GlobalOf<int8_t>(global), {1, 2, 1, 0, 0, false, 0});
      EXPECT_TRUE(Has(dst, Numbers(source.begin() + 512, source.end())));
    }
  }));
}

template <class T>
void CheckSquares() {
  constexpr int64_t kC = kPerBlock<T>;
  constexpr int64_t kSide = std::max<int64_t>(kC, 16);
  constexpr int64_t kPieces = kSide * kSide / (16 * kC);
  ForSeeds(
      [](Random& random) {
        const LoadData2dTransposeParams p(random.Between(0, 1), 2, random.Between(1, 2),
                                          random.OneIn(2) ? kPieces - 1 : 0, 0);
        LoadData2dTransposeParams spread = p;
        if (p.dstGap == 0) spread.dstFracGap = 1;
        const Numbers source = Drawn(random, 4 * kSide * kSide);
        Numbers expected(2 * kSide * kSide, 1);
        const LocalTensor<T> dst = Holding<T, kB2>(expected);
        LoadDataWithTranspose(dst, Holding<T, kA1>(source), spread);
        for (int64_t at = 0; at < 2 * kSide * kSide; ++at) {
          const int64_t r = at / (kSide * kSide);
          const int64_t i = at / kSide % kSide;
          const int64_t j = at % kSide;
          const int64_t to = Nz(j, i, kSide, kC);
          expected[(r * (1 + spread.dstGap) + to / (16 * kC) * (1 + spread.dstFracGap)) * 16 * kC +
                   to % (16 * kC)] =
              source[(p.startIndex + r * p.srcStride) * kSide * kSide + Nz(i, j, kSide, kC)];
        }
        EXPECT_TRUE(Has(dst, expected));
      },
      4);
}

TEST(Cube, LoadDataWithTransposeTurnsSquares) {
  CheckSquares<int4b_t>();
  CheckSquares<int8_t>();
  CheckSquares<half>();
  CheckSquares<float>();
}

// A random image and filter, and the matrix of their windows.
template <class T>
struct PatchMatrix {
  explicit PatchMatrix(Random& random) {
    for (uint8_t& pad : p.padList) pad = random.Between(0, 2);
    for (uint8_t* each :
         {&p.filterH, &p.filterW, &p.strideH, &p.strideW, &p.dilationFilterH, &p.dilationFilterW})
      *each = random.Between(1, 2);
    p.l1H = random.Between(3, 8);
    p.l1W = random.Between(3, 9);
    p.channelSize = 2 * kC;
    p.padValue = 5;
    image = Drawn(random, p.l1H * p.l1W * p.channelSize, -4, 4);
    across = (p.l1W + p.padList[0] + p.padList[1] - (p.filterW - 1) * p.dilationFilterW - 1) / p.strideW + 1;
    rows = across *
           ((p.l1H + p.padList[2] + p.padList[3] - (p.filterH - 1) * p.dilationFilterH - 1) / p.strideH + 1);
    cols = p.channelSize * p.filterH * p.filterW;
  }

  double operator()(int64_t row, int64_t col) const {
    const int64_t y =
        row / across * p.strideH + col / kC / p.filterW % p.filterH * p.dilationFilterH - p.padList[2];
    const int64_t x = row % across * p.strideW + col / kC % p.filterW * p.dilationFilterW - p.padList[0];
    if (row >= rows) return NAN;
    if (y < 0 || y >= p.l1H || x < 0 || x >= p.l1W) return 5;
    return image[((col / kC / p.filterW / p.filterH * p.l1H + y) * p.l1W + x) * kC + col % kC];
  }

  static constexpr int64_t kC = kPerBlock<T>;
  LoadData3DParamsV2<T> p;
  Numbers image;
  int64_t across;
  int64_t rows;
  int64_t cols;
};

constexpr IsResetLoad3dConfig kKeepsImage = {false, false};

template <class T>
void CheckPatches() {
  constexpr int64_t kC = kPerBlock<T>;
  ForSeeds(
      [](Random& random) {
        const PatchMatrix<T> matrix(random);
        LoadData3DParamsV2<T> p = matrix.p;
        p.mStartPt = random.Between(0, matrix.rows - 1);
        p.mExtension = random.Between(1, matrix.rows - p.mStartPt);
        p.kStartPt = random.Between(0, matrix.cols / kC - 1) * kC;
        p.kExtension = random.Between(1, (matrix.cols - p.kStartPt) / kC) * kC;
        const int64_t way = sizeof(T) == 1 ? 0 : random.Between(0, 2);
        p.enTranspose = way == 1;
        Numbers window(p.mExtension * p.kExtension);
        for (size_t at = 0; at < window.size(); ++at)
          window[at] = matrix(p.mStartPt + at / p.kExtension, p.kStartPt + at % p.kExtension);
        const int64_t size = Up(p.mExtension, 16) * Up(p.kExtension, 16) * 256;
        const LocalTensor<T> dst = way == 2 ? Holding<T, kB2>(Numbers(size)) : Holding<T, kA2>(Numbers(size));
        const LocalTensor<T> src = Holding<T, kA1>(matrix.image);
        if (random.OneIn(2)) {
          LoadData(dst, src, p);
        } else {
          SetFmatrix(std::exchange(p.l1H, 0), std::exchange(p.l1W, 0), p.padList, FmatrixMode::FMATRIX_LEFT);
          SetLoadDataPaddingValue(std::exchange(p.padValue, 0));
          LoadData<T, kKeepsImage>(dst, src, p);
        }
        EXPECT_TRUE(Has(dst, LaidOut(window, p.kExtension, size,
                                     [&](auto i, auto j) {
                                       return way == 0   ? Zz(i, j, p.kExtension, kC)
                                              : way == 1 ? Zz(j, i, Up(p.mExtension, 16) * 16, kC)
                                                         : Zn(i, j, p.kExtension, kC);
                                     })))
            << way;
      },
      24);
}

TEST(Cube, LoadDataTurnsAnImageIntoColumns) {
  CheckPatches<int8_t>();
  CheckPatches<half>();
  CheckPatches<float>();
}

TEST(Cube, AFilterOfOneTapTurnsNzIntoZz) {
  ForSeeds(
      [](Random& random) {
        const Numbers matrix = Drawn(random, 20 * 48);
        const uint8_t no_padding[4] = {};
        SetFmatrix(1, 32, no_padding, FmatrixMode::FMATRIX_LEFT);
        LoadData3DParamsV2Pro p;
        p.channelSize = 48;
        p.extConfig = 32 | 20 << 16 | uint64_t{16} << 32;
        const LocalTensor<half> dst = Holding<half, kA2>(Numbers(1024));
        LoadData(dst,
                 Holding<half, kA1>(LaidOut(
                     matrix, 48, 32 * 48, [](auto i, auto j) { return Nz(i, j, 20, 16); }, 0)),
                 p);
        for (int64_t at = 0; at < 20 * 32; ++at)
          ASSERT_EQ(Got(dst, Zz(at / 32, at % 32, 32, 16)), matrix[at / 32 * 48 + 16 + at % 32]);
      },
      1);
}

TEST(Cube, TheOlderLoadTakesAFractalInEachRepeat) {
  ForSeeds(
      [](Random& random) {
        const PatchMatrix<half> matrix(random);
        const auto& v = matrix.p;
        const int64_t row = random.Between(0, matrix.rows - 1);
        const int64_t block = random.Between(0, matrix.cols / 16 - 2);
        const bool goes_down = random.OneIn(2);
        const bool is_right = random.OneIn(2);
        const LocalTensor<half> dst =
            is_right ? Holding<half, kB2>(Numbers(768)) : Holding<half, kA2>(Numbers(768));
        LoadData(dst, Holding<half, kA1>(matrix.image),
                 LoadData3DParamsV1<half>(
                     v.padList, v.l1H, v.l1W, block / v.filterW / v.filterH, block % v.filterW,
                     block / v.filterW % v.filterH, row % matrix.across * v.strideW - v.padList[0],
                     row / matrix.across * v.strideH - v.padList[2], v.strideW, v.strideH, v.filterW,
                     v.filterH, v.dilationFilterW, v.dilationFilterH, 2, goes_down, 2, 0, 5));
        Numbers expected(768);
        for (int64_t at = 0; at < 512; ++at) {
          const int64_t r = at / 256;
          const int64_t i = at / 16 % 16;
          const int64_t j = at % 16;
          expected[r * 512 + (is_right ? j * 16 + i : i * 16 + j)] =
              matrix(row + i + (goes_down ? 16 * r : 0), (block + (goes_down ? 0 : r)) * 16 + j);
        }
        EXPECT_TRUE(Has(dst, expected));
      },
      16);
}

TEST(Cube, InitConstValueFillsBlocksOrFractals) {
  ForSeeds(
      [](Random& /*random*/) {
        const auto check = [](const LocalTensor<half>& dst, int64_t unit) {
          InitConstValue(dst, {2, 1, 1, 3});
          for (int64_t at = 0; at < 1024; ++at)
            ASSERT_EQ(Got(dst, at), at / unit == 0 || at / unit == 2 ? 3 : 0);
        };
        check(Holding<half, kA1>(Numbers(1024)), 16);
        check(Holding<half, kB2>(Numbers(1024)), 256);
      },
      1);
}

template <class C, class A, class B = A>
void CheckMmad(int64_t least = -3) {
  constexpr int64_t kC = kPerBlock<A>;
  ForSeeds(
      [&](Random& random) {
        MmadParams p(random.OneIn(4) ? 1 : random.Between(2, 40), random.Between(1, 40),
                     random.Between(1, 70), 0, false, true);
        p.kDirectionAlign = random.OneIn(2);
        const int64_t stored_k = p.kDirectionAlign && sizeof(A) == 4 ? Up(p.k, 16) * 16 : p.k;
        const Numbers a = Drawn(random, p.m * p.k, least, 3);
        const Numbers b = Drawn(random, p.k * p.n, std::is_same_v<A, B> ? least : -3, 3);
        const int64_t sums = Up(p.m, 16) * Up(p.n, 16) * 256;
        const Numbers before = Drawn(random, sums, 0, 9);
        const Numbers bias = Drawn(random, 48, 0, 9);
        // What lies past k must not count.
        const auto a2 = Holding<A, kA2>(LaidOut(
            a, p.k, Up(p.m, 16) * Up(stored_k, kC) * 16 * kC,
            [&](auto i, auto q) { return p.m == 1 ? q : Zz(i, q, stored_k, kC); }, 7));
        const auto b2 = Holding<B, kB2>(LaidOut(
            b, p.n, Up(p.n, 16) * Up(p.k, kC) * 16 * kC, [&](auto q, auto j) { return Zn(q, j, p.n, kC); },
            7));
        const auto c = Holding<C, kCO1>(before);
        const auto table = Holding<C, TPosition::C2>(bias);
        const int64_t start = random.Between(0, 4);
        p.cmatrixInitVal = start == 0 || start == 2;
        p.isBias = start == 2;
        p.cmatrixSource = start == 3;
        start == 4 ? Mmad(c, a2, b2, table, p) : Mmad(c, a2, b2, p);
        Numbers product = ProductOf(a, b, p.m, p.n, p.k);
        for (int64_t at = 0; at < p.m * p.n; ++at)
          product[at] += start == 0   ? 0
                         : start <= 2 ? before[Nz(at / p.n, at % p.n, p.m, 16)]
                                      : bias[at % p.n];
        EXPECT_TRUE(Has(c, LaidOut(product, p.n, sums, [&](auto i, auto j) { return Nz(i, j, p.m, 16); })))
            << start;
      },
      16);
}

TEST(Cube, MmadMultipliesEachPairOfTypes) {
  CheckMmad<float, half>();
  CheckMmad<float, bfloat16_t>();
  CheckMmad<float, float>();
  CheckMmad<half, half>();
  CheckMmad<int32_t, int8_t>();
  CheckMmad<int32_t, int4b_t>();
  CheckMmad<int32_t, uint8_t, int8_t>(0);
  CheckMmad<uint32_t, uint8_t>(0);
}

TEST(Cube, MmadSumsBytesExactlyAndRoundsToHf32OnRequest) {
  ForSeeds(
      [](Random& /*random*/) {
        const auto whole = Holding<uint32_t, kCO1>(Numbers(256));
        Mmad(whole, Holding<uint8_t, kA2>(Numbers(1001, 255)), Holding<uint8_t, kB2>(Numbers(16 * 1024, 255)),
             {1, 1, 1001, 0, false, true});
        EXPECT_EQ(whole.GetValue(0), 255U * 255 * 1001);
        const auto c = Holding<float, kCO1>(Numbers(256));
        for (const bool rounds : {false, true}) {
          SetHF32Mode(rounds);
          Mmad(c, Holding<float, kA2>({1 + 0x1p-20}), Holding<float, kB2>({1}), {1, 1, 1, 0, false, true});
          EXPECT_TRUE(Has(c, {rounds ? 1 : 1 + 0x1p-20}));
        }
      },
      1);
}

TEST(Cube, ABiasWidensOnItsWayToTheTable) {
  ForSeeds(
      [](Random& random) {
        const Numbers bias = Drawn(random, 96);
        const auto table = Holding<float, TPosition::C2>(Numbers(96, 9));
        DataCopy(table, Holding<half, TPosition::C1>(bias), {1, 2, 0, 0});
        Numbers expected(bias.begin(), bias.begin() + 64);
        expected.resize(96, 9);
        EXPECT_TRUE(Has(table, expected));
        DataCopy(table, Holding<float, TPosition::C1>(bias), 96);
        EXPECT_TRUE(Has(table, bias));
      },
      1);
}

template <class Dst, class Src>
void CheckFixpipe(QuantMode_t scalar_mode, QuantMode_t vector_mode) {
  for (uint64_t seed = 0; seed < 16; ++seed) {
    Random random(seed);
    const bool to_rows = seed % 2 == 0;
    const bool has_table = seed % 4 >= 2 && vector_mode != scalar_mode;
    const bool adds = to_rows && seed % 3 == 0 && sizeof(Dst) > 1;
    FixpipeParamsV220 p(to_rows ? random.Between(1, 50) : 16 * random.Between(1, 3), random.Between(1, 20),
                        32, 0, random.OneIn(2));
    p.quantPre = has_table ? vector_mode : scalar_mode;
    p.isChannelSplit = !to_rows && std::is_same_v<Dst, float> && random.OneIn(2);
    p.ndNum = to_rows ? random.Between(1, 2) : 1;
    p.srcNdStride = 8;
    p.dstNdStride = 1100;
    p.dstStride = to_rows ? 55 : 48;
    const auto scale_of = [&](int64_t j) {
      return scalar_mode == vector_mode ? 1 : has_table ? 0.25F * static_cast<float>(1 + j % 5) : 1.5F;
    };
    const auto offset_of = [&](int64_t j) { return has_table ? j - 20 : -3; };
    p.deqScalar = QuantParameter(scale_of(0), offset_of(0)) | 0x1FFF;  // those bits do not count
    const Numbers sums = Drawn(random, 4096, -99, 99);
    Numbers expected(4800, 1);
    const Tensor out = OnDevice<Dst>(expected);
    ASSERT_OK(RunKernel(1, [&] {
      const TPipe pipe;
      const auto table = Holding<uint64_t, kA1>(Numbers(64));
      for (int64_t j = 0; j < 64; ++j) table.SetValue(j, QuantParameter(scale_of(j), offset_of(j)));
      const auto src = Holding<Src, kCO1>(sums);
      if constexpr (sizeof(Dst) > 1) adds ? SetAtomicAdd<Dst>() : SetAtomicNone();
      if (!to_rows) return Fixpipe<Dst, Src, CFG_NZ>(GlobalOf<Dst>(out), src, table, p);
      has_table ? Fixpipe(GlobalOf<Dst>(out), src, table, p) : Fixpipe(GlobalOf<Dst>(out), src, p);
    }));
    for (int64_t at = 0; at < p.ndNum * p.mSize * p.nSize; ++at) {
      const int64_t t = at / (p.mSize * p.nSize);
      const int64_t i = at / p.nSize % p.mSize;
      const int64_t j = at % p.nSize;
      double value = sums[t * 2048 + (j / 16 * 32 + i) * 16 + j % 16];
      value = (p.reluEn ? std::max(value, 0.0) : value) * scale_of(j);
      if (sizeof(Dst) == 1)
        value = std::clamp<double>(std::nearbyint(value) + offset_of(j), std::numeric_limits<Dst>::min(),
                                   std::numeric_limits<Dst>::max());
      const int64_t width = p.isChannelSplit ? 8 : sizeof(Dst) == 1 ? 32 : 16;
      const int64_t own_width = std::min(width, p.nSize - j / width * width);
      expected[to_rows ? t * 1100 + i * 55 + j
                       : j / width * 48 * kPerBlock<Dst> + i * own_width + j % width] =
          value + (adds ? 1 : 0);
    }
    EXPECT_TRUE(Has(out, expected)) << seed;
  }
}

TEST(Cube, FixpipeWritesRowsOrFractalsInEachMode) {
  CheckFixpipe<float, float>(NoQuant, NoQuant);
  CheckFixpipe<int32_t, int32_t>(NoQuant, NoQuant);
  CheckFixpipe<half, float>(F322F16, F322F16);
  CheckFixpipe<bfloat16_t, float>(F322BF16, F322BF16);
  CheckFixpipe<half, int32_t>(DEQF16, VDEQF16);
  CheckFixpipe<int8_t, int32_t>(REQ8, VREQ8);
  CheckFixpipe<uint8_t, float>(QF322B8_PRE, VQF322B8_PRE);
}

TEST(Cube, SumsReachL1WithParametersFromTheRegisters) {
  ForSeeds(
      [](Random& random) {
        Numbers sums = Drawn(random, 256);
        const auto in_l1 = Holding<uint64_t, kA1>(Numbers(16));
        for (int64_t j = 0; j < 16; ++j) in_l1.SetValue(j, QuantParameter(static_cast<float>(j)));
        const auto table = Holding<uint64_t, TPosition::C2PIPE2GM>(Numbers(16));
        DataCopy(table, in_l1, {1, 1, 0, 0});
        SetFixPipeConfig(table);
        const auto dst = Holding<half, kA1>(Numbers(256));
        DataCopy(dst, Holding<int32_t, kCO1>(sums),
                 DataCopyCO12DstParams(16, 16, 16, 16, VDEQF16, 0, false, false));
        for (int64_t at = 0; at < 256; ++at) sums[at] *= static_cast<double>(at % 16);
        EXPECT_TRUE(Has(dst, sums));
      },
      1);
}

TEST(Cube, TheOlderChipsGoThroughTheUnifiedBuffer) {
  ForSeeds(
      [](Random& random) {
        const Numbers sums = Drawn(random, 1024);
        const auto dst = Holding<half, TPosition::CO2>(Numbers(768, 9));
        const bool is_scaled = random.OneIn(2);
        const uint16_t twice = 0x4000;
        if (is_scaled) {
          DataCopy(dst, Holding<int32_t, kCO1>(sums), {2, 1, 1, 2},
                   {BlockMode::BLOCK_MODE_MATRIX, DeqScale::DEQ, twice, 0, true, pad_t::PAD_NONE, 0});
        } else {
          DataCopy(dst, Holding<float, kCO1>(sums), {2, 16, 16, 2},
                   {BlockMode::BLOCK_MODE_VECTOR, DeqScale::DEQ_NONE, 0, 0, true, pad_t::PAD_NONE, 0});
        }
        Numbers expected(768, 9);
        for (int64_t at = 0; at < 512; ++at)
          expected[at / 256 * 288 + at % 256] =
              std::max(sums[at / 256 * 512 + at % 256], 0.0) * (is_scaled ? 2 : 1);
        EXPECT_TRUE(Has(dst, expected));
        const auto spread = Holding<float, kCO1>(Numbers(512));
        BroadCastVecToMM(spread, Holding<float>(sums), 1, 2, 0, 0);
        for (int64_t at = 0; at < 512; ++at) ASSERT_EQ(Got(spread, at), sums[at / 256 * 16 + at % 16]);
      },
      4);
}

TEST(Cube, RawInstructionsMultiplyAtAbsoluteAddresses) {
  Random random(1);
  const Numbers a = Drawn(random, 16 * 32);
  const Numbers b = Drawn(random, 32 * 16);
  const Tensor tensors[] = {OnDevice<half>(a), OnDevice<half>(b), OnDevice<float>(Numbers(256))};
  ASSERT_OK(RunKernel(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    auto* const l1 = reinterpret_cast<__cbuf__ half*>(get_imm(512));
    auto* const l0a = reinterpret_cast<__ca__ half*>(get_imm(0));
    auto* const l0b = reinterpret_cast<__cb__ half*>(get_imm(1024));
    auto* const l0c = reinterpret_cast<__cc__ float*>(get_imm(0));
    copy_gm_to_cbuf_multi_nd2nz_b16(l1, Address(tensors[0]), 0, 1, 16, 32, 0, 32, 16, 1, 0);
    copy_gm_to_cbuf(l1 + 512, Address(tensors[1]), 0, 1, 32, 0, 0, PAD_NONE);
    load_cbuf_to_ca(l0a, l1, 0, 2, 1, 0, 0, false, inc);
    load_cbuf_to_cb(l0b, l1, 2, 2, 1, 0, 0, true, inc);
    mad(l0c, l0a, l0b, 16, 32, 16, 0, false, false, true);
    set_nd_para(1);
    copy_matrix_cc_to_gm(reinterpret_cast<float*>(Address(tensors[2])), l0c, 0, 16, 16, 16, 16, 0, NoQuant, 0,
                         false, true);
  }));
  EXPECT_TRUE(Has(tensors[2], ProductOf(a, b, 16, 16, 32)));
}

TEST(Cube, EachKindOfCoreLeavesOutTheOthersInstructions) {
  const Tensor out = OnDevice<float>(Numbers(256));
  ASSERT_OK(RunKernel(1, [&] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    const TPipe pipe;
    SetAtomicAdd<float>();
    Fixpipe(GlobalOf<float>(out), Holding<float, kCO1>(Numbers(256, 1)), {16, 16, 16, 16, false});
    DataCopy(GlobalOf<float>(out), Holding<float>(Numbers(256, 10)), 256);
  }));
  EXPECT_TRUE(Has(out, Numbers(256, 21)));
}

TEST(Cube, MistakesNameTheInstructionTheFieldAndTheLimit) {
  const Tensor memory = OnDevice<float>(Numbers(256, 3));
  const GlobalTensor<float> global = GlobalOf<float>(memory);
  const auto l1 = [] { return At<half, kA1>(0, 4096); };
  const auto a = [] { return At<half, kA2>(); };
  const auto b = [] { return At<half, kB2>(); };
  const auto c = [] { return At<float, kCO1>(); };
  const MmadParams one = {16, 16, 16, 0, false, true};
  const LoadData2DParams fractal = {0, 1, 0, 0, 0, false, 0};
  TQue<kB2, 2> queue;
  EXPECT_FAULT(GetTPipePtr()->InitBuffer(queue, 2, 40000), "InitBuffer", "L0B Buffer overflows", "65536",
               "cube_test.cc:");
  EXPECT_FAULT(Mmad(c(), b(), a(), one), "Mmad", "A is in the L0B Buffer, but must be in the L0A Buffer");
  EXPECT_FAULT(Mmad(c(), a()[16], b(), one), "Mmad", "A is misaligned", "multiple of 512");
  EXPECT_FAULT(Mmad(c()[16], a(), b(), one), "C is misaligned", "multiple of 1024");
  EXPECT_FAULT(Mmad(c(), a(), b(), {16, 16, 4096, 0, false, true}), "k is 4096, but must be from 0 to 4095");
  EXPECT_FAULT(Mmad(c(), a(), b(), {16, 16, 4000, 0, false, true}), "A is out of range", "which has 65536");
  EXPECT_FAULT(Mmad(c(), a(), b(), {16, 32, 16, 0, false, true}), "C is out of range",
               "its buffer ends at 1024");
  EXPECT_FAULT(Mmad(c(), a(), b(), {16, 16, 16, 1, false, true}), "unitFlag is 1");
  EXPECT_FAULT(Mmad(c(), a(), b(), At<float>(), one), "the bias is in the Unified Buffer");
  EXPECT_FAULT(KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); Mmad(c(), a(), b(), one), "needs a cube core");
  EXPECT_FAULT(LoadData(a(), At<half>(), fractal), "LoadData",
               "src is in the Unified Buffer, but must be in the L1 Buffer");
  EXPECT_FAULT(LoadData(a(), l1(), {0, 3, 1, 0, 0, false, 1}), "LoadData", "dst is out of range");
  EXPECT_FAULT(LoadData(a(), l1(), {0, 2, 1, 0, 0, false, 1}), "src is out of range", "from byte -512");
  EXPECT_FAULT((LoadData(At<float, kA2>(), At<float, kA1>(), {0, 1, 0, 0, 0, true, 0})),
               "ifTranspose needs elements of 16 bits");
  EXPECT_FAULT((LoadData(At<float, kA2>(), global, {2, 1, 0, 0, 0, false, 0})), "src reaches byte");
  LoadData3DParamsV2<half> image;
  image.mExtension = image.kExtension = image.channelSize = 16;
  EXPECT_FAULT(LoadData(a(), l1(), image), "on the axis H the image has 0 pixels");
  image.l1H = image.l1W = 4;
  image.kStartPt = 16;
  EXPECT_FAULT(LoadData(a(), l1(), image), "kStartPt + kExtension is 32, but must be from 0 to 16");
  EXPECT_FAULT((DataCopy(At<float, kA1>(), global, Nd2NzParams(1, 17, 16, 0, 16, 17, 1, 0))), "DataCopy",
               "src reaches byte");
  EXPECT_FAULT((DataCopy(At<float, kA2>(), global, 8)), "dst is in the L0A Buffer");
  EXPECT_FAULT(DataCopy(global, c(), 8), "src is in the L0C Buffer");
  EXPECT_FAULT(DataCopy(At<float>(), c(), {1, 1, 0, 0}), "BLOCK_MODE_MATRIX");
  EXPECT_FAULT(Abs(At<float>(), c(), 8), "Abs",
               "src is in the L0C Buffer, but must be in the Unified Buffer");
  EXPECT_FAULT(Fixpipe(global, c(), {16, 16, 16, 0, false}), "Fixpipe", "dstStride is 0");
  EXPECT_FAULT(Fixpipe(global, c(), {32, 4, 1, 32, false}), "Fixpipe", "srcStride is 1");
  EXPECT_FAULT(DataCopy(At<float, kA1>(), global, Nd2NzParams(1, 2, 8, 0, 8, 16, 0, 0)), "dstNzNStride is 0");
  EXPECT_FAULT(DataCopy(At<float, kA1>(), global, Nd2NzParams(4095, 16384, 4096, 0, 0, 1, 1, 0)),
               "but the L1 Buffer has");
  EXPECT_FAULT(Fixpipe(global, c(), {16, 16, 16, 17, false}), "Fixpipe", "dst reaches byte");
  EXPECT_FAULT(Fixpipe(global.ReinterpretCast<half>(), c(), {16, 16, 16, 16, false}),
               "quantPre is NoQuant, but float32 to float16 takes F322F16");
  EXPECT_FAULT((Fixpipe<float, float, CFG_NZ>(global, c(), {8, 16, 16, 16, false})),
               "nSize is 8, but must be a multiple of 16");
  EXPECT_FAULT(
      Fixpipe(global.ReinterpretCast<int8_t>(), c(), {16, 16, 16, 16, false, VQF322B8_PRE, 0, 1, 0, 0, 0}),
      "a parameter for each column");
  EXPECT_TRUE(Has(memory, Numbers(256, 3)));
}

}  // namespace
}  // namespace test

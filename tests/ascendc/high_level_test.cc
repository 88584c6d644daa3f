// The SoftMax family, the normalisations and the rest of the high-level library, against their formulas in
// double.
#include <numeric>

#include "ascendc/locals.h"
#include "tiling/tiling_api.h"

namespace test {
namespace {

template <class T>
inline constexpr double kRounding = std::is_same_v<T, float>  ? 2e-6
                                    : std::is_same_v<T, half> ? 1e-3
                                                              : 8e-3;

// Ragged rows that are padded to blocks. The values are exact in half.
struct PaddedRows {
  explicit PaddedRows(Random& random)
      : rows(random.Between(1, 9)),
        cols(random.Between(1, 150)),
        pitch(Up(cols, 16) * 16),
        x(Drawn(random, rows * pitch, -64, 64, 0.0625)) {}

  // The padding keeps `filler`.
  Numbers Map(const std::function<double(int64_t row, int64_t col)>& value, double filler = 9) const {
    Numbers all(rows * pitch, filler);
    for (int64_t at = 0; at < rows * pitch; ++at)
      all[at] = at % pitch < cols ? value(at / pitch, at % pitch) : filler;
    return all;
  }

  Numbers PerRow(int64_t copies, const std::function<double(int64_t row)>& value) const {
    Numbers all(rows * copies);
    for (int64_t at = 0; at < rows * copies; ++at) all[at] = value(at / copies);
    return all;
  }

  double Sum(int64_t row, const std::function<double(double)>& term) const {
    double sum = 0;
    for (int64_t col = 0; col < cols; ++col) sum += term((*this)(row, col));
    return sum;
  }

  double operator()(int64_t row, int64_t col) const { return x[row * pitch + col]; }
  double Max(int64_t row) const { return *std::max_element(&x[row * pitch], &x[row * pitch] + cols); }
  double ExpSum(int64_t row, double max) const {
    return Sum(row, [&](double value) { return std::exp(value - max); });
  }
  ge::Shape Padded() const { return ge::Shape({rows, pitch}); }
  SoftMaxShapeInfo Info() const { return {uint32_t(rows), uint32_t(pitch), uint32_t(rows), uint32_t(cols)}; }
  template <class T>
  LocalTensor<T> Blank() const {
    return Holding<T>(Numbers(rows * pitch, 9));
  }

  int64_t rows;
  int64_t cols;
  int64_t pitch;
  Numbers x;
};

template <class T, class S>
void CheckSoftMax() {
  ForSeeds(
      [](Random& random) {
        const PaddedRows x(random);
        const uint32_t least = GetSoftMaxMinTmpSize(x.Padded(), sizeof(T), false);
        optiling::SoftMaxTiling made;
        SoftMaxTilingFunc(x.Padded(), sizeof(T), least, made);
        SoftMaxTiling tiling;
        made.SaveToBuffer(&tiling, sizeof(tiling));
        LocalTensor<T> src = Holding<T>(x.x);
        const LocalTensor<T> dst = x.Blank<T>();
        const LocalTensor<S> sum = x.Blank<S>();
        const LocalTensor<S> max = x.Blank<S>();
        const Numbers expected =
            x.Map([&](auto i, auto j) { return std::exp(x(i, j) - x.Max(i)) / x.ExpSum(i, x.Max(i)); });
        SoftMax<T>(dst, sum, max, src, Scratch(least), tiling, x.Info());
        EXPECT_TRUE(Has(dst, expected, kRounding<T>));
        EXPECT_TRUE(Has(max, x.PerRow(kPerBlock<S>, [&](auto i) { return x.Max(i); })));
        EXPECT_TRUE(
            Has(sum, x.PerRow(kPerBlock<S>, [&](auto i) { return x.ExpSum(i, x.Max(i)); }), kRounding<S>));

        const uint32_t shapes[2][2] = {{uint32_t(x.rows), uint32_t(x.pitch)},
                                       {uint32_t(x.rows), uint32_t(x.cols)}};
        src.SetShapeInfo(ShapeInfo(2, shapes[0], 2, shapes[1], DataFormat::ND));
        const LocalTensor<T> again = x.Blank<T>();
        SimpleSoftMax(again, sum, max, src, tiling);
        EXPECT_TRUE(Has(again, expected, kRounding<T>));
        const LocalTensor<T> logarithms = x.Blank<T>();
        LogSoftMax(logarithms, x.Blank<T>(), x.Blank<T>(), src, LogSoftMaxTiling());
        EXPECT_TRUE(Has(logarithms,
                        x.Map([&](auto i, auto j) { return std::log10(expected[i * x.pitch + j]); }),
                        kRounding<T>));

        const Numbers slopes = Drawn(random, x.x.size(), -4, 4, 0.25);
        const auto dot = [&](int64_t i) {
          return std::inner_product(&x.x[i * x.pitch], &x.x[i * x.pitch] + x.cols, &slopes[i * x.pitch], 0.0);
        };
        SoftmaxGrad(dst, Holding<T>(slopes), src, tiling);
        EXPECT_TRUE(Has(dst,
                        x.Map([&](auto i, auto j) { return (slopes[i * x.pitch + j] - dot(i)) * x(i, j); }),
                        kRounding<T>));
        SoftmaxGradFront(dst, Holding<T>(slopes), src, tiling);
        EXPECT_TRUE(Has(dst, x.PerRow(kPerBlock<T>, dot), kRounding<T>));

        SoftMax(src, src, tiling);
        EXPECT_TRUE(
            Has(src, x.Map([&](auto i, auto j) { return expected[i * x.pitch + j]; }, NAN), kRounding<T>));
      },
      6);
}

TEST(HighLevel, SoftMax) {
  CheckSoftMax<float, float>();
  CheckSoftMax<half, half>();
  CheckSoftMax<half, float>();
}

constexpr SoftmaxConfig kNarrowStatistics = {false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

TEST(HighLevel, FlashSoftMaxUpdatesItsStatisticsInPlace) {
  ForSeeds(
      [](Random& random) {
        const PaddedRows first(random);
        PaddedRows second = first;
        second.x = Drawn(random, first.x.size(), -64, 64, 0.0625);
        const int64_t form = random.Between(0, 2);
        const int64_t copies = form == 1 ? 1 : 8;
        const SoftMaxTiling tiling = SoftMaxFlashV2TilingFunc(first.Info(), 4, 4, 0, true);
        const auto sum = first.Blank<float>();
        const auto max = first.Blank<float>();
        const auto share = first.Blank<float>();
        const auto x = Holding<float>(first.x);
        const auto y = Holding<float>(second.x);
        if (form == 0) {
          SoftmaxFlashV2<float>(x, sum, max, x, share, sum, max, tiling, first.Info());
          SoftmaxFlashV2<float, true>(y, sum, max, y, share, sum, max, Scratch(1024), tiling, first.Info());
        } else if (form == 1) {
          SoftmaxFlashV2<float, false, true, false, false, kNarrowStatistics>(x, sum, max, x, share, sum, max,
                                                                              tiling, first.Info());
          SoftmaxFlashV2<float, true, true, false, false, kNarrowStatistics>(y, sum, max, y, share, sum, max,
                                                                             tiling, first.Info());
        } else {
          SoftmaxFlash(x, sum, max, x, share, sum, max, tiling, false, first.Info());
          SoftmaxFlash(y, sum, max, y, share, sum, max, tiling, true, first.Info());
        }
        const auto both = [&](int64_t i) { return std::max(first.Max(i), second.Max(i)); };
        const auto total = [&](int64_t i) { return first.ExpSum(i, both(i)) + second.ExpSum(i, both(i)); };
        EXPECT_TRUE(Has(max, first.PerRow(copies, both)));
        EXPECT_TRUE(Has(sum, first.PerRow(copies, total), 2e-6));
        EXPECT_TRUE(Has(share,
                        first.PerRow(copies,
                                     [&](auto i) {
                                       return form == 2 ? first.ExpSum(i, both(i)) / total(i)
                                                        : std::exp(first.Max(i) - both(i));
                                     }),
                        2e-6));
        EXPECT_TRUE(Has(
            y,
            first.Map(
                [&](auto i, auto j) { return std::exp(second(i, j) - both(i)) / (form == 2 ? total(i) : 1); },
                NAN),
            2e-6));
      },
      12);
}

template <class T>
void CheckNorms() {
  ForSeeds(
      [](Random& random) {
        const PaddedRows x(random);
        const Numbers gamma = Drawn(random, x.pitch, -4, 4, 0.5);
        const Numbers beta = Drawn(random, x.pitch, -4, 4, 0.5);
        const auto src = Holding<T>(x.x);
        const auto dst = x.Blank<T>();
        const auto count = static_cast<double>(x.cols);
        uint32_t most = 0;
        uint32_t least = 0;
        RmsNormTiling rms;
        ASSERT_TRUE(GetRmsNormMaxMinTmpSize(x.Padded(), sizeof(T), most, least));
        EXPECT_FALSE(GetRmsNormTilingInfo(x.Padded(), ge::Shape({x.rows, x.cols}), 0, sizeof(T), rms));
        ASSERT_TRUE(GetRmsNormTilingInfo(x.Padded(), ge::Shape({x.rows, x.cols}), least, sizeof(T), rms));
        RmsNorm(dst, src, Holding<T>(gamma), Scratch(least), 0.25, rms);
        EXPECT_TRUE(Has(dst, x.Map([&](auto i, auto j) {
          return x(i, j) * gamma[j] / std::sqrt(x.Sum(i, [](double v) { return v * v; }) / count + 0.25);
        }),
                        kRounding<T>));

        const auto mean = [&](int64_t i) { return x.Sum(i, [](double v) { return v; }) / count; };
        const auto variance = [&](int64_t i) {
          return x.Sum(i, [m = mean(i)](double v) { return (v - m) * (v - m); }) / count;
        };
        const auto rstd = [&](int64_t i) { return 1 / std::sqrt(variance(i) + 0.25); };
        const auto expected = [&](double has_beta) {
          return x.Map(
              [&](auto i, auto j) { return (x(i, j) - mean(i)) * rstd(i) * gamma[j] + has_beta * beta[j]; });
        };
        LayerNormTiling layers;
        GetLayerNormNDTilingInfo(ge::Shape({1, x.rows, x.pitch, x.cols}), least, sizeof(T), false, layers);
        const std::array narrow = {x.Blank<T>(), x.Blank<T>()};
        LayerNorm(dst, narrow[0], narrow[1], src, Holding<T>(gamma), Holding<T>(beta), 0.25, layers);
        EXPECT_TRUE(Has(dst, expected(1), kRounding<T>));
        EXPECT_TRUE(Has(narrow[0], x.PerRow(1, mean), kRounding<T>));
        EXPECT_TRUE(Has(narrow[1], x.PerRow(1, variance), kRounding<T>));

        const std::array wide = {x.Blank<float>(), x.Blank<float>(), x.Blank<float>()};
        const LayerNormPara shape = {uint32_t(x.rows), uint32_t(x.cols), uint32_t(x.pitch)};
        LayerNorm<float, T, false, LNCFG_NOBETA>(dst, wide[0], wide[1], src, Holding<float>(gamma),
                                                 LocalTensor<float>(), 0.25F, Scratch(least), shape, {});
        EXPECT_TRUE(Has(dst, expected(0), kRounding<T>));
        EXPECT_TRUE(Has(wide[1], x.PerRow(1, rstd), 2e-6));
        Normalize(dst, wide[2], wide[0], Holding<float>(x.PerRow(1, variance)), src, Holding<T>(gamma),
                  Holding<T>(beta), 0.25F, shape);
        EXPECT_TRUE(Has(dst, expected(1), kRounding<T>));
        EXPECT_TRUE(Has(wide[2], x.PerRow(1, rstd), 2e-6));
      },
      6);
}

TEST(HighLevel, Normalisations) {
  CheckNorms<float>();
  CheckNorms<half>();
}

template <class T>
void CheckActivations() {
  ForSeeds(
      [](Random& random) {
        const uint32_t count = random.Between(1, 300);
        const Numbers a = Drawn(random, count, -64, 64, 0.0625);
        const Numbers b = Drawn(random, count, 1, 15, 0.0625);
        const auto x = Holding<T>(a);
        const auto y = Holding<T>(b);
        const auto dst = Holding<T>(Numbers(count + 1, 9));
        const auto has = [&](const std::function<double(double, double)>& formula) {
          Numbers expected(count + 1, 9);
          std::transform(a.begin(), a.end(), b.begin(), expected.begin(), formula);
          return Has(dst, expected, kRounding<T>);
        };
        const auto swish = [](double v, double beta) { return v / (1 + std::exp(-beta * v)); };
#define CHECK(call, formula) \
  call;                      \
  EXPECT_TRUE(has([&]([[maybe_unused]] double u, [[maybe_unused]] double v) { return formula; })) << #call
        CHECK(Silu(dst, x, count), swish(u, 1));
        CHECK(Swish(dst, x, count, 1.5), swish(u, 1.5));
        CHECK(FasterGelu(dst, x, Scratch(256), count), swish(u, 1.702));
        CHECK(FasterGeluV2(dst, x, count),
              u * (0.5 + (u < 0 ? -1 : 1) *
                             (0.5 - 0.1444 * std::pow(std::min(0.7071 * std::abs(u), 1.769) - 1.769, 2))));
        CHECK((SwiGLU<T, false>(dst, y, x, 2.0F, count)), v * swish(u, 2));
        CHECK(GeGLU(dst, y, x, Scratch(256)),
              v * u * (1 + std::tanh(std::sqrt(2 / M_PI) * (u + 0.044715 * u * u * u))) / 2);
        CHECK(ReGlu(dst, y, x), v * std::max(u, 0.0));
        CHECK(Tan(dst, y, count), std::tan(v));
        CHECK(Asin(dst, y, count), std::asin(v));
        CHECK(Acos(dst, y, count), std::acos(v));
        CHECK(Sinh(dst, x, count), std::sinh(u));
        CHECK(Cosh(dst, x, count), std::cosh(u));
        CHECK(Acosh(dst, dst, count),
              std::acosh(static_cast<double>(T(std::cosh(u)))) + (std::abs(u) < 1 ? NAN : 0));
        CHECK(Asinh(dst, x, count), std::asinh(u));
        CHECK(Atanh(dst, y, count), std::atanh(v));
        CHECK(Erfc(dst, x, count), std::erfc(u));
        CHECK(Log2(dst, y, count), std::log2(v));
        CHECK(Log10(dst, y, count), std::log10(v));
        CHECK(Frac(dst, x, count), u - std::trunc(u));
        CHECK((Exp<T, 15>(dst, x, Scratch(256), count)), std::exp(u));
#undef CHECK
      },
      3);
}

TEST(HighLevel, ActivationsAndMaths) {
  CheckActivations<float>();
  CheckActivations<half>();
}

TEST(HighLevel, QuantisationComputesInHalf) {
  ForSeeds(
      [](Random& random) {
        const Numbers x = Drawn(random, 96, -9999, 9999, 0.01);
        const Numbers scales = Drawn(random, 32, 1, 300, 0.01);
        const Numbers offsets = Drawn(random, 32, -99, 99, 0.1);
        const auto expected = [&](int64_t period, int64_t offset_period) {
          const auto narrow = [](double value) { return static_cast<double>(half(value)); };
          Numbers all(96);
          for (int64_t at = 0; at < 96; ++at)
            all[at] = std::clamp(std::nearbyint(narrow(narrow(narrow(x[at]) * narrow(scales[at % period])) +
                                                       narrow(offsets[at % offset_period]))),
                                 -128.0, 127.0);
          return all;
        };
        const auto dst = Holding<int8_t>(Numbers(96));
        AscendQuant(dst, Holding<float>(x), scales[0], offsets[0], 96);
        EXPECT_TRUE(Has(dst, expected(1, 1)));
        AscendQuant(dst, Holding<half>(x), Scratch(256), Holding<half>(scales), offsets[0]);
        EXPECT_TRUE(Has(dst, expected(32, 1)));
        AscendQuant(dst, Holding<float>(x), Holding<float>(scales), Holding<float>(offsets), 32, 32, 96);
        EXPECT_TRUE(Has(dst, expected(32, 32)));
      },
      8);
}

TEST(HighLevel, IntegersComeBackWithAScaleForEachColumnOrGroup) {
  ForSeeds(
      [](Random& random) {
        const Numbers x = Drawn(random, 256);
        const Numbers scales = Drawn(random, 64, -8, 8, 0.25);
        const Numbers offsets = Drawn(random, 64);
        const auto formula = [&](int64_t count, const std::function<double(int64_t)>& value) {
          Numbers all(count);
          for (int64_t at = 0; at < count; ++at) all[at] = value(at);
          return all;
        };
        const auto dst = Holding<half>(Numbers(256, 9));
        AscendDequant(dst, Holding<int32_t>(x), Holding<float>(scales), Scratch(256), {3, 8, 5});
        EXPECT_TRUE(Has(dst, formula(48, [&](auto at) {
                          return at % 16 < 5 ? x[at / 16 * 8 + at % 16] * scales[at % 16] : 9;
                        })));
        const auto parameters = Holding<uint64_t>(Numbers(16));
        for (int64_t j = 0; j < 16; ++j)
          parameters.SetValue(j, QuantParameter(static_cast<float>(scales[j])));
        AscendDequant(dst, Holding<int32_t>(x), parameters);
        EXPECT_TRUE(Has(dst, formula(256, [&](auto at) { return x[at] * scales[at % 16]; })));
        const auto wide = Holding<float>(Numbers(256));
        AscendDequant(wide, Holding<int32_t>(x), 0.5F, {2, 128, 128});
        EXPECT_TRUE(Has(wide, formula(256, [&](auto at) { return x[at] / 2; })));

        AscendAntiQuant<int8_t, half, false>(dst, Holding<int8_t>(x), Holding<half>(offsets),
                                             Holding<half>(scales), 8);
        EXPECT_TRUE(Has(dst, formula(256, [&](auto at) {
                          return (x[at] + offsets[at / 128 * 32 + at % 32]) * scales[at / 128 * 32 + at % 32];
                        })));
        AscendAntiQuant<int4b_t, half, true>(dst, Holding<int4b_t>(x), Holding<half>(offsets),
                                             Holding<half>(scales), Scratch(32), 64, {4, 1, 4, 1});
        EXPECT_TRUE(
            Has(dst, formula(256, [&](auto at) { return (x[at] + offsets[at / 64]) * scales[at / 64]; })));
        AscendAntiQuant<int8_t, half, false>(dst, Holding<int8_t>(x), 2, 3, 8);
        EXPECT_TRUE(Has(dst, formula(256, [&](auto at) { return (x[at] + 2) * 3; })));
      },
      2);
}

TEST(HighLevel, RowsAreReducedSelectedAndPadded) {
  ForSeeds(
      [](Random& random) {
        using AR = Pattern::Reduce::AR;
        using RA = Pattern::Reduce::RA;
        const PaddedRows x(random);
        const uint32_t shape[] = {uint32_t(x.rows), uint32_t(x.cols)};
        const auto src = Holding<half>(x.x);
        const auto dst = x.Blank<half>();
        const auto down = [&](double start, const std::function<double(double, double)>& fold) {
          Numbers all(x.cols, start);
          for (int64_t at = 0; at < x.rows * x.cols; ++at)
            all[at % x.cols] = fold(all[at % x.cols], x(at / x.cols, at % x.cols));
          return all;
        };
        const Numbers means = x.PerRow(
            1, [&](auto i) { return x.Sum(i, [](double v) { return v; }) / static_cast<double>(x.cols); });
        ReduceMax<half, AR, true>(dst, src, shape, true);
        EXPECT_TRUE(Has(dst, x.PerRow(1, [&](auto i) { return x.Max(i); })));
        ReduceMin<half, RA>(dst, src, Scratch(32), shape, true);
        EXPECT_TRUE(Has(dst, down(9, [](double a, double b) { return std::min(a, b); })));
        ReduceProd<half, RA>(dst, src, shape, true);
        EXPECT_TRUE(Has(dst, down(1, std::multiplies()), 1e-3));
        ReduceMean<half, AR>(dst, src, shape, true);
        EXPECT_TRUE(Has(dst, means, 1e-3));
        Mean(dst[x.pitch * (x.rows - 1)], src, {shape[0], uint32_t(x.pitch), shape[1]});
        EXPECT_TRUE(Has(dst[x.pitch * (x.rows - 1)], means, 1e-3));
        const uint32_t pairs[] = {3, 2};
        const auto truths = Holding<uint8_t>(Numbers(3));
        ReduceAny<uint8_t, AR>(truths, Holding<uint8_t>({0, 0, 0, 1, 1, 1}), pairs, false);
        EXPECT_TRUE(Has(truths, {0, 1, 1}));
        ReduceAll<uint8_t, AR>(truths, Holding<uint8_t>({0, 0, 0, 1, 1, 1}), pairs, false);
        EXPECT_TRUE(Has(truths, {0, 0, 1}));

        const Numbers mask = Drawn(random, x.rows * 192, 0, 2);
        const SelectWithBytesMaskShapeInfo info = {shape[0], uint32_t(x.pitch), 192};
        SelectWithBytesMask(dst, src, -5, Holding<uint8_t>(mask), Scratch(256), info);
        EXPECT_TRUE(
            Has(dst, x.Map([&](auto i, auto j) { return mask[i * 192 + j] == 0 ? x(i, j) : -5; }, NAN)));
        Select(dst, -5, src, Holding<int16_t>(mask), Scratch(256), info);
        EXPECT_TRUE(
            Has(dst, x.Map([&](auto i, auto j) { return mask[i * 192 + j] != 0 ? x(i, j) : -5; }, NAN)));

        PadTiling tiling;
        PadTilingFunc(x.Padded(), ge::Shape({x.rows, x.cols}), 256, 2, tiling);
        Pad(dst, src, {0, uint16_t(x.pitch - x.cols), 3}, tiling);
        EXPECT_TRUE(Has(dst, x.Map(x, 3)));
        PadTilingFunc(ge::Shape({2, 5}), ge::Shape({2, 5}), 256, 4, tiling);
        const auto dense = Holding<float>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
        Pad(dense, dense, {1, 2, -1}, Scratch(256), tiling);
        EXPECT_TRUE(Has(dense, {-1, 1, 2, 3, 4, 5, -1, -1, -1, 6, 7, 8, 9, 10, -1, -1}));
      },
      8);
}

TEST(HighLevel, MistakesAreFaults) {
  const auto x = [] { return At<float>(0, 1024); };
  const auto tmp = [](uint32_t bytes) { return At<uint8_t>(8192, bytes); };
  const SoftMaxTiling tiling;
  TBuf<> all;
  EXPECT_FAULT(SoftMax(x(), x(), tmp(224), tiling, {2, 64, 2, 64}), "SoftMax",
               "sharedTmpBuffer is too small: it has 224 bytes", "at least 256", "high_level_test.cc:");
  EXPECT_FAULT(GetTPipePtr()->InitBuffer(all, TOTAL_UB_SIZE - 32);
               FasterGelu(x(), x(), 64), "FasterGelu", "needs at least 256 bytes", "has left 32");
  EXPECT_FAULT(SoftMax(x(), x(), tmp(512), tiling, {2, 64, 2, 65}),
               "have 65 elements, but are only 64 apart");
  EXPECT_FAULT(SoftMax(x(), x(), tmp(512), tiling, {UINT32_MAX, UINT32_MAX - 7, UINT32_MAX, 8}),
               "dst is out of range");
  EXPECT_FAULT(SoftMax(x(), x(), tmp(512), tiling), "the tiling is not filled in");
  EXPECT_FAULT(SoftMax(x(), x(), tmp(512), tiling, {2, 13, 2, 13}), "srcK is 13", "whole blocks");
  EXPECT_FAULT(RmsNorm(x(), x(), x(), 1, RmsNormTiling()), "the tiling is not filled in");
  EXPECT_FAULT((AscendAntiQuant<int8_t, half, false>(At<half>(0, 64), At<int8_t>(512, 64), 0, 1, 0)),
               "k must be from 1");
  EXPECT_FAULT(RmsNorm(x(), x(), x()[1], 1, {1, 1, 8, 8}), "RmsNorm", "gamma is misaligned");
  EXPECT_FAULT(Silu(x(), (At<float, TPosition::A1>()), 8), "src is in the L1 Buffer");
  EXPECT_FAULT(AscendQuant(At<int8_t>(), x(), x(), 0, 7, 64), "64 elements and 7 scales");
  EXPECT_FAULT(Pad(x(), x(), {0, 2, 0}, PadTiling{2, 5, 5}), "the length of a padded row is 7");
}

}  // namespace
}  // namespace test

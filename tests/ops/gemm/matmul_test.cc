#include <algorithm>
#include <cmath>

#include "aclnnop/aclnn_baddbmm.h"
#include "aclnnop/aclnn_batch_matmul.h"
#include "aclnnop/aclnn_mm.h"
#include "support/tensor.h"

namespace test {
namespace {

constexpr int8_t kKeepDType = 0;

struct Sizes {
  int64_t batches;
  int64_t m;
  int64_t n;
  int64_t k;
};

// Around the edges of a tile, a block of columns, a block of depth, and the thin path.
Sizes RandomSizes(Random& random) {
  const Dims small = {1, 1, 2, 3, 5, 6, 7, 8, 9, 13, 16, 17, 24, 25, 32, 33, 64, 65};
  Sizes sizes = {random.Between(1, 3), random.Pick(small), random.Pick(small), random.Pick(small)};
  if (random.OneIn(3)) sizes = {1, sizes.m, sizes.n, random.Between(200, 1100)};
  if (random.OneIn(8)) sizes = {1, random.Between(1, 9), random.Between(200, 1200), random.Between(30, 200)};
  if (random.OneIn(30)) sizes = {1, random.Between(1, 8), random.Between(9, 20), random.Between(4000, 9000)};
  if (random.OneIn(30)) sizes = {1, random.Between(1, 3), random.Between(4000, 9000), random.Between(1, 40)};
  if (random.OneIn(50))
    sizes = {1, random.Between(3, 8), random.Between(150, 300), random.Between(1024, 3000)};
  if (random.OneIn(40))
    sizes = {1, random.Between(60, 140), random.Between(250, 300), random.Between(250, 550)};
  if (random.OneIn(20)) sizes = {random.Between(50, 200), random.Between(1, 16), 16, random.Between(1, 16)};
  if (random.OneIn(80)) sizes = {1, random.Between(1, 2), random.Between(1, 7), random.Between(16000, 34000)};
  if (random.OneIn(3)) std::swap(sizes.m, sizes.n);
  if (random.OneIn(40)) sizes.k = 0;
  return sizes;
}

std::vector<double> Factors(const Tensor& tensor, const Dims& shape, int8_t mode) {
  std::vector<double> factors;
  for (const Value value : tensor.BroadcastTo(shape).Read()) {
    Real real = value.real();
    if (tensor.dtype == ACL_FLOAT && mode != kKeepDType)
      real = mode == 2 ? RoundToFormat(real, 10, 15) : RoundToFormat(real, 11, 127);
    factors.push_back(static_cast<double>(real));
  }
  return factors;
}

// The exact result, and how far a float32 sum may be from it.
class Expected {
 public:
  Expected(Sizes sizes, const Tensor& a, const Tensor& b, int8_t mode) {
    const auto [batches, m, n, k] = sizes;
    const std::vector<double> x = Factors(a, {batches, m, k}, mode);
    const std::vector<double> y = Factors(b, {batches, k, n}, mode);
    for (int64_t index = 0; index < batches * m * n; ++index) {
      double sum = 0;
      double magnitude = 0;
      for (int64_t step = 0; step < k; ++step) {
        const double term = x[index / n * k + step] * y[(index / (m * n) * k + step) * n + index % n];
        sum += term;
        magnitude += std::abs(term);
      }
      sums_.push_back(sum);
      // The k roundings have random signs, so the error stays far below the worst case, k / 2 of this unit.
      errors_.push_back(4 * 0x1p-23 * magnitude);
    }
  }

  void Scale(double alpha, double beta, const Values& addend) {
    for (size_t index = 0; index < sums_.size(); ++index) {
      const double old = beta == 0 ? 0 : beta * static_cast<double>(addend[index].real());
      sums_[index] = alpha * sums_[index] + old;
      errors_[index] = std::abs(alpha) * errors_[index] + 4 * 0x1p-23 * std::abs(old);
    }
  }

  testing::AssertionResult Matches(const Tensor& out) const {
    return EachElement(out, [&](size_t index, Value got) {
      const auto narrowed = [&](double value) { return Converted(value, Kind::kFloat, out.dtype).real(); };
      return narrowed(sums_[index] - errors_[index]) <= got.real() &&
             got.real() <= narrowed(sums_[index] + errors_[index]);
    });
  }

 private:
  std::vector<double> sums_;
  std::vector<double> errors_;
};

// Now and then it repeats along an axis, with stride 0.
Tensor RandomInput(Random& random, aclDataType dtype, const Dims& shape) {
  Dims stored = shape;
  if (!shape.empty() && random.OneIn(5)) stored[0] = std::min<int64_t>(shape[0], 1);
  return Tensor::WithRandomLayout(random, dtype, stored)
      .Fill([&] { return random.Ordinary(dtype); })
      .BroadcastTo(shape);
}

Tensor RandomOutput(Random& random, aclDataType dtype, const Dims& shape, const std::vector<Tensor>& inputs) {
  if (random.OneIn(4)) return random.Pick(inputs).RandomAlias(random, dtype, shape);
  return Tensor::WithRandomLayout(random, dtype, shape).Fill([] { return NAN; });
}

TEST(MatmulProperty, Baddbmm) {
  const DTypes scalar_types = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16,  ACL_DOUBLE, ACL_INT8,
                               ACL_INT16, ACL_INT32,   ACL_INT64, ACL_UINT8,  ACL_BOOL};
  for (uint64_t seed = 0; seed < 500; ++seed) {
    Random random(seed);
    const Sizes sizes = RandomSizes(random);
    const Dims shape = {sizes.batches, sizes.m, sizes.n};
    const aclDataType dtype = random.OneIn(3) ? ACL_FLOAT : random.Pick(kCubeTypes);
    const auto mode = static_cast<int8_t>(random.OneIn(2) ? 0 : random.Between(1, 3));
    const bool in_place = random.OneIn(3);
    const Tensor a = RandomInput(random, dtype, {sizes.batches, sizes.m, sizes.k});
    const Tensor b = RandomInput(random, dtype, {sizes.batches, sizes.k, sizes.n});
    const Tensor self =
        Tensor::WithRandomLayout(random, dtype, in_place ? shape : RandomSourceShape(random, shape));
    const aclDataType scalar_type = random.Pick(scalar_types);
    const Value alpha = random.Ordinary(scalar_type);
    const Value beta = random.OneIn(5) ? 0 : random.Ordinary(scalar_type);
    self.Fill([&] { return beta == Value(0) ? NAN : random.Ordinary(dtype); });
    const Tensor out = in_place ? self : RandomOutput(random, dtype, shape, {a, b, self});
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << self << " + " << a << " @ " << b);
    Expected expected(sizes, a, b, mode);
    expected.Scale(static_cast<float>(alpha.real()), static_cast<float>(beta.real()),
                   self.BroadcastTo(shape).Read());
    const WriteCheck writes(out, {a, b, self});
    ASSERT_OK(
        in_place
            ? RUN(InplaceBaddbmm, self, a, b, Scalar(beta, scalar_type), Scalar(alpha, scalar_type), mode)
            : RUN(Baddbmm, self, a, b, Scalar(beta, scalar_type), Scalar(alpha, scalar_type), out, mode));
    ASSERT_TRUE(expected.Matches(out));
    ASSERT_TRUE(writes.OnlyOutputChanged());
  }
}

TEST(MatmulProperty, MmAndBatchMatMulWithMixedDTypes) {
  for (uint64_t seed = 1000; seed < 1400; ++seed) {
    Random random(seed);
    Sizes sizes = RandomSizes(random);
    const bool is_mm = random.OneIn(2);
    if (is_mm) sizes.batches = 1;
    const auto shape = [&](int64_t batches, int64_t rows, int64_t cols) {
      return is_mm ? Dims{rows, cols} : Dims{batches, rows, cols};
    };
    const int64_t single = random.Between(0, 2);
    const auto mode = static_cast<int8_t>(random.Between(0, 3));
    const Tensor a = RandomInput(random, random.Pick(kCubeTypes),
                                 shape(single == 1 ? 1 : sizes.batches, sizes.m, sizes.k));
    const Tensor b = RandomInput(random, random.Pick(kCubeTypes),
                                 shape(single == 2 ? 1 : sizes.batches, sizes.k, sizes.n));
    const Tensor out =
        RandomOutput(random, random.Pick(kCubeTypes), shape(sizes.batches, sizes.m, sizes.n), {a, b});
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << a << " @ " << b);
    const Expected expected(sizes, a, b, mode);
    const WriteCheck writes(out, {a, b});
    ASSERT_OK(is_mm ? RUN(Mm, a, b, out, mode) : RUN(BatchMatMul, a, b, out, mode));
    ASSERT_TRUE(expected.Matches(out));
    ASSERT_TRUE(writes.OnlyOutputChanged());
  }
}

Tensor Floats(const Dims& shape, const Values& values = {}) {
  return Tensor::Dense(ACL_FLOAT, shape, values);
}

TEST(Baddbmm, InnerSizeZeroGivesBetaTimesSelf) {
  const Tensor self = Floats({1, 1, 2}, {3, 5});
  const Tensor a = {ACL_FLOAT, {1, 1, 0}, {0, 0, 1}, 0, nullptr};
  const Tensor b = {ACL_FLOAT, {1, 0, 2}, {0, 2, 1}, 0, nullptr};
  ASSERT_OK(RUN(InplaceBaddbmm, self, a, b, Scalar(2), Scalar(INFINITY), kKeepDType));
  EXPECT_TRUE(Holds(self, {6, 10}));
}

TEST(Baddbmm, AnEmptyProductSucceeds) {
  EXPECT_OK(RUN(Baddbmm, Floats({0, 1}), Floats({2, 0, 3}), Floats({2, 3, 4}), Scalar(1), Scalar(1),
                Floats({2, 0, 4}), kKeepDType));
}

TEST(Baddbmm, StridedInPlace) {
  const Tensor storage = Floats({8}, {1, 9, 2, 9, 3, 9, 4, 9});
  ASSERT_OK(RUN(InplaceBaddbmm, storage.Viewed({1, 2, 2}, {8, 4, 2}), Floats({1, 2, 1}, {1, 2}),
                Floats({1, 1, 2}, {10, 20}), Scalar(1), Scalar(1), kKeepDType));
  EXPECT_TRUE(Holds(storage, {11, 9, 22, 9, 23, 9, 44, 9}));
}

TEST(BatchMatMul, TheOutputMayBeBothInputs) {
  const Tensor x = Floats({1, 2, 2}, {1, 2, 3, 4});
  ASSERT_OK(RUN(BatchMatMul, x, x, x, kKeepDType));
  EXPECT_TRUE(Holds(x, {7, 10, 15, 22}));
}

TEST(Mm, AnOutputThatOverlapsItselfHoldsWholeSums) {
  const Tensor ones = Floats({1}, {1});
  const Tensor storage = Floats({79});
  ASSERT_OK(RUN(Mm, ones.BroadcastTo({40, 1500}), ones.BroadcastTo({1500, 40}),
                storage.Viewed({40, 40}, {1, 1}), kKeepDType));
  EXPECT_TRUE(Holds(storage, Values(79, 1500)));
}

TEST(Mm, SumsAreWiderThanTheHalfTypes) {
  const Tensor ones = Tensor::Dense(ACL_FLOAT16, {1}, {1});
  const Tensor out = Tensor::Dense(ACL_FLOAT16, {9, 9});
  ASSERT_OK(RUN(Mm, ones.BroadcastTo({9, 40000}), ones.BroadcastTo({40000, 9}), out, kKeepDType));
  EXPECT_TRUE(Holds(out, Values(81, 40000)));
}

// Some CPUs multiply bfloat16 with an instruction that takes subnormal factors and sums as zero.
TEST(Mm, TinyBFloat16ValuesCount) {
  constexpr int64_t kRows = 60;
  constexpr int64_t kCols = 70;
  for (const int64_t depth : {5, 64, 901}) {
    for (const auto& [small, other] :
         {std::pair{0x1p-130, 0x1p100}, {0x1p100, 0x1p-130}, {0x1p-70, 0x1p-70}}) {
      Values rows(kRows * depth, 0);
      Values expected(kRows * kCols, 0);
      for (int64_t row = 0; row < kRows; ++row) {
        rows[row * depth + depth - 1] = row == 37 ? small : 1;
        std::fill_n(expected.begin() + row * kCols, kCols, row == 37 ? small * other : other);
      }
      const Tensor b = Tensor::Dense(ACL_BF16, {depth, kCols}, Values(depth * kCols, other));
      const Tensor out = Floats({kRows, kCols});
      ASSERT_OK(RUN(Mm, Tensor::Dense(ACL_BF16, {kRows, depth}, rows), b, out, kKeepDType));
      EXPECT_TRUE(Holds(out, expected)) << depth << ", " << small << ", " << other;
    }
  }
}

// So a result cannot depend on which rows take that instruction.
TEST(Mm, BFloat16FactorsGiveTheSumsOfTheirFloats) {
  for (uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const int64_t m = random.Between(9, 60);
    const int64_t n = random.Between(9, 150);
    const int64_t k = random.Between(1, 256);
    const Tensor a = RandomInput(random, ACL_BF16, {m, k});
    const Tensor b = RandomInput(random, ACL_BF16, {k, n});
    const Tensor narrow = Floats({m, n});
    const Tensor wide = Floats({m, n});
    ASSERT_OK(RUN(Mm, a, b, narrow, kKeepDType));
    ASSERT_OK(RUN(Mm, Floats({m, k}, a.Read()), Floats({k, n}, b.Read()), wide, kKeepDType));
    EXPECT_TRUE(Holds(narrow, wide.Read())) << "seed " << seed;
  }
}

// Whatever the width of a vector, some of these depths end in one that overlaps the one before.
TEST(Mm, ADotProductTakesAnInfinityOnce) {
  constexpr int64_t kCols = 7;
  const Tensor out = Floats({1, kCols});
  for (int64_t depth = 32; depth < 50; ++depth) {
    Values ones(depth, 1);
    Values with_infinity = ones;
    with_infinity[depth - 3] = INFINITY;
    for (const auto& [a, b] : {std::pair{ones, with_infinity}, {with_infinity, ones}}) {
      const Tensor columns = Floats({depth}, b).Viewed({depth, kCols}, {1, 0});
      ASSERT_OK(RUN(Mm, Floats({1, depth}, a), columns, out, kKeepDType));
      EXPECT_TRUE(Holds(out, Values(kCols, INFINITY))) << depth;
    }
  }
}

TEST(Mm, CubeMathTypeRoundsFloat32Factors) {
  const Values expected[] = {
      {35000, NAN, INFINITY}, {35008, NAN, INFINITY}, {INFINITY, NAN, INFINITY}, {35008, NAN, INFINITY}};
  const Tensor a = Floats({3, 1}, {70000, NAN, INFINITY});
  Must(aclrtMemset(a.storage->data() + 4, 4, 0xFF, 4));  // a NaN that adding to its bits would wrap
  const Tensor out = Floats({3, 1});
  for (int8_t mode = 0; mode < 4; ++mode) {
    ASSERT_OK(RUN(Mm, a, Floats({1, 1}, {0.5}), out, mode));
    EXPECT_TRUE(Holds(out, expected[mode]));
  }
}

TEST(Mm, TakesTheNzLabelOnFlatStorageOnly) {
  Tensor weight = Floats({2, 2}, {1, 2, 3, 4}).Viewed({2, 2}, {1, 2});
  weight.format = ACL_FORMAT_FRACTAL_NZ;
  const Tensor x = Floats({1, 2}, {1, 10});
  const Tensor out = Floats({1, 2});
  ASSERT_OK(RUN(Mm, x, weight, out, kKeepDType));
  EXPECT_TRUE(Holds(out, {21, 43}));
  const int64_t tiles[] = {1, 1, 16, 16};
  const aclTensor* tiled = aclCreateTensor(weight.shape.data(), 2, ACL_FLOAT, nullptr, 0,
                                           ACL_FORMAT_FRACTAL_NZ, tiles, 4, nullptr);
  EXPECT_REFUSED(RUN(Mm, x, tiled, out, kKeepDType), "mat2 has format FRACTAL_NZ with tiled storage");
  EXPECT_OK(aclDestroyTensor(tiled));
}

TEST(Baddbmm, RefusesWhatBreaksARule) {
  const Tensor a = Floats({2, 3, 4});
  const Tensor b = Floats({2, 4, 5});
  const Tensor out = Floats({2, 3, 5}).Fill([] { return 7; });
  const Scalar one(1);
  const auto run = [&](const Tensor& self, const Tensor& batch1, const Tensor& batch2, const Tensor& result,
                       int8_t mode = 0) {
    return RUN(Baddbmm, self, batch1, batch2, one, one, result, mode);
  };
  EXPECT_REFUSED(run(out, Floats({3, 4}), b, out), "batch1 [3, 4] has rank 2");
  EXPECT_REFUSED(run(out, a, Floats({1, 2, 4, 5}), out), "batch2 [1, 2, 4, 5] has rank 4");
  EXPECT_REFUSED(run(out, a, Floats({1, 4, 5}), out), "different batch sizes");
  EXPECT_REFUSED(run(out, a, Floats({2, 3, 5}), out), "the inner sizes are 4 and 3");
  EXPECT_REFUSED(run(Floats({4}), a, b, out),
                 "self [4] does not broadcast to the shape of the product, [2, 3, 5]");
  EXPECT_REFUSED(run(out, Floats({2, 1, 4}), b, out), "self [2, 3, 5] does not broadcast");
  EXPECT_REFUSED(run(Floats({1, 2, 3, 5}), a, b, out), "does not broadcast");
  EXPECT_REFUSED(run(out, a, b, Floats({2, 5, 3})), "out has shape [2, 5, 3]");
  EXPECT_REFUSED(run(Floats({1}), Floats({2, 0, 4}), b, Floats({2, 0, 5})), "is empty, but self [1] is not");
  EXPECT_REFUSED(run(out, Tensor::Dense(ACL_FLOAT16, a.shape), b, out),
                 "batch1 has dtype float16 and self has float32");
  EXPECT_REFUSED(run(out, a, b, Tensor::Dense(ACL_BF16, out.shape)), "out has dtype bfloat16");
  EXPECT_REFUSED(run(Tensor::Dense(ACL_DOUBLE, out.shape), a, b, out), "self has dtype float64");
  EXPECT_REFUSED(run(out, a, b, out, 5), "cubeMathType is 5");
  EXPECT_REFUSED(run(out, a, b, out, -1), "cubeMathType is -1");
  EXPECT_REFUSED(run(out, a, b, out.Viewed({2, 3, 5}, {0, 5, 1})), "stride 0");
  EXPECT_REFUSED(RUN(Baddbmm, out, a, b, Scalar(1, ACL_COMPLEX64), one, out, kKeepDType),
                 "beta has dtype complex64");
  EXPECT_REFUSED(RUN(Baddbmm, out, a, b, one, Scalar(1, ACL_UINT32), out, kKeepDType),
                 "alpha has dtype uint32");
  EXPECT_REFUSED(RUN(InplaceBaddbmm, Floats({5}), a, b, one, one, kKeepDType),
                 "self has shape [5], but the product has");
  Tensor labelled = b;
  labelled.format = ACL_FORMAT_FRACTAL_NZ;
  EXPECT_REFUSED(run(out, a, labelled, out), "batch2 has format FRACTAL_NZ");
  EXPECT_TRUE(Holds(out, Values(30, 7)));
  labelled.format = ACL_FORMAT_NCL;
  EXPECT_OK(run(out, a, labelled, out));
}

TEST(Mm, RefusesBadShapes) {
  EXPECT_REFUSED(RUN(Mm, Floats({1, 2, 2}), Floats({2, 2}), Floats({2, 2}), kKeepDType),
                 "self [1, 2, 2] has rank 3");
  EXPECT_REFUSED(RUN(Mm, Floats({2, 2}), Floats({2, 3}), Floats({2, 2}), kKeepDType), "out has shape [2, 2]");
  EXPECT_REFUSED(RUN(BatchMatMul, Floats({2, 1, 1}), Floats({3, 1, 1}), Floats({3, 1, 1}), kKeepDType),
                 "neither is 1");
}

}  // namespace
}  // namespace test

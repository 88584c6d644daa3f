// Tensors that outgrow the caches or 32-bit indices.
#include <malloc.h>

#include <algorithm>
#include <fstream>
#include <numeric>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_mm.h"
#include "aclnnop/aclnn_ones.h"
#include "support/tensor.h"

namespace test {
namespace {

// Device memory is the host's, and reading it in place saves a copy of gigabytes.
template <class T>
T* Elements(const Tensor& tensor) {
  return reinterpret_cast<T*>(tensor.storage->data());
}

int64_t StatusKiB(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != field;) {
  }
  int64_t kibibytes = -1;
  status >> kibibytes;
  return kibibytes;
}

// How far the resident memory rises, at its peak, while `work` runs.
int64_t PeakGrowthKiB(const std::function<void()>& work) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
  const int64_t before = StatusKiB("VmHWM:");
  work();
  return StatusKiB("VmHWM:") - before;
}

TEST(Large, PastTwoToThe31Elements) {
  constexpr int64_t kRows = 46349;
  constexpr int64_t kCount = kRows * kRows;
  static_assert(kCount > INT32_MAX);
  const Tensor x = Tensor::Dense(ACL_UINT8, {kRows, kRows});
  const uint8_t* bytes = Elements<uint8_t>(x);
  ASSERT_OK(RUN(InplaceOne, x));
  ASSERT_EQ(std::count(bytes, bytes + kCount, 1), kCount);
  int next = 0;
  const Tensor column = Tensor::Dense(ACL_UINT8, {kRows, 1}).Fill([&] { return next++ % 100; });
  ASSERT_OK(RUN(InplaceAdd, x, column, Scalar(2, ACL_INT32)));
  for (int64_t row = 0; row < kRows; ++row) {
    ASSERT_EQ(std::count(bytes + row * kRows, bytes + (row + 1) * kRows, 1 + 2 * (row % 100)), kRows) << row;
  }
  EXPECT_TRUE(x.storage->IsBandIntact());
}

TEST(Large, StridesAndOffsetsPastTwoToThe32) {
  constexpr int64_t kFar = (int64_t{1} << 32) + 8;
  const Tensor sparse = Tensor::Dense(ACL_FLOAT16, {kFar + 2});  // only two of its pages are touched
  const Tensor matrix = sparse.Viewed({2, 2}, {kFar, 1});
  const Tensor out = Tensor::Dense(ACL_FLOAT, {2, 2}, {1, 2, 3, 4});
  ASSERT_OK(RUN(InplaceCopy, matrix, out));
  ASSERT_OK(RUN(Mm, matrix, sparse.Viewed({2, 2}, {1, kFar}), out, int8_t{0}));
  EXPECT_TRUE(Holds(out, {5, 11, 11, 25}));
  ASSERT_OK(RUN(Cast, sparse.Viewed({2, 2}, {-kFar, 1}, kFar), ACL_FLOAT, out));
  EXPECT_TRUE(Holds(out, {3, 4, 1, 2}));
}

// Outputs this large are written past the cache, which has its own handling of each row's start and end.
TEST(Large, OutputsThatBypassTheCache) {
  constexpr int64_t kRows = 6007;
  constexpr int64_t kCols = 8009;
  const Tensor source = Tensor::Dense(ACL_FLOAT, {kRows, kCols});
  const auto value = [](int64_t row, int64_t col) { return static_cast<float>((row * 7 + col) % 127); };
  for (int64_t index = 0; index < kRows * kCols; ++index)
    Elements<float>(source)[index] = value(index / kCols, index % kCols);
  const Tensor result = Tensor::Dense(ACL_FLOAT, {kRows, kCols});
  const auto holds = [&](const auto& expected) {
    for (int64_t row = 0; row < kRows; ++row) {
      for (int64_t col = 0; col < kCols; ++col) {
        if (Elements<float>(result)[row * kCols + col] != expected(row, col)) return false;
      }
    }
    return result.storage->IsBandIntact();
  };
  ASSERT_OK(RUN(InplaceFillScalar, result, Scalar(-1)));
  ASSERT_OK(RUN(Add, source.Viewed({kRows, kCols - 3}, {kCols, 1}, 1), source.Viewed({kCols - 3}, {1}),
                Scalar(1), result.Viewed({kRows, kCols - 3}, {kCols, 1}, 1)));
  EXPECT_TRUE(holds([&](int64_t row, int64_t col) {
    return col < 1 || col >= kCols - 2 ? -1 : value(row, col) + value(0, col - 1);
  }));
  for (const aclDataType dtype : {ACL_FLOAT16, ACL_BF16, ACL_INT8, ACL_DOUBLE}) {
    const Tensor transposed = Tensor::Dense(dtype, {kCols, kRows}).Viewed({kRows, kCols}, {1, kRows});
    ASSERT_OK(RUN(InplaceCopy, transposed, source));
    ASSERT_OK(RUN(InplaceOne, result));
    ASSERT_OK(RUN(InplaceCopy, result, transposed));
    EXPECT_TRUE(holds(value)) << dtype;
  }
}

TEST(Large, StridedAndHalfOperandsNeedNoTemporary) {
  constexpr int64_t kSide = 8192;
  constexpr int64_t kLimitKiB = 32 << 10;  // each tensor has 128 MiB; scratch is a few MiB a thread
  const Tensor x = Tensor::Dense(ACL_FLOAT16, {kSide, kSide});
  const Tensor y = Tensor::Dense(ACL_BF16, {kSide, kSide});
  ASSERT_OK(RUN(InplaceOne, x));
  ASSERT_OK(RUN(InplaceOne, y));
  const Tensor transposed = y.Viewed({kSide, kSide}, {1, kSide});
  const Tensor strip = Tensor::Dense(ACL_FLOAT16, {kSide, 12});
  EXPECT_LT(PeakGrowthKiB([&] { Must(RUN(InplaceAdd, x, transposed, Scalar(1))); }), kLimitKiB);
  EXPECT_LT(
      PeakGrowthKiB([&] { Must(RUN(Mm, transposed, x.Viewed({kSide, 12}, {kSide, 2}), strip, int8_t{0})); }),
      kLimitKiB);
  EXPECT_TRUE(Holds(strip, Values(kSide * 12, 2 * kSide)));
  // Halves and alternate columns of one matrix interleave in memory, but share no element.
  for (const auto& [step, distance] : {std::pair<int64_t, int64_t>{1, kSide / 2}, {2, 1}}) {
    const Tensor first = x.Viewed({kSide, kSide / 2}, {kSide, step});
    EXPECT_LT(PeakGrowthKiB([&] {
                Must(RUN(InplaceAdd, first, x.Viewed(first.shape, first.strides, distance), Scalar(1)));
              }),
              kLimitKiB);
  }
  // The measure does see a temporary: a true overlap needs one.
  EXPECT_GT(PeakGrowthKiB([&] { Must(RUN(InplaceCopy, y, transposed)); }), kLimitKiB);
}

}  // namespace
}  // namespace test

// What Python cannot pass: int4 weights, and the single-phase size call.
#include <memory>

#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "aclnnop/aclnn_weight_quant_batch_matmul_v2.h"
#include "support/tensor.h"

namespace test {
namespace {

// Random bytes, and a view of them whose strides and offset count nibbles.
class Int4Matrix {
 public:
  Int4Matrix(Random& random, int64_t rows, int64_t cols) : shape_{rows, cols} {
    const int64_t gap = random.Pick(Dims{0, 0, 0, 1, 2});
    strides_ = random.OneIn(3) ? Dims{cols + gap, 1} : Dims{1, rows + gap};
    if (random.OneIn(10)) strides_ = {3 * strides_[0], 3 * strides_[1]};
    offset_ = random.Pick(Dims{0, 0, 1, 6});
    bytes_.resize(Position(rows - 1, cols - 1) / 2 + 1);
    if (random.OneIn(6)) {
      const int64_t axis = random.Between(0, 1);
      offset_ += (shape_[axis] - 1) * strides_[axis];
      strides_[axis] = -strides_[axis];
    }
    for (std::byte& byte : bytes_) byte = static_cast<std::byte>(random.Between(0, 255));
    storage_ = std::make_unique<Storage>(bytes_.size(), /*ends_at_guard=*/true);
    storage_->Upload(bytes_);
    descriptor_.reset(aclCreateTensor(shape_.data(), 2, ACL_INT4, strides_.data(), offset_, ACL_FORMAT_ND,
                                      nullptr, 0, storage_->data()),
                      aclDestroyTensor);
  }

  int At(int64_t row, int64_t col) const {
    const int64_t position = Position(row, col);
    const int nibble = static_cast<int>(bytes_[position / 2] >> (position % 2 * 4)) & 15;
    return nibble < 8 ? nibble : nibble - 16;
  }

  const aclTensor* descriptor() const { return descriptor_.get(); }

 private:
  int64_t Position(int64_t row, int64_t col) const { return offset_ + row * strides_[0] + col * strides_[1]; }

  Dims shape_;
  Dims strides_;
  int64_t offset_;
  std::vector<std::byte> bytes_;
  std::unique_ptr<Storage> storage_;
  std::shared_ptr<aclTensor> descriptor_;
};

// Small whole numbers keep every sum exact, so the result is known to the last bit.
TEST(WeightQuant, Int4WeightsOfAnyLayout) {
  for (uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const aclDataType dtype = random.OneIn(3) ? ACL_BF16 : ACL_FLOAT16;
    const int64_t m = random.Pick(Dims{1, 1, 2, 7, 9});
    const int64_t n = random.Pick(Dims{1, 7, 33, 70});
    const int64_t k = random.Pick(Dims{1, 32, 45, 96, 288});
    const auto group = static_cast<int32_t>(random.Pick(Dims{0, 32, 32, 64, 5}));
    const auto small = [&] { return Value(random.Between(-2, 2)); };
    const Tensor x = Tensor::WithRandomLayout(random, dtype, {m, k}).Fill(small);
    const Tensor scale =
        Tensor::WithRandomLayout(random, dtype, {group > 0 ? (k + group - 1) / group : 1, n}).Fill(small);
    const Tensor y = Tensor::WithRandomLayout(random, dtype, {m, n});
    const Int4Matrix weight(random, k, n);
    ASSERT_EQ(RUN(WeightQuantBatchMatmulV2, x, weight.descriptor(), scale, nullptr, nullptr, nullptr, nullptr,
                  group, y),
              ACL_SUCCESS);
    const Values factors = x.Read();
    const Values scales = scale.Read();
    EXPECT_TRUE(EachElement(y, [&](size_t index, Value actual) {
      const auto row = static_cast<int64_t>(index) / n;
      const auto col = static_cast<int64_t>(index) % n;
      Real sum = 0;
      for (int64_t term = 0; term < k; ++term) {
        sum += factors[row * k + term].real() * weight.At(term, col) *
               scales[(group > 0 ? term / group : 0) * n + col].real();
      }
      return actual == Converted(sum, Kind::kFloat, dtype);
    }));
  }
}

TEST(MatmulWeightSize, RoundsUpTheLastTwoExtents) {
  uint64_t size = 0;
  const auto calculate = [&](const Dims& shape, aclDataType dtype, uint64_t* result) {
    const std::shared_ptr<aclIntArray> array(aclCreateIntArray(shape.data(), shape.size()),
                                             aclDestroyIntArray);
    return aclnnCalculateMatmulWeightSizeV2(array.get(), dtype, result);
  };
  EXPECT_OK(calculate({3, 17, 32}, ACL_FLOAT16, &size));
  EXPECT_EQ(size, 3U * 32 * 32);
  EXPECT_REFUSED(calculate({17}, ACL_FLOAT, &size), "tensorShape is [17]");
  EXPECT_REFUSED(calculate({-1, 1}, ACL_FLOAT, &size), "none negative");
  EXPECT_REFUSED(calculate({INT64_MAX, 2}, ACL_FLOAT, &size), "overflows");
  EXPECT_REFUSED(calculate({1, 1}, ACL_INT64, &size), "dataType is int64");
  EXPECT_FAILS(calculate({1, 1}, ACL_FLOAT, nullptr), ACLNN_ERR_PARAM_NULLPTR, "weightTensorSize is null");
}

}  // namespace
}  // namespace test

#include "aclnnop/aclnn_amax.h"
#include "aclnnop/aclnn_argmax.h"
#include "aclnnop/aclnn_argsort.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "support/doubles.h"

namespace test {
namespace {

TEST(Reduce, AgreesWithPlainArithmetic) {
  ForEachSeed(60, [](Random& random, aclDataType dtype) {
    const int64_t rows = random.Pick(Dims{1, 5, 37});
    const int64_t cols = random.Pick(Dims{1, 3, 16, 67, 300});
    const Tensor x = SmallIntegers(random, dtype, {rows, cols});
    const Doubles values = Read(x);
    Doubles sums;
    Doubles maxima;
    Doubles firsts;
    Doubles order;
    for (auto row = values.begin(); row != values.end(); row += cols) {
      sums.push_back(std::accumulate(row, row + cols, 0.0));
      maxima.push_back(*std::max_element(row, row + cols));
      firsts.push_back(static_cast<double>(std::max_element(row, row + cols) - row));
      for (int value = -3; value <= 3; ++value) {
        for (int col = 0; col < cols; ++col) {
          if (row[col] == value) order.push_back(col);
        }
      }
    }
    const Tensor out = Tensor::WithRandomLayout(random, dtype, {rows});
    const Tensor positions = Tensor::WithRandomLayout(random, ACL_INT64, {rows});
    const Tensor ranks = Tensor::WithRandomLayout(random, ACL_INT64, x.shape);
    ASSERT_EQ(RUN(ReduceSum, x, Ints({1}), false, dtype, out), ACL_SUCCESS);
    EXPECT_EQ(Read(out), sums);
    ASSERT_EQ(RUN(Amax, x, Ints({1}), false, out), ACL_SUCCESS);
    EXPECT_EQ(Read(out), maxima);
    ASSERT_EQ(RUN(ArgMax, x, 1, false, positions), ACL_SUCCESS);
    EXPECT_EQ(Read(positions), firsts);
    ASSERT_EQ(RUN(Argsort, x, 1, false, ranks), ACL_SUCCESS);
    EXPECT_EQ(Read(ranks), order);
  });
}

}  // namespace
}  // namespace test

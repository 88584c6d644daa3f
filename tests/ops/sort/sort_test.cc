#include "aclnnop/aclnn_argsort.h"
#include "support/doubles.h"

namespace test {
namespace {

// The method changes with the length, at points that depend on the instruction set.
TEST(Sort, IsStableAtEveryLength) {
  Random random(1);
  for (const aclDataType dtype : {ACL_FLOAT, ACL_DOUBLE, ACL_INT64}) {
    for (int64_t length = 1; length <= 200; ++length) {
      const int64_t spread = random.Pick(Dims{0, 5, 1000});
      const bool descending = random.OneIn(2);
      const Tensor x = Tensor::WithRandomLayout(random, dtype, {length}).Fill([&] {
        return random.Between(-spread, spread);
      });
      const Doubles values = Read(x);
      std::vector<size_t> order(length);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](size_t at) { return descending ? -values[at] : values[at]; });
      const Tensor ranks = Tensor::WithRandomLayout(random, ACL_INT64, x.shape);
      ASSERT_EQ(RUN(Argsort, x, 0, descending, ranks), ACL_SUCCESS);
      ASSERT_EQ(Read(ranks), Doubles(order.begin(), order.end())) << x;
    }
  }
}

}  // namespace
}  // namespace test

#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"
#include "support/doubles.h"

namespace test {
namespace {

TEST(Attention, AgreesWithPlainArithmetic) {
  ForEachSeed(12, [](Random& random, aclDataType /*dtype*/) {
    const int64_t queries = random.Pick(Dims{1, 3, 19});
    const int64_t keys = random.Pick(Dims{5, 70, 300});
    const int64_t width = random.Pick(Dims{16, 40});
    const auto ordinary = [&](int64_t rows) {
      return Tensor::Dense(ACL_FLOAT16, {1, 1, rows, width}).Fill([&] {
        return random.Ordinary(ACL_FLOAT16);
      });
    };
    const Tensor tensors[] = {ordinary(queries), ordinary(keys), ordinary(keys), ordinary(queries)};
    const Doubles query = Read(tensors[0]);
    const Doubles key = Read(tensors[1]);
    const Doubles value = Read(tensors[2]);
    Doubles expected(query.size());
    for (int64_t row = 0; row < queries * width; row += width) {
      double total = 0;
      for (int64_t other = 0; other < keys * width; other += width) {
        const double weight =
            std::exp(std::inner_product(&query[row], &query[row] + width, &key[other], 0.0) / 4);
        total += weight;
        for (int64_t col = 0; col < width; ++col) expected[row + col] += weight * value[other + col];
      }
      for (int64_t col = 0; col < width; ++col) expected[row + col] /= total;
    }
    const List key_list({tensors[1]});
    const List value_list({tensors[2]});
    std::string layout = "BNSD";
    const std::nullptr_t none = nullptr;
    ASSERT_EQ(RUN(FusedInferAttentionScoreV2, tensors[0], key_list, value_list, none, none, none, none, none,
                  none, none, none, none, none, none, none, none, none, none, none, none, none, none, none,
                  none, 1, 0.25, 65535, 65535, layout.data(), 1, 0, 0, 0, 0, false, 0, 0, tensors[3], none),
              ACL_SUCCESS);
    EXPECT_TRUE(IsNear(tensors[3], expected, 1e-5));
  });
}

}  // namespace
}  // namespace test

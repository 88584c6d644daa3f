// BaddbmmCustom against the built-in aclnnBaddbmm.
#include <cmath>

#include "aclnn_baddbmm_custom.h"
#include "aclnnop/aclnn_baddbmm.h"
#include "foothill/testing/operator_case.h"
#include "foothill/testing/test_main.h"

using namespace foothill::testing;
using Dims = DeviceTensor::Dims;

namespace {

// Small whole numbers, so that sums are exact in any order, and both must round alike.
template <class T>
DeviceTensor Sample(aclDataType dtype, const Dims& shape, int period, float offset = -3) {
  int64_t count = 1;
  for (const int64_t extent : shape) count *= extent;
  std::vector<T> values(count);
  for (int64_t index = 0; index < count; ++index)
    values[index] = static_cast<T>(static_cast<float>(index % period) + offset);
  return {dtype, shape, values};
}

template <class T>
void ExpectSameAsBuiltIn(aclDataType dtype, const Dims& self_shape, int64_t batches, int64_t m, int64_t n,
                         int64_t k, float beta) {
  float alpha = 0.5F;
  const DeviceTensor self = Sample<T>(dtype, self_shape, 11, beta == 0 ? NAN : -3);
  const DeviceTensor a = Sample<T>(dtype, {batches, m, k}, 7);
  const DeviceTensor b = Sample<T>(dtype, {batches, k, n}, 5);
  const DeviceTensor ours(dtype, {batches, m, n});
  const DeviceTensor theirs(dtype, {batches, m, n});
  const std::shared_ptr<aclScalar> beta_scalar(aclCreateScalar(&beta, ACL_FLOAT), aclDestroyScalar);
  const std::shared_ptr<aclScalar> alpha_scalar(aclCreateScalar(&alpha, ACL_FLOAT), aclDestroyScalar);
  FOOTHILL_RUN(aclnnBaddbmmCustom, self, a, b, beta, alpha, ours);
  FOOTHILL_RUN(aclnnBaddbmm, self, a, b, beta_scalar.get(), alpha_scalar.get(), theirs, 0);
  const std::vector<T> result = ours.Values<T>();
  const std::vector<T> expected = theirs.Values<T>();
  for (size_t index = 0; index < result.size(); ++index)
    FOOTHILL_EXPECT(static_cast<float>(result[index]) == static_cast<float>(expected[index]));
}

void ExpectSameInEachDType(const Dims& self_shape, int64_t batches, int64_t m, int64_t n, int64_t k,
                           float beta = 2) {
  ExpectSameAsBuiltIn<float>(ACL_FLOAT, self_shape, batches, m, n, k, beta);
  ExpectSameAsBuiltIn<op::fp16_t>(ACL_FLOAT16, self_shape, batches, m, n, k, beta);
  ExpectSameAsBuiltIn<op::bfloat16>(ACL_BF16, self_shape, batches, m, n, k, beta);
}

}  // namespace

FOOTHILL_TEST(MatchesAroundTheEdgesOfTiles) {
  for (const int64_t m : {1, 64, 65}) {
    for (const int64_t n : {1, 24, 128, 133}) ExpectSameInEachDType({2, m, n}, 2, m, n, 37);
  }
  ExpectSameInEachDType({50, 70, 9}, 50, 70, 9, 3);  // more tiles than cores
}

FOOTHILL_TEST(BroadcastsSelf) {
  for (const Dims& self : {Dims{}, {133}, {65, 1}, {65, 133}, {2, 1, 133}, {2, 1, 1}})
    ExpectSameInEachDType(self, 2, 65, 133, 5);
}

FOOTHILL_TEST(BetaZeroIgnoresSelf) { ExpectSameInEachDType({2, 3, 4}, 2, 3, 4, 5, /*beta=*/0); }

FOOTHILL_TEST(CopesWithEmptyExtents) {
  ExpectSameInEachDType({2, 3, 4}, 2, 3, 4, 0);
  ExpectSameInEachDType({2, 3, 4}, 2, 3, 4, 0, /*beta=*/0);
  ExpectSameInEachDType({2, 0, 4}, 2, 0, 4, 5);
}

FOOTHILL_TEST(RefusesShapesThatDoNotFit) {
  const DeviceTensor a(ACL_FLOAT, {2, 3, 4});
  const DeviceTensor square(ACL_FLOAT, {2, 4, 4});
  FOOTHILL_EXPECT(FailureOf([&] { FOOTHILL_RUN(aclnnBaddbmmCustom, a, a, a, 1, 1, a); }).Says("[B, K, N]"));
  FOOTHILL_EXPECT(
      FailureOf([&] { FOOTHILL_RUN(aclnnBaddbmmCustom, square, a, square, 1, 1, a); }).Says("broadcast"));
}

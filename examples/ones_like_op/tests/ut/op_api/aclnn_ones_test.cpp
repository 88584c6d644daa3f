// The API layer: what programs see.
#include "aclnn_ones.h"

#include "aclnn_ones_like.h"
#include "foothill/testing/device_tensor.h"
#include "foothill/testing/test_main.h"

using namespace foothill::testing;

FOOTHILL_TEST(FillsOnTheAiCore) {
  const DeviceTensor self(ACL_INT32, {32, 4, 4, 4});
  FOOTHILL_RUN(aclnnInplaceOne, self);
  FOOTHILL_EXPECT(self.Values<int32_t>() == std::vector<int32_t>(2048, 1));
}

FOOTHILL_TEST(FillsOnTheAiCpu) {
  const DeviceTensor self(ACL_COMPLEX64, {2});
  FOOTHILL_RUN(aclnnInplaceOne, self);
  FOOTHILL_EXPECT(self.Values<float>() == std::vector<float>{1, 0, 1, 0});
}

FOOTHILL_TEST(AViewChangesItsOwnElementsOnly) {
  const DeviceTensor whole(ACL_FLOAT, {2, 3}, std::vector<float>(6, 7));
  FOOTHILL_RUN(aclnnInplaceOne, whole.View({2}, {3}, 1));
  FOOTHILL_EXPECT(whole.Values<float>() == std::vector<float>{7, 1, 7, 7, 1, 7});
}

FOOTHILL_TEST(AnEmptyTensorNeedsNoWorkspace) {
  FOOTHILL_EXPECT(FOOTHILL_RUN(aclnnInplaceOne, DeviceTensor(ACL_FLOAT, {3, 0})) == 0);
}

FOOTHILL_TEST(RefusesBadArguments) {
  const auto failure = [](const aclTensor* self) {
    return FailureOf([&] { FOOTHILL_RUN(aclnnInplaceOne, self); });
  };
  FOOTHILL_EXPECT(failure(nullptr).status == ACLNN_ERR_PARAM_NULLPTR);
  FOOTHILL_EXPECT(failure(DeviceTensor(ACL_UINT32, {4})).status == ACLNN_ERR_PARAM_INVALID);
  FOOTHILL_EXPECT(failure(DeviceTensor(ACL_FLOAT, {1, 1, 1, 1, 1, 1, 1, 1, 1})).Says("rank 9"));
}

FOOTHILL_TEST(TheGeneratedEntryWritesAnotherTensor) {
  const DeviceTensor x(ACL_INT8, {3}, std::vector<int8_t>{5, 6, 7});
  const DeviceTensor y(ACL_INT8, {3});
  FOOTHILL_RUN(aclnnOnesLike, x, y);
  FOOTHILL_EXPECT(x.Values<int8_t>() == std::vector<int8_t>{5, 6, 7});
  FOOTHILL_EXPECT(y.Values<int8_t>() == std::vector<int8_t>{1, 1, 1});
}

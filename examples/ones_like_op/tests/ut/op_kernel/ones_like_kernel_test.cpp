// The kernel layer: tilings written by hand, against generated data.
#include "foothill/testing/operator_case.h"
#include "foothill/testing/test_main.h"
#include "ones_like_tiling_data.h"

using namespace foothill::testing;

namespace {

// Two cores of 71 elements and one of 70, in tiles of 32, between elements that must stay as they are.
template <class T>
void ExpectOnes(aclDataType dtype) {
  constexpr OnesLikeTilingData kData = {2, 1, 71, 70, 3, 32, 7, 3, 32, 6};
  constexpr int64_t kLength = 2 * 71 + 70;
  constexpr int64_t kMargin = 41;
  std::vector<T> expected(kLength + 2 * kMargin);
  for (size_t index = 0; index < expected.size(); ++index) expected[index] = static_cast<T>(index % 50 + 2);
  const DeviceTensor whole(dtype, {kLength + 2 * kMargin}, expected);
  const DeviceTensor y = whole.View({kLength}, {1}, kMargin);
  RunKernel("OnesLike", {y}, {y}, Tiling::Of(kData, /*blocks=*/3));
  std::fill_n(expected.begin() + kMargin, kLength, static_cast<T>(1));
  FOOTHILL_EXPECT(whole.Values<T>() == expected);
}

}  // namespace

FOOTHILL_TEST(Words) {
  ExpectOnes<float>(ACL_FLOAT);
  ExpectOnes<int32_t>(ACL_INT32);
}

FOOTHILL_TEST(Halves) {
  ExpectOnes<op::fp16_t>(ACL_FLOAT16);
  ExpectOnes<op::bfloat16>(ACL_BF16);
}

FOOTHILL_TEST(Bytes) {
  ExpectOnes<int8_t>(ACL_INT8);
  ExpectOnes<uint8_t>(ACL_UINT8);
  ExpectOnes<uint8_t>(ACL_BOOL);
}

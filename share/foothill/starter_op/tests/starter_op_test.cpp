// StarterOp through its API, and then its tiling and its kernel alone.
#include "aclnn_starter_op.h"
#include "foothill/testing/operator_case.h"
#include "foothill/testing/test_main.h"
#include "golden_data.h"
#include "starter_op_tiling.h"

using namespace foothill::testing;

namespace {

constexpr float kAlpha = 0.5F;

float Reference(float x, float y) { return x + kAlpha * y; }

// Small whole numbers, so that every dtype computes the exact result.
template <class T>
std::vector<T> Sample(int64_t length, int period) {
  std::vector<T> values(length);
  for (int64_t index = 0; index < length; ++index) values[index] = static_cast<T>(index % period - 7);
  return values;
}

template <class T, class Run>
void ExpectReference(aclDataType dtype, int64_t length, const Run& run) {
  const std::vector<T> x = Sample<T>(length, 31);
  const std::vector<T> y = Sample<T>(length, 17);
  const DeviceTensor out(dtype, {length});
  run(DeviceTensor(dtype, {length}, x), DeviceTensor(dtype, {length}, y), out);
  std::vector<float> expected(length);
  for (int64_t index = 0; index < length; ++index) expected[index] = Reference(x[index], y[index]);
  const std::vector<T> result = out.Values<T>();
  FOOTHILL_EXPECT_NEAR(result, expected, /*relative=*/1e-6, /*absolute=*/0);
}

}  // namespace

FOOTHILL_TEST(MatchesTheReferenceAtAwkwardLengths) {
  const auto run = [](aclTensor* x, aclTensor* y, aclTensor* out) {
    FOOTHILL_RUN(aclnnStarterOp, x, y, kAlpha, out);
  };
  for (const int64_t length : {0, 1, 7, 33, 8191, 300007}) {
    ExpectReference<float>(ACL_FLOAT, length, run);
    ExpectReference<op::fp16_t>(ACL_FLOAT16, length, run);
  }
}

FOOTHILL_TEST(RefusesOtherDTypesAndShapes) {
  const DeviceTensor integers(ACL_INT64, {4});
  const DeviceTensor four(ACL_FLOAT, {4});
  const DeviceTensor five(ACL_FLOAT, {5});
  FOOTHILL_EXPECT(FailureOf([&] { FOOTHILL_RUN(aclnnStarterOp, integers, four, kAlpha, four); }).status ==
                  ACLNN_ERR_PARAM_INVALID);
  FOOTHILL_EXPECT(
      FailureOf([&] { FOOTHILL_RUN(aclnnStarterOp, four, five, kAlpha, four); }).Says("same shape"));
}

FOOTHILL_TEST(TilingUsesMoreCoresForMoreWork) {
  const auto tile = [](int64_t length) {
    OperatorCase call("StarterOp");
    call.Input(ge::DT_FLOAT, {length})
        .Input(ge::DT_FLOAT, {length})
        .Output(ge::DT_FLOAT, {length})
        .Attr(kAlpha);
    return call.VectorCores(8).Tile();
  };
  FOOTHILL_EXPECT_EQ(tile(100).block_dim, 1);
  FOOTHILL_EXPECT_EQ(tile(1000000).block_dim, 8);
  FOOTHILL_EXPECT_EQ(tile(100).As<optiling::StarterOpTilingData>().get_length(), 100);
}

FOOTHILL_TEST(KernelCopesWithMoreCoresThanElements) {
  optiling::StarterOpTilingData data;
  data.set_length(5);
  data.set_alpha(kAlpha);
  ExpectReference<float>(ACL_FLOAT, 5, [&](aclTensor* x, aclTensor* y, aclTensor* out) {
    RunKernel("StarterOp", {x, y}, {out}, Tiling::Of(data, /*blocks=*/8));
  });
}

FOOTHILL_TEST(KernelMatchesTheGoldenData) {
  constexpr int64_t kLength = 10007;
  optiling::StarterOpTilingData data;
  data.set_length(kLength);
  data.set_alpha(kAlpha);
  for (const auto& [dtype, name] : {std::pair(ACL_FLOAT, "float32"), std::pair(ACL_FLOAT16, "float16")}) {
    const GoldenData golden(name, kLength, kAlpha);
    const DeviceTensor x(dtype, {kLength}, golden.Read("x.bin"));
    const DeviceTensor y(dtype, {kLength}, golden.Read("y.bin"));
    const DeviceTensor out(dtype, {kLength});
    RunKernel("StarterOp", {x, y}, {out}, Tiling::Of(data, /*blocks=*/3));
    FOOTHILL_EXPECT(golden.Matches(out.Values<char>()));
  }
}

// Entries that are templates, scalar parameters, initial values, and shapes that a kernel computes.
#include "aclnn_between.h"
#include "aclnn_key_of_template.h"
#include "authoring/calls.h"

namespace test {
namespace {

TEST(TemplateEntry, TheKeyChoosesTheArgumentsAndTheCores) {
  const Tensor fp32 = Tensor::Dense(ACL_FLOAT, {1});
  const Tensor y = Tensor::Dense(ACL_INT32, {1});
  const auto result = [&](aclError status) { return Succeeded(status) ? y.Read()[0] : Value(-1); };
  EXPECT_EQ(result(CALL(KeyOfTemplate, fp32, 1, false, y)), Value(1400));
  EXPECT_EQ(result(CALL(KeyOfTemplate, fp32, 2, true, y)), Value(2410));
  EXPECT_EQ(result(CALL(KeyOfTemplate, Tensor::Dense(ACL_FLOAT16, {1}), 200, true, y)), Value(200211));
  EXPECT_FAILS(CALL(KeyOfTemplate, fp32, 3, true, y), ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "tests only for");
  EXPECT_FAILS(CALL(KeyOfTemplate, fp32, 4, true, y), ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
               "a value that is not declared");
}

Dims ViewShapeOf(const aclTensor* tensor) {
  int64_t* extents = nullptr;
  uint64_t rank = 0;
  EXPECT_OK(aclGetViewShape(tensor, &extents, &rank));
  const std::unique_ptr<int64_t[]> owner(extents);
  return {extents, extents + rank};
}

TEST(DeclaredParameters, ScalarsInitialValuesAndComputedShapes) {
  for (const auto& [dtype, initial] : {std::pair{ACL_FLOAT, 0.5}, {ACL_INT32, -10}}) {
    const Tensor x = Tensor::Dense(dtype, {6}, {5, 1, 9, 3, 7, 4});
    const Tensor room = Tensor::Dense(dtype, {6});
    const Tensor count = Tensor::Dense(dtype, {1});
    const Tensor untouched = Tensor::Dense(ACL_INT32, {2});
    double bounds[] = {0, 8};
    const aclScalar* members[] = {aclCreateScalar(bounds, ACL_DOUBLE),
                                  aclCreateScalar(bounds + 1, ACL_DOUBLE)};
    const aclScalarList* highs = aclCreateScalarList(members, 2);
    const int64_t extent = 6;
    aclTensor* kept =
        aclCreateTensor(&extent, 1, dtype, nullptr, 0, ACL_FORMAT_ND, &extent, 1, room.storage->data());

    ASSERT_OK(CALL(Between, x, Scalar(4, ACL_INT64), highs, 1, kept, count, untouched));
    EXPECT_EQ(ViewShapeOf(kept), Dims{2});
    EXPECT_EQ(count.Read()[0], Value(initial + 2));
    EXPECT_EQ(untouched.Read(), (Values{-1, -1}));
    // The tensor has the room that it was made with.
    ASSERT_OK(CALL(Between, x, Scalar(2.0), highs, 1, kept, count, untouched));
    EXPECT_EQ(ViewShapeOf(kept), Dims{4});
    EXPECT_EQ(room.Viewed({4}, {1}).Read(), (Values{5, 3, 7, 4}));
    EXPECT_EQ(count.Read()[0], Value(initial + 4));

    for (const auto& [rank, cause] :
         {std::pair{0, "has not written its shape"}, {2, "has room only for [6]"}, {9, "the most is 8"}})
      EXPECT_FAILS(CALL(Between, x, Scalar(2.0), highs, rank, kept, count, untouched),
                   ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, cause);
    EXPECT_FAILS(CALL(Between, x, nullptr, highs, 1, kept, count, untouched), ACLNN_ERR_PARAM_NULLPTR,
                 "low is null");
    aclDestroyTensor(kept);
    aclDestroyScalarList(highs);
  }
}

}  // namespace
}  // namespace test

#include <array>
#include <memory>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_zero.h"
#include "support/tensor.h"

namespace test {
namespace {

aclTensor* Describe(const Dims& shape, aclDataType dtype = ACL_FLOAT, void* data = nullptr) {
  return aclCreateTensor(shape.data(), shape.size(), dtype, nullptr, 0, ACL_FORMAT_ND, shape.data(),
                         shape.size(), data);
}

aclError ZeroWithoutData(const Dims& shape, const Dims& strides, int64_t offset = 0,
                         aclDataType dtype = ACL_FLOAT) {
  return RUN(InplaceZero, (Tensor{dtype, shape, strides, offset, nullptr}));
}

TEST(Descriptor, CopiesItsArgumentsAndGivesBackTheShape) {
  const aclTensor* tensor = Describe({2, 0, 5});
  int64_t* dims = nullptr;
  uint64_t rank = 0;
  EXPECT_FAILS(aclGetViewShape(tensor, nullptr, &rank), ACLNN_ERR_PARAM_NULLPTR, "viewDims is null");
  ASSERT_OK(aclGetViewShape(tensor, &dims, &rank));
  const std::unique_ptr<int64_t[]> owned(dims);
  EXPECT_EQ(Dims(dims, dims + rank), (Dims{2, 0, 5}));
  EXPECT_OK(aclDestroyTensor(tensor));
}

TEST(Descriptor, NullStridesMeanDense) {
  const Tensor x = Tensor::Dense(ACL_FLOAT, {2, 3}, {1, 2, 3, 4, 5, 6});
  const aclTensor* dense = Describe({2, 3}, ACL_FLOAT, x.storage->data());
  ASSERT_OK(RUN(InplaceAdd, x, dense, Scalar(1)));
  EXPECT_TRUE(Holds(x, {2, 4, 6, 8, 10, 12}));
  EXPECT_OK(aclDestroyTensor(dense));
}

TEST(Descriptor, CreationFailsWithAMessage) {
  const auto failed = [](const void* descriptor, const std::string& cause) {
    return Failed(descriptor == nullptr ? 1 : 0, 1, cause);
  };
  const int64_t one = 1;
  EXPECT_TRUE(failed(aclCreateTensor(nullptr, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr),
                     "viewDims is null"));
  EXPECT_TRUE(
      failed(aclCreateTensor(&one, UINT64_MAX, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, nullptr),
             "the limit is 64"));
  EXPECT_TRUE(failed(aclCreateScalar(nullptr, ACL_FLOAT), "value is null"));
  EXPECT_TRUE(failed(aclCreateIntArray(nullptr, 1), "value is null"));
  EXPECT_TRUE(failed(aclCreateIntArray(&one, UINT64_MAX), "the limit is"));
  EXPECT_TRUE(failed(aclCreateTensorList(nullptr, 1), "value is null"));
}

TEST(Descriptor, EachKindIsDestroyedOnce) {
  const auto check = [](auto* descriptor, auto destroy) {
    ASSERT_NE(descriptor, nullptr);
    EXPECT_OK(destroy(descriptor));
    EXPECT_REFUSED(destroy(descriptor), "already been destroyed");
    EXPECT_OK(destroy(nullptr));
  };
  const std::array<int64_t, 100> integers{};
  float number = 1;
  const bool flag = true;
  check(Describe({}), aclDestroyTensor);
  check(aclCreateScalar(&number, ACL_FLOAT), aclDestroyScalar);
  check(aclCreateIntArray(integers.data(), integers.size()), aclDestroyIntArray);
  check(aclCreateIntArray(nullptr, 0), aclDestroyIntArray);
  check(aclCreateFloatArray(&number, 1), aclDestroyFloatArray);
  check(aclCreateBoolArray(&flag, 1), aclDestroyBoolArray);
  check(aclCreateTensorList(nullptr, 0), aclDestroyTensorList);
  check(aclCreateScalarList(nullptr, 0), aclDestroyScalarList);
}

TEST(Descriptor, AListOwnsItsMembers) {
  float number = 1;
  const aclScalar* scalar = aclCreateScalar(&number, ACL_FLOAT);
  EXPECT_OK(aclDestroyScalarList(aclCreateScalarList(&scalar, 1)));
  EXPECT_REFUSED(aclDestroyScalar(scalar), "already been destroyed");

  const aclTensor* members[] = {Describe({1}), Describe({1}), nullptr};
  const aclTensorList* list = aclCreateTensorList(members, 3);
  const Tensor out = Tensor::Dense(ACL_FLOAT, {3});
  EXPECT_FAILS(RUN(Cat, list, 0, out), ACLNN_ERR_PARAM_NULLPTR, "tensors[2] is null");
  EXPECT_OK(aclDestroyTensor(members[0]));
  std::vector<const aclTensor*> later(100000);  // one of them takes the destroyed member's address
  for (const aclTensor*& tensor : later) tensor = Describe({1});
  EXPECT_REFUSED(RUN(Cat, list, 0, out), "tensors[0] has already been destroyed");
  EXPECT_REFUSED(aclDestroyTensorList(list), "1 of them had already been destroyed");
  EXPECT_REFUSED(aclDestroyTensor(members[1]), "already been destroyed");
  for (const aclTensor* tensor : later) ASSERT_OK(aclDestroyTensor(tensor));
}

TEST(FirstCall, NullsGive161001BeforeAnyOtherCheck) {
  const Tensor bad = Tensor::Dense(ACL_UINT64, {1});
  const Scalar one(1);
  uint64_t size = 7;
  aclOpExecutor* executor = nullptr;
  EXPECT_FAILS(aclnnAddGetWorkspaceSize(nullptr, bad, one, bad, &size, &executor), 161001,
               "aclnnAddGetWorkspaceSize: self is null");
  EXPECT_FAILS(aclnnAddGetWorkspaceSize(bad, bad, nullptr, bad, &size, &executor), 161001, "alpha is null");
  EXPECT_FAILS(aclnnAddGetWorkspaceSize(bad, bad, one, nullptr, &size, &executor), 161001, "out is null");
  EXPECT_FAILS(aclnnAddGetWorkspaceSize(bad, bad, one, bad, nullptr, &executor), 161001,
               "workspaceSize is null");
  EXPECT_FAILS(aclnnAddGetWorkspaceSize(bad, bad, one, bad, &size, nullptr), 161001, "executor is null");
  EXPECT_FAILS(aclnnAddGetWorkspaceSize(bad, bad, one, bad, &size, &executor), 161002,
               "self has dtype uint64");
  EXPECT_EQ(size, 7U);
  EXPECT_EQ(executor, nullptr);
}

TEST(FirstCall, RefusesImpossibleTensors) {
  constexpr int64_t kHuge = int64_t{1} << 40;
  EXPECT_REFUSED(ZeroWithoutData(Dims(9, 1), Dims(9, 1)), "self has rank 9, but the highest is 8");
  EXPECT_REFUSED(ZeroWithoutData({2, -1}, {1, 1}), "shape [2, -1], with a negative extent");
  EXPECT_REFUSED(ZeroWithoutData({kHuge, kHuge}, {kHuge, 1}), "overflows");
  EXPECT_REFUSED(ZeroWithoutData({3}, {INT64_MAX}), "overflows");
  EXPECT_REFUSED(ZeroWithoutData({2}, {INT64_MIN}), "overflows");
  EXPECT_REFUSED(ZeroWithoutData({1}, {1}, INT64_MAX), "overflows");
  EXPECT_REFUSED(ZeroWithoutData({1}, {1}, 0, ACL_DT_UNDEFINED), "dtype undefined");
  EXPECT_REFUSED(ZeroWithoutData({1}, {1}, 0, ACL_INT4), "dtype int4");
  EXPECT_REFUSED(ZeroWithoutData({1}, {1}, 0, static_cast<aclDataType>(1000)), "dtype 1000");
  EXPECT_OK(ZeroWithoutData({kHuge, kHuge, 0}, {1, 1, 1}));
  Tensor tiled = Tensor::Dense(ACL_FLOAT, {1});
  tiled.format = ACL_FORMAT_NC1HWC0;
  EXPECT_REFUSED(RUN(InplaceZero, tiled), "format NC1HWC0");
}

TEST(FirstCall, RefusesWhatIsNoLiveDescriptor) {
  const aclTensor* destroyed = Describe({1});
  ASSERT_OK(aclDestroyTensor(destroyed));
  EXPECT_REFUSED(RUN(InplaceZero, destroyed), "already been destroyed");
  const Scalar scalar(1);
  EXPECT_REFUSED(RUN(InplaceZero, reinterpret_cast<const aclTensor*>(static_cast<const aclScalar*>(scalar))),
                 "not a descriptor of that type");
}

}  // namespace
}  // namespace test

// The OnesLike package against the built-in aclnnInplaceOne, byte for byte.
#include <dlfcn.h>

#include "aclnnop/aclnn_ones.h"
#include "authoring/calls.h"
#include "tiling/platform/platform_ascendc.h"

namespace test {
namespace {

constexpr aclDataType kDTypes[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16,   ACL_INT32,     ACL_INT8,
                                   ACL_UINT8, ACL_BOOL,    ACL_INT16,  ACL_UINT16,    ACL_UINT32,
                                   ACL_INT64, ACL_UINT64,  ACL_DOUBLE, ACL_COMPLEX64, ACL_COMPLEX128};

template <class Function>
Function* FromPackage(Function* built_in, const char* name) {
  static void* const package = dlopen(ONES_LIKE_PACKAGE "/op_api/lib/libcust_opapi.so", RTLD_NOW);
  auto* function = reinterpret_cast<Function*>(package != nullptr ? dlsym(package, name) : nullptr);
  if (function == nullptr || function == built_in)
    throw std::runtime_error(std::string("the package lacks ") + name);
  return function;
}

// A refusal must be the same too.
testing::AssertionResult BothAgree(const Tensor& self) {
  std::vector<std::byte> before(self.storage->size());
  for (size_t index = 0; index < before.size(); ++index)
    before[index] = static_cast<std::byte>(index % 251 + 2);
  self.storage->Upload(before);
  const aclError built_in_status = RUN(InplaceOne, self);
  const std::vector<std::byte> built_in = self.storage->Download();
  self.storage->Upload(before);
  const aclError status =
      Call(FromPackage(aclnnInplaceOneGetWorkspaceSize, "aclnnInplaceOneGetWorkspaceSize"),
           FromPackage(aclnnInplaceOne, "aclnnInplaceOne"), self);
  if (status == built_in_status && self.storage->Download() == built_in && self.storage->IsBandIntact() &&
      (built_in != before) == (status == ACL_SUCCESS && Count(self.shape) > 0)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << self << ": " << built_in_status << " and " << status << " "
                                     << aclGetRecentErrMsg();
}

TEST(OnesLike, AroundEachTilingBoundary) {
  const platform_ascendc::PlatformAscendC chip(nullptr);
  const int64_t cores = chip.GetCoreNumAiv();
  uint64_t local_bytes = 0;
  chip.GetCoreMemSize(platform_ascendc::CoreMemType::UB, local_bytes);
  const auto tile = static_cast<int64_t>(local_bytes / 2 / 32 * 32);
  for (const aclDataType dtype : kDTypes) {
    const auto size = static_cast<int64_t>(aclDataTypeSize(dtype));
    for (const int64_t bytes : Dims{size, 32, 4096, 2 * 4096, cores * 4096, cores * tile, 2 * cores * tile}) {
      for (const int64_t beside : Dims{-1, 0, 1, cores - 1, cores + 1}) {
        ASSERT_TRUE(BothAgree(Tensor::Dense(dtype, {bytes / size + beside})));
      }
    }
  }
}

TEST(OnesLike, OnStridedViews) {
  for (const aclDataType dtype : kDTypes) {
    for (uint64_t seed = 0; seed < 12; ++seed) {
      Random random(seed + 100 * dtype);
      ASSERT_TRUE(BothAgree(Tensor::WithRandomLayout(random, dtype, RandomShape(random)))) << "seed " << seed;
    }
    ASSERT_TRUE(BothAgree(Tensor::Dense(dtype, {3, 1}).BroadcastTo({2, 3, 5})));
  }
}

TEST(OnesLike, OnEveryRankAndFormat) {
  for (size_t rank = 0; rank <= 9; ++rank) ASSERT_TRUE(BothAgree(Tensor::Dense(ACL_FLOAT, Dims(rank, 2))));
  for (const aclFormat format : {ACL_FORMAT_NCHW, ACL_FORMAT_NHWC, ACL_FORMAT_FRACTAL_NZ}) {
    Tensor self = Tensor::Dense(ACL_FLOAT, {1, 2, 3, 4});
    self.format = format;
    ASSERT_TRUE(BothAgree(self));
  }
}

}  // namespace
}  // namespace test

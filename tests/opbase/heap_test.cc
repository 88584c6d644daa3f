// A small call allocates nothing. This file stands in for the C library's allocator, as a sanitizer does too,
// and so is left out of those builds.
#include <cerrno>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_layer_norm_backward.h"
#include "aclnnop/aclnn_softmax_backward.h"
#include "aclnnop/aclnn_uniform.h"
#include "support/tensor.h"

namespace {
thread_local int allocation_count = 0;
}

extern "C" {
void* __libc_malloc(size_t size);
void* __libc_memalign(size_t alignment, size_t size);

void* malloc(size_t size) noexcept {
  ++allocation_count;
  return __libc_malloc(size);
}

int posix_memalign(void** memory, size_t alignment, size_t size) noexcept {
  ++allocation_count;
  *memory = __libc_memalign(alignment, size);
  return *memory != nullptr ? 0 : ENOMEM;
}
}

namespace test {
namespace {

// Once pools and scratch memory have grown.
int AllocationsOf(const std::function<aclError()>& call) {
  for (int round = 0; round < 200; ++round) Must(call());
  const int before = allocation_count;
  for (int round = 0; round < 200; ++round) Must(call());
  return allocation_count - before;
}

TEST(Heap, SmallCallsDoNotTouchIt) {
  const Tensor tensors[] = {Tensor::Dense(ACL_FLOAT16, {4, 8}), Tensor::Dense(ACL_FLOAT16, {4, 8}),
                            Tensor::Dense(ACL_FLOAT, {4, 1}),   Tensor::Dense(ACL_FLOAT, {4, 1}),
                            Tensor::Dense(ACL_FLOAT, {8}),      Tensor::Dense(ACL_FLOAT, {8})};
  aclTensor* x = tensors[0];
  aclTensor* out = tensors[1];
  aclTensor* mean = tensors[2];
  aclTensor* rstd = tensors[3];
  aclTensor* weight = tensors[4];
  aclTensor* column = tensors[5];
  const Scalar one(1);
  const Ints layer({8});
  const bool all[] = {true, true, true};
  const std::shared_ptr<aclBoolArray> mask(aclCreateBoolArray(all, 3), aclDestroyBoolArray);
  ASSERT_GT(AllocationsOf([&] { return RUN(InplaceAdds, Tensor::Dense(ACL_FLOAT, {1}), one, one); }), 0);
  EXPECT_EQ(AllocationsOf([&] { return RUN(Add, x, weight, one, out); }), 0);
  EXPECT_EQ(AllocationsOf([&] { return RUN(LayerNorm, x, layer, weight, weight, 1e-5, out, mean, rstd); }),
            0);
  EXPECT_EQ(AllocationsOf([&] { return RUN(SoftmaxBackward, out, x, 1, out); }), 0);
  EXPECT_EQ(AllocationsOf([&] { return RUN(InplaceUniform, out, 0.0, 1.0, 1, 0); }), 0);
  EXPECT_EQ(AllocationsOf([&] {
              return RUN(LayerNormBackward, x, x, layer, mean, rstd, weight, weight, mask.get(), out, column,
                         column);
            }),
            0);
}

}  // namespace
}  // namespace test

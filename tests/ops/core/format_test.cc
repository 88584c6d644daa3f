#include <functional>
#include <memory>

#include "aclnnop/aclnn_avgpool2d.h"
#include "aclnnop/aclnn_convolution.h"
#include "aclnnop/aclnn_group_norm.h"
#include "aclnnop/aclnn_im2col.h"
#include "aclnnop/aclnn_max_pool.h"
#include "aclnnop/aclnn_prelu.h"
#include "aclnnop/aclnn_upsample_nearest_2d.h"
#include "support/tensor.h"

namespace test {
namespace {

std::shared_ptr<aclIntArray> Twice(int64_t value) {
  const int64_t values[] = {value, value};
  return {aclCreateIntArray(values, 2), aclDestroyIntArray};
}

Tensor Labelled(Tensor tensor, aclFormat format) {
  tensor.format = format;
  return tensor;
}

TEST(Format, OperatorsWithChannelsRefuseChannelsLast) {
  const auto zeros = Twice(0);
  const auto ones = Twice(1);
  const auto twos = Twice(2);
  const Tensor x = Tensor::Dense(ACL_FLOAT, {1, 2, 2, 2});
  const Tensor slopes = Tensor::Dense(ACL_FLOAT, {2});
  const Tensor filters = Tensor::Dense(ACL_FLOAT, {2, 2, 1, 1});
  const std::function<aclError(const Tensor&, const Tensor&)> calls[] = {
      [&](const Tensor& in, const Tensor& out) {
        return RUN(AvgPool2d, in, ones.get(), ones.get(), zeros.get(), false, true, 0, int8_t{0}, out);
      },
      [&](const Tensor& in, const Tensor& out) {
        return RUN(MaxPool, in, ones.get(), ones.get(), 0, zeros.get(), ones.get(), 0, out);
      },
      [&](const Tensor& in, const Tensor& out) {
        return RUN(Im2col, in, ones.get(), ones.get(), zeros.get(), ones.get(),
                   Labelled(out.Viewed({1, 2, 4}, {8, 4, 1}), out.format));
      },
      [&](const Tensor& in, const Tensor& out) { return RUN(UpsampleNearest2d, in, twos.get(), out); },
      [&](const Tensor& in, const Tensor& out) {
        return RUN(GroupNorm, in, nullptr, nullptr, 1, 2, 4, 2, 1e-5, out, nullptr, nullptr);
      },
      [&](const Tensor& in, const Tensor& out) { return RUN(Prelu, in, slopes, out); },
      [&](const Tensor& in, const Tensor& out) {
        return RUN(Convolution, in, filters, nullptr, ones.get(), zeros.get(), ones.get(), false, zeros.get(),
                   1, out, int8_t{0});
      },
  };
  for (const auto& call : calls) {
    SCOPED_TRACE(&call - calls);
    EXPECT_OK(call(Labelled(x, ACL_FORMAT_NCHW), x));
    for (const aclFormat format : {ACL_FORMAT_NHWC, ACL_FORMAT_HWCN, ACL_FORMAT_NDHWC}) {
      EXPECT_REFUSED(call(Labelled(x, format), x), "takes the channels before the image");
      EXPECT_REFUSED(call(x, Labelled(x, format)), "takes the channels before the image");
    }
  }
}

TEST(Format, NcHasItsChannelsOnAxis1) {
  const Tensor x = Labelled(Tensor::Dense(ACL_FLOAT, {2, 2}, {-1, -1, 5, -2}), ACL_FORMAT_NC);
  ASSERT_OK(RUN(Prelu, x, Tensor::Dense(ACL_FLOAT, {2}, {2, 3}), x));
  EXPECT_TRUE(Holds(x, {-2, -3, 5, -6}));
}

}  // namespace
}  // namespace test

// Outputs whose size depends on the data.
#include "aclnnop/aclnn_masked_select.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_nonzero.h"
#include "support/streams.h"
#include "support/tensor.h"

namespace test {
namespace {

class ResultShape : public testing::Test {
 protected:
  Tensor x_ = Tensor::Dense(ACL_FLOAT, {2, 2}, {0, 5, 6, 0});
  Tensor out_ = Tensor::Dense(ACL_INT64, {4, 2}, Values(8, -1));
  aclTensor* descriptor_ = out_;
};

TEST_F(ResultShape, ReachesTheDescriptorWhenTheWorkRuns) {
  const Stream stream;
  Gate gate(stream);
  ASSERT_OK(LAUNCH(stream, Nonzero, x_, descriptor_));
  EXPECT_EQ(ShapeOf(descriptor_), (Dims{4, 2}));
  gate.Open();
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(ShapeOf(descriptor_), (Dims{2, 2}));
  EXPECT_TRUE(Holds(out_, {0, 1, 1, 0, -1, -1, -1, -1}));
}

TEST_F(ResultShape, IsWhatTheNextOperatorSees) {
  ASSERT_OK(RUN(Nonzero, x_, descriptor_));
  ASSERT_OK(RUN(InplaceMuls, descriptor_, Scalar(7, ACL_INT64)));
  EXPECT_TRUE(Holds(out_, {0, 7, 7, 0, -1, -1, -1, -1}));
}

TEST_F(ResultShape, MayGrowAgainUpToTheFirstSize) {
  for (const int64_t count : {1, 0, 4, 2}) {
    for (int64_t index = 0; index < 4; ++index) x_.Viewed({1}, {1}, index).Write({index < count ? 1.0 : 0.0});
    ASSERT_OK(RUN(Nonzero, x_, descriptor_));
    EXPECT_EQ(ShapeOf(descriptor_), (Dims{count, 2}));
  }
}

TEST_F(ResultShape, FollowsEachLaunchOfARepeatableExecutor) {
  const Tensor mask = Tensor::Dense(ACL_BOOL, {2});
  const Tensor picked = Tensor::Dense(ACL_FLOAT, {4});
  aclTensor* descriptor = picked;
  uint64_t size = 1;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnMaskedSelectGetWorkspaceSize(x_, mask, descriptor, &size, &executor));
  ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
  for (const int64_t second : {0, 1}) {
    mask.Write({1, static_cast<double>(second)});
    ASSERT_OK(AndSync(aclnnMaskedSelect(nullptr, 0, executor, nullptr)));
    EXPECT_EQ(ShapeOf(descriptor), Dims{2 + 2 * second});
  }
  EXPECT_TRUE(Holds(picked, {0, 5, 6, 0}));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
}

// By the time that the work runs, other descriptors have taken its place.
TEST_F(ResultShape, GoesNowhereOnceTheDescriptorIsDestroyed) {
  const Stream stream;
  Gate gate(stream);
  ASSERT_OK(LAUNCH(stream, Nonzero, x_, descriptor_));
  out_.descriptors.clear();
  std::vector<const aclTensor*> others;
  while (others.empty() || others.back() != descriptor_) others.push_back(out_);
  gate.Open();
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(ShapeOf(others.back()), (Dims{4, 2}));
  EXPECT_TRUE(Holds(out_, {0, 1, 1, 0, -1, -1, -1, -1}));
}

TEST_F(ResultShape, IsRefusedDuringCapture) {
  const Stream stream;
  aclmdlRI graph = nullptr;
  ASSERT_OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
  EXPECT_FAILS(LAUNCH(stream, Nonzero, x_, descriptor_), ACL_ERROR_RT_STREAM_CAPTURED, "depends on the data");
  EXPECT_FAILS(aclmdlRICaptureEnd(stream, &graph), ACL_ERROR_RT_STREAM_CAPTURED, "aclnnNonzero");
  EXPECT_TRUE(Holds(out_, Values(8, -1)));
}

TEST_F(ResultShape, NeedsRoomForTheLargestResult) {
  EXPECT_REFUSED(RUN(Nonzero, x_, out_.Viewed({3, 2}, {2, 1})),
                 "room for the largest result, of shape [4, 2]");
  const Tensor flag = Tensor::Dense(ACL_BOOL, {1});
  const int64_t huge = int64_t{1} << 40;
  EXPECT_REFUSED(RUN(MaskedSelect, flag.BroadcastTo({huge}), flag.BroadcastTo({huge, 1}), flag), "overflow");
}

}  // namespace
}  // namespace test

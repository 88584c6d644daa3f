// Plans of several steps: their temporaries, in queues, in graphs and with new addresses.
#include <thread>

#include "aclnnop/aclnn_foreach_add_list_v2.h"
#include "aclnnop/aclnn_softmax_backward.h"
#include "support/streams.h"
#include "support/tensor.h"

namespace test {
namespace {

// SoftmaxBackward on rows of two equal shares, for which the result is +-(a - b) / 4.
struct Gradient {
  Gradient(int64_t rows, double gap)
      : grad(Tensor::Dense(ACL_FLOAT, {2}, {gap, 0}).BroadcastTo({rows, 2})),
        shares(Tensor::Dense(ACL_FLOAT, {1}, {0.5}).BroadcastTo({rows, 2})),
        out(Tensor::Dense(ACL_FLOAT, {rows, 2})) {}

  aclError Launch(aclrtStream stream) const { return LAUNCH(stream, SoftmaxBackward, grad, shares, 1, out); }
  testing::AssertionResult IsFor(double gap) const {
    return EachElement(
        out, [&](size_t index, Value value) { return value == Value(index % 2 == 0 ? gap / 4 : -gap / 4); });
  }

  Tensor grad;
  Tensor shares;
  Tensor out;
};

TEST(Composite, QueuedCallsOfAnySizeShareAStream) {
  const Stream stream;
  std::vector<Gradient> calls;
  for (const int64_t rows : {3, 5000, 1, 20000, 70})
    calls.emplace_back(rows, static_cast<double>(calls.size() + 1));
  Gate gate(stream);
  for (const Gradient& call : calls) ASSERT_OK(call.Launch(stream));
  gate.Open();
  ASSERT_OK(aclrtSynchronizeStream(stream));
  for (size_t index = 0; index < calls.size(); ++index)
    EXPECT_TRUE(calls[index].IsFor(static_cast<double>(index + 1)));
}

TEST(Composite, StreamsHaveTemporariesOfTheirOwn) {
  const auto repeat = [](double gap) {
    Must(aclrtSetDevice(0));
    const Stream stream;
    const Gradient call(2000, gap);
    for (int round = 0; round < 20; ++round) {
      ASSERT_OK(call.Launch(stream));
      ASSERT_OK(aclrtSynchronizeStream(stream));
      ASSERT_TRUE(call.IsFor(gap));
    }
  };
  const std::jthread other(repeat, 8);
  repeat(-4);
}

TEST(Composite, AGraphReplaysItOnAnotherStream) {
  const Gradient call(100, 1);
  aclmdlRI graph = nullptr;
  {
    const Stream captured;
    ASSERT_OK(aclmdlRICaptureBegin(captured, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    ASSERT_OK(call.Launch(captured));
    ASSERT_OK(aclmdlRICaptureEnd(captured, &graph));
  }
  for (const double gap : {4, -12}) {
    call.grad.Viewed({2}, {1}).Write({gap, 0});
    ASSERT_OK(AndSync(aclmdlRIExecuteAsync(graph, nullptr)));
    EXPECT_TRUE(call.IsFor(gap));
  }
  EXPECT_OK(aclmdlRIDestroy(graph));
}

TEST(Composite, TemporariesHaveNoIndexForNewAddresses) {
  const Gradient first(3, 4);
  const Gradient second(3, 8);
  uint64_t size = 1;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnSoftmaxBackwardGetWorkspaceSize(first.grad, first.shares, 1, first.out, &size, &executor));
  ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
  ASSERT_OK(aclSetTensorAddr(executor, 0, second.grad, second.grad.storage->data()));
  ASSERT_OK(aclSetTensorAddr(executor, 2, second.out, second.out.storage->data()));
  EXPECT_REFUSED(aclSetTensorAddr(executor, 3, second.out, second.out.storage->data()), "has 3 such tensors");
  ASSERT_OK(AndSync(aclnnSoftmaxBackward(nullptr, 0, executor, nullptr)));
  EXPECT_TRUE(second.IsFor(8) && first.IsFor(0));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
}

// Overlap is settled at each launch, by the addresses of that launch.
TEST(Foreach, NewAddressesMayMakeMembersOverlap) {
  const auto number = [](double value) { return Tensor::Dense(ACL_INT32, {1}, {value}); };
  const std::vector<Tensor> x = {number(1), number(2)};
  const std::vector<Tensor> out = {number(0), number(0)};
  const List inputs(x);
  const List outputs(out);
  uint64_t size = 1;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(
      aclnnForeachAddListV2GetWorkspaceSize(inputs, inputs, Scalar(9, ACL_INT64), outputs, &size, &executor));
  ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
  ASSERT_OK(AndSync(aclnnForeachAddListV2(nullptr, 0, executor, nullptr)));
  EXPECT_TRUE(Holds(out[0], {10}) && Holds(out[1], {20}));
  for (const size_t member : {0, 1})
    ASSERT_OK(aclSetDynamicOutputTensorAddr(executor, 0, member, outputs, x[1 - member].storage->data()));
  ASSERT_OK(AndSync(aclnnForeachAddListV2(nullptr, 0, executor, nullptr)));
  EXPECT_TRUE(Holds(x[0], {20}) && Holds(x[1], {10}));
  EXPECT_REFUSED(aclSetDynamicTensorAddr(executor, 2, 2, outputs, x[0].storage->data()),
                 "no list at irIndex 2");
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
}

TEST(Foreach, AMemberOutOfBoundsStopsAllOfIt) {
  const Allocation small(4);
  const Tensor x = Tensor::Dense(ACL_FLOAT, {1}, {1});
  const int64_t many = 100000;
  const aclTensor* members[] = {x.NewDescriptor(), aclCreateTensor(&many, 1, ACL_FLOAT, nullptr, 0,
                                                                   ACL_FORMAT_ND, nullptr, 0, small.data())};
  aclTensorList* list = aclCreateTensorList(members, 2);
  EXPECT_FAILS(RUN(ForeachAddListV2, list, list, Scalar(1), list), ACL_ERROR_RT_AICORE_EXCEPTION, "out[1]");
  EXPECT_TRUE(Holds(x, {1}));
  EXPECT_OK(aclDestroyTensorList(list));
}

}  // namespace
}  // namespace test

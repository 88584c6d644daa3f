// What a hand-written op_api uses, over the operators in probes/.
#include "aclnn_kernels/cast.h"
#include "aclnn_kernels/common/op_error_check.h"
#include "aclnn_kernels/contiguous.h"
#include "aclnn_kernels/reshape.h"
#include "authoring/calls.h"
#include "opdev/aicpu/aicpu_task.h"
#include "opdev/platform.h"
#include "opdev/tensor_view_utils.h"

namespace test {
namespace {

using namespace op;

aclError Finish(UniqueExecutor& unique) {
  const uint64_t size = unique->GetWorkspaceSize();
  aclOpExecutor* executor = nullptr;
  unique.ReleaseTo(&executor);
  return AndSync(CommonOpExecutorRun(DeviceMemory(size).get(), size, executor, nullptr));
}

const aclTensor* Shift(const aclTensor* x, double step, aclOpExecutor* executor,
                       const char* mistake = nullptr) {
  const aclTensor* steps = executor->ConvertToTensor(executor->AllocScalar(step), x->GetDataType());
  aclTensor* y = executor->AllocTensor(x->GetDataType(), FORMAT_ND, FORMAT_ND);
  INFER_SHAPE(Shift, OP_INPUT(x, steps), OP_OUTPUT(y));
  ADD_TO_LAUNCHER_LIST_AICORE(Shift, OP_INPUT(x, steps), OP_OUTPUT(y), OP_ATTR(mistake));
  return y;
}

// out = self + 1 + 2 + ... + rounds, in float32.
aclnnStatus aclnnChainGetWorkspaceSize(const aclTensor* self, int rounds, aclTensor* out, uint64_t* size,
                                       aclOpExecutor** executor) {
  L2_DFX_PHASE_1(aclnnChain, DFX_IN(self, std::max(rounds, 0)), DFX_OUT(out));
  OP_CHECK_NULL(self, return ACLNN_ERR_PARAM_NULLPTR);
  OP_CHECK_SHAPE_NOT_EQUAL(out, self, return ACLNN_ERR_PARAM_INVALID);
  auto unique = CREATE_EXECUTOR();
  const aclTensor* value = l0op::Cast(l0op::Contiguous(self, unique.get()), DT_FLOAT, unique.get());
  CHECK_RET(value != nullptr, ACLNN_ERR_INNER_NULLPTR);
  for (int round = 1; round <= rounds; ++round) value = Shift(value, round, unique.get());
  CHECK_RET(l0op::ViewCopy(l0op::Cast(value, out->GetDataType(), unique.get()), out, unique.get()) != nullptr,
            ACLNN_ERR_INNER_NULLPTR);
  *size = unique->GetWorkspaceSize();
  unique.ReleaseTo(executor);
  return ACLNN_SUCCESS;
}

constexpr auto aclnnChain = CommonOpExecutorRun;

TEST(HandWritten, AChainGivesTheReferenceOnAnyViews) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::vector<aclDataType> dtypes = {ACL_FLOAT, ACL_FLOAT16, ACL_INT8, ACL_DOUBLE};
    const Dims shape = RandomShape(random);
    const Tensor self = Tensor::WithRandomLayout(random, random.Pick(dtypes), shape).Fill([&] {
      return Value(random.Between(-50, 50));
    });
    const Tensor out = Tensor::WithRandomLayout(random, random.Pick(dtypes), shape);
    const auto rounds = static_cast<int>(random.Between(0, 5));
    Values expected = self.Read();
    for (Value& value : expected) value += rounds * (rounds + 1) / 2.0;
    const WriteCheck check(out, {self});
    ASSERT_OK(CALL(Chain, self, rounds, out));
    ASSERT_TRUE(Holds(out, expected));
    ASSERT_TRUE(check.OnlyOutputChanged());
  }
}

TEST(HandWritten, DeadIntermediatesAreReused) {
  const Tensor x = Tensor::Dense(ACL_FLOAT, {1024});
  for (const auto& [rounds, expected] : {std::pair{0, 0U}, {1, 4096}, {2, 8192}, {30, 8192}}) {
    uint64_t size = 1;
    aclOpExecutor* executor = nullptr;
    ASSERT_OK(aclnnChainGetWorkspaceSize(x, rounds, x, &size, &executor));
    EXPECT_EQ(size, expected);
    EXPECT_OK(aclDestroyAclOpExecutor(executor));
  }
}

// Each step reads any earlier result, so lifetimes cross in every way.
TEST(HandWritten, LiveIntermediatesNeverShareBytes) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const Tensor zeros = Tensor::Dense(ACL_FLOAT, {2000});
    auto unique = CREATE_EXECUTOR();
    std::vector<std::pair<const aclTensor*, int>> results = {{zeros, 0}};
    std::vector<std::pair<Tensor, int>> outputs;
    for (int step = 1; step <= 20; ++step) {
      const auto [source, value] = random.Pick(results);
      const int64_t length = random.Between(source->Numel() / 2 + 1, source->Numel());
      const aclTensor* part = unique->CreateView(source, {length}, source->Numel() - length);
      if (random.OneIn(3)) {
        l0op::ViewCopy(part, outputs.emplace_back(Tensor::Dense(ACL_FLOAT, {length}), value).first,
                       unique.get());
      } else {
        results.emplace_back(Shift(part, step, unique.get()), value + step);
      }
    }
    ASSERT_OK(Finish(unique));
    for (const auto& [output, value] : outputs)
      ASSERT_TRUE(Holds(output, Values(Count(output.shape), value)));
  }
}

TEST(HandWritten, RebindingFollowsTheOrderOfDfx) {
  const Tensor self = Tensor::Dense(ACL_FLOAT, {4}, {1, 2, 3, 4});
  const Tensor other = Tensor::Dense(ACL_FLOAT, {4}, {10, 20, 30, 40});
  const Tensor out = Tensor::Dense(ACL_FLOAT, {2});
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnChainGetWorkspaceSize(self.Viewed({2}, {2}, 1), 1, out, &size, &executor));
  ASSERT_OK(aclSetTensorAddr(executor, 0, self, other.storage->data()));
  ASSERT_OK(AndSync(aclnnChain(DeviceMemory(size).get(), size, executor, nullptr)));
  EXPECT_TRUE(Holds(out, {21, 41}));
}

TEST(HandWritten, ADescriptorThatWasPassedTwiceMovesAsOne) {
  const Tensor first = Tensor::Dense(ACL_FLOAT, {1});
  const Tensor second = Tensor::Dense(ACL_FLOAT, {1}, {5});
  aclTensor* both = first;
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnChainGetWorkspaceSize(both, 1, both, &size, &executor));
  ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
  ASSERT_OK(aclSetOutputTensorAddr(executor, 0, both, second.storage->data()));
  EXPECT_REFUSED(aclnnChain(DeviceMemory(size).get(), size, executor, nullptr),
                 "self and out were one descriptor");
  ASSERT_OK(aclSetInputTensorAddr(executor, 0, both, second.storage->data()));
  ASSERT_OK(AndSync(aclnnChain(DeviceMemory(size).get(), size, executor, nullptr)));
  EXPECT_TRUE(Holds(second, {6}));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
}

TEST(HandWritten, TheErrorTextHasTheCauseAndTheChecksThatFollowed) {
  const Tensor x = Tensor::Dense(ACL_FLOAT, {2});
  EXPECT_FAILS(CALL(Chain, nullptr, 1, x), ACLNN_ERR_PARAM_NULLPTR,
               "aclnnChainGetWorkspaceSize: self is null [hand_written_test.cc:");
  EXPECT_REFUSED(CALL(Chain, x, 1, Tensor::Dense(ACL_FLOAT, {3})), "out has shape [3], but must have [2]");
  Tensor narrow = Tensor::Dense(ACL_UINT8, {2});
  narrow.dtype = ACL_HIFLOAT8;
  EXPECT_EQ(CALL(Chain, narrow, 1, x), ACLNN_ERR_INNER_NULLPTR);
  const std::string text = aclGetRecentErrMsg();
  EXPECT_LT(text.find("hifloat8 cannot be converted"), text.find("the check value != nullptr failed"))
      << text;
  EXPECT_NE(text.find("the check"), std::string::npos);
}

TEST(HandWritten, AFailureThatIsIgnoredFailsTheSecondCall) {
  const Tensor x = Tensor::Dense(ACL_FLOAT, {2}, {5, 6});
  auto unique = CREATE_EXECUTOR();
  l0op::ViewCopy(Shift(x, 1, unique.get(), "tiling"), x, unique.get());
  EXPECT_FAILS(Finish(unique), ACLNN_ERR_INNER_TILING_ERROR,
               "the first call had failed: the tiling of Shift failed: x does not fit");
  EXPECT_TRUE(Holds(x, {5, 6}));
}

TEST(HandWritten, LaunchesThatDoNotFitAreRefused) {
  const Tensor tensor = Tensor::Dense(ACL_FLOAT, {4});
  const aclTensor* x = tensor;
  aclOpExecutor own;
  aclOpExecutor other;
  aclOpExecutor* executor = &own;
  const aclTensor* on_host = own.AllocHostTensor({4}, DT_FLOAT);
  EXPECT_FAILS(ADD_TO_LAUNCHER_LIST_AICORE(Missing, OP_INPUT(x), OP_OUTPUT(x)),
               ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "has OP_ADD for Missing");
  EXPECT_REFUSED(ADD_TO_LAUNCHER_LIST_AICORE(Shift, OP_INPUT(x), OP_OUTPUT(x)),
                 "2 inputs and 1 outputs, but was given 1 and 1");
  EXPECT_REFUSED(ADD_TO_LAUNCHER_LIST_AICORE(Shift, OP_INPUT(x, x), OP_OUTPUT(x), OP_ATTR(1.5F)),
                 "declared as String, but what was given is Float");
  EXPECT_REFUSED(
      ADD_TO_LAUNCHER_LIST_AICORE(Shift, OP_INPUT(own.CreateView(x, {2}, {4}, {2}, 0), x), OP_OUTPUT(x)),
      "x is not contiguous");
  EXPECT_REFUSED(ADD_TO_LAUNCHER_LIST_AICORE(Shift, OP_INPUT(x, x), OP_OUTPUT(on_host)),
                 "y is a host tensor");
  EXPECT_REFUSED(
      ADD_TO_LAUNCHER_LIST_AICORE(Shift, OP_INPUT(x, own.CreateView(on_host, {4}, 1)), OP_OUTPUT(x)),
      "outside its storage");
  EXPECT_REFUSED(
      ADD_TO_LAUNCHER_LIST_AICORE(Shift, OP_INPUT(other.AllocTensor({4}, DT_FLOAT), x), OP_OUTPUT(x)),
      "another executor");
  EXPECT_EQ(l0op::ViewCopy(x, own.AllocTensor({5}, DT_FLOAT), executor), nullptr);
  EXPECT_EQ(l0op::Reshape(x, {3, -1}, executor), nullptr);
  EXPECT_EQ(l0op::Contiguous(nullptr, executor), nullptr);
  EXPECT_EQ(own.AllocTensor({2, -3}, DT_FLOAT), nullptr);
  EXPECT_EQ(own.AllocHostTensor({int64_t{1} << 50}, DT_FLOAT), nullptr);
  EXPECT_TRUE(Failed(0, 0, "does not fit in the host's memory"));
}

TEST(HandWritten, AnAiCpuKernelGetsAttributesAndReportsFaults) {
  const Tensor x = Tensor::Dense(ACL_DOUBLE, {2, 2}, {1, 2, 3, 4});
  const Tensor out = Tensor::Dense(ACL_DOUBLE, {4});
  const auto scale = [&](auto factor) {
    UniqueExecutor unique("aclnnScale");
    aclOpExecutor* executor = unique.get();
    static internal::AicpuTaskSpace space("Scale");
    const aclTensor* flat = l0op::Reshape(x.Viewed({2, 2}, {1, 2}), {-1}, executor);
    Must(ADD_TO_LAUNCHER_LIST_AICPU(Scale, OP_ATTR_NAMES({"factor"}), OP_INPUT(flat), OP_OUTPUT(out),
                                    OP_ATTR(factor)));
    return Finish(unique);
  };
  ASSERT_OK(scale(3));
  EXPECT_TRUE(Holds(out, {3, 9, 6, 12}));
  EXPECT_FAILS(scale(-1), ACL_ERROR_RT_AICPU_EXCEPTION,
               "the AI CPU kernel of Scale returned 1: the factor is negative");
  EXPECT_FAILS(scale(2.5F), ACL_ERROR_RT_AICPU_EXCEPTION,
               "reads the attribute factor as a type that it is not");
}

TEST(HandWritten, DescriptorsAnswerAndOutliveNothing) {
  const int64_t shape[] = {2, 1, 3};
  const int64_t strides[] = {1, 99, 2};
  const int64_t storage[] = {8};
  float values[8] = {};
  aclTensor* x = aclCreateTensor(shape, 3, ACL_FLOAT, strides, 2, ACL_FORMAT_NCL, storage, 1, values);
  EXPECT_EQ(ToString(x->GetViewShape()), "[2, 1, 3]");
  EXPECT_EQ(x->GetStorageShape(), Shape({8}));
  EXPECT_EQ(x->GetViewStrides(), Strides({1, 3, 2}));
  EXPECT_EQ(ToString(x->GetStorageFormat()), "NCL");
  EXPECT_EQ(x->GetData(), values + 2);
  EXPECT_EQ(x->GetPlacement(), kOnDeviceHbm);
  EXPECT_FALSE(IsContiguous(x));
  x->SetViewShape({6});
  EXPECT_TRUE(IsContiguous(x) && x->Numel() == 6);
  EXPECT_OK(aclDestroyTensor(x));
  EXPECT_TRUE(x->IsEmpty());
  EXPECT_TRUE(Failed(0, 0, "has already been destroyed"));

  const aclTensor* owned = aclOpExecutor().AllocTensor({1}, DT_FLOAT);
  EXPECT_REFUSED(aclDestroyTensor(owned), "has already been destroyed");
  aclOpExecutor executor;
  EXPECT_EQ(executor.AllocScalar(-2.75)->ToInt32(), -2);
  EXPECT_EQ((*executor.AllocIntArray(strides, 3))[1], 99);
  EXPECT_EQ(PromoteType(DT_FLOAT16, DT_BF16), DT_FLOAT);
}

TEST(HandWritten, ThePlatformIsTheChosenChip) {
  const platform_ascendc::PlatformAscendC& chip = *platform_ascendc::PlatformAscendCManager::GetInstance();
  uint64_t bytes = 0;
  chip.GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  EXPECT_EQ(bytes, 196352U);
  EXPECT_EQ(chip.GetCoreNumAiv(), 2 * chip.GetCoreNumAic());
  EXPECT_EQ(chip.CalcTschBlockDim(5, 20, 40), 3U);
  EXPECT_EQ(GetCurrentPlatformInfo().GetSocVersion(), SocVersion::ASCEND910B);
}

}  // namespace
}  // namespace test

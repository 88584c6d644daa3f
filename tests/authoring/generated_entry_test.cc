// The aclnn calls that `foothill build` generates, on the operators in probes/.
#include <thread>

#include "aclnn_accumulate.h"
#include "aclnn_echo.h"
#include "aclnn_key_at_build_time.h"
#include "aclnn_key_at_run_time.h"
#include "aclnn_keyed_struct.h"
#include "aclnn_shift.h"
#include "authoring/calls.h"

namespace test {
namespace {

constexpr int64_t kLargeKey = 0x100000001;

TEST(Entry, TilingSeesEveryKindOfArgumentAndTheKernelEveryKindOfField) {
  const int64_t sizes[] = {5, -6};
  const int64_t axes[] = {1, 2, 3};
  const float weights[] = {1.5F};
  aclOpExecutor arrays;
  const Tensor seen = Tensor::Dense(ACL_FLOAT, {14});
  ASSERT_OK(CALL(EchoV2, Tensor::Dense(ACL_FLOAT, {9}), arrays.AllocIntArray(sizes, 2), -4, 0.5, true, "hi",
                 arrays.AllocIntArray(axes, 3), arrays.AllocFloatArray(weights, 1), seen));
  EXPECT_TRUE(Holds(seen, {-4, 'h', 'i', 1, 2, 3, 1.5, 9, 5, -6, 0.5, 11, 1, 5}));
}

TEST(Entry, WhatIsLeftOutHasItsDefault) {
  const int64_t sizes[] = {3};
  aclOpExecutor arrays;
  const Tensor seen = Tensor::Dense(ACL_FLOAT, {11});
  ASSERT_OK(CALL(Echo, nullptr, arrays.AllocIntArray(sizes, 1), 2, 8.0, false, nullptr, nullptr, seen));
  EXPECT_TRUE(Holds(seen, {2, 'a', 7, 8, 0.25, -1, 3, 8, 1, 0, 3}));
  EXPECT_FAILS(CALL(Echo, nullptr, nullptr, 2, 8.0, false, nullptr, nullptr, seen), ACLNN_ERR_PARAM_NULLPTR,
               "sizes is null");
}

TEST(Entry, StridedAndAliasedTensorsAreStaged) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const aclDataType dtype = random.OneIn(2) ? ACL_FLOAT : ACL_INT32;
    const Dims shape = RandomShape(random);
    const Tensor x =
        Tensor::WithRandomLayout(random, dtype, shape).Fill([&] { return Value(random.Between(-99, 99)); });
    const Tensor y = random.OneIn(4) ? x : Tensor::WithRandomLayout(random, dtype, shape);
    Values expected = x.Read();
    for (Value& value : expected) value += 3;
    const WriteCheck check(y, {x});
    ASSERT_OK(CALL(Shift, x, Tensor::Dense(dtype, {1}, {3}), nullptr, y));
    ASSERT_TRUE(Holds(y, expected));
    ASSERT_TRUE(check.OnlyOutputChanged());
  }
}

TEST(Entry, ListsInPlaceTensorsAndWorkspace) {
  const Tensor matrix = Tensor::Dense(ACL_FLOAT, {2, 3}, {1, 2, 3, 4, 5, 6});
  const Tensor column = matrix.Viewed({2}, {3}, 1);
  const Tensor scalar = Tensor::Dense(ACL_FLOAT, {}, {100});
  const Tensor empty = Tensor::Dense(ACL_FLOAT, {0});
  const Tensor total = Tensor::Dense(ACL_FLOAT, {1}, {1000});
  const aclTensor* members[] = {matrix, column, empty, scalar};
  aclOpExecutor lists;
  ASSERT_OK(CALL(Accumulate, total, lists.AllocTensorList(members, 4)));
  EXPECT_TRUE(Holds(total, {1128}));
  members[1] = nullptr;
  EXPECT_FAILS(CALL(Accumulate, total, lists.AllocTensorList(members, 4)), ACLNN_ERR_PARAM_NULLPTR,
               "parts[1] is null");
  const Tensor integers = Tensor::Dense(ACL_INT32, {1});
  members[1] = integers;
  EXPECT_REFUSED(CALL(Accumulate, total, lists.AllocTensorList(members, 4)), "must have one dtype");
}

TEST(Entry, EachKeyDTypeAndFormatRunsItsOwnCode) {
  Tensor bf16 = Tensor::Dense(ACL_BF16, {1});
  const Tensor fp32 = Tensor::Dense(ACL_FLOAT, {1});
  const Tensor y = Tensor::Dense(ACL_INT32, {1});
  const auto result = [&](aclError status) { return Succeeded(status) ? y.Read()[0] : Value(-1); };
  EXPECT_EQ(result(CALL(KeyAtRunTime, fp32, 1, y)), Value(1));
  EXPECT_EQ(result(CALL(KeyAtRunTime, bf16, kLargeKey, y)), Value(2));
  EXPECT_EQ(result(CALL(KeyAtBuildTime, fp32, 1, y)), Value(1));
  EXPECT_EQ(result(CALL(KeyAtBuildTime, fp32, kLargeKey, y)), Value(2));
  EXPECT_EQ(result(CALL(KeyAtBuildTime, bf16, 1, y)), Value(11));
  bf16.format = ACL_FORMAT_NHWC;
  EXPECT_EQ(result(CALL(KeyAtBuildTime, bf16, kLargeKey, y)), Value(112));
  EXPECT_EQ(result(CALL(KeyedStruct, fp32, 2, y)), Value(22));
  EXPECT_EQ(result(CALL(KeyedStruct, fp32, 9, y)), Value(11));
  EXPECT_FAILS(CALL(KeyAtRunTime, fp32, 5, y), ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
               "no branch for tiling key 5");
  EXPECT_FAILS(CALL(KeyAtBuildTime, fp32, 5, y), ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
               "chose key 5, but its kernel tests only for 1, 4294967297");
}

TEST(Entry, RefusesTensorsThatTheDefinitionDoesNotTake) {
  const Tensor x = Tensor::Dense(ACL_FLOAT, {4, 4});
  const Tensor y = Tensor::Dense(ACL_FLOAT, {4, 4});
  const WriteCheck check(Tensor::Dense(ACL_FLOAT, {0}), {x, y});
  EXPECT_REFUSED(CALL(Shift, x, Tensor::Dense(ACL_INT32, {1}), nullptr, y),
                 "(x, step, y) have the dtypes (float32, int32, float32), but Shift takes only (float32, "
                 "float32, float32), (int32, int32, int32)");
  Tensor tiled = x;
  tiled.format = ACL_FORMAT_FRACTAL_NZ;
  EXPECT_REFUSED(CALL(Shift, tiled, x, nullptr, y), "(float32 FRACTAL_NZ, float32, float32)");
  EXPECT_FAILS(CALL(Shift, x, x, nullptr, nullptr), ACLNN_ERR_PARAM_NULLPTR,
               "aclnnShiftGetWorkspaceSize: out is null");
  EXPECT_REFUSED(CALL(Shift, x, x.Viewed({2}, {2}), nullptr, y), "step is not contiguous");
  EXPECT_REFUSED(CALL(Shift, x, x, nullptr, y.Viewed({4, 4}, {0, 1})), "stride 0");
  EXPECT_REFUSED(CALL(Shift, x, x, nullptr, y.Viewed({3}, {1})), "too small for the shape [4, 4]");
  EXPECT_REFUSED(CALL(Shift, x.Viewed(Dims(9, 1), Dims(9, 1)), x, nullptr, y), "x has rank 9");
  EXPECT_TRUE(check.OnlyOutputChanged());
}

TEST(Entry, MistakesOfHostCodeAreNamed) {
  const Tensor x = Tensor::Dense(ACL_FLOAT, {8});
  const Tensor step = Tensor::Dense(ACL_FLOAT, {8});
  constexpr aclError kTiling = ACLNN_ERR_INNER_TILING_ERROR;
  constexpr aclError kFault = ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
  const std::tuple<const char*, aclError, const char*> cases[] = {
      {"inference", ACLNN_ERR_INNER_INFERSHAPE_ERROR,
       "the shape inference of Shift failed: rank 3 is no good [shift.cpp:"},
      {"tiling", kTiling, "the tiling of Shift failed: x does not fit [shift.cpp:"},
      {"silence", kTiling, "logged no error"},
      {"exception", kTiling, "no such axis"},
      {"misread", kTiling, "reads attribute 0 (mistake) as another type than the declared String"},
      {"no blocks", kTiling, "SetBlockDim"},
      {"object", kTiling, "not GetRawTilingData(), so nothing is saved"},
      {"data size", kTiling, "capacity"},
      {"workspace", kTiling, "limit is 2^48"},
      {"no data", kFault, "reads 8 bytes of tiling data, but the tiling function set 0"},
      {"overrun", kFault, "templates/tiling.h:"}};
  for (const auto& [mistake, code, cause] : cases)
    EXPECT_FAILS(CALL(Shift, x, step, mistake, x), code, cause) << mistake;
  EXPECT_OK(CALL(Shift, x, step, "none", x));
}

TEST(Entry, AWorkspaceThatIsTooSmallIsRefused) {
  const Tensor x = Tensor::Dense(ACL_FLOAT, {2000}).Viewed({1000}, {2});
  const Tensor one = Tensor::Dense(ACL_FLOAT, {1}, {1});
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnShiftGetWorkspaceSize(x, one, nullptr, x, &size, &executor));
  ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
  EXPECT_EQ(size, 8192U);
  const auto enough = DeviceMemory(size);
  EXPECT_REFUSED(aclnnShift(enough.get(), size - 1, executor, nullptr),
                 "workspaceSize is 8191, but the first call asked for 8192");
  EXPECT_REFUSED(aclnnShift(DeviceMemory(size / 2).get(), size, executor, nullptr), "workspace does not fit");
  EXPECT_FAILS(aclnnShift(nullptr, size, executor, nullptr), ACLNN_ERR_PARAM_NULLPTR, "workspace is null");
  EXPECT_OK(AndSync(aclnnShift(enough.get(), size, executor, nullptr)));
  EXPECT_TRUE(Holds(x, Values(1000, 1)));
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
}

TEST(Entry, ARepeatableExecutorBindsEachParameterApart) {
  const Tensor first = Tensor::Dense(ACL_INT32, {2}, {1, 2});
  const Tensor second = Tensor::Dense(ACL_INT32, {2}, {10, 20});
  const Tensor out = Tensor::Dense(ACL_INT32, {2});
  aclTensor* same = first;
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnShiftGetWorkspaceSize(same, same, nullptr, same, &size, &executor));
  ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
  ASSERT_OK(aclSetInputTensorAddr(executor, 1, same, second.storage->data()));
  ASSERT_OK(aclSetOutputTensorAddr(executor, 0, same, out.storage->data()));
  ASSERT_OK(AndSync(aclnnShift(nullptr, 0, executor, nullptr)));
  EXPECT_TRUE(Holds(out, {11, 12}));
  EXPECT_REFUSED(aclSetTensorAddr(executor, 3, same, out.storage->data()), "has 3 such tensors");
  EXPECT_OK(aclDestroyAclOpExecutor(executor));
}

TEST(Entry, QueuedWorkOutlivesItsDescriptorsAndThreadsShareThem) {
  const Tensor one = Tensor::Dense(ACL_INT32, {1}, {1});
  const aclTensor* step = one;
  std::vector<Tensor> counts(3);
  std::vector<std::thread> threads;
  for (Tensor& count : counts) {
    count = Tensor::Dense(ACL_INT32, {100});
    threads.emplace_back([&count, step] {
      Must(aclrtSetDevice(0));
      for (int round = 0; round < 50; ++round) {
        uint64_t size = 0;
        aclOpExecutor* executor = nullptr;
        EXPECT_OK(aclnnShiftGetWorkspaceSize(count, step, nullptr, count, &size, &executor));
        count.descriptors.clear();
        EXPECT_OK(aclnnShift(nullptr, 0, executor, nullptr));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  ASSERT_OK(aclrtSynchronizeStream(nullptr));
  for (const Tensor& count : counts) EXPECT_TRUE(Holds(count, Values(100, 50)));
}

TEST(OtherChip, OnlyWhatWasDefinedAndBuiltForItRuns) {
  const Tensor x = Tensor::Dense(ACL_FLOAT, {1});
  const Tensor y = Tensor::Dense(ACL_INT32, {1});
  EXPECT_OK(CALL(KeyAtRunTime, x, 1, y));
  EXPECT_REFUSED(CALL(KeyAtRunTime, Tensor::Dense(ACL_BF16, {1}), 1, y), "on Ascend310P3");
  EXPECT_FAILS(CALL(KeyAtBuildTime, x, 1, y), ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "FOOTHILL_SOC=Ascend310P3");
  EXPECT_FAILS(CALL(Shift, x, x, nullptr, x), ACLNN_ERR_INNER_FIND_KERNEL_ERROR, "AddConfig(\"ascend310p\")");
}

}  // namespace
}  // namespace test

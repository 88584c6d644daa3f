#include <dlfcn.h>

#include <thread>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_ones.h"
#include "support/streams.h"
#include "support/tensor.h"

namespace test {
namespace {

Tensor Floats(const Values& values) { return Tensor::Dense(ACL_FLOAT, {std::ssize(values)}, values); }
Tensor Unbound(int64_t count, int64_t offset = 0) { return {ACL_FLOAT, {count}, {1}, offset, nullptr}; }

aclError FillBytes(void* data, int64_t count, int64_t offset, aclrtStream stream) {
  aclTensor* tensor = aclCreateTensor(&count, 1, ACL_UINT8, nullptr, offset, ACL_FORMAT_ND, &count, 1, data);
  const aclError status = LAUNCH(stream, InplaceOne, tensor);
  Must(aclDestroyTensor(tensor));
  return status;
}

TEST(Executor, OutlivesItsDescriptorsAndRunsOnAnotherThread) {
  const Tensor x = Floats({0, 0});
  const Stream stream;
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnInplaceMulsGetWorkspaceSize(x.Viewed({2}, {1}), Scalar(3), &size, &executor));
  x.Write({1, 2});  // the first call reads no data
  std::thread([&] { EXPECT_OK(aclnnInplaceMuls(nullptr, 0, executor, stream)); }).join();
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_TRUE(Holds(x, {3, 6}));
  EXPECT_REFUSED(aclnnInplaceMuls(nullptr, 0, executor, stream), "already been launched");
  EXPECT_REFUSED(aclDestroyAclOpExecutor(executor), "already been launched");
  EXPECT_FAILS(aclnnInplaceMuls(nullptr, 0, nullptr, stream), ACLNN_ERR_PARAM_NULLPTR, "executor is null");
}

TEST(Executor, EachQueuedLaunchKeepsItsOwnAddresses) {
  const Tensor shared = Unbound(2, 1);
  const Tensor result = Unbound(2);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnAddGetWorkspaceSize(shared, shared, Scalar(10), result, &size, &executor));
  ASSERT_OK(aclSetAclOpExecutorRepeatable(executor));
  EXPECT_FAILS(aclnnAdd(nullptr, 0, executor, nullptr), ACLNN_ERR_PARAM_NULLPTR, "the data of out is null");

  const Tensor a = Floats({0, 1, 2});
  const Tensor b = Floats({0, 3, 4});
  const Tensor first = Floats({0, 0});
  const Tensor second = Floats({0, 0});
  const Stream stream;
  Gate gate(stream);
  ASSERT_OK(aclSetTensorAddr(executor, 0, shared, a.storage->data()));
  ASSERT_OK(AclSetTensorAddr(executor, 1, shared, b.storage->data()));
  ASSERT_OK(aclSetTensorAddr(executor, 2, result, first.storage->data()));
  ASSERT_OK(aclnnAdd(nullptr, 0, executor, stream));
  ASSERT_OK(aclSetInputTensorAddr(executor, 1, shared, a.storage->data()));
  ASSERT_OK(aclSetOutputTensorAddr(executor, 0, result, second.storage->data()));
  ASSERT_OK(aclnnAdd(nullptr, 0, executor, stream));

  EXPECT_REFUSED(aclSetTensorAddr(executor, 3, result, a.storage->data()), "index is 3, but aclnnAdd has 3");
  EXPECT_REFUSED(aclSetOutputTensorAddr(executor, 1, result, a.storage->data()), "index is 1");
  EXPECT_FAILS(aclSetTensorAddr(executor, 0, shared, nullptr), 561103, "addr is null");
  EXPECT_FAILS(aclSetTensorAddr(executor, 0, nullptr, a.storage->data()), 561103, "tensor is null");
  EXPECT_FAILS(aclSetTensorAddr(nullptr, 0, shared, a.storage->data()), 561103, "executor is null");
  ASSERT_OK(aclDestroyAclOpExecutor(executor));
  EXPECT_TRUE(Holds(first, {0, 0}));
  gate.Open();
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_TRUE(Holds(first, {31, 42}));
  EXPECT_TRUE(Holds(second, {11, 22}));
}

TEST(Executor, OverlapIsSettledAnewAtEachLaunch) {
  const Tensor x = Tensor::Dense(ACL_FLOAT, {101}).Fill([] { return 1; });
  const Tensor unbound = Unbound(100);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnInplaceAddGetWorkspaceSize(unbound, x.Viewed({100}, {1}), Scalar(1), &size, &executor));
  ASSERT_OK(aclSetOutputTensorAddr(executor, 0, unbound, x.storage->data() + sizeof(float)));
  ASSERT_OK(AndSync(aclnnInplaceAdd(nullptr, 0, executor, nullptr)));
  EXPECT_TRUE(Holds(x.Viewed({100}, {1}, 1), Values(100, 2)));
}

TEST(Executor, RebindsTheMembersOfAList) {
  const int64_t one = 1;
  const aclTensor* members[2];
  for (const aclTensor*& member : members)
    member = aclCreateTensor(&one, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &one, 1, nullptr);
  aclTensorList* list = aclCreateTensorList(members, 2);
  const Tensor source = Floats({5, 6});
  const Tensor out = Floats({0, 0});
  std::byte* data = source.storage->data();
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  ASSERT_OK(aclnnCatGetWorkspaceSize(list, 0, Unbound(2), &size, &executor));
  ASSERT_OK(aclSetDynamicTensorAddr(executor, 0, 0, list, data + sizeof(float)));
  ASSERT_OK(aclSetDynamicInputTensorAddr(executor, 0, 1, list, data));
  ASSERT_OK(aclSetTensorAddr(executor, 2, out, out.storage->data()));
  EXPECT_REFUSED(aclSetDynamicTensorAddr(executor, 0, 2, list, data), "relativeIndex 2");
  EXPECT_REFUSED(aclSetDynamicTensorAddr(executor, 1, 0, list, data), "no list at irIndex 1");
  EXPECT_REFUSED(aclSetDynamicOutputTensorAddr(executor, 0, 0, list, data), "no list at irIndex 0");
  EXPECT_FAILS(aclSetDynamicTensorAddr(executor, 0, 0, nullptr, data), 561103, "tensors is null");
  ASSERT_OK(AndSync(aclnnCat(nullptr, 0, executor, nullptr)));
  EXPECT_TRUE(Holds(out, {6, 5}));
  EXPECT_OK(aclDestroyTensorList(list));
}

TEST(Bounds, AViewPastItsAllocationFaultsAtTheNextSync) {
  const Stream stream;
  const Allocation memory(100);  // 160 bytes with its padding
  for (const auto& [count, offset] :
       {std::pair<int64_t, int64_t>{161, 0}, {1, 160}, {2, -1}, {1, int64_t{1} << 40}}) {
    ASSERT_OK(FillBytes(memory.data(), count, offset, stream));
    EXPECT_FAILS(aclrtSynchronizeStream(stream), ACL_ERROR_RT_AICORE_EXCEPTION,
                 "self does not fit in its memory");
    EXPECT_OK(aclrtSynchronizeStream(stream));
  }
  EXPECT_EQ(memory.Read(), std::string(100, 0));
  ASSERT_OK(FillBytes(memory.data() + 10, 150, 0, stream));
  EXPECT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(memory.Read(), std::string(10, 0) + std::string(90, 1));
}

TEST(Bounds, AFaultNamesItsLaunchAndLaterWorkRuns) {
  const Stream stream;
  const Allocation memory(8);
  aclrtEvent before = nullptr;
  ASSERT_OK(aclrtCreateEvent(&before));
  Gate gate(stream);
  ASSERT_OK(aclrtRecordEvent(before, stream));
  ASSERT_OK(FillBytes(memory.data(), 1000, 0, stream));
  ASSERT_OK(FillBytes(memory.data(), 8, 0, stream));
  gate.Open();
  EXPECT_OK(aclrtSynchronizeEvent(before));
  EXPECT_FAILS(aclrtSynchronizeDevice(), 507015,
               "aclnnInplaceOne, launch 2 on its stream of device 0, failed: self does not fit in its "
               "memory: it covers bytes 0 to 1000 of a device allocation of 8 bytes");
  EXPECT_EQ(memory.Read(), std::string(8, 1));
  EXPECT_OK(aclrtDestroyEvent(before));
}

TEST(Bounds, FreedUnmappedAndWildAddressesFault) {
  void* freed = nullptr;
  ASSERT_OK(aclrtMalloc(&freed, 64 << 20, ACL_MEM_MALLOC_HUGE_FIRST));
  ASSERT_OK(aclrtFree(freed));
  EXPECT_FAILS(AndSync(FillBytes(freed, 8, 0, nullptr)), 507015, "has been freed");
  const Storage guarded(64, true);
  EXPECT_FAILS(AndSync(FillBytes(guarded.data(), 65, 0, nullptr)), 507015, "where nothing is mapped");
  EXPECT_FAILS(AndSync(FillBytes(reinterpret_cast<void*>(0x1000), 8, 0, nullptr)), 507015,
               "neither device memory nor mapped");
}

TEST(Bounds, AnOperandThatStartsOutsideAnAllocationFaults) {
  const Allocation memory(64);
  EXPECT_FAILS(AndSync(FillBytes(memory.data() + 128, 8, 0, nullptr)), 507015, "bytes 128 to 136 of");
  EXPECT_FAILS(AndSync(FillBytes(memory.data() - 8, 16, 0, nullptr)), 507015, "does not fit");
}

TEST(Bounds, AnEventClearsOnlyTheFaultsBeforeIt) {
  const Allocation memory(8);
  aclrtEvent between = nullptr;
  ASSERT_OK(aclrtCreateEvent(&between));
  ASSERT_OK(FillBytes(memory.data(), 100, 0, nullptr));
  ASSERT_OK(aclrtRecordEvent(between, nullptr));
  for (int launch = 0; launch < 100; ++launch) ASSERT_OK(FillBytes(memory.data(), 200, 0, nullptr));
  EXPECT_FAILS(aclrtSynchronizeEvent(between), 507015, "bytes 0 to 100");
  EXPECT_FAILS(aclrtSynchronizeStream(nullptr), 507015, "bytes 0 to 200");
  EXPECT_OK(aclrtSynchronizeStream(nullptr));
  EXPECT_OK(aclrtDestroyEvent(between));
}

TEST(Bounds, ACopyWaitsForAnOperatorThatFillsItsHostSource) {
  constexpr int64_t kSize = 64 << 20;
  const Stream stream;
  const Allocation last(1);
  std::string host(kSize, 0);
  ASSERT_OK(FillBytes(host.data(), kSize, 0, stream));
  ASSERT_OK(aclrtMemcpyAsync(last.data(), 1, &host.back(), 1, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  ASSERT_OK(aclrtSynchronizeStream(stream));
  EXPECT_EQ(last.Read(), "\1");
}

TEST(Bounds, HostMemoryIsAccepted) {
  std::string host(4, 0);
  EXPECT_OK(AndSync(FillBytes(host.data(), 3, 0, nullptr)));
  EXPECT_EQ(host, std::string("\1\1\1\0", 4));
}

TEST(Libraries, DescriptorFunctionsAreFoundThroughLibopapi) {
  void* library = dlopen("libopapi.so", RTLD_NOW | RTLD_NOLOAD);
  ASSERT_NE(library, nullptr);
  for (const char* name :
       {"aclnnAdd", "aclCreateTensor", "aclGetViewShape", "aclSetTensorAddr", "aclDestroyAclOpExecutor"}) {
    EXPECT_NE(dlsym(library, name), nullptr) << name;
  }
  EXPECT_OK(aclnnInit(nullptr));
  EXPECT_OK(aclnnFinalize());
}

}  // namespace
}  // namespace test

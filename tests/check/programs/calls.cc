// Mistakes with handles, threads and arguments.
#include <thread>

#include "aclnn_shift.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_mm.h"
#include "aclnnop/aclnn_neg.h"
#include "aclnnop/aclnn_zero.h"
#include "cases.h"
#include "foothill/pool.h"
#include "opdev/op_executor.h"

CASE(WorkerWithoutDevice, "no-device") {
  std::thread([&] {
    if (fixed) aclrtSetDevice(0);
    void* memory = nullptr;
    aclrtMalloc(&memory, 256, ACL_MEM_MALLOC_HUGE_FIRST);  // reported
  }).join();
}

CASE(WorkerOnTheDefaultStream, "no-device") {
  aclTensor* x = Tensor(Fresh(256), 64);
  aclrtContext context = nullptr;
  aclrtGetCurrentContext(&context);
  std::thread([&] {
    int32_t device = 0;
    if (aclrtGetDevice(&device) != ACL_SUCCESS && fixed) aclrtSetCurrentContext(context);
    aclrtSynchronizeStream(nullptr);  // reported
  }).join();
  RUN(InplaceZero, nullptr, x);
}

CASE(ScalarsInALoop, "leak") {
  for (float value = 0; value < 5; ++value) {
    aclScalar* scalar = aclCreateScalar(&value, ACL_FLOAT);  // reported
    if (fixed) aclDestroyScalar(scalar);
  }
}

CASE(RepeatableExecutorKept, "leak") {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclnnInplaceZeroGetWorkspaceSize(Tensor(Fresh(256), 64), &size, &executor);  // reported
  aclSetAclOpExecutorRepeatable(executor);
  aclnnInplaceZero(Workspace(), size, executor, nullptr);
  if (fixed) aclDestroyAclOpExecutor(executor);
}

CASE(MemberDestroyedAfterItsList, "dead-handle") {
  aclTensor* member = NewTensor(Fresh(256), 64);
  aclDestroyTensorList(aclCreateTensorList(&member, 1));  // noted
  if (!fixed) aclDestroyTensor(member);                   // reported
}

CASE(StreamUsedAfterItsEnd, "dead-handle") {
  aclrtStream stream = NewStream();
  if (!fixed) aclrtDestroyStream(stream);  // noted
  aclrtSynchronizeStream(stream);          // reported
}

CASE(LaunchedTwice, "executor-reuse") {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclnnInplaceZeroGetWorkspaceSize(Tensor(Fresh(256), 64), &size, &executor);  // noted
  if (fixed) aclSetAclOpExecutorRepeatable(executor);
  aclnnInplaceZero(Workspace(), size, executor, nullptr);  // noted
  aclnnInplaceZero(Workspace(), size, executor, nullptr);  // reported
  if (fixed) aclDestroyAclOpExecutor(executor);
}

CASE(DestroyedAfterItsLaunch, "executor-reuse") {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclnnInplaceExpGetWorkspaceSize(Tensor(Zeros(256), 64), &size, &executor);
  aclnnInplaceExp(Workspace(), size, executor, nullptr);  // noted
  if (!fixed) aclDestroyAclOpExecutor(executor);          // reported
}

CASE(WorkspaceOfAnotherCall, "small-workspace") {
  aclTensor* x = Tensor(Zeros(8000), 1000, ACL_FLOAT, 2);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclnnShiftGetWorkspaceSize(x, Tensor(Zeros(4), 1), nullptr, x, &size, &executor);
  aclnnShift(Fresh(fixed ? size : 64), size, executor, nullptr);  // reported
}

CASE(WorkspaceLeftOut, "small-workspace") {
  aclTensor* x = Tensor(Zeros(8000), 1000, ACL_FLOAT, 2);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclnnShiftGetWorkspaceSize(x, Tensor(Zeros(4), 1), nullptr, x, &size, &executor);
  aclnnShift(fixed ? Fresh(size) : nullptr, fixed ? size : 0, executor, nullptr);  // reported
}

CASE(BuiltInWithoutWorkspace, "ignored-workspace") {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclnnInplaceZeroGetWorkspaceSize(Tensor(Fresh(256), 64), &size, &executor);
  aclnnInplaceZero(fixed ? Fresh(size) : nullptr, fixed ? size : 0, executor, nullptr);  // reported
}

CASE(BuiltInWithAnEarlierSize, "ignored-workspace") {
  uint64_t earlier = 0;
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclnnInplaceZeroGetWorkspaceSize(Tensor(Fresh(256), 64), &earlier, &executor);
  aclnnInplaceZero(Workspace(), earlier, executor, nullptr);
  aclnnInplaceZeroGetWorkspaceSize(Tensor(Fresh(4096), 1024), &size, &executor);
  aclnnInplaceZero(Workspace(), fixed ? size : earlier, executor, nullptr);  // reported
}

CASE(BuiltInWithShortWorkspace, "ignored-workspace") {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclnnInplaceZeroGetWorkspaceSize(Tensor(Fresh(4096), 1024), &size, &executor);
  aclnnInplaceZero(Fresh(fixed ? size : size - 1), size, executor, nullptr);  // reported
}

// The twin does as real clients do, and gives it back to its pool early.
CASE(BuiltInWithFreedWorkspace, "ignored-workspace") {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclnnInplaceZeroGetWorkspaceSize(Tensor(Fresh(256), 64), &size, &executor);
  uint8_t* workspace = Fresh(size);
  foothill_pool_take(workspace, size);
  foothill_pool_return(workspace);
  if (!fixed) aclrtFree(workspace);                      // noted
  aclnnInplaceZero(workspace, size, executor, nullptr);  // reported
}

CASE(WorkspaceFreedBeforeSync, "freed-in-use") {
  aclTensor* x = Tensor(Zeros(8000), 1000, ACL_FLOAT, 2);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclnnShiftGetWorkspaceSize(x, Tensor(Zeros(4), 1), nullptr, x, &size, &executor);
  uint8_t* workspace = Fresh(size);
  aclnnShift(workspace, size, executor, nullptr);  // noted
  if (fixed) aclrtSynchronizeStream(nullptr);
  aclrtFree(workspace);  // reported
}

CASE(SyncWhileCapturing, "sync-in-capture") {
  aclrtStream stream = NewStream();
  aclTensor* x = Tensor(Fresh(256), 64);
  aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);  // noted
  RUN(InplaceZero, stream, x);
  if (!fixed) aclrtSynchronizeStream(stream);  // reported
  aclmdlRI graph = nullptr;
  if (aclmdlRICaptureEnd(stream, &graph) == ACL_SUCCESS) aclmdlRIExecuteAsync(graph, stream);
}

CASE(BlockingCopyWhileCapturing, "sync-in-capture") {
  aclrtStream stream = NewStream();
  uint8_t* x = Fresh(256);
  uint8_t* source = Pinned(256);
  aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);  // noted
  if (fixed) aclrtMemcpyAsync(x, 256, source, 256, kToDevice, stream);
  if (!fixed) aclrtMemcpy(x, 256, source, 256, kToDevice);  // reported
  aclmdlRI graph = nullptr;
  aclmdlRICaptureEnd(stream, &graph);
}

CASE(ProductOfIntegers, "dtype") {
  const int64_t shape[] = {4, 4};
  const aclDataType dtype = fixed ? ACL_FLOAT : ACL_INT32;
  aclTensor* x = aclCreateTensor(shape, 2, dtype, nullptr, 0, ACL_FORMAT_ND, shape, 2, Zeros(64));
  RUN(Mm, nullptr, x, x, x, 0);  // reported
  aclDestroyTensor(x);
}

CASE(UndefinedDType, "dtype") {
  RUN(InplaceZero, nullptr, Tensor(Fresh(256), 64, fixed ? ACL_FLOAT : ACL_DT_UNDEFINED));  // reported
}

CASE(NegOfInt16, "fails-on-device") {
  aclTensor* x = Tensor(Zeros(256), 64, fixed ? ACL_INT32 : ACL_INT16);
  RUN(Neg, nullptr, x, x);  // reported
}

CASE(ViewPastItsStorageShape, "fails-on-device") {
  const int64_t count = 32;
  const int64_t stride = 2;
  const int64_t storage = fixed ? 64 : count;
  aclTensor* x = aclCreateTensor(&count, 1, ACL_FLOAT, &stride, 0, ACL_FORMAT_ND, &storage, 1, Zeros(256));
  RUN(Neg, nullptr, x, x);  // reported
  aclDestroyTensor(x);
}

CASE(WideUnsignedZeros, "may-fail-on-device") {
  RUN(InplaceZero, nullptr, Tensor(Fresh(256), 64, fixed ? ACL_INT32 : ACL_UINT32));  // reported
}

CASE(ValuesForADeviceTensor, "ignored-write") {
  aclOpExecutor executor;
  const op::Shape shape = {2};
  const aclTensor* tensor =
      fixed ? executor.AllocHostTensor(shape, op::DT_FLOAT) : executor.AllocTensor(shape, op::DT_FLOAT);
  const float values[] = {1, 2};
  tensor->SetFloatData(values, 2, op::DT_FLOAT);  // reported
}

CASE(ElementOfACallersTensor, "ignored-write") {
  aclOpExecutor executor;
  const aclTensor* tensor =
      fixed ? executor.AllocHostTensor(op::Shape{4}, op::DT_INT32) : Tensor(Fresh(16), 4, ACL_INT32);
  tensor->SetData(1, 7, op::DT_INT32);  // reported
}

CASE(ShapesThatDiffer, "failed-call") {
  RUN(Exp, nullptr, Tensor(Zeros(256), 64), Tensor(Fresh(256), fixed ? 64 : 32));  // reported
}

CASE(NoSuchDevice, "failed-call") {
  aclrtSetDevice(fixed ? 0 : 7);  // reported
}

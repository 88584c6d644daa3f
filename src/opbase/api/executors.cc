// libnnopbase: start-up, repeatable executors, and new addresses for their tensors.
#include "aclnn/aclnn_base.h"
#include "opbase/descriptors.h"
#include "opbase/executor.h"
#include "runtime/lifecycle.h"

using namespace foothill;

namespace {

// The descriptor is not read: programs may have destroyed it by now.
aclnnStatus SetAddress(const char* function, Counted counted, aclOpExecutor* executor, size_t index,
                       const aclTensor* tensor, void* address) {
  return ApiCall(function, [&] {
    NotNull(tensor, "tensor", ACLNN_ERR_INNER_NULLPTR);
    ExecutorOf(executor, ACLNN_ERR_INNER_NULLPTR).Rebind(counted, index, address);
  });
}

aclnnStatus SetMemberAddress(const char* function, Counted counted, aclOpExecutor* executor, size_t index,
                             size_t member, const aclTensorList* tensors, void* address) {
  return ApiCall(function, [&] {
    NotNull(tensors, "tensors", ACLNN_ERR_INNER_NULLPTR);
    ExecutorOf(executor, ACLNN_ERR_INNER_NULLPTR).RebindMember(counted, index, member, address);
  });
}

}  // namespace

aclnnStatus aclnnInit(const char* configPath) {
  return ApiCall(__func__, [&] { CheckConfiguration(configPath); });
}

aclnnStatus aclnnFinalize() {
  return ApiCall(__func__, [] { FinishStreams(kEveryDevice); });
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
  return ApiCall(__func__, [&] { ExecutorOf(executor, ACLNN_ERR_INNER_NULLPTR).repeatable = true; });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
  return ApiCall(__func__, [&] {
    if (executor != nullptr) Executors().Destroy(&ExecutorOf(executor));
  });
}

aclnnStatus aclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return SetAddress(__func__, Counted::kInputsThenOutputs, executor, index, tensor, addr);
}

aclnnStatus AclSetTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return SetAddress(__func__, Counted::kInputsThenOutputs, executor, index, tensor, addr);
}

aclnnStatus aclSetInputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return SetAddress(__func__, Counted::kInputs, executor, index, tensor, addr);
}

aclnnStatus aclSetOutputTensorAddr(aclOpExecutor* executor, size_t index, aclTensor* tensor, void* addr) {
  return SetAddress(__func__, Counted::kOutputs, executor, index, tensor, addr);
}

aclnnStatus aclSetDynamicTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                    aclTensorList* tensors, void* addr) {
  return SetMemberAddress(__func__, Counted::kInputsThenOutputs, executor, irIndex, relativeIndex, tensors,
                          addr);
}

aclnnStatus aclSetDynamicInputTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                         aclTensorList* tensors, void* addr) {
  return SetMemberAddress(__func__, Counted::kInputs, executor, irIndex, relativeIndex, tensors, addr);
}

aclnnStatus aclSetDynamicOutputTensorAddr(aclOpExecutor* executor, size_t irIndex, size_t relativeIndex,
                                          aclTensorList* tensors, void* addr) {
  return SetMemberAddress(__func__, Counted::kOutputs, executor, irIndex, relativeIndex, tensors, addr);
}

// Calls an operator as a C++ program would: both calls and the sync, every time.
#include <cstdint>
#include <utility>

#include "acl/acl.h"
#include "aclnn/aclnn_base.h"

namespace {

using SecondCall = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);

template <size_t>
using Word = uintptr_t;

// Pointers and integers travel alike in both supported ABIs, so the count of arguments is all that matters.
template <size_t kCount = 0>
aclnnStatus FirstCall(void* function, const uintptr_t* arguments, size_t count, uint64_t* size,
                      aclOpExecutor** executor) {
  if constexpr (kCount < 8) {
    if (count > kCount) return FirstCall<kCount + 1>(function, arguments, count, size, executor);
  }
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    using Signature = aclnnStatus (*)(Word<kIndex>..., uint64_t*, aclOpExecutor**);
    return reinterpret_cast<Signature>(function)(arguments[kIndex]..., size, executor);
  }(std::make_index_sequence<kCount>());
}

}  // namespace

extern "C" aclError RepeatOperator(void* first_call, SecondCall second_call, const uintptr_t* arguments,
                                   size_t count, aclrtStream stream, int64_t repeats) {
  aclError status = ACL_SUCCESS;
  for (int64_t repeat = 0; repeat < repeats && status == ACL_SUCCESS; ++repeat) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    status = FirstCall(first_call, arguments, count, &size, &executor);
    if (status == ACL_SUCCESS) status = second_call(nullptr, size, executor, stream);
    if (status == ACL_SUCCESS) status = aclrtSynchronizeStream(stream);
  }
  return status;
}

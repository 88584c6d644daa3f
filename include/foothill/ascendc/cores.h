// The kinds of core that a kernel runs on, and ordering between cores.
//
// A launch starts with one vector core for each block, and gets its other cores when the kernel declares
// them.
#pragma once

#include "core.h"

namespace AscendC {

inline constexpr int32_t MIX = 0;
inline constexpr int32_t AIC = 1;
inline constexpr int32_t AIV = 2;

// How many cores of this one's kind a block has, and which of them it is.
inline int64_t GetTaskRation() { return ::foothill::abi::CoresOfThisKindPerBlock("GetTaskRation"); }
inline int64_t GetSubBlockNum() { return ::foothill::abi::CoresOfThisKindPerBlock("GetSubBlockNum"); }
inline int64_t GetSubBlockIdx() {
  return GetBlockIdx() % ::foothill::abi::CoresOfThisKindPerBlock("GetSubBlockIdx");
}

template <bool kVectorCoresOnly = true>
void SyncAll() {
  ::foothill::abi::SyncCores(0, !kVectorCoresOnly);
}

// The form that a device does in software, among the first `usedCores` blocks. Its buffers are not touched.
template <bool kVectorCoresOnly = true>
void SyncAll(const GlobalTensor<int32_t>& /*gmWorkspace*/, const LocalTensor<int32_t>& /*ubWorkspace*/,
             int32_t usedCores = 0) {
  ::foothill::abi::SyncCores(usedCores, !kVectorCoresOnly);
}

// Set when kPipe has done its earlier instructions. Mode 0 raises the flag on all cores of this kind once all
// have set it, and mode 1 does the same for the vector cores of a block. Mode 2 goes from a cube core to its
// vector cores, or from all of those to it.
template <uint8_t kMode, pipe_t kPipe>
void CrossCoreSetFlag(uint16_t id) {
  static_assert(kMode <= 2, "the mode is 0, 1 or 2");
  ::foothill::abi::SetCrossCoreFlag(kMode, kPipe, id);
}

template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id) {
  ::foothill::abi::WaitForCrossCoreFlag(id);
}

// Older names of mode 2. A device needs the address for its flags, which are kept elsewhere here.
template <pipe_t kPipe>
void NotifyEvent(uint16_t id) {
  CrossCoreSetFlag<2, kPipe>(id);
}
inline void WaitEvent(uint16_t id) { CrossCoreWaitFlag(id); }
inline void SetSyncBaseAddr(uint64_t /*address*/) {}

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };

// Each of the waiting vector cores goes on once all the arriving ones have finished their copies out. The
// workspace is not touched.
template <PipeMode kMode>
class GroupBarrier {
  static_assert(kMode == PipeMode::MTE3_MODE, "a GroupBarrier has only MTE3_MODE");

 public:
  GroupBarrier(GM_ADDR workspace, uint32_t arriveSize, uint32_t waitSize)
      : workspace_(workspace), arrivers_(arriveSize), waiters_(waitSize) {}

  void Arrive(uint32_t index) {
    ::foothill::abi::PassGroupBarrier(workspace_, arrivers_, waiters_, index, false);
  }
  void Wait(uint32_t index) {
    ::foothill::abi::PassGroupBarrier(workspace_, arrivers_, waiters_, index, true);
  }
  uint64_t GetWorkspaceLen() const { return uint64_t{512} * (arrivers_ > waiters_ ? arrivers_ : waiters_); }

 private:
  const void* workspace_;
  uint32_t arrivers_;
  uint32_t waiters_;
};

// One IBWait for each IBSet with the same block and event. Their buffers are not touched.
template <bool kVectorCoresOnly = true>
void IBSet(const GlobalTensor<int32_t>& /*gmWorkspace*/, const LocalTensor<int32_t>& /*ubWorkspace*/,
           int32_t blockIdx, int32_t eventID) {
  ::foothill::abi::SetBlockEvent(blockIdx, eventID);
}

template <bool kVectorCoresOnly = true>
void IBWait(const GlobalTensor<int32_t>& /*gmWorkspace*/, const LocalTensor<int32_t>& /*ubWorkspace*/,
            int32_t blockIdx, int32_t eventID) {
  ::foothill::abi::WaitForBlockEvent(blockIdx, eventID);
}

}  // namespace AscendC

enum KernelMetaType {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  // Those of the chips whose cores have both units.
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE
};

namespace foothill::abi {

constexpr TaskType TaskTypeOf(KernelMetaType type) {
  return type == KERNEL_TYPE_MIX_AIC_1_2                                   ? TaskType::kCubeAndVectors
         : type == KERNEL_TYPE_MIX_AIC_1_1                                 ? TaskType::kCubeAndOneVector
         : type == KERNEL_TYPE_AIC_ONLY || type == KERNEL_TYPE_MIX_AIC_1_0 ? TaskType::kCubeOnly
                                                                           : TaskType::kVectorOnly;
}

// `foothill cc` looks for these two by name.
inline void DeclareKernelType(KernelMetaType type) {
  if (type < KERNEL_TYPE_AICORE)
    DeclareTask("KERNEL_TASK_TYPE_DEFAULT", TaskTypeOf(type), /*is_default=*/false);
}

inline void DeclareKernelTypeOfKey(uint64_t key, KernelMetaType type) {
  if (type < KERNEL_TYPE_AICORE) DeclareTaskOfKey(key, TaskTypeOf(type));
}

// One compilation may serve both kinds of core, so as a constant this is the vector core's unless it is one
// for cube cores alone.
struct CoreType {
  constexpr operator int32_t() const {
#ifdef __DAV_C220_CUBE__
    if (__builtin_is_constant_evaluated()) return AscendC::AIC;
#endif
    return !__builtin_is_constant_evaluated() && IsCubeCore() ? AscendC::AIC : AscendC::AIV;
  }
};

}  // namespace foothill::abi

#define KERNEL_TASK_TYPE_DEFAULT(type) ::foothill::abi::DeclareKernelType(type)
#define KERNEL_TASK_TYPE(key, type) ::foothill::abi::DeclareKernelTypeOfKey(key, type)

inline constexpr ::foothill::abi::CoreType g_coreType;
#define ASCEND_IS_AIV (!::foothill::abi::IsCubeCore())
#define ASCEND_IS_AIC (::foothill::abi::IsCubeCore())
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV

// The vendor's CPU mode: a kernel is called with ICPU_RUN_KF, with no device or stream set up. Define
// ASCENDC_CPU_DEBUG or __CCE_KT_TEST__ where sources test for it.
#pragma once

#include "kernel_operator.h"
#include "securec.h"

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE };

namespace AscendC {

// Device memory that the host may use too. Null if there is not enough.
inline void* GmAlloc(size_t size) { return ::foothill::abi::AllocateGlobal(size); }
inline void GmFree(void* memory) { ::foothill::abi::FreeGlobal(memory); }

// The kernel itself says which cores it runs on.
inline void SetKernelMode(KernelMode /*mode*/) {}

}  // namespace AscendC

// For this thread's later ICPU_RUN_KF.
#define ICPU_SET_TILING_KEY(key) ::foothill::abi::SetTilingKeyOfCaller(key)

// Returns when the kernel is done. There is no sync to return a fault, so one is printed and ends the process
// with status 1.
#define ICPU_RUN_KF(kernel, blocks, ...) \
  ::foothill::abi::ExitOnFailure(        \
      FOOTHILL_LAUNCHER(#kernel, ::foothill::abi::Grid::InCaller(blocks), kernel)(__VA_ARGS__))

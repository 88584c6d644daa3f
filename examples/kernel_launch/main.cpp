// Runs the kernel on every vector core, in whichever mode the build has chosen.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <vector>

#include "tiling/platform/platform_ascendc.h"

#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"

extern "C" __global__ __aicore__ void triple(GM_ADDR x);

static void Run(uint32_t blocks, void* values, size_t size) {
  auto* x = static_cast<uint8_t*>(std::memcpy(AscendC::GmAlloc(size), values, size));
  ICPU_RUN_KF(triple, blocks, x);
  std::memcpy(values, x, size);
  AscendC::GmFree(x);
}
#else
#include "acl/acl.h"
#include "aclrtlaunch_triple.h"

static void Check(uint32_t status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "%s\n", aclGetRecentErrMsg());
  std::exit(1);
}

static void Run(uint32_t blocks, void* values, size_t size) {
  void* x = nullptr;
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  Check(aclrtMalloc(&x, size, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclrtMemcpy(x, size, values, size, ACL_MEMCPY_HOST_TO_DEVICE));
  Check(ACLRT_LAUNCH_KERNEL(triple)(blocks, nullptr, x));
  Check(aclrtSynchronizeStream(nullptr));
  Check(aclrtMemcpy(values, size, x, size, ACL_MEMCPY_DEVICE_TO_HOST));
  Check(aclrtFree(x));
  Check(aclrtResetDevice(0));
  Check(aclFinalize());
}
#endif

int main() {
  const uint32_t blocks = platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAiv();
  std::vector<float> values(size_t{64} * blocks);
  std::iota(values.begin(), values.end(), 1.0F);
  Run(blocks, values.data(), values.size() * sizeof(float));
  std::printf("%u blocks: the sum is %.0f\n", blocks, std::accumulate(values.begin(), values.end(), 0.0));
  return 0;
}

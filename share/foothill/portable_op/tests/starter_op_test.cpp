// StarterOp's kernel alone, in cpu mode, against the data of gen_data.py.
#include <cstdio>
#include <cstring>

#include "../op_kernel/starter_op.h"
#include "golden_data.h"
#include "tikicpulib.h"

namespace {

constexpr float kAlpha = 0.5F;
constexpr uint32_t kCores = 3;

template <class T>
__global__ __aicore__ void RunStarterOp(GM_ADDR x, GM_ADDR y, GM_ADDR out, StarterOpTilingData tiling) {
  StarterOpKernel<T> kernel;
  kernel.Run(x, y, out, tiling);
}

uint8_t* GlobalCopyOf(const std::vector<char>& bytes) {
  return static_cast<uint8_t*>(std::memcpy(AscendC::GmAlloc(bytes.size()), bytes.data(), bytes.size()));
}

template <class T>
bool Passes(const char* dtype, uint64_t length) {
  const GoldenData data(dtype, length, kAlpha);
  uint8_t* x = GlobalCopyOf(data.Read("x.bin"));
  uint8_t* y = GlobalCopyOf(data.Read("y.bin"));
  auto* out = static_cast<uint8_t*>(AscendC::GmAlloc(length * sizeof(T)));
  const StarterOpTilingData tiling = {length, (length / kCores / 256 + 1) * 256, kAlpha};
  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(RunStarterOp<T>, kCores, x, y, out, tiling);
  const bool passes = data.Matches({out, out + length * sizeof(T)});
  for (uint8_t* memory : {x, y, out}) AscendC::GmFree(memory);
  std::printf("%s, %s elements: %s\n", dtype, std::to_string(length).c_str(), passes ? "passed" : "FAILED");
  return passes;
}

}  // namespace

int main() try {
  bool passes = true;
  for (const uint64_t length : {7, 30011}) {
    passes = Passes<float>("float32", length) && passes;
    passes = Passes<half>("float16", length) && passes;
  }
  return passes ? 0 : 1;
} catch (const std::exception& error) {
  std::printf("%s\n", error.what());
  return 1;
}

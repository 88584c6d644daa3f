// Kernels that multiply on every core, with the Matmul object and with Mmad, beside aclnnMm. The factors are
// float16.
#include <cstring>
#include <string>

#include "../../examples/device_array.h"
#include "../../examples/mmad_matmul.h"
#include "aclnnop/aclnn_mm.h"
#include "lib/matmul_intf.h"
#include "tiling/tiling_api.h"
#include "timing.h"

using namespace AscendC;

__global__ __aicore__ void Multiply(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling tiling) {
  using Halves = MatmulType<TPosition::GM, CubeFormat::ND, half>;
  TPipe pipe;
  Matmul<Halves, Halves, Halves> product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
  if (GetBlockIdx() >= tiling.usedCoreNum) return;
  const auto at = [](GM_ADDR matrix, int64_t offset) {
    GlobalTensor<half> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(matrix) + offset);
    return tensor;
  };
  const int64_t down = DivCeil(tiling.M, tiling.singleCoreM);
  const int64_t row = GetBlockIdx() % down * tiling.singleCoreM;
  const int64_t col = GetBlockIdx() / down * tiling.singleCoreN;
  product.SetTensorA(at(a, row * tiling.Ka));
  product.SetTensorB(at(b, col));
  product.SetTail(min(tiling.singleCoreM, tiling.M - row), min(tiling.singleCoreN, tiling.N - col));
  product.IterateAll(at(c, row * tiling.N + col));
  product.End();
}

namespace {

void CompareProducts(bool with_mmad, int64_t m, int64_t n, int64_t k) {
  // Each float has the bits of two positive halves.
  const auto matrix = [](int64_t count) {
    std::vector<float> pairs(count / 2 + 1);
    for (size_t index = 0; index < pairs.size(); ++index) {
      const half pair[] = {half(index % 7 / 64.0F), half(index % 11 / 64.0F)};
      std::memcpy(&pairs[index], pair, sizeof(pair));
    }
    return pairs;
  };
  const DeviceArray a(matrix(m * k));
  const DeviceArray b(matrix(k * n));
  const DeviceArray c(matrix(m * n));
  matmul_tiling::MultiCoreMatmulTiling tiler;
  const auto& chip = *platform_ascendc::PlatformAscendCManager::GetInstance();
  tiler.SetDim(chip.GetCoreNumAiv());
  tiler.SetShape(m, n, k);
  TCubeTiling tiling;
  if (tiler.GetTiling(tiling) != 0) std::exit(1);
  const auto by_kernel = [&] {
    if (with_mmad) {
      MmadMatmul<<<chip.GetCoreNumAic(), nullptr, nullptr>>>(a.data(), b.data(), c.data(), m, n, k);
    } else {
      Multiply<<<(tiling.usedCoreNum + 1) / 2, nullptr, nullptr>>>(a.data(), b.data(), c.data(), tiling);
    }
  };
  const std::string name = (with_mmad ? "Mmad, " : "Matmul, ") + std::to_string(m) + "x" + std::to_string(n) +
                           "x" + std::to_string(k);
  Compare<half>(name.c_str(), c, m * n, by_kernel,
                Operator(aclnnMmGetWorkspaceSize, aclnnMm, Describe(a, ACL_FLOAT16, {m, k}),
                         Describe(b, ACL_FLOAT16, {k, n}), Describe(c, ACL_FLOAT16, {m, n}), 0));
}

}  // namespace

int main() {
  Check(aclrtSetDevice(0));
  for (const bool with_mmad : {false, true}) {
    CompareProducts(with_mmad, 1024, 1024, 1024);
    CompareProducts(with_mmad, 777, 333, 1001);
  }
  return 0;
}

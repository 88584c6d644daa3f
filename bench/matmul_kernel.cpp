// Kernels that multiply on every core, with the Matmul object and with Mmad, beside aclnnMm. The factors are
// float16.
#include "../examples/device_array.h"
#include "../examples/mmad_matmul.h"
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

double TimeOverOperators(bool with_mmad, int64_t m, int64_t n, int64_t k) {
  // Each float has the bits of two ordinary halves.
  const auto matrix = [](int64_t count) { return std::vector<float>(count / 2 + 1, 0.01F); };
  const DeviceArray a(matrix(m * k));
  const DeviceArray b(matrix(k * n));
  const DeviceArray c(matrix(m * n));
  const auto describe = [](const DeviceArray& array, int64_t rows, int64_t cols) {
    const int64_t shape[] = {rows, cols};
    return aclCreateTensor(shape, 2, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, shape, 2, array.data());
  };
  aclTensor* tensors[] = {describe(a, m, k), describe(b, k, n), describe(c, m, n)};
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
  const auto by_operator = [&] {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    Check(aclnnMmGetWorkspaceSize(tensors[0], tensors[1], tensors[2], 0, &size, &executor));
    Check(aclnnMm(nullptr, 0, executor, nullptr));
  };
  const double ratio = Median(21, [&] { return Microseconds(by_kernel) / Microseconds(by_operator); });
  for (aclTensor* tensor : tensors) aclDestroyTensor(tensor);
  return ratio;
}

}  // namespace

int main() {
  Check(aclrtSetDevice(0));
  for (const bool with_mmad : {false, true}) {
    const double square = TimeOverOperators(with_mmad, 1024, 1024, 1024);
    std::printf("%s kernel's time over aclnnMm's: %.2f on 1024 x 1024 x 1024, %.2f on 777 x 333 x 1001\n",
                with_mmad ? "Mmad" : "Matmul", square, TimeOverOperators(with_mmad, 777, 333, 1001));
  }
  return 0;
}

// Rounds of Ascend C kernels.
#include "foothill/templates/cube_tiling.h"
#include "foothill/templates/elementwise.h"
#include "foothill/templates/matmul.h"
#include "foothill/templates/reduce.h"
#include "soak/floats.h"
#include "soak/rounds.h"

namespace soak {
namespace {

// Each vector core hands a turn to its cube core and back.
__global__ __aicore__ void TakeTurns(GM_ADDR /*unused*/) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  if ASCEND_IS_AIC
    AscendC::CrossCoreWaitFlag(0);
  AscendC::CrossCoreSetFlag<2, PIPE_MTE3>(0);
  if ASCEND_IS_AIV
    AscendC::CrossCoreWaitFlag(0);
}

__global__ __aicore__ void DoNothing(GM_ADDR /*unused*/) {}

}  // namespace

void RunVectorKernels(Random& random) {
  const int64_t count = AnyMagnitude(random, 21);
  const Floats x(count, 1);
  const Floats largest(1, 0);
  const Floats workspace(64, 0);
  const auto stream = NewStream();
  const foothill::abi::Grid grid(5, nullptr, stream.get());
  Check(FOOTHILL_LAUNCHER("add", grid, foothill::BinaryKernel<float>)(x.data(), x.data(), x.data(), count,
                                                                      foothill::AddOp()));
  Check(FOOTHILL_LAUNCHER("turns", grid, TakeTurns)(x.data()));
  Check(FOOTHILL_LAUNCHER("max", grid, foothill::ReduceKernel<float>)(
      x.data(), largest.data(), workspace.data(), count, foothill::MaxOf()));
  largest.Expect("a kernel's maximum", 2, stream.get());
}

void RunCubeKernel(Random& random) {
  const auto extent = [&] { return static_cast<uint32_t>(AnyMagnitude(random, 8)); };
  const foothill::FusedMatmulShape shape = {1, extent(), extent(), extent(), 0, 0, 1};
  const int64_t n = shape.n;
  const int64_t k = shape.k;
  const Floats a(shape.m * k, [&](int64_t at) { return at / k; });
  const Floats b(k * n, [&](int64_t at) { return at % n; });
  const Floats bias(n, 3);
  const Floats out(shape.m * n, -1);
  const foothill::CubeLaunch launch =
      TileFusedMatmul(platform_ascendc::PlatformAscendC(nullptr), shape, matmul_tiling::DataType::DT_FLOAT);
  if (launch.blocks == 0) Check(ACL_ERROR_INTERNAL_ERROR);
  const auto stream = NewStream();
  const foothill::abi::Grid grid(launch.blocks, nullptr, stream.get());
  Check(FOOTHILL_LAUNCHER("matmul", grid, foothill::FusedMatmulKernel<float, 2>)(
      a.data(), b.data(), bias.data(), out.data(), /*workspace=*/out.data(), shape, launch.tiling,
      foothill::AddOp()));
  out.Expect("a kernel's product", [&](int64_t at) { return at / n * (at % n) * k + 3; }, stream.get());
}

void SometimesOccupy(aclrtStream stream, Random& random) {
  const foothill::abi::Grid grid(1, nullptr, stream);
  if (random() % 2 == 0) Check(FOOTHILL_LAUNCHER("nothing", grid, DoNothing)(nullptr));
}

}  // namespace soak

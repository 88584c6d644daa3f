// The fused matmul template: a linear layer with its bias and ReLU.
//   foothill cc -O2 matmul.cpp -o matmul
#include "foothill/templates/matmul.h"

#include "device_array.h"
#include "foothill/templates/cube_tiling.h"

int main() {
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  const DeviceArray x({1, 2, 3, -4, -5, -6});
  const DeviceArray weights({1, 0, 0, 1, 1, 1});
  const DeviceArray bias({10, 10});
  const DeviceArray out({0, 0, 0, 0});

  // One batch of 2 x 3 by 3 x 2. Every row has the same addend.
  const foothill::FusedMatmulShape shape = {1, 2, 2, 3, 0, 0, 1};
  const foothill::CubeLaunch launch = foothill::TileFusedMatmul(
      *platform_ascendc::PlatformAscendCManager::GetInstance(), shape, matmul_tiling::DataType::DT_FLOAT);
  if (launch.blocks == 0) return 1;
  const DeviceArray workspace(std::vector<float>(launch.workspace_bytes / sizeof(float)));

  foothill::FusedMatmulKernel<float, 2><<<launch.blocks, nullptr, nullptr>>>(
      x.data(), weights.data(), bias.data(), out.data(), workspace.data(), shape, launch.tiling,
      foothill::Fuse(foothill::AddOp(), foothill::ReluOp()));
  out.Print("relu(x @ weights + bias)");
  return 0;
}

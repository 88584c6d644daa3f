// The convolution template: the sum of each pixel's 3 x 3 neighbourhood.
//   foothill cc -O2 convolution.cpp -o convolution
#include "foothill/templates/convolution.h"

#include "device_array.h"
#include "foothill/templates/cube_tiling.h"

int main() {
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  const DeviceArray image({1, 2, 3, 4, 5, 6});
  const DeviceArray weights(std::vector<float>(9, 1));
  const DeviceArray out(std::vector<float>(6));

  // One image, channel and filter. Each axis has its size, kernel, stride and padding.
  foothill::ConvolutionShape shape = {1, 1, 1, {2, 3, 1, 1}, {3, 3, 1, 1}};
  const foothill::CubeLaunch launch = foothill::TileConvolution(
      *platform_ascendc::PlatformAscendCManager::GetInstance(), shape, matmul_tiling::DataType::DT_FLOAT);
  if (launch.blocks == 0) return 1;
  const DeviceArray workspace(std::vector<float>(launch.workspace_bytes / sizeof(float)));

  foothill::ConvolutionKernel<float><<<launch.blocks, nullptr, nullptr>>>(
      image.data(), weights.data(), nullptr, out.data(), workspace.data(), shape, launch.tiling);
  out.Print("sums of neighbours");
  return 0;
}

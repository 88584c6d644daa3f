// The reduction kernel template.
//   foothill cc -O2 reduce.cpp -o reduce
#include "foothill/templates/reduce.h"

#include <numeric>

#include "device_array.h"

int main() {
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  std::vector<float> values(1000);
  std::iota(values.begin(), values.end(), 1.0F);
  const uint32_t blocks = 8;
  const DeviceArray x(values);
  const DeviceArray out({0});
  const DeviceArray workspace(
      std::vector<float>(blocks * foothill::kReduceWorkspacePerBlock / sizeof(float)));

  foothill::ReduceKernel<float>
      <<<blocks, nullptr, nullptr>>>(x.data(), out.data(), workspace.data(), x.size(), foothill::SumOf());
  out.Print("sum of 1 to 1000");
  foothill::ReduceKernel<float>
      <<<blocks, nullptr, nullptr>>>(x.data(), out.data(), workspace.data(), x.size(), foothill::MaxOf());
  out.Print("max");
  return 0;
}

// An add kernel from the template, beside the same kernel written by hand.
// With no argument it times a launch. With "template" or "hand" it runs that kernel once, for callgrind.
#include <string>

#include "../../examples/device_array.h"
#include "foothill/templates/elementwise.h"
#include "timing.h"

using namespace AscendC;

__global__ __aicore__ void AddByHand(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint64_t length) {
  constexpr uint64_t kTile = 7168;
  const foothill::Share share = foothill::ShareOfThisCore(length);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> x_queue;
  TQue<TPosition::VECIN, 1> y_queue;
  TQue<TPosition::VECOUT, 1> z_queue;
  GlobalTensor<float> x_global;
  GlobalTensor<float> y_global;
  GlobalTensor<float> z_global;
  x_global.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x) + share.start);
  y_global.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y) + share.start);
  z_global.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(z) + share.start);
  pipe.InitBuffer(x_queue, 2, kTile * sizeof(float));
  pipe.InitBuffer(y_queue, 2, kTile * sizeof(float));
  pipe.InitBuffer(z_queue, 2, kTile * sizeof(float));
  for (uint64_t start = 0; start < share.length; start += kTile) {
    const auto count = static_cast<uint32_t>(min(kTile, share.length - start));
    const DataCopyExtParams row(1, count * sizeof(float), 0, 0, 0);
    LocalTensor<float> a = x_queue.AllocTensor<float>();
    LocalTensor<float> b = y_queue.AllocTensor<float>();
    DataCopyPad(a, x_global[start], row, {});
    DataCopyPad(b, y_global[start], row, {});
    x_queue.EnQue(a);
    y_queue.EnQue(b);
    a = x_queue.DeQue<float>();
    b = y_queue.DeQue<float>();
    LocalTensor<float> sum = z_queue.AllocTensor<float>();
    Add(sum, a, b, count);
    z_queue.EnQue(sum);
    x_queue.FreeTensor(a);
    y_queue.FreeTensor(b);
    sum = z_queue.DeQue<float>();
    DataCopyPad(z_global[start], sum, row);
    z_queue.FreeTensor(sum);
  }
}

int main(int argc, char** argv) {
  Check(aclrtSetDevice(0));
  const int64_t length = 16 << 20;
  const std::vector<float> ones(length, 1);
  const DeviceArray x(ones);
  const DeviceArray y(ones);
  const DeviceArray z(ones);
  const auto by_template = [&](uint32_t blocks, int64_t count) {
    foothill::BinaryKernel<float>
        <<<blocks, nullptr, nullptr>>>(x.data(), y.data(), z.data(), count, foothill::AddOp());
  };
  if (argc > 1) {
    if (std::string(argv[1]) == "template") by_template(40, length);
    if (std::string(argv[1]) == "hand")
      AddByHand<<<40, nullptr, nullptr>>>(x.data(), y.data(), z.data(), length);
    Check(aclrtSynchronizeStream(nullptr));
    return 0;
  }

  std::printf("2,048 elements on 8 blocks, launch and sync: %.1f us\n",
              Median(2001, [&] { return Microseconds([&] { by_template(8, 2048); }); }));
  return 0;
}

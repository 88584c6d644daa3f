// The kernel of the vendor's six published profiles: half z = x + y, through three queues. The arguments are
// the fields of Run. It prints how many seconds the launch takes here.
#include <cstdlib>

#include "../../examples/device_array.h"
#include "kernel_operator.h"
#include "timing.h"

using namespace AscendC;

struct Run {
  uint32_t elements;
  uint32_t cores;
  uint32_t tile;
  uint32_t buffers;
  uint32_t adds;
};

__global__ __aicore__ void Published(GM_ADDR x, GM_ADDR y, GM_ADDR z, Run run) {
  const uint32_t share = run.elements / run.cores;
  GlobalTensor<half> x_global;
  GlobalTensor<half> y_global;
  GlobalTensor<half> z_global;
  x_global.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(x) + GetBlockIdx() * share);
  y_global.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(y) + GetBlockIdx() * share);
  z_global.SetGlobalBuffer(reinterpret_cast<__gm__ half*>(z) + GetBlockIdx() * share);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> x_queue;
  TQue<TPosition::VECIN, 1> y_queue;
  TQue<TPosition::VECOUT, 1> z_queue;
  pipe.InitBuffer(x_queue, run.buffers, run.tile * sizeof(half));
  pipe.InitBuffer(y_queue, run.buffers, run.tile * sizeof(half));
  pipe.InitBuffer(z_queue, run.buffers, run.tile * sizeof(half));
  for (uint32_t start = 0; start < share; start += run.tile) {
    LocalTensor<half> a = x_queue.AllocTensor<half>();
    LocalTensor<half> b = y_queue.AllocTensor<half>();
    DataCopy(a, x_global[start], run.tile);
    DataCopy(b, y_global[start], run.tile);
    x_queue.EnQue(a);
    y_queue.EnQue(b);
    a = x_queue.DeQue<half>();
    b = y_queue.DeQue<half>();
    LocalTensor<half> sum = z_queue.AllocTensor<half>();
    for (uint32_t each = 0; each < run.adds; ++each) Add(sum, a, b, run.tile);
    z_queue.EnQue(sum);
    x_queue.FreeTensor(a);
    y_queue.FreeTensor(b);
    sum = z_queue.DeQue<half>();
    DataCopy(z_global[start], sum, run.tile);
    z_queue.FreeTensor(sum);
  }
}

int main(int /*argc*/, char** argv) {
  const auto next = [&] { return static_cast<uint32_t>(std::atoi(*++argv)); };
  const Run run = {next(), next(), next(), next(), next()};
  Check(aclrtSetDevice(0));
  const std::vector<float> zeros(run.elements / 2);
  const DeviceArray x(zeros);
  const DeviceArray y(zeros);
  const DeviceArray z(zeros);
  const double microseconds =
      Microseconds([&] { Published<<<run.cores, nullptr, nullptr>>>(x.data(), y.data(), z.data(), run); });
  std::printf("%g\n", microseconds / 1e6);
}

// Programs to time with and without checking. `checked_programs NAME` prints the seconds that one takes.
#include <chrono>
#include <functional>
#include <map>
#include <string>

#include "../../examples/device_array.h"
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_gelu.h"
#include "aclnnop/aclnn_mm.h"
#include "aclnnop/aclnn_softmax.h"
#include "foothill/templates/elementwise.h"
#include "foothill/templates/reduce.h"

// Nothing but scalar accesses, each of which a checker must look at.
__global__ __aicore__ void RunningSums(GM_ADDR x, GM_ADDR y, uint64_t length) {
  const foothill::Share share = foothill::ShareOfThisCore(length);
  AscendC::GlobalTensor<float> in;
  AscendC::GlobalTensor<float> out;
  in.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x) + share.start);
  out.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y) + share.start);
  float sum = 0;
  for (uint64_t index = 0; index < share.length; ++index) out.SetValue(index, sum += in.GetValue(index));
}

// Instructions of one repeat, whose cost is mostly that of the call.
__global__ __aicore__ void SmallTiles(GM_ADDR x, GM_ADDR y, uint64_t length) {
  foothill::ElementwiseKernel<float, 1, 256>().Run({x}, y, length, foothill::ReluOp());
}

namespace {

// Made for one call, as frameworks do.
class Matrix {
 public:
  Matrix(const DeviceArray& array, int64_t rows, int64_t cols) {
    const int64_t shape[] = {rows, cols};
    tensor_ = aclCreateTensor(shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 2, array.data());
  }
  ~Matrix() { aclDestroyTensor(tensor_); }
  operator aclTensor*() const { return tensor_; }

 private:
  aclTensor* tensor_;
};

template <class First, class Second, class... Arguments>
void Run(First first, Second second, const Arguments&... arguments) {
  static const DeviceArray* const workspace = new DeviceArray(std::vector<float>(1 << 18));
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Check(first(arguments..., &size, &executor));
  Check(second(workspace->data(), size, executor, nullptr));
}

}  // namespace

int main(int argc, char** argv) {
  Check(aclrtSetDevice(0));
  constexpr uint64_t kLength = 4 << 20;
  const std::vector<float> values(kLength, 0.001F);
  const DeviceArray x(values);
  const DeviceArray y(values);
  const DeviceArray z(values);
  const DeviceArray weights(values);
  float one = 1;
  const aclScalar* alpha = aclCreateScalar(&one, ACL_FLOAT);

  const auto layers = [&](int64_t rows, int64_t width) {
    for (int layer = 0; layer < 12; ++layer) {
      Run(aclnnMmGetWorkspaceSize, aclnnMm, Matrix(x, rows, width), Matrix(weights, width, width),
          Matrix(y, rows, width), 0);
      Run(aclnnGeluGetWorkspaceSize, aclnnGelu, Matrix(y, rows, width), Matrix(z, rows, width));
      Run(aclnnAddGetWorkspaceSize, aclnnAdd, Matrix(z, rows, width), Matrix(x, rows, width), alpha,
          Matrix(y, rows, width));
      Run(aclnnSoftmaxGetWorkspaceSize, aclnnSoftmax, Matrix(y, rows, width), 1, Matrix(x, rows, width));
    }
  };
  const std::map<std::string, std::function<void()>> programs = {
      {"layers on 128 x 768", [&] { layers(128, 768); }},
      {"layers on 1 x 768", [&] { layers(1, 768); }},
      {"layers on 1 x 8", [&] { layers(1, 8); }},
      {"add template",
       [&] {
         foothill::BinaryKernel<float>
             <<<40, nullptr, nullptr>>>(x.data(), y.data(), z.data(), kLength, foothill::AddOp());
       }},
      {"sum template",
       [&] {
         foothill::ReduceKernel<float>
             <<<40, nullptr, nullptr>>>(x.data(), y.data(), z.data(), kLength, foothill::SumOf());
       }},
      {"tiles of 256 bytes", [&] { SmallTiles<<<8, nullptr, nullptr>>>(x.data(), y.data(), kLength / 16); }},
      {"scalar loop", [&] { RunningSums<<<8, nullptr, nullptr>>>(x.data(), y.data(), kLength / 64); }},
      {"launch of 8 small blocks", [&] {
         foothill::BinaryKernel<float>
             <<<8, nullptr, nullptr>>>(x.data(), y.data(), z.data(), 2048, foothill::AddOp());
       }}};

  if (argc < 2) {
    for (const auto& [name, step] : programs) std::printf("%s\n", name.c_str());
  } else {
    const auto seconds_for = [&](int steps) {
      const auto start = std::chrono::steady_clock::now();
      for (int step = 0; step < steps; ++step) {
        programs.at(argv[1])();
        Check(aclrtSynchronizeStream(nullptr));
      }
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / steps;
    };
    seconds_for(5);
    // A count makes the run the same each time, for counting instructions.
    std::printf("%g\n",
                seconds_for(argc > 2 ? std::stoi(argv[2]) : 1 + static_cast<int>(0.05 / seconds_for(2))));
  }
  aclDestroyScalar(alpha);
  return 0;
}

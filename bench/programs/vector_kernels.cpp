// Kernels on all vector cores, each beside the built-in operator that does the same job.
#include <cmath>
#include <random>

#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_gelu.h"
#include "aclnnop/aclnn_rms_norm.h"
#include "aclnnop/aclnn_softmax.h"
#include "foothill/templates/elementwise.h"
#include "timing.h"

using namespace AscendC;
using Tile = LocalTensor<float>;

constexpr uint32_t kBlocks = 40;
constexpr int64_t kLength = 16 << 20;
constexpr uint32_t kRows = 4096;
constexpr uint32_t kCols = 1024;
constexpr uint32_t kTileRows = 8;
constexpr float kEpsilon = 1e-5F;

struct GeluOp {
  __aicore__ void operator()(const Tile& out, const Tile& x, uint32_t count) const { Gelu(out, x, count); }
};

struct SoftMaxOp {
  __aicore__ void operator()(const Tile& out, const Tile& x, const Tile& /*gamma*/, uint32_t rows) const {
    SoftMax(out, x, SoftMaxTiling(), {rows, kCols, rows, kCols});
  }
};

// As it is written without the high-level library, with the weights' tile for scratch.
struct BasicSoftMaxOp {
  __aicore__ void operator()(const Tile& out, const Tile& x, const Tile& scratch, uint32_t rows) const {
    for (uint32_t start = 0; start < rows * kCols; start += kCols) {
      ReduceMax(scratch, x[start], scratch[8], kCols);
      Adds(out[start], x[start], -First(scratch), kCols);
      PipeBarrier<PIPE_V>();
      Exp(out[start], out[start], kCols);
      PipeBarrier<PIPE_V>();
      ReduceSum(scratch, out[start], scratch[8], kCols);
      Muls(out[start], out[start], 1 / First(scratch), kCols);
    }
  }

  __aicore__ static float First(const Tile& tile) {
    PipeBarrier<PIPE_ALL>();
    const float value = tile.GetValue(0);
    PipeBarrier<PIPE_ALL>();
    return value;
  }
};

struct RmsNormOp {
  __aicore__ void operator()(const Tile& out, const Tile& x, const Tile& gamma, uint32_t rows) const {
    RmsNorm(out, x, gamma, kEpsilon, {1, rows, kCols, kCols});
  }
};

// out = functor(x, gamma), a few rows at a time.
template <class Functor>
__global__ __aicore__ void RowKernel(GM_ADDR x, GM_ADDR gamma, GM_ADDR out, Functor functor) {
  const auto at = [](GM_ADDR matrix, uint64_t row) {
    GlobalTensor<float> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(matrix) + row * kCols);
    return tensor;
  };
  TPipe pipe;
  TQue<TPosition::VECIN, 1> gamma_queue;
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  pipe.InitBuffer(gamma_queue, 1, kCols * sizeof(float));
  pipe.InitBuffer(inputs, 2, kTileRows * kCols * sizeof(float));
  pipe.InitBuffer(outputs, 2, kTileRows * kCols * sizeof(float));
  Tile weights = gamma_queue.AllocTensor<float>();
  DataCopy(weights, at(gamma, 0), kCols);
  gamma_queue.EnQue(weights);
  weights = gamma_queue.DeQue<float>();
  const foothill::Share share = foothill::ShareOfThisCore(kRows);
  for (uint64_t done = 0; done < share.length; done += kTileRows) {
    const auto rows = static_cast<uint32_t>(min(uint64_t{kTileRows}, share.length - done));
    Tile in = inputs.AllocTensor<float>();
    DataCopy(in, at(x, share.start + done), rows * kCols);
    inputs.EnQue(in);
    in = inputs.DeQue<float>();
    Tile result = outputs.AllocTensor<float>();
    functor(result, in, weights, rows);
    inputs.FreeTensor(in);
    outputs.EnQue(result);
    result = outputs.DeQue<float>();
    DataCopy(at(out, share.start + done), result, rows * kCols);
    outputs.FreeTensor(result);
  }
  gamma_queue.FreeTensor(weights);
}

namespace {

std::vector<float> RandomFloats(int64_t count) {
  static std::minstd_rand random;
  std::vector<float> values(count);
  for (float& value : values) value = std::uniform_real_distribution<float>(-4, 4)(random);
  return values;
}

}  // namespace

int main() {
  Check(aclrtSetDevice(0));
  const DeviceArray x(RandomFloats(kLength));
  const DeviceArray y(RandomFloats(kLength));
  const DeviceArray out(RandomFloats(kLength));
  const DeviceArray statistics(RandomFloats(kRows));
  const auto all = [](const DeviceArray& array) { return Describe(array, ACL_FLOAT, {kLength}); };
  const auto matrix = [](const DeviceArray& array) { return Describe(array, ACL_FLOAT, {kRows, kCols}); };
  const auto on_rows = [&](auto functor) {
    return
        [&, functor] { RowKernel<<<kBlocks, nullptr, nullptr>>>(x.data(), y.data(), out.data(), functor); };
  };
  float one = 1;
  Compare<float>(
      "add, 16M", out, kLength,
      [&] {
        foothill::BinaryKernel<float>
            <<<kBlocks, nullptr, nullptr>>>(x.data(), y.data(), out.data(), kLength, foothill::AddOp());
      },
      Operator(aclnnAddGetWorkspaceSize, aclnnAdd, all(x), all(y), aclCreateScalar(&one, ACL_FLOAT),
               all(out)));
  Compare<float>(
      "GELU, 16M", out, kLength,
      [&] {
        foothill::UnaryKernel<float><<<kBlocks, nullptr, nullptr>>>(x.data(), out.data(), kLength, GeluOp());
      },
      Operator(aclnnGeluGetWorkspaceSize, aclnnGelu, all(x), all(out)));
  const auto softmax = Operator(aclnnSoftmaxGetWorkspaceSize, aclnnSoftmax, matrix(x), 1, matrix(out));
  Compare<float>("SoftMax, 4096x1024", out, kRows * kCols, on_rows(SoftMaxOp()), softmax);
  Compare<float>("softmax of basic instructions, 4096x1024", out, kRows * kCols, on_rows(BasicSoftMaxOp()),
                 softmax);
  Compare<float>(
      "RmsNorm, 4096x1024", out, kRows * kCols, on_rows(RmsNormOp()),
      Operator(aclnnRmsNormGetWorkspaceSize, aclnnRmsNorm, matrix(x), Describe(y, ACL_FLOAT, {kCols}),
               kEpsilon, matrix(out), Describe(statistics, ACL_FLOAT, {kRows, 1})));
  return 0;
}

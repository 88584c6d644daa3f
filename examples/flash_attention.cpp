// Flash attention on both kinds of core: softmax(Q @ K^T / sqrt(depth)) @ V for each head, without the matrix
// of all scores. A cube core multiplies, its two vector cores keep a running softmax, and they meet in global
// memory.
//   foothill cc -O2 flash_attention.cpp -o flash_attention && ./flash_attention [HEADS QUERIES KEYS DEPTH]
#include "half_array.h"
#include "mmad_matmul.h"

using namespace AscendC;

struct AttentionShape {
  uint32_t heads;
  uint32_t queries;
  uint32_t keys;
  uint32_t depth;
  float scale;
};

// A block takes so many queries at a time, half of them on each vector core, and so many keys in each step.
constexpr uint32_t kQueries = 64;
constexpr uint32_t kOwnQueries = kQueries / 2;
constexpr uint32_t kWidth = 128;  // of a step, and the greatest depth

enum Flag : uint16_t { kScoresAreReady, kWeightsAreReady, kValuesAreReady };

// A block's part of the workspace.
struct Exchange {
  static constexpr uint32_t kBytes = kQueries * kWidth * (2 * sizeof(float) + sizeof(half));

  __aicore__ explicit Exchange(GM_ADDR start)
      : scores(start, kWidth),
        values(start + kQueries * kWidth * sizeof(float), kWidth),
        weights(start + 2 * kQueries * kWidth * sizeof(float), kWidth) {}

  Matrix<float> scores;
  Matrix<float> values;
  Matrix<half> weights;
};

class RunningSoftmax {
 public:
  __aicore__ explicit RunningSoftmax(TPipe& pipe) {
    pipe.InitBuffer(in_, 1, kOwnQueries * kWidth * sizeof(float));
    pipe.InitBuffer(out_, 1, kOwnQueries * kWidth * sizeof(half));
    const auto take = [&](uint32_t count) {
      TBuf<> buffer;
      pipe.InitBuffer(buffer, count * sizeof(float));
      return buffer.Get<float>();
    };
    total_ = take(kOwnQueries * kWidth);
    sum_ = take(kOwnQueries * kPerBlock);
    max_ = take(kOwnQueries * kPerBlock);
    shrinkage_ = take(kOwnQueries * kPerBlock);
    scratch_ = take(kOwnQueries * kWidth).ReinterpretCast<uint8_t>();
  }

  // Turns scores into weights that are not yet divided by their sum.
  __aicore__ void Weigh(const Matrix<half>& weights, const Matrix<float>& scores, uint32_t rows,
                        uint32_t keys, float scale, bool is_first) {
    LocalTensor<float> x = CopyIn(scores, rows, keys);
    Muls(x, x, scale, rows * kWidth);
    PipeBarrier<PIPE_V>();
    const SoftMaxShapeInfo shape = {rows, kWidth, rows, keys};
    const SoftMaxTiling tiling =
        SoftMaxFlashV2TilingFunc(shape, sizeof(float), sizeof(float), scratch_.GetSize(), !is_first);
    if (is_first) {
      SoftmaxFlashV2<float, false>(x, sum_, max_, x, shrinkage_, sum_, max_, scratch_, tiling, shape);
    } else {
      SoftmaxFlashV2<float, true>(x, sum_, max_, x, shrinkage_, sum_, max_, scratch_, tiling, shape);
    }
    PipeBarrier<PIPE_V>();
    CopyOut(weights, x, rows, keys);
    in_.FreeTensor(x);
  }

  // A larger maximum has made the earlier steps count for less.
  __aicore__ void Add(const Matrix<float>& values, uint32_t rows, uint32_t depth, bool is_first) {
    LocalTensor<float> x = CopyIn(values, rows, depth);
    if (is_first) {
      Adds(total_, x, 0, rows * kWidth);
    } else {
      for (uint32_t col = 0; col < kWidth; col += kLanes)
        Mul(total_[col], total_[col], shrinkage_, kLanes, rows, ByRows());
      PipeBarrier<PIPE_V>();
      AscendC::Add(total_, total_, x, rows * kWidth);
    }
    PipeBarrier<PIPE_V>();
    in_.FreeTensor(x);
  }

  __aicore__ void Finish(const Matrix<half>& out, uint32_t rows, uint32_t depth) {
    for (uint32_t col = 0; col < kWidth; col += kLanes)
      Div(total_[col], total_[col], sum_, kLanes, rows, ByRows());
    PipeBarrier<PIPE_V>();
    CopyOut(out, total_, rows, depth);
    PipeBarrier<PIPE_V>();
  }

 private:
  static constexpr uint32_t kPerBlock = 8;
  static constexpr uint32_t kLanes = 64;

  // Each repeat takes a part of one row, and that row's block of a statistic.
  __aicore__ static BinaryRepeatParams ByRows() {
    return {1, 1, 0, kWidth / kPerBlock, kWidth / kPerBlock, 1};
  }

  // The rows in the Unified Buffer are kWidth elements apart.
  template <class T>
  __aicore__ static uint32_t GapInBlocks(uint32_t cols) {
    return (kWidth - cols) * sizeof(T) / ONE_BLK_SIZE;
  }

  __aicore__ LocalTensor<float> CopyIn(const Matrix<float>& from, uint32_t rows, uint32_t cols) {
    const LocalTensor<float> tile = in_.AllocTensor<float>();
    const DataCopyExtParams params(rows, cols * sizeof(float), (from.pitch - cols) * sizeof(float),
                                   GapInBlocks<float>(cols), 0);
    DataCopyPad(tile, from.elements, params, DataCopyPadExtParams<float>());
    in_.EnQue(tile);
    return in_.DeQue<float>();
  }

  __aicore__ void CopyOut(const Matrix<half>& to, const LocalTensor<float>& from, uint32_t rows,
                          uint32_t cols) {
    LocalTensor<half> tile = out_.AllocTensor<half>();
    Cast(tile, from, RoundMode::CAST_NONE, rows * kWidth);
    out_.EnQue(tile);
    tile = out_.DeQue<half>();
    DataCopyPad(to.elements, tile,
                DataCopyExtParams(rows, cols * sizeof(half), GapInBlocks<half>(cols),
                                  (to.pitch - cols) * sizeof(half), 0));
    out_.FreeTensor(tile);
  }

  TQue<TPosition::VECIN, 1> in_;
  TQue<TPosition::VECOUT, 1> out_;
  LocalTensor<float> total_;
  LocalTensor<float> sum_;
  LocalTensor<float> max_;
  LocalTensor<float> shrinkage_;
  LocalTensor<uint8_t> scratch_;
};

// Calls step(head, first query, queries, first key, keys) for each step of this block.
template <class Step>
__aicore__ void ForEachStep(const AttentionShape& shape, const Step& step) {
  const uint32_t tiles = DivCeil(shape.queries, kQueries);
  for (uint32_t task = GetBlockIdx() / GetTaskRation(); task < shape.heads * tiles; task += GetBlockNum()) {
    const uint32_t query = task % tiles * kQueries;
    for (uint32_t key = 0; key < shape.keys; key += kWidth)
      step(uint64_t{task / tiles}, query, min(kQueries, shape.queries - query), key,
           min(kWidth, shape.keys - key));
  }
}

__global__ __aicore__ void FlashAttention(GM_ADDR q, GM_ADDR k, GM_ADDR v, GM_ADDR out, GM_ADDR workspace,
                                          AttentionShape shape) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  TPipe pipe;
  const Exchange exchange(workspace + GetBlockIdx() / GetTaskRation() * Exchange::kBytes);
  const auto rows_of = [&](GM_ADDR matrix, uint64_t first) {
    return Matrix<half>(matrix, shape.depth).From(first, 0);
  };
  if ASCEND_IS_AIC {
    CubeBlock cube(pipe);
    ForEachStep(shape, [&](uint64_t head, uint32_t query, uint32_t queries, uint32_t key, uint32_t keys) {
      cube.Multiply<true>(exchange.scores, rows_of(q, head * shape.queries + query),
                          rows_of(k, head * shape.keys + key), queries, keys, shape.depth);
      CrossCoreSetFlag<2, PIPE_FIX>(kScoresAreReady);
      CrossCoreWaitFlag(kWeightsAreReady);
      cube.Multiply<false>(exchange.values, exchange.weights, rows_of(v, head * shape.keys + key), queries,
                           shape.depth, keys);
      CrossCoreSetFlag<2, PIPE_FIX>(kValuesAreReady);
    });
  } else {
    RunningSoftmax softmax(pipe);
    const uint32_t first = GetSubBlockIdx() * kOwnQueries;
    ForEachStep(shape, [&](uint64_t head, uint32_t query, uint32_t queries, uint32_t key, uint32_t keys) {
      // A core without rows still takes part in the flags.
      const uint32_t rows = queries > first ? min(kOwnQueries, queries - first) : 0;
      CrossCoreWaitFlag(kScoresAreReady);
      if (rows > 0)
        softmax.Weigh(exchange.weights.From(first, 0), exchange.scores.From(first, 0), rows, keys,
                      shape.scale, key == 0);
      CrossCoreSetFlag<2, PIPE_MTE3>(kWeightsAreReady);
      CrossCoreWaitFlag(kValuesAreReady);
      if (rows == 0) return;
      softmax.Add(exchange.values.From(first, 0), rows, shape.depth, key == 0);
      if (key + keys == shape.keys)
        softmax.Finish(rows_of(out, head * shape.queries + query + first), rows, shape.depth);
    });
  }
}

std::vector<double> PlainAttention(const AttentionShape& shape, const HalfArray& q, const HalfArray& k,
                                   const HalfArray& v) {
  std::vector<double> out(size_t{shape.heads} * shape.queries * shape.depth);
  for (size_t row = 0; row < size_t{shape.heads} * shape.queries; ++row) {
    double sum = 0;
    for (size_t key = row / shape.queries * shape.keys, end = key + shape.keys; key < end; ++key) {
      double score = 0;
      for (size_t at = 0; at < shape.depth; ++at)
        score += q[row * shape.depth + at] * k[key * shape.depth + at];
      const double weight = std::exp(score * shape.scale);
      sum += weight;
      for (size_t at = 0; at < shape.depth; ++at)
        out[row * shape.depth + at] += weight * v[key * shape.depth + at];
    }
    for (size_t at = 0; at < shape.depth; ++at) out[row * shape.depth + at] /= sum;
  }
  return out;
}

int main(int argc, char** argv) {
  constexpr uint32_t kBlocks = 4;
  const uint32_t depth = Extent(argc, argv, 4, 72, kWidth);
  const AttentionShape shape = {Extent(argc, argv, 1, 3, 1024), Extent(argc, argv, 2, 150, 1 << 20),
                                Extent(argc, argv, 3, 333, 1 << 20), depth,
                                1 / std::sqrt(static_cast<float>(depth))};
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  std::mt19937 random;
  const HalfArray q(size_t{shape.heads} * shape.queries * depth, random);
  const HalfArray k(size_t{shape.heads} * shape.keys * depth, random);
  const HalfArray v(size_t{shape.heads} * shape.keys * depth, random);
  HalfArray out(size_t{shape.heads} * shape.queries * depth);
  const HalfArray workspace(kBlocks * Exchange::kBytes / sizeof(half));

  FlashAttention<<<kBlocks, nullptr, nullptr>>>(q.data(), k.data(), v.data(), out.data(), workspace.data(),
                                                shape);

  return out.Matches(PlainAttention(shape, q, k, v), 1e-3) ? 0 : 1;
}

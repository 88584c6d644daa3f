// The piece of attention that is compiled per instruction set, besides the GEMM's.
#pragma once

#include <cstdint>

#include "compute/core/per_isa.h"
#include "compute/gemm/gemm_kernels.h"

namespace foothill::compute {

// A softmax over the keys seen so far. The weights are e^(score - peak).
struct RunningSoftmax {
  float peak;
  float total;
};

// One query's scores for a block of keys.
struct ScoreRow {
  float* scores;  // has room up to a whole vector
  int64_t count;
  float scale;
  Matrix bias;  // one row; the data may be null
  Matrix mask;  // likewise
  // The others are hidden. 0 <= first_seen <= end_of_seen <= count.
  int64_t first_seen = 0;
  int64_t end_of_seen = 0;
  // May be null. It has a bit for each key, from this one on.
  const std::byte* keep_bits = nullptr;
  int64_t first_bit = 0;
};

struct AttentionKernels {
  // Turns the scores into weights, padded with zeros to a whole vector. If the peak rises, it shrinks the
  // `width` weighted sums of earlier blocks to match; they too have room up to a whole vector.
  // Weights that are dropped still count in the total.
  void (*weigh)(const ScoreRow& row, RunningSoftmax& softmax, float* sums, int64_t width);
  // Turns the scores into the weights that the finished `softmax` gave them, and `gradients`, those of the
  // weights before `out_scale`, into those of the scores. `mean` is the weighted mean of the former over all
  // keys. Both rows are padded as by `weigh`.
  void (*weigh_backward)(const ScoreRow& row, RunningSoftmax softmax, float* gradients, float out_scale,
                         float mean);
  // Both are padded with zeros to a whole vector.
  float (*dot)(const float* a, const float* b, int64_t count);
};

FOOTHILL_PER_ISA(AttentionKernels, AttentionKernels)

}  // namespace foothill::compute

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
};

FOOTHILL_PER_ISA(AttentionKernels, AttentionKernels)

}  // namespace foothill::compute

// The softmax of attention, a block of keys at a time.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "compute/attention/attention_kernels.h"
#include "compute/gemm/gemm_parts_simd.h"
#include "compute/simd/math.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::compute::FOOTHILL_ISA {
namespace {

constexpr float kHidden = -std::numeric_limits<float>::infinity();

template <class Reader>
struct ScaleAndShift {
  static void Run(const ScoreRow row) {
    const int64_t vector_count = row.bias.HasDenseRows() ? RoundDown(row.count, kFloatLanes) : 0;
    for (int64_t key = 0; key < vector_count; key += kFloatLanes) Apply(Floats(), row, key);
    for (int64_t key = vector_count; key < row.count; ++key) Apply(OneFloat(), row, key);
  }

  template <class D>
  HWY_INLINE static void Apply(D d, const ScoreRow& row, int64_t key) {
    const auto bias = Reader::Read(d, row.bias.At(0, key));
    hn::StoreU(hn::MulAdd(hn::LoadU(d, row.scores + key), hn::Set(d, row.scale), bias), d, row.scores + key);
  }
};

HWY_INLINE void Scale(float* values, int64_t count, float factor) {
  const Floats d;
  for (int64_t index = 0; index < count; index += kFloatLanes)
    hn::StoreU(hn::Mul(hn::LoadU(d, values + index), hn::Set(d, factor)), d, values + index);
}

void Hide(const ScoreRow row) {
  const Floats d;
  const hn::RebindToSigned<Floats> di;
  const int64_t vector_count = row.mask.HasDenseRows() ? RoundDown(row.count, kFloatLanes) : 0;
  for (int64_t key = 0; key < vector_count; key += kFloatLanes) {
    const auto bytes =
        hn::LoadU(hn::Rebind<uint8_t, Floats>(), reinterpret_cast<uint8_t*>(row.mask.data + key));
    const auto is_seen = hn::RebindMask(d, hn::Eq(hn::PromoteTo(di, bytes), hn::Zero(di)));
    hn::StoreU(hn::IfThenElse(is_seen, hn::LoadU(d, row.scores + key), hn::Set(d, kHidden)), d,
               row.scores + key);
  }
  for (int64_t key = vector_count; key < row.count; ++key) {
    if (*row.mask.At(0, key) != std::byte{0}) row.scores[key] = kHidden;
  }
}

// A NaN may be missed here, but it spreads through its own weight.
HWY_INLINE float Peak(const float* scores, int64_t padded_count) {
  const Floats d;
  FloatVec first = hn::LoadU(d, scores);
  FloatVec second = first;
  for (int64_t key = padded_count / kFloatLanes % 2 * kFloatLanes; key < padded_count;
       key += 2 * kFloatLanes) {
    first = hn::Max(first, hn::LoadU(d, scores + key));
    second = hn::Max(second, hn::LoadU(d, scores + key + kFloatLanes));
  }
  return hn::GetLane(hn::MaxOfLanes(d, hn::Max(first, second)));
}

void Drop(const ScoreRow row) {
  const Floats d;
  const hn::RebindToUnsigned<Floats> du;
  static constexpr auto kLaneBits = [] {
    std::array<uint32_t, kMaxLanes> bits{};
    for (size_t lane = 0; lane < bits.size(); ++lane) bits[lane] = 1U << lane;
    return bits;
  }();
  const int64_t last_byte = (row.first_bit + row.count - 1) / 8;
  for (int64_t key = 0; key < row.count; key += kFloatLanes) {
    const int64_t bit = row.first_bit + key;
    const auto byte = [&](int at) {
      return std::to_integer<uint32_t>(row.keep_bits[std::min(bit / 8 + at, last_byte)]) << (8 * at);
    };
    const uint32_t word = (byte(0) | byte(1) | byte(2)) >> (bit % 8);
    const auto keeps = hn::RebindMask(d, hn::TestBit(hn::Set(du, word), hn::LoadU(du, kLaneBits.data())));
    hn::StoreU(hn::IfThenElseZero(keeps, hn::LoadU(d, row.scores + key)), d, row.scores + key);
  }
}

HWY_INLINE void ApplyRules(const ScoreRow& row, int64_t padded_count) {
  float* scores = row.scores;
  if (row.bias.data != nullptr) {
    WithFactorReader<ScaleAndShift>(row.bias.dtype, Rounding::kNone, row);
  } else if (row.scale != 1) {
    Scale(scores, row.count, row.scale);
  }
  if (row.mask.data != nullptr) Hide(row);
  std::fill_n(scores, row.first_seen, kHidden);
  std::fill(scores + row.end_of_seen, scores + padded_count, kHidden);
}

void Weigh(const ScoreRow& row, RunningSoftmax& softmax, float* sums, int64_t width) {
  const Floats d;
  float* scores = row.scores;
  const int64_t padded_count = RoundUp(row.count, kFloatLanes);
  ApplyRules(row, padded_count);
  if (const float peak = Peak(scores, padded_count); peak > softmax.peak) {
    const float shrinkage = hn::GetLane(ExpOfNonPositive(hn::Set(d, softmax.peak - peak)));
    Scale(sums, width, shrinkage);
    softmax = {peak, softmax.total * shrinkage};
  }
  // While every key is hidden the weights are 0, and not e^(inf - inf).
  const FloatVec shift = hn::Set(d, softmax.peak == kHidden ? 0 : softmax.peak);
  FloatVec total = hn::Zero(d);
#pragma GCC unroll 2
  for (int64_t key = 0; key < padded_count; key += kFloatLanes) {
    const FloatVec weights = ExpOfNonPositive(hn::Sub(hn::LoadU(d, scores + key), shift));
    hn::StoreU(weights, d, scores + key);
    total = hn::Add(total, weights);
  }
  softmax.total += hn::GetLane(hn::SumOfLanes(d, total));
  if (row.keep_bits != nullptr) Drop(row);
}

void WeighBackward(const ScoreRow& row, RunningSoftmax softmax, float* gradients, float out_scale,
                   float mean) {
  const Floats d;
  float* scores = row.scores;
  const int64_t padded_count = RoundUp(row.count, kFloatLanes);
  ApplyRules(row, padded_count);
  if (row.keep_bits != nullptr) {
    ScoreRow of_weights = row;
    of_weights.scores = gradients;
    Drop(of_weights);
  }
  const FloatVec shift = hn::Set(d, softmax.peak == kHidden ? 0 : softmax.peak);
  const FloatVec share = hn::Set(d, softmax.total == 0 ? 0 : 1 / softmax.total);
#pragma GCC unroll 2
  for (int64_t key = 0; key < padded_count; key += kFloatLanes) {
    // A score that was summed in another order may pass the peak by a rounding error.
    const FloatVec excess = AtMost(hn::Sub(hn::LoadU(d, scores + key), shift), 0);
    const FloatVec weights = hn::Mul(ExpOfNonPositive(excess), share);
    const FloatVec spread =
        hn::MulSub(hn::LoadU(d, gradients + key), hn::Set(d, out_scale), hn::Set(d, mean));
    hn::StoreU(weights, d, scores + key);
    hn::StoreU(hn::Mul(weights, spread), d, gradients + key);
  }
  if (row.keep_bits != nullptr) Drop(row);
}

float DotOfPadded(const float* a, const float* b, int64_t count) {
  const Floats d;
  FloatVec sum = hn::Zero(d);
  for (int64_t index = 0; index < count; index += kFloatLanes)
    sum = hn::MulAdd(hn::LoadU(d, a + index), hn::LoadU(d, b + index), sum);
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

}  // namespace

constinit const AttentionKernels kAttentionKernels = {&Weigh, &WeighBackward, &DotOfPadded};

}  // namespace foothill::compute::FOOTHILL_ISA
HWY_AFTER_NAMESPACE();

// What the attention operators share: layouts, masks, and the step.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "compute/attention/attention.h"
#include "ops/core/operator.h"

namespace foothill {
namespace parameter {

struct MaskTypes {
  static constexpr DTypeSet kTypes = {DType::kBool, DType::kInt8, DType::kUInt8};
};
using OptionalAttentionMask = Optional<InputOf<MaskTypes>>;

}  // namespace parameter

// As [batch, head, position, feature]. The layout has a letter for each axis: B for the batch, which is 1 if
// it is left out, N for the heads, S or T for the positions, D for the features, and H for the last two
// together.
Tensor ByHeads(const Tensor& tensor, std::string_view layout, int64_t heads, const char* heads_name);

void CheckMode(const char* name, int64_t value, int64_t highest);

struct Stretch {
  int64_t first;
  int64_t count;
};

// Of one sequence, from a list of where each ends.
Stretch PackedStretch(std::span<const int64_t> ends, const char* name, size_t sequence, int64_t room);

// By heads, but for that of the bias, which has the bias's own shape.
struct AttentionGradientTensors {
  Tensor of_out;
  Tensor of_query;
  Tensor of_key;
  Tensor of_value;
  std::optional<Tensor> of_bias;  // a dense float32 temporary
};

// The members are those of compute::AttentionViews and AttentionOptions, by heads.
struct AttentionPlan {
  // For sparseMode 0 to 4. Modes from 2 on stand for a band, and their mask has a fixed size and is not read.
  void SetMask(const Tensor& given, int64_t sparse_mode, int64_t pre_tokens, int64_t next_tokens);

  // [sequence, head, query, key], for the longest sequences.
  Shape ScoresShape() const;

  // These check the shapes. The second reads `out`, `peaks` and `totals`.
  void AddStep(Planner& planner) const;
  void AddBackwardSteps(Planner& planner, const AttentionGradientTensors& gradients) const;

  Tensor out;
  Tensor query;
  Tensor key;
  Tensor value;
  float scale;
  float out_scale = 1;
  compute::AttentionBand band{};
  std::vector<compute::AttendedSequence> sequences{};
  std::optional<Tensor> bias{};
  std::optional<Tensor> mask{};
  std::optional<Tensor> keep_bits{};
  std::optional<Tensor> page_table{};
  std::optional<Tensor> peaks{};
  std::optional<Tensor> totals{};
  std::optional<Tensor> log_totals{};
};

}  // namespace foothill

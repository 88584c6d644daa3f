// What batch normalisation and its pieces for several devices share.
#pragma once

#include <optional>

#include "ops/core/builders.h"

namespace foothill {

// The channels of an input that is [batch, channels, ...]. A tensor with a value for each has the input's
// rank here, so that it broadcasts.
class BatchChannels {
 public:
  BatchChannels(Planner& planner, const Tensor& input);

  // Checks the shape of an argument.
  Tensor PerChannel(const Tensor& given) const { return Conformed(given, shape_, "the channels have"); }
  std::optional<Tensor> PerChannel(const std::optional<Tensor>& given) const {
    return given ? std::optional(PerChannel(*given)) : std::nullopt;
  }

  const Shape& shape() const { return shape_; }
  compute::AxisSet other_axes() const { return ((1U << input_.rank()) - 1) & ~0b10U; }
  // How many elements a channel has.
  double count() const;
  // Whether the images are long and dense enough to be taken one by one.
  bool HasLongImages() const;

  struct Moments {
    Tensor mean;
    Tensor variance;
  };
  Moments MomentsOfBatch() const;

  // out = (input - mean) * invstd * weight + bias
  void Normalize(const Tensor& out, const Tensor& mean, const Tensor& invstd,
                 const std::optional<Tensor>& weight, const std::optional<Tensor>& bias) const;

  struct GradientSums {
    Tensor sum;  // of grad
    Tensor dot;  // of grad * (input - mean)
  };
  GradientSums SumGradient(const Tensor& grad, const Tensor& mean) const;

  // The gradient of the input in training, from sums over `count` elements.
  void StoreGradient(const Tensor& out, const Tensor& grad, const Tensor& mean, const Tensor& invstd,
                     const std::optional<Tensor>& weight, const GradientSums& sums, Term count) const;

 private:
  // Whether the images are short and lie one after the other. Each channel's values are then repeated over an
  // image, so that loops can take a whole member of the batch at once.
  bool HasShortImages() const;
  Tensor OverImage(const Tensor& per_channel) const;

  Planner& planner_;
  Tensor input_;
  Shape shape_;
  Shape member_;  // of one member of the batch
};

// 1 / sqrt(variance + eps), computed in `dtype`.
Tensor InverseDeviation(Planner& planner, const Tensor& variance, double eps, DType dtype);

// running = (1 - momentum) * running + momentum * factor * latest
void UpdateRunningStatistic(Planner& planner, const Tensor& running, const Tensor& latest, double momentum,
                            double factor = 1);

}  // namespace foothill

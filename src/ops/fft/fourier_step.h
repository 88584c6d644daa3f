// What the short-time transform shares with libasdsip.
#pragma once

#include <cmath>

#include "compute/fft/fourier.h"
#include "opbase/planner.h"

namespace foothill {

inline constexpr DTypeSet kFourierTypes = DTypeSet{DType::kFloat32, DType::kFloat64} | kComplexTypes;

inline void CheckFourierLength(const char* name, int64_t length) {
  if (length < 1 || length > compute::kMaxFourierLength)
    Refuse("{} is {}, but must be from 1 to 2^29", name, length);
}

// A step of compute::Fourier.
inline void PlanFourier(PlanBuilder& plan, const Tensor& out, const Tensor& in, const Tensor* window,
                        const compute::FourierOptions& options) {
  if (out.IsEmpty()) return;
  // For each element, in the multiply-adds of a matrix product that take as long.
  constexpr double kStageWork = 60;
  SmallVector<Operand, 3> operands;
  operands.push_back(out.As(Access::kWrite));
  operands.push_back(in.As(Access::kRead));
  if (window != nullptr) operands.push_back(window->As(Access::kRead));
  plan.AddStep(operands,
               Cost::OfMultiplyAdds(kStageWork * std::log2(2 * options.length) *
                                    static_cast<double>(out.shape().ElementCount())),
               [options](std::span<const View> views) {
                 compute::Fourier(views[0], views[1], views.size() > 2 ? &views[2] : nullptr, options);
               });
}

}  // namespace foothill

// The two operators of dynamic loss scaling, as torch.amp.GradScaler uses them.
#include <cmath>

#include "compute/elementwise/elementwise.h"
#include "ops/core/builders.h"
#include "ops/core/foreach.h"
#include "ops/optim/update_step.h"

namespace foothill {

FOOTHILL_OPERATOR(ForeachNonFiniteCheckAndUnscale,
                  (.header = "foreach_non_finite_check_and_unscale", .dtypes = kFloatTypes,
                   .summary = "scaledGrads[i] *= invScale; foundInf = 1 if an element was not finite"),
                  (InPlaceList, scaledGrads), (InPlace, foundInf), (Input, invScale)) {
  // Every step sees foundInf as it was before the call, so the members report to a temporary.
  const Tensor found = planner.Temporary(DType::kBool, {});
  Fill(planner, found, Scalar::Of(0));
  Foreach(
      planner,
      [&](Planner& plan, const Tensor& grad) {
        UpdateStep update(grad);
        const UpdateStep::UpdatedPlace scaled = update.Updates(grad);
        const UpdateStep::ReadPlace factor = update.ReadsNumber(invScale);
        const UpdateStep::ReadPlace flag = update.WritesNumber(found);
        update.Add(plan, [=](UpdateStep::Views views) {
          if (!compute::ScaleAndCheck(scaled.In(views), factor.NumberIn(views)))
            StoreUnaligned(Bool{1}, flag.In(views).data);
        });
      },
      scaledGrads);
  const Tensor verdict = AsOneNumber(foundInf);
  Pointwise(loops::SWhere).In(verdict.dtype).Plan(planner, {found, Scalar::Of(1), verdict}, verdict);
}

FOOTHILL_OPERATOR(AmpUpdateScale,
                  (.header = "amp_update_scale", .dtypes = kFloatTypes,
                   .summary = "the loss scale, and the count of steps since it changed, after one more step"),
                  (Input, currentScale), (IndexInput, growthTracker), (Input, foundInf),
                  (Double, growthFactor), (Double, backoffFactor), (Int64, growthInterval),
                  (Output, updatedScale), (IndexOutput, updatedGrowthTracker)) {
  if (growthInterval < 1) Refuse("growthInterval is {}, but must be positive", growthInterval);
  const std::array operands = {
      AsOneNumber(updatedScale).As(Access::kWrite), AsOneNumber(updatedGrowthTracker).As(Access::kWrite),
      AsOneNumber(currentScale).As(Access::kReadInStep), AsOneNumber(growthTracker).As(Access::kReadInStep),
      AsOneNumber(foundInf).As(Access::kReadInStep)};
  planner.AddStep(operands, currentScale.AccessCost(), [=](std::span<const View> views) {
    const auto read = [&](int index) { return Scalar(views[index].data, views[index].dtype); };
    auto scale = read(2).As<double>();
    auto good_steps = static_cast<int64_t>(read(3).As<uint64_t>() + 1);
    if (read(4).As<double>() != 0) {
      scale *= backoffFactor;
      good_steps = 0;
    } else if (good_steps == growthInterval) {
      if (std::isfinite(Scalar::Of(scale * growthFactor).To(views[0].dtype).As<double>()))
        scale *= growthFactor;
      good_steps = 0;
    }
    compute::Fill(views[0], Scalar::Of(scale));
    compute::Fill(views[1], Scalar::Of(good_steps));
  });
}

}  // namespace foothill

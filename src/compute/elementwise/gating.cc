#include "compute/elementwise/gating.h"

#include <optional>

#include "compute/core/subviews.h"
#include "compute/elementwise/elementwise.h"
#include "compute/elementwise/gating_loops.h"

namespace foothill::compute {
namespace {

const GatingLoopsOfDType& LoopsFor(DType dtype) {
  return dtype == DType::kFloat64 ? ActiveGatingLoops().of_double : ActiveGatingLoops().of_float;
}

}  // namespace

void ApplyGate(GateFunction function, const View& out, const View& gate, const View& value) {
  Map(LoopsFor(out.dtype).gates[static_cast<size_t>(function)], out, std::array{gate, value}, {});
}

void RotatePairs(RotaryPairs pairs, const View& out, const View& in, const View& cos, const View& sin) {
  const GatingLoopsOfDType& loops = LoopsFor(out.dtype);
  const DType wide = WidenedDType(out.dtype);
  const int axis = out.layout.shape.rank - 1;
  const int64_t half = out.layout.shape[axis] / 2;
  const auto members = [&](const View& view, int which) {
    return pairs == RotaryPairs::kHalves ? SliceOf(view, axis, which * half, half)
                                         : SliceOf(view, axis, which, half, 2);
  };
  // A loop has three inputs at most, so the second term comes first. It must not be rounded to a half type.
  std::optional<DenseTemporary> temporary;
  const View term = out.dtype == wide ? out : temporary.emplace(wide, out.layout.shape).view;
  for (const int which : {0, 1}) {
    Map(loops.scaled_product, members(term, which), std::array{members(in, 1 - which), members(sin, which)},
        {Scalar::Of(2 * which - 1).To(wide)});
  }
  Map(loops.product_plus, out, std::array{in, cos, term}, {});
}

}  // namespace foothill::compute

// Element-wise operators on each member of some lists. An output list may be an input list.
#include "ops/core/foreach.h"

#include "ops/core/pointwise.h"

namespace foothill {

FrontEnd<Tensor, Tensor, ScalarArgument, Tensor> FrontEndOfAdd;
FrontEnd<Tensor, ScalarArgument, Tensor> FrontEndOfDivs;
FrontEnd<Tensor> FrontEndOfInplaceZero;

FOOTHILL_OPERATOR(ForeachAddListV2,
                  (.header = "foreach_add_list_v2", .dtypes = kNumberTypes,
                   .summary = "out[i] = x1[i] + alpha * x2[i]"),
                  (InputList, x1), (InputList, x2), (Number, alpha), (OutputList, out)) {
  Foreach(planner, FrontEndOfAdd, x1, x2, alpha, out);
}

FOOTHILL_OPERATOR(ForeachDivScalarList,
                  (.header = "foreach_div_scalar_list", .dtypes = kFloatTypes,
                   .summary = "out[i] = x[i] / scalars[i]"),
                  (InputList, x), (NumberList, scalars), (OutputList, out)) {
  Foreach(planner, FrontEndOfDivs, x, scalars, out);
}

FOOTHILL_OPERATOR(ForeachZeroInplace,
                  (.header = "foreach_zero_inplace", .dtypes = kNumberTypes, .summary = "x[i] = 0"),
                  (InPlaceList, x)) {
  Foreach(planner, FrontEndOfInplaceZero, x);
}

}  // namespace foothill

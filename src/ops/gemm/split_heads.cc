// What follows the joint projection of queries, keys and values.
#include <cmath>

#include "ops/core/builders.h"
#include "ops/core/move_rules.h"

namespace foothill {

FOOTHILL_OPERATOR(TransformBiasRescaleQkv,
                  (.header = "transform_bias_rescale_qkv", .dtypes = kFloatTypes,
                   .summary = "Splits qkv + qkvBias into three, and each into heads; qOut is divided by the "
                              "root of a head's size"),
                  (Input, qkv), (Input, qkvBias), (Int64, numHeads), (Output, qOut), (Output, kOut),
                  (Output, vOut)) {
  CheckRank(qkv, 3);
  CheckDTypeMatches(qkvBias, qkv);
  CheckShape(qkvBias, Shape::Of({qkv.shape()[2]}), "a row of qkv has");
  const int64_t width = qkv.shape()[2] / 3;
  if (numHeads <= 0 || qkv.shape()[2] % 3 != 0 || width % numHeads != 0)
    Refuse("numHeads is {}, but 3 times a positive numHeads must divide the last extent of {}", numHeads,
           qkv);
  const int64_t head_size = width / numHeads;
  int64_t start = 0;
  for (const Tensor* out : {&qOut, &kOut, &vOut}) {
    CheckMoveOutput(*out, qkv, Shape::Of({qkv.shape()[0], numHeads, qkv.shape()[1], head_size}));
    if (out->IsEmpty()) continue;
    const Tensor by_token = out->Transposed(1, 2);
    const Tensor sum =
        Add(planner, Reshape(planner, qkv.Sliced(2, start, width), by_token.shape()),
            Reshape(planner, qkvBias.Sliced(0, start, width), Shape::Of({numHeads, head_size})));
    Store(planner, by_token, start == 0 ? Mul(planner, sum, Scalar::Of(1 / std::sqrt(head_size))) : sum);
    start += width;
  }
}

}  // namespace foothill

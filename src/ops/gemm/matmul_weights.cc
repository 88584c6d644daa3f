// Weights in special forms: quantised, or laid out for the matrix unit.
#include <algorithm>

#include "base/util/integer.h"
#include "compute/gemm/quantized_product.h"
#include "ops/core/cube.h"
#include "ops/core/operator.h"
#include "ops/core/rules.h"

namespace foothill {
namespace parameter {

struct QuantizedTypes {
  static constexpr DTypeSet kTypes = {DType::kInt8, static_cast<DType>(ACL_INT4)};
};
struct ProductBiasTypes {
  static constexpr DTypeSet kTypes = kCubeTypes;
};
using QuantizedInput = InputOf<QuantizedTypes>;
using OptionalProductBias = Optional<InputOf<ProductBiasTypes>>;
using OptionalRequantization = Optional<AnyInput>;

}  // namespace parameter
namespace {

constexpr DTypeSet kWeightTypes = kCubeTypes | DTypeSet{DType::kInt8};

struct PackedWeight {
  Operand bytes;  // from the lowest to the highest, since a plan knows nothing smaller than a byte
  compute::PackedLayout layout;
};

PackedWeight Packed(const Tensor& weight) {
  const int64_t bits = BitsOf(weight.dtype);
  const auto& strides = weight.layout.strides;
  if (weight.IsEmpty())
    return {{weight.argument, Access::kRead, DType::kUInt8, 0, {Shape::Of({0})}}, {bits, 0, 0, 0}};
  int64_t lowest = weight.offset;
  int64_t highest = weight.offset;
  for (int axis = 0; axis < 2; ++axis)
    (strides[axis] < 0 ? lowest : highest) += (weight.shape()[axis] - 1) * strides[axis];
  const auto byte_of = [&](int64_t position) { return bits == 4 ? position >> 1 : position; };
  const int64_t start = byte_of(lowest);
  return {{weight.argument, Access::kRead, DType::kUInt8, start,
           Layout::Dense(Shape::Of({byte_of(highest) - start + 1}))},
          {bits, weight.offset - start * (8 / bits), strides[0], strides[1]}};
}

// A scale or offset as [groups, columns]. Without groups, one value may serve the whole weight.
Operand PerGroup(const Tensor& tensor, const Shape& shape, bool has_groups) {
  const bool is_single = !has_groups && tensor.shape().ElementCount() == 1;
  return Conformed(tensor, is_single ? Shape() : shape, "the groups and columns of weight need")
      .BroadcastTo(shape)
      .As(Access::kRead);
}

}  // namespace

FOOTHILL_OPERATOR(
    WeightQuantBatchMatmulV2,
    (.header = "weight_quant_batch_matmul_v2", .dtypes = kHalfTypes,
     .summary = "y = x @ ((weight + antiquantOffset) * antiquantScale) + bias for an int8 or int4 weight",
     .formats = Formats::kBaseOrNz),
    (Input, x), (QuantizedInput, weight), (Input, antiquantScale), (OptionalInput, antiquantOffset),
    (OptionalRequantization, quantScale), (OptionalRequantization, quantOffset), (OptionalProductBias, bias),
    (Int32, antiquantGroupSize), (Output, y)) {
  RefuseIfGiven({quantScale, quantOffset});
  CheckSameDType(x, {&antiquantScale, antiquantOffset ? &*antiquantOffset : nullptr, &y});
  CheckRank(x, 2);
  CheckRank(weight, 2);
  const int64_t depth = x.shape()[1];
  const int64_t columns = weight.shape()[1];
  if (depth != weight.shape()[0]) {
    Refuse("the shapes of {} and {} cannot be multiplied: the inner sizes are {} and {}", x, weight, depth,
           weight.shape()[0]);
  }
  if (antiquantGroupSize < 0) Refuse("antiquantGroupSize is {}, but may not be negative", antiquantGroupSize);
  CheckShape(y, Shape::Of({x.shape()[0], columns}), "the product has");
  CheckWritable(y);
  const bool has_groups = antiquantGroupSize > 0;
  const int64_t group_size = has_groups ? antiquantGroupSize : std::max<int64_t>(depth, 1);
  const Shape groups =
      Shape::Of({has_groups ? depth / group_size + (depth % group_size != 0 ? 1 : 0) : 1, columns});
  const PackedWeight packed = Packed(weight);
  SmallVector<Operand, 6> operands;
  operands.push_back(y.As(Access::kWrite));
  operands.push_back(x.As(Access::kRead));
  operands.push_back(packed.bytes);
  operands.push_back(PerGroup(antiquantScale, groups, has_groups));
  if (antiquantOffset) operands.push_back(PerGroup(*antiquantOffset, groups, has_groups));
  if (bias) {
    const Tensor row = Conformed(*bias, Shape::Of({columns}), "a row of the product has");
    operands.push_back(row.BroadcastTo(y.shape()).As(Access::kRead));
  }
  if (y.IsEmpty()) return;
  planner.AddStep(operands, ProductCost(x, antiquantScale, y, depth),
                  [layout = packed.layout, group_size, has_offset = antiquantOffset.has_value(),
                   has_bias = bias.has_value()](std::span<const View> views) {
                    compute::QuantizedProduct(
                        views[0], views[1],
                        {views[2].data, layout, group_size, views[3], has_offset ? &views[4] : nullptr},
                        has_bias ? &views.back() : nullptr);
                  });
}

FOOTHILL_OPERATOR(
    TransMatmulWeight,
    (.header = "trans_matmul_weight", .dtypes = kWeightTypes,
     .summary = "Prepares a weight for products, in place; Foothill's layout is the one it already has",
     .formats = Formats::kBaseOrNz,
     .declarations =
         "/* How many elements a prepared weight may need: the last two extents are rounded up to 16. */\n"
         "ACLNN_API aclnnStatus aclnnCalculateMatmulWeightSizeV2(\n"
         "    const aclIntArray* tensorShape, aclDataType dataType, uint64_t* weightTensorSize);\n\n"),
    (InPlace, mmWeightRef)) {
  static_cast<void>(planner);
  if (mmWeightRef.rank() < 2)
    Refuse("{} has rank {}, but must have rank 2 or more", mmWeightRef, mmWeightRef.rank());
  CheckWritable(mmWeightRef);
}

extern "C" ACL_FUNC_VISIBILITY aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* tensorShape,
                                                                            aclDataType dataType,
                                                                            uint64_t* weightTensorSize) {
  return ApiCall("aclnnCalculateMatmulWeightSizeV2", [&] {
    constexpr uint64_t kTileSide = 16;
    NotNull(tensorShape, "tensorShape", ACLNN_ERR_PARAM_NULLPTR);
    NotNull(weightTensorSize, "weightTensorSize", ACLNN_ERR_PARAM_NULLPTR);
    const std::span<const int64_t> extents = Alive(tensorShape, "tensorShape").values;
    const auto dtype = static_cast<DType>(dataType);
    if (!kWeightTypes.Has(dtype)) Refuse("dataType is {}, but must be one of {}", dtype, kWeightTypes);
    if (extents.size() < 2 || extents.size() > kMaxRank || std::ranges::min(extents) < 0)
      Refuse("tensorShape is [{}], but must have 2 to {} extents, none negative", Join(extents), kMaxRank);
    uint64_t count = 1;
    for (size_t axis = 0; axis < extents.size(); ++axis) {
      const uint64_t extent = RoundUp<uint64_t>(extents[axis], axis + 2 < extents.size() ? 1 : kTileSide);
      if (__builtin_mul_overflow(count, extent, &count))
        Refuse("the size of tensorShape [{}] overflows", Join(extents));
    }
    *weightTensorSize = count;
  });
}

}  // namespace foothill

// The host side of StarterOp: out = x + alpha * y. The definition at the end becomes aclnnStarterOp.
#include <algorithm>
#include <vector>

#include "../op_kernel/starter_op_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

// Cores take the elements in runs of this length, since starting a core costs more than it gains on less.
constexpr uint64_t kRunLength = 4096;

uint64_t CeilDivide(uint64_t a, uint64_t b) { return (a + b - 1) / b; }

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
  return context->SetOutputDataType(0, context->GetInputDataType(0));
}

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  if (context->GetInputShape(1)->GetStorageShape() != x || context->GetOutputShape(0)->GetStorageShape() != x)
    return ge::GRAPH_FAILED;

  auto* tiling = context->GetTilingData<StarterOpTilingData>();
  tiling->length = x.GetShapeSize();
  tiling->alpha = *context->GetAttrs()->GetAttrPointer<float>(0);
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  const uint64_t runs = std::max<uint64_t>(CeilDivide(tiling->length, kRunLength), 1);
  const uint64_t runs_per_core = CeilDivide(runs, platform.GetCoreNumAiv());
  tiling->length_per_core = runs_per_core * kRunLength;
  context->SetBlockDim(CeilDivide(runs, runs_per_core));
  context->GetWorkspaceSizes(1)[0] = 0;
  return ge::GRAPH_SUCCESS;
}

}  // namespace

namespace ops {

class StarterOp : public OpDef {
 public:
  explicit StarterOp(const char* name) : OpDef(name) {
    // Entry i of every list makes one combination that the operator takes.
    const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16};
    const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
    Input("x")
        .ParamType(REQUIRED)
        .DataType(dtypes)
        .Format(formats)
        .UnknownShapeFormat(formats)
        .AutoContiguous();
    Input("y")
        .ParamType(REQUIRED)
        .DataType(dtypes)
        .Format(formats)
        .UnknownShapeFormat(formats)
        .AutoContiguous();
    Output("out").ParamType(REQUIRED).DataType(dtypes).Format(formats).UnknownShapeFormat(formats);
    Attr("alpha").AttrType(OPTIONAL).Float(1);
    SetInferShape(::InferShape).SetInferDataType(::InferDataType);
    AICore().SetTiling(::Tile);
    AICore().AddConfig("ascend910b");
    AICore().AddConfig("ascend910_93");
  }
};

OP_ADD(StarterOp);

}  // namespace ops

// The host side of StarterOp: out = x + alpha * y. The definition at the end becomes aclnnStarterOp.
#include <algorithm>

#include "log/log.h"
#include "register/op_def_registry.h"
#include "starter_op_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

// Starting a core costs more than it gains on less than this.
constexpr uint64_t kMinElementsPerCore = 4096;

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  const gert::Shape& x = *context->GetInputShape(0);
  OP_CHECK_IF(*context->GetInputShape(1) != x, OP_LOGE(context, "x and y must have the same shape"),
              return ge::GRAPH_FAILED);
  *context->GetOutputShape(0) = x;
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
  return context->SetOutputDataType(0, context->GetInputDataType(0));
}

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::StorageShape& x = *context->GetInputShape(0);
  OP_CHECK_IF(*context->GetInputShape(1) != x || *context->GetOutputShape(0) != x,
              OP_LOGE(context, "x, y and out must have the same shape"), return ge::GRAPH_FAILED);
  const auto length = static_cast<uint64_t>(x.GetStorageShape().GetShapeSize());
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  context->SetBlockDim(std::clamp<uint64_t>(length / kMinElementsPerCore, 1, platform.GetCoreNumAiv()));

  optiling::StarterOpTilingData tiling;
  tiling.set_length(length);
  tiling.set_alpha(*context->GetAttrs()->GetFloat(0));
  gert::TilingData* data = context->GetRawTilingData();
  tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
  data->SetDataSize(tiling.GetDataSize());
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
    Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Input("y").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Output("out").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
    Attr("alpha").AttrType(OPTIONAL).Float(1);
    SetInferShape(::InferShape).SetInferDataType(::InferDataType);
    AICore().SetTiling(::Tile).AddConfig("ascend910b").AddConfig("ascend910_93");
  }
};

OP_ADD(StarterOp);

}  // namespace ops

// y = x + step[0]. Its attribute names a mistake for the host code to make.
#include <stdexcept>

#include "definition.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ShiftTilingData)
TILING_DATA_FIELD_DEF(uint64_t, length);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Shift, ShiftTilingData)

static bool Makes(const gert::ExtendedKernelContext* context, const std::string& mistake) {
  return context->GetAttrs()->GetStr(0) == mistake;
}

static ge::graphStatus InferShift(gert::InferShapeContext* context) {
  OP_CHECK_IF(Makes(context, "inference"), OP_LOGE(context->GetNodeName(), "rank %d is no good", 3),
              return ge::GRAPH_FAILED);
  return LikeFirstInput(context);
}

static ge::graphStatus TileShift(gert::TilingContext* context) {
  OP_TILING_CHECK(Makes(context, "tiling"), OP_LOGE(context, "%s does not fit", "x"),
                  return ge::GRAPH_FAILED);
  if (Makes(context, "silence")) return ge::GRAPH_PARAM_INVALID;
  if (Makes(context, "exception")) throw std::out_of_range("no such axis");
  if (Makes(context, "misread")) context->GetAttrs()->GetFloat(0);
  if (Makes(context, "no data")) return context->SetBlockDim(1);
  ShiftTilingData data;
  data.set_length(context->GetInputTensor(0)->GetShapeSize() + (Makes(context, "overrun") ? 1000 : 0));
  Save(context, data, Makes(context, "no blocks") ? 0 : 3);
  if (Makes(context, "object")) {
    data.SaveToBuffer(context->GetRawTilingData(), context->GetRawTilingData()->GetCapacity());
    return ge::GRAPH_FAILED;
  }
  if (Makes(context, "data size")) context->GetRawTilingData()->SetDataSize(1 << 30);
  if (Makes(context, "workspace")) context->GetWorkspaceSizes(1)[0] = static_cast<size_t>(-8);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP(Shift).InferShape(InferShift).Tiling(TileShift);

}  // namespace optiling

namespace ops {

class Shift : public OpDef {
 public:
  explicit Shift(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32}).AutoContiguous();
    Input("step").DataType({ge::DT_FLOAT, ge::DT_INT32});
    Output("y").DataType({ge::DT_FLOAT, ge::DT_INT32}).AutoContiguous();
    Attr("mistake").AttrType(OPTIONAL).String();
    OpAICoreConfig config;
    config.DynamicShapeSupportFlag(true)
        .ExtendCfgInfo("opFile.value", "shifting")
        .ExtendCfgInfo("opInterface.value", "erf");
    AICore().AddConfig("ascend910b", config);
  }
};

OP_ADD(Shift);

}  // namespace ops

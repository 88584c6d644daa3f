// Three operators whose attribute is the tiling key. Their kernels test it in the three ways that there are.
#include "definition.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(NarrowTiling)
TILING_DATA_FIELD_DEF(uint8_t, value);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(WideTiling)
TILING_DATA_FIELD_DEF(uint64_t, padding);
TILING_DATA_FIELD_DEF(uint32_t, value);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(KeyedStruct, NarrowTiling)
REGISTER_TILING_DATA_CLASS(KeyedStruct_2, WideTiling)

static ge::graphStatus TileByKey(gert::TilingContext* context) {
  context->SetTilingKey(*context->GetAttrs()->GetInt(0));
  NarrowTiling narrow;
  narrow.set_value(11);
  WideTiling wide;
  wide.set_value(22);
  return context->GetTilingKey() == 2 ? Save(context, wide) : Save(context, narrow);
}

}  // namespace optiling

namespace ops {

class KeyAtRunTime : public OpDef {
 public:
  explicit KeyAtRunTime(const char* name) : OpDef(name) {
    Input("x").DataTypeList({ge::DT_FLOAT, ge::DT_BF16}).FormatList({ge::FORMAT_NCHW, ge::FORMAT_NHWC});
    Output("y").DataType({ge::DT_INT32}).Follow("x", FollowType::FORMAT);
    Attr("key").Int();
    AICore().SetTiling(optiling::TileByKey).AddConfig("ascend910b").AddConfig("ascend310p");
  }
};

using KeyAtBuildTime = KeyAtRunTime;
using KeyedStruct = KeyAtRunTime;
OP_ADD(KeyAtRunTime);
OP_ADD(KeyAtBuildTime);
OP_ADD(KeyedStruct);

}  // namespace ops

// Keeps the values of x that lie between two bounds, and counts them on top of an initial value.
#include "definition.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(BetweenTiling)
TILING_DATA_FIELD_DEF(uint32_t, length);
TILING_DATA_FIELD_DEF(int32_t, rank);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Between, BetweenTiling)

static ge::graphStatus TileBetween(gert::TilingContext* context) {
  BetweenTiling data;
  data.set_length(context->GetInputTensor(0)->GetShapeSize());
  data.set_rank(*context->GetAttrs()->GetInt(0));
  return Save(context, data);
}

}  // namespace optiling

namespace ops {

class Between : public OpDef {
 public:
  explicit Between(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT, ge::DT_INT32});
    Input("low").DataType({ge::DT_FLOAT, ge::DT_INT32}).Scalar().To("x");
    Input("highs").DataType({ge::DT_FLOAT, ge::DT_INT32}).ScalarList();
    Output("kept").DataType({ge::DT_FLOAT, ge::DT_INT32}).OutputShapeDependOnCompute();
    Output("count")
        .DataType({ge::DT_FLOAT, ge::DT_INT32})
        .InitValue({{ScalarType::FLOAT32, 0.5}, {ScalarType::INT32, -10}});
    Output("untouched").DataType({ge::DT_INT32, ge::DT_INT32}).InitValue(-1);
    Attr("rank").Int();
    AICore().SetTiling(optiling::TileBetween).AddConfig("ascend910b");
  }
};

OP_ADD(Between);

}  // namespace ops

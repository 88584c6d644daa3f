// Echo writes all that its tiling saw to its output, by way of every kind of tiling field.
#include "definition.h"

namespace optiling {

enum class Colour : uint8_t { kRed, kGreen };

BEGIN_TILING_DATA_DEF(EchoPair)
TILING_DATA_FIELD_DEF(uint8_t, flag);
TILING_DATA_FIELD_DEF(double, scale);
TILING_DATA_FIELD_DEF(Colour, colour)
END_TILING_DATA_DEF

BEGIN_TILING_DATA_DEF(EchoTilingData)
TILING_DATA_FIELD_DEF(int16_t, length);
TILING_DATA_FIELD_DEF_STRUCT(EchoPair, pair);
TILING_DATA_FIELD_DEF_ARR(float, 3000, values);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(EchoPairOp, EchoPair)
REGISTER_TILING_DATA_CLASS(Echo, EchoTilingData)

static ge::graphStatus TileEcho(gert::TilingContext* context) {
  const gert::RuntimeAttrs& attributes = *context->GetAttrs();
  std::vector<float> seen = {static_cast<float>(*attributes.GetAttrPointer<int32_t>(0))};
  for (const char* letter = attributes.GetStr(3); *letter != '\0'; ++letter) seen.push_back(*letter);
  const auto* axes = attributes.GetAttrPointer<gert::ContinuousVector>(4);
  seen.insert(seen.end(), static_cast<const int64_t*>(axes->GetData()),
              static_cast<const int64_t*>(axes->GetData()) + axes->GetSize());
  seen.push_back(attributes.GetListFloat(5)->GetData()[0]);
  seen.push_back(context->GetOptionalInputShape(0) != nullptr
                     ? context->GetInputShape(0)->GetStorageShape().GetDim(0)
                     : -1);
  const gert::Tensor& sizes = *context->GetInputTensor(1);
  seen.insert(seen.end(), sizes.GetData<int32_t>(), sizes.GetData<int32_t>() + sizes.GetShapeSize());

  EchoTilingData data;
  data.set_length(static_cast<int16_t>(seen.size()));
  std::copy(seen.begin(), seen.end(), data.get_values());
  data.pair.set_scale(*attributes.GetFloat(1));
  data.pair.set_flag(*attributes.GetBool(2));
  data.pair.set_colour(Colour::kGreen);
  return Save(context, data);
}

}  // namespace optiling

namespace ops {

class Echo : public OpDef {
 public:
  explicit Echo(const char* name) : OpDef(name) {
    Input("extra").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
    Input("sizes").ValueDepend(REQUIRED).DataType({ge::DT_INT32});
    Output("seen").DataType({ge::DT_FLOAT});
    Attr("default").Int();
    Attr("scale").Float();
    Attr("flag").Bool();
    Attr("mode").AttrType(OPTIONAL).String("a");
    Attr("axes").AttrType(OPTIONAL).ListInt({7, 8});
    Attr("weights").AttrType(OPTIONAL).ListFloat({0.25F}).Version(2);
    AICore().SetTiling(optiling::TileEcho).AddConfig("ascend910b");
  }
};

OP_ADD(Echo);

}  // namespace ops

// total += the sum of every element of a list. Each block sums one member into the workspace.
#include "definition.h"

namespace ops {

static ge::graphStatus TileAccumulate(gert::TilingContext* context) {
  uint32_t members = 0;
  while (context->GetDynamicInputShape(0, members) != nullptr) ++members;
  size_t* sizes = context->GetWorkspaceSizes(2);
  sizes[0] = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize();
  sizes[1] = members * sizeof(float);
  return context->SetBlockDim(members);
}

class Accumulate : public OpDef {
 public:
  explicit Accumulate(const char* name) : OpDef(name) {
    Input("parts").ParamType(DYNAMIC).DataType({ge::DT_FLOAT}).AutoContiguous();
    Input("total").DataType({ge::DT_FLOAT});
    Output("total").DataType({ge::DT_FLOAT});
    AICore().SetTiling(TileAccumulate).AddConfig("ascend910b");
  }
};

OP_ADD(Accumulate);

}  // namespace ops

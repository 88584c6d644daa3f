#include "register/op_def_registry.h"

namespace ops {

class OnesLike : public OpDef {
 public:
  explicit OnesLike(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_INT32, ge::DT_INT8,
                                              ge::DT_UINT8, ge::DT_BF16,    ge::DT_BOOL};
    const std::vector<ge::Format> formats(dtypes.size(), ge::FORMAT_ND);
    Input("x")
        .ParamType(REQUIRED)
        .DataType(dtypes)
        .Format(formats)
        .UnknownShapeFormat(formats)
        .AutoContiguous();
    Output("y")
        .ParamType(REQUIRED)
        .DataType(dtypes)
        .Format(formats)
        .UnknownShapeFormat(formats)
        .AutoContiguous();
    AICore().AddConfig("ascend910b").AddConfig("ascend910_93").AddConfig("ascend910").AddConfig("ascend310p");
  }
};

OP_ADD(OnesLike);

}  // namespace ops

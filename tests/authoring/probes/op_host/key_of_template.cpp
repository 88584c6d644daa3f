// An operator whose attributes are template arguments of its kernel.
#include "../op_kernel/key_of_template_keys.h"
#include "definition.h"

namespace ops {

class KeyOfTemplate : public OpDef {
 public:
  explicit KeyOfTemplate(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
    Output("y").DataType({ge::DT_INT32, ge::DT_INT32});
    Attr("tiles").Int();
    Attr("is_split").Bool();
    AICore()
        .SetTiling([](gert::TilingContext* context) {
          ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(),
                                *context->GetAttrs()->GetInt(0), *context->GetAttrs()->GetBool(1));
          return context->SetBlockDim(1);
        })
        .AddConfig("ascend910b");
  }
};

OP_ADD(KeyOfTemplate);

}  // namespace ops

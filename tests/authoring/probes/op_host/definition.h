// What the probes' definitions share.
#pragma once

#include "log/log.h"
#include "register/op_def_registry.h"

template <class Data>
ge::graphStatus Save(gert::TilingContext* context, const Data& data, uint32_t blocks = 1) {
  data.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(data.GetDataSize());
  return context->SetBlockDim(blocks);
}

inline ge::graphStatus LikeFirstInput(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

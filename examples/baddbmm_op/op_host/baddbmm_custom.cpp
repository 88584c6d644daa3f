// The host side of BaddbmmCustom: out = beta * self + alpha * batch1 @ batch2, with self broadcast.
#include "../op_kernel/baddbmm_custom_tiling_data.h"
#include "foothill/templates/cube_tiling.h"
#include "log/log.h"
#include "register/op_def_registry.h"

namespace {

ge::graphStatus InferShape(gert::InferShapeContext* context) {
  const gert::Shape& a = *context->GetInputShape(1);
  const gert::Shape& b = *context->GetInputShape(2);
  *context->GetOutputShape(0) = {a[0], a[1], b[2]};
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
  return context->SetOutputDataType(0, context->GetInputDataType(0));
}

// False if `self` does not broadcast to `out`.
bool FindStrides(const gert::Shape& self, const gert::Shape& out, uint64_t (&strides)[3]) {
  if (self.GetDimNum() > 3) return false;
  uint64_t step = 1;
  for (size_t back = 1; back <= 3; ++back) {
    const int64_t extent = back <= self.GetDimNum() ? self[self.GetDimNum() - back] : 1;
    if (extent != 1 && extent != out[3 - back]) return false;
    strides[3 - back] = extent == 1 ? 0 : step;
    step *= extent;
  }
  return true;
}

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& a = context->GetInputShape(1)->GetStorageShape();
  const gert::Shape& b = context->GetInputShape(2)->GetStorageShape();
  const gert::Shape out = {a[0], a[1], b[2]};
  OP_CHECK_IF(a.GetDimNum() != 3 || b.GetDimNum() != 3 || a[0] != b[0] || a[2] != b[1] ||
                  context->GetOutputShape(0)->GetStorageShape() != out,
              OP_LOGE(context, "batch1, batch2 and out must be [B, M, K], [B, K, N] and [B, M, N]"),
              return ge::GRAPH_FAILED);
  OP_CHECK_IF(std::max({a[0], a[1], a[2], b[2]}) > INT32_MAX, OP_LOGE(context, "an extent is too large"),
              return ge::GRAPH_FAILED);
  uint64_t strides[3];
  OP_CHECK_IF(!FindStrides(context->GetInputShape(0)->GetStorageShape(), out, strides),
              OP_LOGE(context, "self must broadcast to out"), return ge::GRAPH_FAILED);

  const auto narrow = [](auto value) { return static_cast<uint32_t>(value); };
  const foothill::FusedMatmulShape shape = {narrow(a[0]), narrow(a[1]),       narrow(b[2]),      narrow(a[2]),
                                            strides[0],   narrow(strides[1]), narrow(strides[2])};
  // The two enumerations have the same numbers.
  const auto dtype = static_cast<matmul_tiling::DataType>(context->GetInputDesc(0)->GetDataType());
  const foothill::CubeLaunch launch =
      foothill::TileFusedMatmul(platform_ascendc::PlatformAscendC(context->GetPlatformInfo()), shape, dtype);
  if (launch.blocks == 0) return ge::GRAPH_FAILED;
  *context->GetTilingData<BaddbmmCustomTilingData>() = {
      shape, launch.tiling, *context->GetAttrs()->GetFloat(0), *context->GetAttrs()->GetFloat(1)};
  context->GetWorkspaceSizes(1)[0] = launch.workspace_bytes;
  return context->SetBlockDim(launch.blocks);
}

}  // namespace

namespace ops {

class BaddbmmCustom : public OpDef {
 public:
  explicit BaddbmmCustom(const char* name) : OpDef(name) {
    const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};
    for (const char* input : {"self", "batch1", "batch2"}) Input(input).DataType(dtypes).AutoContiguous();
    Output("out").DataType(dtypes).AutoContiguous();
    Attr("beta").AttrType(OPTIONAL).Float(1);
    Attr("alpha").AttrType(OPTIONAL).Float(1);
    SetInferShape(::InferShape).SetInferDataType(::InferDataType);
    AICore().SetTiling(::Tile).AddConfig("ascend910b").AddConfig("ascend910_93");
  }
};

OP_ADD(BaddbmmCustom);

}  // namespace ops

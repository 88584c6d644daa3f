#include "opbase/authoring/host_functions.h"

#include <algorithm>

#include "ascendc/grid.h"
#include "base/settings.h"
#include "opbase/authoring/operator_log.h"

namespace foothill {
namespace {

constexpr size_t kMinTilingCapacity = 8 * kKiB;
constexpr uint64_t kMaxKernelWorkspace = uint64_t{1} << 48;

fe::PlatFormInfos PlatformOf(const Chip& chip) {
  using platform_ascendc::SocVersion;
  const std::string_view config = chip.config;
  const bool is_a2 = chip.family == &kAtlasA2;
  const SocVersion soc = config == "ascend910_93"         ? SocVersion::ASCEND910_93
                         : is_a2                          ? SocVersion::ASCEND910B
                         : chip.family == &kAtlasTraining ? SocVersion::ASCEND910
                         : chip.family == &kAtlas200I     ? SocVersion::ASCEND310B
                                                          : SocVersion::ASCEND310P;
  return {
      soc,
      static_cast<uint32_t>(chip.cube_cores),
      static_cast<uint32_t>(chip.vector_cores()),
      {chip.family->operand_buffer_bytes, chip.family->operand_buffer_bytes, chip.family->result_buffer_bytes,
       chip.family->l1_bytes - chip.family->reserved_local_bytes, chip.l2_bytes,
       chip.family->unified_buffer_bytes - chip.family->reserved_local_bytes, chip.memory_bytes}};
}

// `role` is "shape inference" or the like.
void RunHostFunction(const Definition& definition, abi::OperatorCall& call, const char* role, aclError code,
                     FunctionRef<ge::graphStatus()> function) {
  LogCapture log;
  ge::graphStatus status = ge::GRAPH_FAILED;
  try {
    status = function();
  } catch (...) {
    log.Add(Format("it threw an exception: {}", CurrentError().what()));
  }
  if (const int misread = std::exchange(call.attributes.misread, -1); misread >= 0) {
    const ops::OpAttrDef& attribute = definition.attributes[misread];
    Fail(code,
         "the {} of {} reads attribute {} ({}) as another type than the declared {}; an Int is held as "
         "int64_t "
         "and a Float as float",
         role, definition.type, misread, attribute.name,
         abi::Attribute::NameOf(attribute.default_value.kind));
  }
  if (status != ge::GRAPH_SUCCESS) Fail(code, "the {} of {} failed{}", role, definition.type, log.Cause());
}

// Room for any of the package's tiling classes would do, but a call should not pay for another's.
size_t TilingCapacity(const AuthoredOperator& authored) {
  std::vector<abi::TilingStruct> structs;
  for (const AuthoredOperator* each : RegisteredBy(authored.library)) {
    if (each->describe_tiling != nullptr && each->type.starts_with(authored.type))
      each->describe_tiling(structs);
  }
  size_t capacity = kMinTilingCapacity;
  for (const abi::TilingStruct& each : structs) capacity = std::max(capacity, each.size);
  return capacity;
}

}  // namespace

const fe::PlatFormInfos& CurrentPlatform() {
  static const fe::PlatFormInfos platform = PlatformOf(*GetSettings().chip);
  return platform;
}

void Infer(const Definition& definition, abi::OperatorCall& call, const gert::Shape& unset) {
  const abi::HostFunctions& functions = definition.functions;
  for (auto& group : call.outputs) {
    for (gert::Tensor& output : group) output.MutableOriginShape() = unset;
  }
  if (functions.infer_shape != nullptr) {
    gert::InferShapeContext context(call);
    RunHostFunction(definition, call, "shape inference", ACLNN_ERR_INNER_INFERSHAPE_ERROR,
                    [&] { return functions.infer_shape(&context); });
  }
  if (functions.infer_dtype != nullptr) {
    gert::InferDataTypeContext context(call);
    RunHostFunction(definition, call, "dtype inference", ACLNN_ERR_INNER_INFERSHAPE_ERROR,
                    [&] { return functions.infer_dtype(&context); });
  }
  for (auto& group : call.outputs) {
    for (gert::Tensor& output : group) output.MutableStorageShape() = output.GetOriginShape();
  }
}

abi::Tiling Tile(const AuthoredOperator& authored, abi::OperatorCall& call, fe::PlatFormInfos platform) {
  const Definition& definition = authored.definition();
  const abi::HostFunctions& functions = definition.functions;
  if (functions.tile == nullptr) {
    Fail(ACLNN_ERR_INNER_TILING_ERROR, "{} has no tiling function; add AICore().SetTiling(...) in {}",
         definition.type, definition.file);
  }
  if (authored.tiling_capacity == 0) authored.tiling_capacity = TilingCapacity(authored);
  abi::Tiling tiling = {.data = gert::TilingData(authored.tiling_capacity), .workspaces = {}};
  RunHostFunction(definition, call, "tiling", ACLNN_ERR_INNER_TILING_ERROR, [&] {
    std::shared_ptr<void> compile_info;
    if (functions.prepare_tiling != nullptr) {
      compile_info = functions.make_compile_info();
      gert::TilingParseContext context(call, platform, compile_info.get());
      if (const ge::graphStatus status = functions.prepare_tiling(&context); status != ge::GRAPH_SUCCESS)
        return status;
    }
    gert::TilingContext context(call, platform, compile_info.get(), tiling);
    return functions.tile(&context);
  });
  CheckTiling(definition.type, tiling);
  return tiling;
}

void CheckTiling(const std::string& type, const abi::Tiling& tiling) {
  constexpr aclError kCode = ACLNN_ERR_INNER_TILING_ERROR;
  if (tiling.block_dim < 1 || tiling.block_dim > ascendc::kMaxBlocks) {
    Fail(kCode, "the tiling of {} gives {} blocks; it must call SetBlockDim with 1 to {}", type,
         tiling.block_dim, ascendc::kMaxBlocks);
  }
  if (tiling.data.GetDataSize() > tiling.data.GetCapacity()) {
    Fail(kCode, "the tiling of {} sets a data size of {} bytes, but the capacity is {}", type,
         tiling.data.GetDataSize(), tiling.data.GetCapacity());
  }
  if (tiling.WorkspaceSize() > kMaxKernelWorkspace) {
    Fail(kCode, "the tiling of {} asks for a workspace of {} bytes, and the limit is 2^48", type,
         tiling.WorkspaceSize());
  }
}

}  // namespace foothill

#include <algorithm>

#include "../op_kernel/ones_like_tiling_data.h"
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

constexpr uint64_t kMinBytesPerCore = 4096;
constexpr uint64_t kBlockBytes = 32;
constexpr size_t kOwnWorkspaceBytes = 0;

struct CompileInfo {
  uint64_t cores;
  uint64_t unified_buffer_bytes;
  uint64_t library_workspace_bytes;
};

ge::graphStatus Prepare(gert::TilingParseContext* context) {
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  auto* info = context->GetCompiledInfo<CompileInfo>();
  info->cores = platform.GetCoreNumAiv();
  platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, info->unified_buffer_bytes);
  info->library_workspace_bytes = platform.GetLibApiWorkSpaceSize();
  OP_CHECK_IF(info->cores == 0 || info->unified_buffer_bytes < 2 * kBlockBytes,
              OP_LOGE(context, "the chip has no vector core, or no room for a tile"),
              return ge::GRAPH_FAILED);
  return ge::GRAPH_SUCCESS;
}

void SplitIntoTiles(uint64_t length, uint64_t longest, uint64_t& count, uint64_t& tile, uint64_t& last) {
  count = (length + longest - 1) / longest;
  tile = std::min(length, longest);
  last = count > 0 ? length - (count - 1) * tile : 0;
}

ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
  OP_CHECK_IF(context->GetOutputShape(0)->GetStorageShape() != shape,
              OP_LOGE(context, "x and y must have the same shape"), return ge::GRAPH_FAILED);
  const CompileInfo& info = *context->GetCompileInfo<CompileInfo>();
  const uint64_t length = shape.GetShapeSize();
  const uint64_t element_bytes = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
  const uint64_t cores = std::clamp<uint64_t>(length * element_bytes / kMinBytesPerCore, 1, info.cores);
  const uint64_t longest_tile = info.unified_buffer_bytes / 2 / kBlockBytes * kBlockBytes / element_bytes;

  OnesLikeTilingData& data = *context->GetTilingData<OnesLikeTilingData>();
  data.formerNum = length % cores;
  data.tailNum = cores - data.formerNum;
  data.tailLength = length / cores;
  data.formerLength = data.tailLength + 1;
  SplitIntoTiles(data.formerLength, longest_tile, data.formerTileNum, data.formerTileLength,
                 data.formerLastTileLength);
  SplitIntoTiles(data.tailLength, longest_tile, data.tailTileNum, data.tailTileLength,
                 data.tailLastTileLength);
  context->GetWorkspaceSizes(1)[0] = info.library_workspace_bytes + kOwnWorkspaceBytes;
  return context->SetBlockDim(cores);
}

IMPL_OP_OPTILING(OnesLike).Tiling(Tile).TilingParse<CompileInfo>(Prepare);

}  // namespace

// What a tiling function reads and sets.
#pragma once

#include "../../tiling/platform/platform_ascendc.h"
#include "extended_kernel_context.h"
#include "tiling_data.h"

namespace foothill::abi {

struct Tiling {
  uint32_t block_dim = 0;
  uint64_t key = 0;
  gert::TilingData data;
  std::vector<size_t> workspaces;

  // Saturates.
  size_t WorkspaceSize() const {
    size_t total = 0;
    for (const size_t size : workspaces) total = size > SIZE_MAX - total ? SIZE_MAX : total + size;
    return total;
  }
};

}  // namespace foothill::abi

namespace gert {

// Given to the function of TilingParse, which runs before each tiling.
class TilingParseContext : public ExtendedKernelContext {
 public:
  TilingParseContext(::foothill::abi::OperatorCall& call, fe::PlatFormInfos& platform, void* compile_info)
      : ExtendedKernelContext(call), platform_(&platform), compile_info_(compile_info) {}

  fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }

  template <class T>
  T* GetCompiledInfo() const {
    return static_cast<T*>(compile_info_);
  }

 private:
  fe::PlatFormInfos* platform_;
  void* compile_info_;
};

class TilingContext : public ExtendedKernelContext {
 public:
  TilingContext(::foothill::abi::OperatorCall& call, fe::PlatFormInfos& platform, const void* compile_info,
                ::foothill::abi::Tiling& result)
      : ExtendedKernelContext(call), platform_(&platform), compile_info_(compile_info), result_(&result) {}

  const StorageShape* GetInputShape(size_t index) const { return ShapeOf(GetInputTensor(index)); }
  const StorageShape* GetRequiredInputShape(size_t ir_index) const {
    return ShapeOf(GetRequiredInputTensor(ir_index));
  }
  const StorageShape* GetOptionalInputShape(size_t ir_index) const {
    return ShapeOf(GetOptionalInputTensor(ir_index));
  }
  const StorageShape* GetDynamicInputShape(size_t ir_index, size_t member) const {
    return ShapeOf(GetDynamicInputTensor(ir_index, member));
  }
  const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(OutputTensor(index)); }

  fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }

  // Null unless the operator has a TilingParse.
  template <class T = void>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(compile_info_);
  }

  uint32_t GetBlockDim() const { return result_->block_dim; }
  ge::graphStatus SetBlockDim(uint32_t blocks) {
    result_->block_dim = blocks;
    return ge::GRAPH_SUCCESS;
  }

  uint64_t GetTilingKey() const { return result_->key; }
  ge::graphStatus SetTilingKey(uint64_t key) {
    result_->key = key;
    return ge::GRAPH_SUCCESS;
  }

  TilingData* GetRawTilingData() { return &result_->data; }

  // For a plain struct that host and kernel share. It starts as zeros.
  template <class T>
  T* GetTilingData() {
    return result_->data.As<T>();
  }

  // `count` sizes to be set, at most 16. The kernel gets one workspace as large as their sum.
  size_t* GetWorkspaceSizes(size_t count) {
    constexpr size_t kMaxCount = 16;
    if (count > kMaxCount) return nullptr;
    result_->workspaces.reserve(kMaxCount);
    result_->workspaces.resize(count);
    return result_->workspaces.data();
  }
  size_t GetWorkspaceNum() const { return result_->workspaces.size(); }

  // These concern graphs and a device's scheduler, and change nothing here.
  ge::graphStatus SetNeedAtomic(bool /*clears*/) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetScheduleMode(uint32_t /*mode*/) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetLocalMemorySize(uint32_t /*bytes*/) { return ge::GRAPH_SUCCESS; }

 private:
  static const StorageShape* ShapeOf(const Tensor* tensor) {
    return tensor != nullptr ? &tensor->GetShape() : nullptr;
  }

  fe::PlatFormInfos* platform_;
  const void* compile_info_;
  ::foothill::abi::Tiling* result_;
};

}  // namespace gert

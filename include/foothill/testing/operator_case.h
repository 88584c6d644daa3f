// Runs one part of an operator alone: its inference, its tiling or its kernel. The program must be linked
// with the operator's package. A failure throws a foothill::testing::Failure.
//
//   OperatorCase add("Add");
//   add.Input(ge::DT_FLOAT, {8, 100}).Input(ge::DT_FLOAT, {8, 100}).Output(ge::DT_FLOAT, {8,
//   100}).Attr(2.0F); Tiling tiling = add.VectorCores(4).Tile(); RunKernel("Add", {x, y}, {out}, tiling);
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "../../exe_graph/runtime/tiling_context.h"
#include "../../opdev/make_op_executor.h"
#include "device_tensor.h"

#pragma GCC visibility push(default)
namespace foothill::abi {

aclnnStatus InferCall(const Package& package, OperatorCall& call) noexcept;
aclnnStatus TileCall(const Package& package, OperatorCall& call, const fe::PlatFormInfos& platform,
                     Tiling& tiling) noexcept;
aclnnStatus RecordTiledKernel(aclOpExecutor* executor, const Package& package, const char* type,
                              const LaunchArguments& arguments, const Tiling& tiling) noexcept;

}  // namespace foothill::abi
#pragma GCC visibility pop

namespace foothill::testing {

// It has block_dim, key, data and WorkspaceSize().
struct Tiling : abi::Tiling {
  // By hand, from the operator's tiling class or plain struct.
  template <class Data>
  static Tiling Of(const Data& fields, uint32_t blocks, uint64_t tiling_key = 0, size_t workspace_size = 0) {
    Tiling tiling = {{blocks, tiling_key, gert::TilingData(sizeof(Data)), {workspace_size}}};
    tiling.data.Append(fields);
    return tiling;
  }

  template <class Data>
  Data As() const {
    if ((data.GetDataSize() + 7) / 8 != (sizeof(Data) + 7) / 8) {
      throw Failure(ACLNN_ERR_PARAM_INVALID, "the tiling data has " + std::to_string(data.GetDataSize()) +
                                                 " bytes, but the struct has " +
                                                 std::to_string(sizeof(Data)));
    }
    Data fields;
    std::memcpy(static_cast<void*>(&fields), data.GetData(), sizeof(Data));
    return fields;
  }
};

// Inputs, outputs and attributes are added in the order of the definition.
class OperatorCase {
 public:
  explicit OperatorCase(std::string type) { call_.type = std::move(type); }

  // `host_values` is for an input with ValueDepend, and is not copied.
  OperatorCase& Input(ge::DataType dtype, const gert::Shape& shape, const void* host_values = nullptr) {
    call_.inputs.push_back({gert::Tensor({shape, shape}, dtype, ge::FORMAT_ND, host_values)});
    return *this;
  }
  // With no shapes, an optional input that is left out.
  OperatorCase& InputList(ge::DataType dtype, const std::vector<gert::Shape>& shapes) {
    return AddList(call_.inputs, dtype, shapes);
  }
  OperatorCase& Output(ge::DataType dtype, const gert::Shape& shape = {}) {
    return OutputList(dtype, {shape});
  }
  OperatorCase& OutputList(ge::DataType dtype, const std::vector<gert::Shape>& shapes) {
    return AddList(call_.outputs, dtype, shapes);
  }
  OperatorCase& Attr(abi::Attribute value) {
    call_.attributes.values.push_back(std::move(value));
    return *this;
  }

  // These stand in for the figures of the chip.
  OperatorCase& VectorCores(uint32_t count) {
    platform_.vector_cores = count;
    return *this;
  }
  OperatorCase& UnifiedBuffer(uint64_t bytes) {
    platform_.memory_bytes[static_cast<int>(platform_ascendc::CoreMemType::UB)] = bytes;
    return *this;
  }

  // The outputs, with their inferred shapes and dtypes.
  std::vector<gert::Tensor> Infer() const {
    abi::OperatorCall call = call_;
    Check(abi::InferCall(FOOTHILL_THIS_PACKAGE, call));
    std::vector<gert::Tensor> outputs;
    for (const auto& group : call.outputs) outputs.insert(outputs.end(), group.begin(), group.end());
    return outputs;
  }

  Tiling Tile() const {
    abi::OperatorCall call = call_;
    Tiling tiling;
    Check(abi::TileCall(FOOTHILL_THIS_PACKAGE, call, platform_, tiling));
    return tiling;
  }

 private:
  OperatorCase& AddList(abi::TensorGroups& groups, ge::DataType dtype,
                        const std::vector<gert::Shape>& shapes) {
    auto& group = groups.emplace_back();
    for (const gert::Shape& shape : shapes)
      group.emplace_back(gert::StorageShape(shape, shape), dtype, ge::FORMAT_ND);
    return *this;
  }

  abi::OperatorCall call_;
  fe::PlatFormInfos platform_ = abi::CurrentPlatform();
};

// Launches the kernel that the package has for these dtypes, with this tiling in place of the operator's own,
// and waits for it.
inline void RunKernel(const char* type, std::vector<abi::TensorArgument> inputs,
                      std::vector<abi::TensorArgument> outputs, const Tiling& tiling) {
  UniqueExecutor unique(type);
  const abi::LaunchArguments arguments(abi::TensorArguments<false>{std::move(inputs)},
                                       abi::TensorArguments<true>{std::move(outputs)});
  Check(abi::RecordTiledKernel(unique.get(), FOOTHILL_THIS_PACKAGE, type, arguments, tiling));
  const uint64_t workspace_size = unique->GetWorkspaceSize();
  aclOpExecutor* executor = nullptr;
  unique.ReleaseTo(&executor);
  RunAndWait(CommonOpExecutorRun, workspace_size, executor);
}

}  // namespace foothill::testing

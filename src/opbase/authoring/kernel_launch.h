// The step that runs an operator's Ascend C kernel.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/types/view.h"
#include "exe_graph/runtime/tiling_context.h"
#include "foothill/authoring/package.h"
#include "opbase/result_shape.h"
#include "runtime/memory/address_space.h"

namespace foothill {

// Its operands are the members of each parameter in turn, and last the workspace.
class KernelLaunch {
 public:
  void AddParameter(bool is_list) { parameters_.push_back({is_list, {}}); }
  // Of the last parameter.
  void AddMember(std::span<const int64_t> shape, bool is_on_host) {
    parameters_.back().members.push_back({{shape.begin(), shape.end()}, is_on_host});
  }
  // Of the last parameter. With a null cell the shape is only checked.
  void AddComputedShape(const std::string& name, std::shared_ptr<ResultShape> cell) {
    computed_shapes_.push_back({name, parameters_.size() - 1, std::move(cell)});
  }
  void SetKernel(const abi::KernelBuild& build, const abi::Tiling& tiling);

  void operator()(std::span<const View> views, const AccessRules& rules) const;

 private:
  struct Member {
    std::vector<int64_t> shape;
    bool is_on_host;
  };

  struct Parameter {
    bool is_list;
    std::vector<Member> members;
  };

  struct ComputedShape {
    std::string name;
    size_t parameter;
    std::shared_ptr<ResultShape> cell;
  };

  // `words` are those that the kernel has written for it.
  void TakeShape(const ComputedShape& output, const uint64_t* words) const;

  // In the layout that kernel_operator_list_tensor_intf.h describes, without the addresses.
  static std::vector<uint64_t> TableOf(const Parameter& list);

  std::vector<Parameter> parameters_;
  std::vector<ComputedShape> computed_shapes_;
  void (*run_)(const void*) = nullptr;
  uint32_t block_count_ = 0;
  uint64_t key_ = 0;
  std::vector<std::byte> tiling_;
};

}  // namespace foothill

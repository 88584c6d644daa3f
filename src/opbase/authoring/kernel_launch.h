// The step that runs an operator's Ascend C kernel.
#pragma once

#include <span>
#include <vector>

#include "base/types/view.h"
#include "exe_graph/runtime/tiling_context.h"
#include "foothill/authoring/package.h"
#include "runtime/address_space.h"

namespace foothill {

// Its operands are the members of each parameter in turn, and last the workspace.
class KernelLaunch {
 public:
  void AddParameter(bool is_list) { parameters_.push_back({is_list, {}}); }
  // Of the last parameter.
  void AddMember(std::span<const int64_t> shape, bool is_on_host) {
    parameters_.back().members.push_back({{shape.begin(), shape.end()}, is_on_host});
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

  // In the layout that kernel_operator_list_tensor_intf.h describes, without the addresses.
  static std::vector<uint64_t> TableOf(const Parameter& list);

  std::vector<Parameter> parameters_;
  void (*run_)(const void*) = nullptr;
  uint32_t block_count_ = 0;
  uint64_t key_ = 0;
  std::vector<std::byte> tiling_;
};

}  // namespace foothill

// A call of an operator or an instruction, as the rules of a device see it: its arguments without their data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "acl/acl_base.h"
#include "base/types/view.h"

namespace foothill {

struct DescribedTensor {
  DType dtype;
  aclFormat format = ACL_FORMAT_ND;
  std::optional<Layout> layout{};
  // Of the storage shape, if the caller gave one.
  std::optional<int64_t> storage_size{};
  int64_t storage_rank = 0;
};

// What is not known of an argument is left empty.
struct DescribedArgument {
  std::string name;
  bool is_given = true;
  std::vector<DescribedTensor> tensors{};  // one, or the members of a list
  std::vector<double> numbers{};           // one, or the members of an array
  std::optional<DType> scalar_dtype{};
  std::optional<std::string> text{};  // a string, or the name of a dtype or a mode
};

struct DescribedCall {
  std::string name;  // "aclnnAdd", or "AscendC::Cast"
  std::vector<DescribedArgument> arguments;
};

// What observers want of an operator's first call.
struct CallVerdict {
  aclError refusal = ACL_SUCCESS;
  std::string cause{};
  bool asks_for_workspace = false;
};

}  // namespace foothill

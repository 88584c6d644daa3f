// The description of every operator in the process. Headers, error text and listings all come from it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/types/dtype.h"

namespace foothill {

// Each level includes those before it. Whatever the label, strides decide the addressing.
enum class Formats : uint8_t {
  kNd,             // ND, and its other labels NCL, NCHW and NCDHW
  kChannelsFirst,  // also NC; for operators that take axis 1 for the channels
  kBase,           // also NHWC, HWCN and NDHWC
  kBaseOrNz,       // also the label FRACTAL_NZ, on storage that is not tiled
};

struct OperatorTraits {
  const char* header;  // <header> in aclnnop/aclnn_<header>.h
  DTypeSet dtypes;     // of the tensors that hold its data, on a chip that has them all
  const char* summary;
  // There is also Inplace<Name>. It lacks the first output, and writes that result to the first parameter.
  bool in_place = false;
  Formats formats = Formats::kBase;
  const char* declarations = "";  // C text for its header: companions that are no operators
};

struct ParameterInfo {
  const char* c_type;
  const char* name;
  bool may_be_null;
  bool is_resized;  // an output whose shape depends on the data
};

struct OperatorInfo {
  const char* name;       // "aclnnAdd"
  const char* plan_name;  // "aclnnAddGetWorkspaceSize"
  OperatorTraits traits;
  std::span<const ParameterInfo> parameters;
};

// Libraries register their operators as they load. `info` must last as long as the process.
void RegisterOperator(const OperatorInfo& info) noexcept;
// Returns the description of the form, which lacks the parameter at `output`.
const OperatorInfo& RegisterInPlaceForm(const OperatorInfo& info, size_t output) noexcept;

// Sorted by name.
std::vector<const OperatorInfo*> RegisteredOperators();

}  // namespace foothill

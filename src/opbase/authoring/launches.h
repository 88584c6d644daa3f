// Recording an authored operator's kernels as steps of a plan.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "opbase/authoring/packages.h"
#include "opbase/recording.h"

namespace foothill {

struct LaunchRequest {
  // What a call has for one input or output: nothing, a tensor, or the members of a list.
  using Group = std::vector<const TensorDescriptor*>;

  abi::OperatorCall Describe(const std::string& type) const;

  std::vector<Group> tensors;  // the inputs, and then the outputs
  size_t input_count = 0;
  std::vector<abi::Attribute> attributes;
  // By the index of an output whose shape the kernel computes, where that shape goes.
  std::map<size_t, std::shared_ptr<ResultShape>> result_shapes{};
  // The indices of outputs that are absent because their shapes are still to be inferred.
  std::vector<int> unmade_outputs{};
};

void CheckTensorCounts(const Definition& definition, size_t inputs, size_t outputs);

// Refuses tensors that do not fit the definition.
const Column& Match(const Definition& definition, const LaunchRequest& request);

// `column` is what Match gave. The operator's own tiling runs, unless one is given.
void RecordKernel(Recording& recording, const AuthoredOperator& authored, const Column& column,
                  const LaunchRequest& request, const abi::Tiling* given_tiling = nullptr);

void RecordCpuKernel(Recording& recording, const std::string& type, abi::CpuKernelFunction kernel,
                     const LaunchRequest& request, const std::vector<std::string>& attribute_names);

// Throws unless the definition has a config for the chip in use.
void CheckChip(const Definition& definition);

}  // namespace foothill

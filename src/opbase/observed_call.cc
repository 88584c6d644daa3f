#include "opbase/observed_call.h"

#include <algorithm>
#include <functional>

#include "base/debug/described_call.h"
#include "base/util/integer.h"
#include "opbase/descriptors.h"

namespace foothill {
namespace {

class ArgumentDescriber {
 public:
  explicit ArgumentDescriber(DescribedArgument& described) : described_(described) {}

  template <class T>
  void operator()(T argument) {
    if constexpr (std::is_pointer_v<T>) described_.is_given = argument != nullptr;
    if (described_.is_given) Add(argument);
  }

 private:
  void Add(double number) { described_.numbers.push_back(number); }
  void Add(aclDataType dtype) { described_.text = ToText(static_cast<DType>(dtype)); }
  void Add(const char* text) { described_.text = text; }

  void Add(const aclTensor* handle) {
    const auto& tensor = static_cast<const TensorDescriptor&>(*handle);
    DescribedTensor& described =
        described_.tensors.emplace_back(DescribedTensor{tensor.dtype, tensor.format});
    if (tensor.result_shape) return;  // queued work may be writing its shape
    described.layout = tensor.layout;
    if (!tensor.has_storage_dims) return;
    double size = 1;  // since it may be anything
    for (const int64_t extent : tensor.storage_dims) size *= static_cast<double>(extent);
    described.storage_size = SaturatingTruncate<int64_t>(size);
    described.storage_rank = std::ssize(tensor.storage_dims);
  }

  void Add(const aclScalar* handle) {
    const Scalar& scalar = static_cast<const ScalarDescriptor&>(*handle);
    described_.scalar_dtype = scalar.dtype();
    Add(scalar.As<double>());
  }

  template <class Handle>
  void Add(const Handle* handle) {
    const auto& group = static_cast<const DescriptorOf<Handle>&>(*handle);
    if constexpr (requires { group.members; }) {
      for (const auto& member : group.members) Add(member.descriptor);
    } else {
      for (const auto value : group.values) Add(static_cast<double>(value));
    }
  }

  DescribedArgument& described_;
};

// It differs from call to call, as a device's does, so that a size which was kept from another call shows.
uint64_t WorkspaceFor(const Plan& plan) {
  constexpr uint64_t kUnit = 512;
  constexpr uint64_t kLargest = 64 * kKiB;
  uint64_t size = 0;
  for (const Operand& operand : plan.operands)
    size = std::max<uint64_t>(size, operand.layout.shape.ElementCount() * BitsOf(operand.dtype) / 8);
  return std::min(RoundUp(size, kUnit), kLargest);
}

}  // namespace

void ShowToObservers(const OperatorInfo& info, std::initializer_list<GivenArgument> arguments, Plan& plan) {
  DescribedCall call = {info.name, {}};
  for (const GivenArgument& argument : arguments) {
    call.arguments.push_back({info.parameters[call.arguments.size()].name});
    std::visit(ArgumentDescriber(call.arguments.back()), argument);
  }
  CallVerdict verdict;
  Publish(&CallObserver::OnPlanned, std::cref(call), &verdict);
  if (verdict.refusal != ACL_SUCCESS) throw Error(verdict.refusal, verdict.cause);
  if (verdict.asks_for_workspace) plan.asked_workspace = WorkspaceFor(plan);
}

}  // namespace foothill

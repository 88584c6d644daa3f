// A built-in operator's first call: it takes in the arguments, and checks what every operator checks.
#pragma once

#include <vector>

#include "base/chip.h"
#include "opbase/descriptors.h"
#include "opbase/executor.h"
#include "opbase/observed_call.h"
#include "opbase/plan/builder.h"
#include "opbase/registry.h"

namespace foothill {

struct ScalarArgument : Scalar {
  const char* name;
};

template <class T>
struct ListArgument : std::vector<T> {
  const char* name = nullptr;
};

// Refuses an argument, with the code that the vendor uses for a bad dtype, format, shape or value.
template <class... Values>
[[noreturn]] void Refuse(Pattern<sizeof...(Values)> pattern, const Values&... values) {
  Fail(ACLNN_ERR_PARAM_INVALID, pattern, values...);
}

// Refuses a rank, extent or size that no operator takes.
void CheckGeometry(const ArgumentName& name, const TensorDescriptor& tensor);

// Refuses a member of a list that is null or destroyed.
template <class Handle>
void CheckMember(const ListMember<Handle>& member, const ArgumentName& name) {
  if (member.descriptor == nullptr) Fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null", name);
  if (!IsAlive(member))
    Fail({Mistake::kDeadHandle, member.descriptor}, ACLNN_ERR_PARAM_INVALID, "{} has already been destroyed",
         name);
}

// The same.
const TensorDescriptor& AliveMember(const ListMember<aclTensor>& member, const ArgumentName& name);

class Planner : public PlanBuilder {
 public:
  explicit Planner(const OperatorInfo& info) : Planner(info, UnreleasedExecutor(Executors().Create())) {}

  const Chip& chip() const { return chip_; }
  DTypeSet dtypes() const { return info_.traits.dtypes; }

  // These check the descriptor, its dtype, and a tensor's format, rank and size.
  Tensor TakeTensor(const aclTensor* descriptor, ArgumentName name, bool is_input, bool is_output,
                    DTypeSet dtypes);
  // An output with room for the largest result, whose descriptor gets the shape of the real one. A descriptor
  // that has had such a result before still has its first size here.
  Tensor TakeResizedOutput(aclTensor* descriptor, const char* name, DTypeSet dtypes);
  ListArgument<Tensor> TakeList(const aclTensorList* list, const char* name, bool is_input, bool is_output);
  ScalarArgument TakeScalar(const aclScalar* descriptor, const char* name) const;
  ListArgument<ScalarArgument> TakeScalarList(const aclScalarList* list, const char* name) const;

  // Whether the caller gave this argument an address.
  bool HasStorage(const Tensor& tensor) const { return plan().arguments[tensor.argument].storage != nullptr; }

  // By the addresses of the first call. Only observers and costs may rely on it, since those can be changed.
  bool AreSameElements(const Tensor& a, const Tensor& b) const {
    const bool share_storage =
        a.argument == b.argument ||
        (HasStorage(a) && plan().arguments[a.argument].storage == plan().arguments[b.argument].storage);
    return share_storage && a.offset == b.offset && a.dtype == b.dtype && a.layout == b.layout;
  }

  // Throws unless `dtype` is among those of `allowed` that the chip has.
  void CheckDType(const ArgumentName& name, DType dtype, DTypeSet allowed) const;

  // Lets observers judge the call, which may throw. Returns the size of the workspace to ask for.
  uint64_t Consult(std::initializer_list<GivenArgument> arguments) {
    ShowToObservers(info_, arguments, plan());
    return plan().asked_workspace;
  }

  // Finishes the plan. The caller now owns the executor.
  aclOpExecutor* Release();

 private:
  Planner(const OperatorInfo& info, UnreleasedExecutor executor);

  const OperatorInfo& info_;
  const Chip& chip_;
  UnreleasedExecutor executor_;
};

}  // namespace foothill

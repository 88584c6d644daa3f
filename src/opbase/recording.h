// An authored operator's first call: the descriptors that its executor hands out, and the plan over them.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "opbase/planner.h"
#include "opbase/tensor_details.h"

namespace foothill {

class Recording {
 public:
  static Recording& Of(aclOpExecutor& executor);
  // Null if nothing has been recorded.
  static Recording* Find(const aclOpExecutor& executor) { return executor.recording_.get(); }

  Recording();
  ~Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  const char* name() const { return plan_.name; }
  void SetName(const char* name) { plan_.name = name; }

  // The descriptor is destroyed with the executor.
  template <class Handle>
  Handle* Own(Handle* descriptor) {
    const ListMember<Handle> owned = {descriptor, PoolOf<Handle>().SerialOf(descriptor)};
    destroyers_.emplace_back([owned] {
      if (IsAlive(owned)) PoolOf<Handle>().Destroy(owned.descriptor);
    });
    return descriptor;
  }

  // These are dense.
  TensorDescriptor& NewIntermediate(std::span<const int64_t> shape, DType dtype, aclFormat format);
  TensorDescriptor& NewHostTensor(std::span<const int64_t> shape, DType dtype, aclFormat format);
  // Of one axis. They are converted as by aclnnCast.
  TensorDescriptor& NewHostValues(std::span<const Scalar> values, DType dtype);
  // Null strides mean dense.
  TensorDescriptor& NewView(const TensorDescriptor& of, std::span<const int64_t> shape,
                            const int64_t* strides, int64_t offset);

  // Makes a caller's tensor the next that aclSetTensorAddr counts. One that is never declared counts from its
  // first use. Declaring an input as an output, by the same Interned name, marks it as changed in place.
  void Declare(const TensorDescriptor& tensor, ArgumentName name, bool is_input, bool is_output);
  // Keeps the place of a parameter that has no tensor, for irIndex.
  void DeclareAbsent(const char* name, bool is_input, bool is_output);
  // As Declare, for a twin of the tensor, whose address binds apart from that of any other argument.
  const TensorDescriptor& DeclareTwin(const TensorDescriptor& tensor, ArgumentName name, bool is_input,
                                      bool is_output);

  // A dense tensor of the same values: a view if `tensor` is dense, and else a copy.
  TensorDescriptor& Contiguous(const TensorDescriptor& tensor);
  // The shapes are equal. It converts as aclnnCast does.
  void AddCopy(const TensorDescriptor& to, const TensorDescriptor& from);

  // For a step that takes the tensor's address. `name` serves if the tensor has none yet.
  Operand RawOperand(const TensorDescriptor& tensor, ArgumentName name, bool is_output);

  // `body` is kept as long as any launch needs it. It gets the operands' views and the rules of the launch.
  using Body = std::function<void(std::span<const View>, const AccessRules&)>;
  void AddStep(std::span<const Operand> operands, Cost cost, Body body);

  // A step gives an output its shape, so the plan cannot be captured.
  void NoteResultShapes() { plan_.has_result_shapes = true; }

  // A step could not be recorded, so the plan must not run, even if the operator takes no notice.
  void Spoil(const Error& cause);

  uint64_t WorkspaceSize();
  // Throws if it was spoiled.
  Plan& Finish();

 private:
  TensorDescriptor& NewTensor(std::span<const int64_t> shape, const int64_t* strides, int64_t offset,
                              DType dtype, aclFormat format, void* data);
  int AddArgument(const TensorDescriptor& tensor, ArgumentName name, bool is_input, bool is_output);
  int FindArgument(const TensorDescriptor& tensor) const;
  // As a step sees it. Only a kernel, which is what `is_raw` says, may get one in a private format.
  Tensor TensorOf(const TensorDescriptor& tensor, ArgumentName name, bool is_raw, bool is_output);

  Plan plan_;
  PlanBuilder builder_{plan_};
  std::vector<std::shared_ptr<Storage>>& storages_;  // one for each argument; the plan keeps them
  std::deque<Body>& bodies_;
  std::vector<std::function<void()>> destroyers_;
  size_t steps_laid_out_ = 0;
  std::optional<Error> failure_;
};

}  // namespace foothill

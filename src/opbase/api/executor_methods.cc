// libnnopbase: opdev/op_executor.h and opdev/op_dfx.h.
#include <utility>

#include "base/system/float_mode.h"
#include "opbase/api/authoring.h"

using namespace foothill;

namespace {

// The next argument of a macro, from its text. An expression may have commas of its own.
std::string_view TakeName(std::string_view& names) {
  size_t end = 0;
  for (int depth = 0; end < names.size() && (names[end] != ',' || depth > 0); ++end) {
    depth += names[end] == '(' ? 1 : names[end] == ')' ? -1 : 0;
  }
  const std::string_view name = Trim(names.substr(0, end));
  names.remove_prefix(std::min(end + 1, names.size()));
  return name;
}

// The operator's own checks will speak of a descriptor that is null or destroyed.
void DeclareAll(Recording& recording, const foothill::abi::NamedArguments& arguments, bool are_outputs) {
  const auto declare = [&](const aclTensor* handle, ArgumentName name) {
    const TensorDescriptor* tensor = PoolOf<aclTensor>().Find(handle);
    if (tensor != nullptr) recording.Declare(*tensor, name, !are_outputs, are_outputs);
  };
  std::string_view names = arguments.names;
  for (const foothill::abi::TensorArgument& argument : arguments.values) {
    const char* name = Interned(TakeName(names));
    declare(argument.tensor, {name});
    const auto* list = PoolOf<aclTensorList>().Find(argument.list);
    for (int index = 0; list != nullptr && index < std::ssize(list->members); ++index) {
      declare(list->members[index].descriptor, {name, index});
    }
  }
}

}  // namespace

namespace foothill::abi {

FirstCall::FirstCall(const char* function, NamedArguments in, NamedArguments out) noexcept
    : name(function),
      inputs(std::move(in)),
      outputs(std::move(out)),
      outer(std::exchange(CurrentFirstCall(), this)) {
  ClearErrorText();
}

FirstCall::~FirstCall() { CurrentFirstCall() = outer; }

aclOpExecutor* CreateExecutor(const char* function) noexcept {
  return Logged(function, [&]() -> aclOpExecutor* {
    const FirstCall* call = CurrentFirstCall();
    const std::string_view name = call != nullptr ? call->name : function;
    if (call == nullptr) ClearErrorText();
    UnreleasedExecutor executor(Executors().Create());
    Recording& recording = Recording::Of(*executor);
    recording.SetName(Interned(name.substr(0, name.rfind("GetWorkspaceSize"))));
    if (call != nullptr) {
      DeclareAll(recording, call->inputs, false);
      DeclareAll(recording, call->outputs, true);
    }
    return executor.release();
  });
}

}  // namespace foothill::abi

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                aclrtStream stream) {
  const Executor* live = Executors().Find(executor);
  const Recording* recording = live != nullptr ? Recording::Find(*live) : nullptr;
  return RunExecutor(recording != nullptr ? recording->name() : __func__, executor, stream,
                     {workspace, workspaceSize});
}

aclTensor* aclOpExecutor::AllocTensor(const op::Shape& storage_shape, const op::Shape& shape,
                                      op::DataType dtype, op::Format storage_format, op::Format format) {
  return Logged(__func__, [&] {
    TensorDescriptor& tensor = Recording::Of(*this).NewIntermediate(
        ExtentsOf(shape), static_cast<DType>(dtype), static_cast<aclFormat>(storage_format));
    TensorDetails& details = tensor.Details();
    details.storage_shape = storage_shape;
    details.view_format = details.original_format = format;
    return &tensor;
  });
}

aclTensor* aclOpExecutor::AllocHostTensor(const op::Shape& shape, op::DataType dtype, op::Format format) {
  return Logged(__func__, [&] {
    return &Recording::Of(*this).NewHostTensor(ExtentsOf(shape), static_cast<DType>(dtype),
                                               static_cast<aclFormat>(format));
  });
}

aclTensor* aclOpExecutor::HostTensorOf(const void* values, foothill::abi::SourceType source, uint64_t count,
                                       op::DataType dtype) {
  return Logged("AllocHostTensor", [&] {
    const int64_t shape[] = {static_cast<int64_t>(std::min<uint64_t>(count, INT64_MAX))};
    TensorDescriptor& tensor =
        Recording::Of(*this).NewHostTensor(shape, static_cast<DType>(dtype), ACL_FORMAT_ND);
    if (values != nullptr) WriteHostValues(tensor, 0, values, source, count, tensor.dtype);
    return &tensor;
  });
}

const aclTensor* aclOpExecutor::ConvertToTensor(const aclScalar* scalar, op::DataType dtype) {
  return Logged(__func__, [&] {
    const Scalar& value = Alive(scalar, "scalar");
    const auto target = static_cast<DType>(dtype);
    if (!kAllTypes.Has(value.dtype()) || !kAllTypes.Has(target))
      Refuse("{} cannot be converted to {}", value.dtype(), target);
    constexpr int64_t kShape[] = {1};
    TensorDescriptor& tensor = Recording::Of(*this).NewHostTensor(kShape, target, ACL_FORMAT_ND);
    const IeeeMode ieee;
    std::memcpy(tensor.data, value.To(target).data(), SizeOf(target));
    return &tensor;
  });
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset) {
  return Logged(__func__, [&] {
    return &Recording::Of(*this).NewView(Alive(tensor, "tensor"), ExtentsOf(shape), nullptr, offset);
  });
}

aclTensor* aclOpExecutor::CreateView(const aclTensor* tensor, const op::Shape& shape,
                                     const op::Shape& storage_shape, const op::Strides& strides,
                                     int64_t offset) {
  return Logged(__func__, [&] {
    if (strides.size() != shape.GetDimNum())
      Refuse("there are {} strides for rank {}", strides.size(), shape.GetDimNum());
    TensorDescriptor& view =
        Recording::Of(*this).NewView(Alive(tensor, "tensor"), ExtentsOf(shape), strides.data(), offset);
    view.Details().storage_shape = storage_shape;
    return &view;
  });
}

aclIntArray* aclOpExecutor::AllocIntArray(const int64_t* values, uint64_t count) {
  return Logged(__func__, [&] { return Recording::Of(*this).Own(CreateArray<aclIntArray>(values, count)); });
}

aclFloatArray* aclOpExecutor::AllocFloatArray(const float* values, uint64_t count) {
  return Logged(__func__,
                [&] { return Recording::Of(*this).Own(CreateArray<aclFloatArray>(values, count)); });
}

aclBoolArray* aclOpExecutor::AllocBoolArray(const bool* values, uint64_t count) {
  return Logged(__func__, [&] { return Recording::Of(*this).Own(CreateArray<aclBoolArray>(values, count)); });
}

aclTensorList* aclOpExecutor::AllocTensorList(const aclTensor* const* tensors, uint64_t count) {
  return Logged(__func__,
                [&] { return Recording::Of(*this).Own(CreateList<aclTensorList>(tensors, count)); });
}

aclScalar* aclOpExecutor::AllocScalar(const void* value, op::DataType dtype) {
  return Logged(__func__, [&] {
    return Recording::Of(*this).Own<aclScalar>(PoolOf<aclScalar>().Create(
        NotNull(value, "value", ACLNN_ERR_PARAM_NULLPTR), static_cast<DType>(dtype)));
  });
}

uint64_t aclOpExecutor::GetWorkspaceSize() const {
  return Logged(__func__, [&] { return recording_ ? recording_->WorkspaceSize() : 0; });
}

#include "opbase/recording.h"

#include <algorithm>
#include <set>

#include "base/settings.h"
#include "opbase/plan/temporaries.h"

namespace foothill {
namespace {

// A dtype that moves the same bytes, for those that operators do not compute with.
DType MovableAs(const ArgumentName& name, DType dtype) {
  if (kAllTypes.Has(dtype)) return dtype;
  if (BitsOf(dtype) == 8) return DType::kUInt8;
  if (BitsOf(dtype) == 32) return DType::kUInt32;
  Refuse("{} has dtype {}, whose elements cannot be moved one by one", name, dtype);
}

}  // namespace

Recording& Recording::Of(aclOpExecutor& executor) {
  if (!executor.recording_) executor.recording_ = std::make_shared<Recording>();
  return *executor.recording_;
}

Recording::Recording()
    : storages_(builder_.Keep(std::vector<std::shared_ptr<Storage>>())),
      bodies_(builder_.Keep(std::deque<Body>())) {
  plan_.name = "an authored operator";
  plan_.is_authored = true;
}

Recording::~Recording() {
  for (const auto& destroy : destroyers_) destroy();
}

TensorDescriptor& Recording::NewTensor(std::span<const int64_t> shape, const int64_t* strides, int64_t offset,
                                       DType dtype, aclFormat format, void* data) {
  TensorDescriptor* tensor =
      CreateTensor(shape.data(), shape.size(), strides, offset, dtype, format, nullptr, 0, data);
  Own<aclTensor>(tensor);
  return *tensor;
}

TensorDescriptor& Recording::NewIntermediate(std::span<const int64_t> shape, DType dtype, aclFormat format) {
  TensorDescriptor& tensor = NewTensor(shape, nullptr, 0, dtype, format, nullptr);
  CheckGeometry({"the tensor"}, tensor);
  *tensor.Details().storage = {.kind = Storage::Kind::kWorkspace, .owner = this};
  return tensor;
}

TensorDescriptor& Recording::NewHostTensor(std::span<const int64_t> shape, DType dtype, aclFormat format) {
  TensorDescriptor& tensor = NewIntermediate(shape, dtype, format);
  if (BitsOf(dtype) == 0) Refuse("the dtype is {}, which has no size", dtype);
  const auto size =
      static_cast<uint64_t>(CeilDiv<int64_t>(tensor.layout.shape.ElementCount() * BitsOf(dtype), 8));
  if (size > GetSettings().host_memory_bytes) {
    Fail(ACL_ERROR_BAD_ALLOC, "a tensor of {} does not fit in the host's memory", SizeText(size));
  }
  Storage& storage = *tensor.Details().storage;
  storage = {.kind = Storage::Kind::kHost,
             .host_bytes = AllocateBuffer(std::max<size_t>(size, 1)),
             .host_size = size};
  tensor.data = std::memset(storage.host_bytes.get(), 0, size);
  return tensor;
}

TensorDescriptor& Recording::NewHostValues(std::span<const Scalar> values, DType dtype) {
  const int64_t shape[] = {std::ssize(values)};
  TensorDescriptor& tensor = NewHostTensor(shape, dtype, ACL_FORMAT_ND);
  for (auto* to = static_cast<std::byte*>(tensor.data); const Scalar& value : values) {
    if (!kAllTypes.Has(value.dtype()) || !kAllTypes.Has(dtype))
      Refuse("a scalar cannot be converted from {} to {}", value.dtype(), dtype);
    to = std::copy_n(value.To(dtype).data(), SizeOf(dtype), to);
  }
  return tensor;
}

TensorDescriptor& Recording::NewView(const TensorDescriptor& of, std::span<const int64_t> shape,
                                     const int64_t* strides, int64_t offset) {
  TensorDescriptor& view = NewTensor(shape, strides, offset, of.dtype, of.format, of.data);
  CheckGeometry({"the view"}, view);
  view.Details().storage = of.Details().storage;
  if (HasPrivateFormat(of)) view.Details().storage_shape = of.Details().storage_shape;
  return view;
}

int Recording::FindArgument(const TensorDescriptor& tensor) const {
  const auto found = std::ranges::find(storages_, tensor.Details().storage);
  return found != storages_.end() ? static_cast<int>(found - storages_.begin()) : -1;
}

int Recording::AddArgument(const TensorDescriptor& tensor, ArgumentName name, bool is_input, bool is_output) {
  const std::shared_ptr<Storage>& storage = tensor.Details().storage;
  if (storage->kind == Storage::Kind::kWorkspace && storage->owner != this) {
    Refuse("{} is an intermediate of another executor, and has no memory here", name);
  }
  const bool is_callers = storage->kind == Storage::Kind::kCallers;
  if (is_callers && MayBeObserved()) AddToSignature(plan_, name, tensor.dtype, tensor.dims);
  storages_.push_back(storage);
  if (storage->kind == Storage::Kind::kWorkspace) return builder_.Temporary(tensor.dtype, {}, name).argument;
  plan_.arguments.push_back({name, tensor.data, is_callers && is_input, is_callers && is_output});
  return static_cast<int>(plan_.arguments.size()) - 1;
}

void Recording::Declare(const TensorDescriptor& tensor, ArgumentName name, bool is_input, bool is_output) {
  const int known = FindArgument(tensor);
  if (known >= 0 && is_output && plan_.arguments[known].name.parameter == name.parameter) {
    plan_.arguments[known].is_output = true;
  } else {
    const int added = AddArgument(tensor, name, is_input, is_output);
    plan_.arguments[added].alias_of = known;
  }
}

void Recording::DeclareAbsent(const char* name, bool is_input, bool is_output) {
  storages_.push_back(std::make_shared<Storage>());
  plan_.arguments.push_back({{name, ArgumentName::kAbsent}, nullptr, is_input, is_output});
}

const TensorDescriptor& Recording::DeclareTwin(const TensorDescriptor& tensor, ArgumentName name,
                                               bool is_input, bool is_output) {
  CheckGeometry(name, tensor);
  TensorDescriptor& twin = NewView(tensor, tensor.dims, tensor.layout.strides.data(), tensor.offset);
  std::shared_ptr<Storage>& storage = twin.Details().storage;
  if (storage->kind == Storage::Kind::kCallers) storage = std::make_shared<Storage>();
  AddArgument(twin, name, is_input, is_output);
  return twin;
}

Tensor Recording::TensorOf(const TensorDescriptor& tensor, ArgumentName name, bool is_raw, bool is_output) {
  const int known = FindArgument(tensor);
  if (known >= 0) name = plan_.arguments[known].name;
  CheckGeometry(name, tensor);
  Tensor seen = {name, known, tensor.dtype, tensor.offset, tensor.layout};
  const int bits = BitsOf(tensor.dtype);
  if (HasPrivateFormat(tensor) || (bits % 8 != 0 && IsContiguous(tensor))) {
    const int64_t size =
        ge::GetSizeInBytes(Describe(tensor).GetShapeSize(), static_cast<op::DataType>(tensor.dtype));
    if (!is_raw && HasPrivateFormat(tensor)) {
      Refuse("{} has the private format {}, which only a kernel can read", name, NameOf(tensor.format));
    }
    if (size < 0 || size > int64_t{1} << 56) Refuse("the storage shape of {} has no valid size", name);
    if (tensor.offset * bits % 8 != 0) Refuse("the offset of {} is not a whole number of bytes", name);
    seen = {name, known, DType::kUInt8, tensor.offset * bits / 8, Layout::Dense(Shape::Of({size}))};
  }
  seen.dtype = MovableAs(name, seen.dtype);
  const Storage& storage = *tensor.Details().storage;
  if (storage.kind != Storage::Kind::kCallers && !seen.IsEmpty()) {
    const auto [begin, end] = seen.As(Access::kRaw).Reach();
    if (begin < 0 ||
        (storage.kind == Storage::Kind::kHost && static_cast<uint64_t>(end) > storage.host_size)) {
      Refuse("{} covers bytes {} to {}, outside its storage", name, begin, end);
    }
  }
  if (known < 0) seen.argument = AddArgument(tensor, name, !is_output, is_output);
  return seen;
}

Operand Recording::RawOperand(const TensorDescriptor& tensor, ArgumentName name, bool is_output) {
  return TensorOf(tensor, name, /*is_raw=*/true, is_output).As(Access::kRaw);
}

TensorDescriptor& Recording::Contiguous(const TensorDescriptor& tensor) {
  CheckGeometry({"the tensor"}, tensor);
  if (IsContiguous(tensor)) return NewView(tensor, tensor.dims, nullptr, tensor.offset);
  TensorDescriptor& copy = NewIntermediate(tensor.dims, tensor.dtype, tensor.format);
  AddCopy(copy, tensor);
  return copy;
}

void Recording::AddCopy(const TensorDescriptor& to, const TensorDescriptor& from) {
  const Tensor source = TensorOf(from, {"the source"}, /*is_raw=*/false, /*is_output=*/false);
  const Tensor target = TensorOf(to, {"the target"}, /*is_raw=*/false, /*is_output=*/true);
  if (target.shape() != source.shape()) Refuse("the shapes {} and {} differ", source.shape(), target.shape());
  builder_.AddCopy(target, source);
}

void Recording::AddStep(std::span<const Operand> operands, Cost cost, Body body) {
  const Body* kept = &bodies_.emplace_back(std::move(body));
  builder_.AddStep(operands, cost,
                   [kept](std::span<const View> views, const AccessRules& rules) { (*kept)(views, rules); });
}

void Recording::Spoil(const Error& cause) {
  if (!failure_) failure_ = cause;
}

uint64_t Recording::WorkspaceSize() {
  if (steps_laid_out_ != plan_.steps.size()) LayOutTemporaries(plan_);
  steps_laid_out_ = plan_.steps.size();
  return plan_.scratch_size;
}

Plan& Recording::Finish() {
  if (failure_) Fail(failure_->code(), "the first call had failed: {}", failure_->what());
  WorkspaceSize();
  return plan_;
}

}  // namespace foothill

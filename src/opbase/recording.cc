#include "opbase/recording.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "base/settings.h"
#include "compute/elementwise/elementwise.h"
#include "opbase/workspace_layout.h"

namespace foothill {
namespace {

// A dtype that moves the same bytes, for those that operators do not compute with.
DType MovableAs(const ArgumentName& name, DType dtype) {
  if (kAllTypes.Has(dtype)) return dtype;
  if (BitsOf(dtype) == 8) return DType::kUInt8;
  if (BitsOf(dtype) == 32) return DType::kUInt32;
  Refuse("{} has dtype {}, whose elements cannot be moved one by one", name, dtype);
}

// The bytes that an operand covers, counted from its storage. It must not be empty.
std::pair<int64_t, int64_t> ReachOf(const Operand& operand) {
  const ByteRange bytes = View{nullptr, operand.dtype, operand.layout}.Bytes();
  const int64_t start = operand.offset * SizeOf(operand.dtype);
  return {start + static_cast<int64_t>(bytes.begin), start + static_cast<int64_t>(bytes.end)};
}

}  // namespace

const char* Interned(std::string_view text) {
  struct Texts {
    ForkSafeMutex mutex;
    std::set<std::string, std::less<>> all;
  };
  auto& texts = Immortal<Texts>();
  const std::lock_guard lock(texts.mutex);
  const auto found = texts.all.find(text);
  return (found != texts.all.end() ? found : texts.all.emplace(text).first)->c_str();
}

struct Recording::Resources {
  std::vector<std::shared_ptr<Storage>> storages;  // one for each argument
  std::deque<Body> bodies;
};

Recording& Recording::Of(aclOpExecutor& executor) {
  if (!executor.recording_) executor.recording_ = std::make_shared<Recording>();
  return *executor.recording_;
}

Recording::Recording() : resources_(std::make_shared<Resources>()) {
  plan_.name = "an authored operator";
  plan_.resources = resources_;
  plan_.only_moves = true;  // a step is a copy, or else hands addresses to a kernel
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

TensorDescriptor& Recording::NewView(const TensorDescriptor& of, std::span<const int64_t> shape,
                                     const int64_t* strides, int64_t offset) {
  TensorDescriptor& view = NewTensor(shape, strides, offset, of.dtype, of.format, of.data);
  CheckGeometry({"the view"}, view);
  view.Details().storage = of.Details().storage;
  if (HasPrivateFormat(of)) view.Details().storage_shape = of.Details().storage_shape;
  return view;
}

int Recording::FindArgument(const TensorDescriptor& tensor) const {
  const auto found = std::ranges::find(resources_->storages, tensor.Details().storage);
  return found != resources_->storages.end() ? static_cast<int>(found - resources_->storages.begin()) : -1;
}

int Recording::AddArgument(const TensorDescriptor& tensor, ArgumentName name, bool is_input, bool is_output) {
  const std::shared_ptr<Storage>& storage = tensor.Details().storage;
  if (storage->kind == Storage::Kind::kWorkspace && storage->owner != this) {
    Refuse("{} is an intermediate of another executor, and has no memory here", name);
  }
  const bool is_callers = storage->kind == Storage::Kind::kCallers;
  if (is_callers && MayBeObserved()) AddToSignature(plan_, name, tensor.dtype, tensor.dims);
  resources_->storages.push_back(storage);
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
  resources_->storages.push_back(std::make_shared<Storage>());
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

Operand Recording::OperandOf(const TensorDescriptor& tensor, ArgumentName name, Access access,
                             bool is_output) {
  const int known = FindArgument(tensor);
  if (known >= 0) name = plan_.arguments[known].name;
  CheckGeometry(name, tensor);
  Operand operand = {known, access, tensor.dtype, tensor.offset, tensor.layout};
  const int bits = BitsOf(tensor.dtype);
  if (HasPrivateFormat(tensor) || (bits % 8 != 0 && IsContiguous(tensor))) {
    const int64_t size =
        ge::GetSizeInBytes(Describe(tensor).GetShapeSize(), static_cast<op::DataType>(tensor.dtype));
    if (access != Access::kRaw && HasPrivateFormat(tensor)) {
      Refuse("{} has the private format {}, which only a kernel can read", name, NameOf(tensor.format));
    }
    if (size < 0 || size > int64_t{1} << 56) Refuse("the storage shape of {} has no valid size", name);
    if (tensor.offset * bits % 8 != 0) Refuse("the offset of {} is not a whole number of bytes", name);
    operand = {known, access, DType::kUInt8, tensor.offset * bits / 8, Layout::Dense(Shape::Of({size}))};
  }
  operand.dtype = MovableAs(name, operand.dtype);
  const Storage& storage = *tensor.Details().storage;
  if (storage.kind != Storage::Kind::kCallers && !operand.layout.shape.IsEmpty()) {
    const auto [begin, end] = ReachOf(operand);
    if (begin < 0 ||
        (storage.kind == Storage::Kind::kHost && static_cast<uint64_t>(end) > storage.host_size)) {
      Refuse("{} covers bytes {} to {}, outside its storage", name, begin, end);
    }
  }
  if (known < 0) operand.argument = AddArgument(tensor, name, !is_output, is_output);
  return operand;
}

Operand Recording::RawOperand(const TensorDescriptor& tensor, ArgumentName name, bool is_output) {
  return OperandOf(tensor, name, Access::kRaw, is_output);
}

TensorDescriptor& Recording::Contiguous(const TensorDescriptor& tensor) {
  CheckGeometry({"the tensor"}, tensor);
  if (IsContiguous(tensor)) return NewView(tensor, tensor.dims, nullptr, tensor.offset);
  TensorDescriptor& copy = NewIntermediate(tensor.dims, tensor.dtype, tensor.format);
  AddCopy(copy, tensor);
  return copy;
}

void Recording::AddCopy(const TensorDescriptor& to, const TensorDescriptor& from) {
  const Operand source = OperandOf(from, {"the source"}, Access::kReadInStep, false);
  const Operand operands[] = {OperandOf(to, {"the target"}, Access::kWrite, true), source};
  const Shape& shape = source.layout.shape;
  if (operands[0].layout.shape != shape)
    Refuse("the shapes {} and {} differ", shape, operands[0].layout.shape);
  if (shape.IsEmpty()) return;
  const auto bytes =
      static_cast<double>(shape.ElementCount() * (SizeOf(operands[0].dtype) + SizeOf(source.dtype)));
  AddStep(operands, Cost::OfBytes(bytes), [](std::span<const View> views, const AccessRules& /*rules*/) {
    compute::Copy(views[0], views[1]);
  });
}

void Recording::AddStep(std::span<const Operand> operands, Cost cost, Body body) {
  const Body* kept = &resources_->bodies.emplace_back(std::move(body));
  for (const Operand& operand : operands) plan_.operands.push_back(operand);
  plan_.steps.push_back(
      {operands.size(),
       StepBody([kept](std::span<const View> views, const AccessRules& rules) { (*kept)(views, rules); })});
  plan_.cost += cost;
}

void Recording::Spoil(const Error& cause) {
  if (!failure_) failure_ = cause;
}

uint64_t Recording::WorkspaceSize() {
  if (steps_laid_out_ == plan_.steps.size()) return plan_.workspace_size;
  std::map<int, size_t> index_of_argument;
  std::vector<Intermediate> intermediates;
  const Operand* operand = plan_.operands.data();
  for (size_t step = 0; step < plan_.steps.size(); ++step) {
    for (const Operand* end = operand + plan_.steps[step].operand_count; operand != end; ++operand) {
      if (resources_->storages[operand->argument]->kind != Storage::Kind::kWorkspace ||
          operand->layout.shape.IsEmpty())
        continue;
      const auto [entry, is_new] = index_of_argument.try_emplace(operand->argument, intermediates.size());
      if (is_new) intermediates.push_back({0, step, step});
      Intermediate& intermediate = intermediates[entry->second];
      intermediate.size = std::max<uint64_t>(intermediate.size, ReachOf(*operand).second);
      intermediate.last_step = step;
    }
  }
  plan_.workspace_size = LayOutWorkspace(intermediates);
  for (const auto& [argument, index] : index_of_argument) {
    plan_.arguments[argument].workspace_offset = static_cast<int64_t>(intermediates[index].offset);
  }
  steps_laid_out_ = plan_.steps.size();
  return plan_.workspace_size;
}

Plan& Recording::Finish() {
  if (failure_) Fail(failure_->code(), "the first call had failed: {}", failure_->what());
  WorkspaceSize();
  return plan_;
}

}  // namespace foothill

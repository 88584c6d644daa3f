#include "opbase/authoring/launches.h"

#include <algorithm>
#include <cmath>

#include "base/settings.h"
#include "opbase/authoring/host_functions.h"
#include "opbase/authoring/kernel_launch.h"
#include "opbase/authoring/operator_log.h"
#include "runtime/observer.h"

namespace foothill {
namespace {

template <class Value>
bool Serves(const int32_t* built_for, const std::vector<Value>& wanted) {
  return std::equal(wanted.begin(), wanted.end(), built_for,
                    [](int32_t value, int32_t built) { return built == abi::kAnyValue || built == value; });
}

const abi::KernelBuild& ChooseBuild(const AuthoredOperator& authored, const Column& column, uint64_t key) {
  const Chip& chip = *GetSettings().chip;
  std::vector<uint64_t> keys;
  const abi::KernelBuild* for_any_key = nullptr;
  for (const abi::KernelBuild& build : authored.kernels) {
    if (build.core_version != abi::kAnyValue && build.core_version != chip.family->core_version) continue;
    if (!Serves(build.dtypes, column.dtypes) || !Serves(build.formats, column.formats)) continue;
    if (build.has_key && build.key == key) return build;
    if (build.has_key) keys.push_back(build.key);
    if (!build.has_key) for_any_key = &build;
  }
  if (for_any_key != nullptr) return *for_any_key;
  constexpr aclError kCode = ACLNN_ERR_INNER_FIND_KERNEL_ERROR;
  constexpr size_t kMostListed = 32;
  if (!keys.empty()) {
    Fail(kCode, "the tiling of {} chose key {}{}, but its kernel tests only for {}{}", authored.type, key,
         key == UINT64_MAX ? ", as GET_TPL_TILING_KEY does for a value that is not declared" : "",
         Join(std::span(keys).first(std::min(keys.size(), kMostListed))),
         keys.size() > kMostListed ? " and more" : "");
  }
  Fail(kCode,
       "the package has no kernel of {} for these dtypes on {}; run `foothill build` with FOOTHILL_SOC={}",
       authored.type, chip.name, chip.name);
}

void CheckContiguous(const TensorDescriptor& tensor, const std::string& name, const std::string& type) {
  CheckGeometry({name.c_str()}, tensor);
  if (IsContiguous(tensor)) return;
  Refuse(
      "{} is not contiguous (shape [{}], strides [{}]), and the kernel of {} would read it as if it were. "
      "Pass a dense "
      "tensor, or stage it: by AutoContiguous() in the definition, or by l0op::Contiguous in a hand-written "
      "op_api",
      name, Join(tensor.dims), Join(tensor.Details().strides), type);
}

void RecordInitValue(Recording& recording, const TensorDescriptor& output, const ops::OpParamDef& declared,
                     const std::vector<ops::ScalarVar>& values) {
  if (values.empty() || output.layout.shape.IsEmpty()) return;
  const size_t column =
      std::ranges::find(declared.dtypes, static_cast<ge::DataType>(output.dtype)) - declared.dtypes.begin();
  const long double value = values[column < values.size() ? column : 0].value;
  const Scalar exact = value != std::trunc(value) || std::abs(value) >= 0x1p63L
                           ? Scalar::Of(static_cast<double>(value))
                           : Scalar::Of(static_cast<int64_t>(value));
  const std::vector<int64_t> strides(output.dims.size());
  const TensorDescriptor& one = recording.NewHostValues({&exact, 1}, output.dtype);
  recording.AddCopy(output, recording.NewView(one, output.dims, strides.data(), 0));
}

struct CpuLaunch {
  void operator()(std::span<const View> views, const AccessRules& /*rules*/) const {
    aicpu::CpuKernelContext context;
    context.type = call.type;
    const View* view = views.data();
    const auto add = [&](const abi::TensorGroups& groups, auto& tensors) {
      for (const auto& group : groups) {
        if (group.empty()) tensors.emplace_back();
        for (const gert::Tensor& tensor : group)
          tensors.push_back(std::make_unique<aicpu::Tensor>(tensor, view++->data));
      }
    };
    add(call.inputs, context.inputs);
    add(call.outputs, context.outputs);
    for (size_t index = 0; index < names.size(); ++index) {
      const abi::Attribute& value = call.attributes.values[index];
      if (value.kind != abi::Attribute::Kind::kNone)
        context.attributes[names[index]] = std::make_unique<aicpu::AttrValue>(value);
    }
    Publish(&RuntimeObserver::OnCpuKernel);
    LogCapture log;
    uint32_t status = aicpu::KERNEL_STATUS_INNER_ERROR;
    try {
      status = kernel(context);
    } catch (...) {
      log.Add(Format("it threw an exception: {}", CurrentError().what()));
    }
    for (const auto& [name, value] : context.attributes) {
      if (value->WasMisread())
        Fail(ACL_ERROR_RT_AICPU_EXCEPTION,
             "the AI CPU kernel of {} reads the attribute {} as a type that it is not", call.type, name);
    }
    if (status != aicpu::KERNEL_STATUS_OK)
      Fail(ACL_ERROR_RT_AICPU_EXCEPTION, "the AI CPU kernel of {} returned {}{}", call.type, status,
           log.Cause());
  }

  abi::CpuKernelFunction kernel;
  abi::OperatorCall call;
  std::vector<std::string> names;
};

}  // namespace

abi::OperatorCall LaunchRequest::Describe(const std::string& type) const {
  abi::OperatorCall call;
  call.type = type;
  call.attributes.values = attributes;
  for (size_t index = 0; index < tensors.size(); ++index) {
    auto& group = (index < input_count ? call.inputs : call.outputs).emplace_back();
    for (const TensorDescriptor* tensor : tensors[index]) group.push_back(foothill::Describe(*tensor));
  }
  return call;
}

void CheckChip(const Definition& definition) {
  const Chip& chip = *GetSettings().chip;
  if (std::ranges::count(definition.configs, chip.config) > 0) return;
  Fail(ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
       "{} is defined for [{}], but the chip is {}; set FOOTHILL_SOC, or add "
       "AICore().AddConfig(\"{}\") in {}",
       definition.type, Join(definition.configs), chip.name, chip.config, definition.file);
}

void CheckTensorCounts(const Definition& definition, size_t inputs, size_t outputs) {
  const size_t output_count = definition.tensors.size() - definition.input_count;
  if (inputs == definition.input_count && outputs == output_count) return;
  Refuse("{} has {} inputs and {} outputs, but was given {} and {}", definition.type, definition.input_count,
         output_count, inputs, outputs);
}

const Column& Match(const Definition& definition, const LaunchRequest& request) {
  CheckTensorCounts(definition, request.input_count, request.tensors.size() - request.input_count);
  std::vector<std::optional<Definition::Given>> given(request.tensors.size());
  for (size_t index = 0; index < given.size(); ++index) {
    const ops::OpParamDef& declared = definition.tensors[index];
    const LaunchRequest::Group& group = request.tensors[index];
    if (group.size() > 1 && declared.option != ops::DYNAMIC)
      Refuse("{} is a list, but is not declared DYNAMIC", declared.name);
    if (group.empty() && declared.option == ops::REQUIRED && !declared.is_on_host &&
        !definition.traits[index].scalar_kind &&
        std::ranges::count(request.unmade_outputs, static_cast<int>(index)) == 0)
      Fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null", declared.name);
    for (const TensorDescriptor* member : group) {
      if (member->dtype != group[0]->dtype || member->format != group[0]->format) {
        Refuse("the members of {} must have one dtype and format, but there are {} {} and {} {}",
               declared.name, group[0]->dtype, NameOf(group[0]->format), member->dtype,
               NameOf(member->format));
      }
      given[index] = {static_cast<ge::DataType>(member->dtype), static_cast<ge::Format>(member->format)};
    }
  }

  return definition.ColumnFor(given);
}

void RecordKernel(Recording& recording, const AuthoredOperator& authored, const Column& column,
                  const LaunchRequest& request, const abi::Tiling* given_tiling) {
  const Definition& definition = authored.definition();
  CheckChip(definition);
  KernelLaunch launch;
  std::vector<Operand> operands;
  for (size_t index = 0; index < request.tensors.size(); ++index) {
    const ops::OpParamDef& declared = definition.tensors[index];
    launch.AddParameter(declared.option == ops::DYNAMIC);
    for (const TensorDescriptor* tensor : request.tensors[index]) {
      if (!declared.ignores_strides) CheckContiguous(*tensor, declared.name, definition.type);
      const bool is_output = index >= definition.input_count;
      const bool is_on_host = tensor->Details().storage->kind == Storage::Kind::kHost;
      if (is_on_host && is_output) Refuse("{} is a host tensor, which a kernel cannot write", declared.name);
      operands.push_back(recording.RawOperand(*tensor, {declared.name.c_str()}, is_output));
      launch.AddMember(tensor->dims, is_on_host);
      RecordInitValue(recording, *tensor, declared, definition.traits[index].init_values);
    }
    if (definition.traits[index].has_computed_shape) {
      const auto cell = request.result_shapes.find(index);
      launch.AddComputedShape(declared.name, cell != request.result_shapes.end() ? cell->second : nullptr);
      recording.NoteResultShapes();
    }
  }
  const auto tile = [&] {
    abi::OperatorCall call = request.Describe(definition.type);
    call.attributes.values = definition.CompletedAttributes(request.attributes);
    return Tile(authored, call, CurrentPlatform());
  };
  const abi::Tiling tiling = given_tiling != nullptr ? *given_tiling : tile();
  CheckTiling(definition.type, tiling);
  launch.SetKernel(ChooseBuild(authored, column, tiling.key), tiling);
  const int64_t workspace_size[] = {static_cast<int64_t>(tiling.WorkspaceSize())};
  operands.push_back(
      recording.RawOperand(recording.NewIntermediate(workspace_size, DType::kUInt8, ACL_FORMAT_ND),
                           {"the kernel's workspace"}, true));
  recording.AddStep(operands, Cost::Unknown(), std::move(launch));
}

void RecordCpuKernel(Recording& recording, const std::string& type, abi::CpuKernelFunction kernel,
                     const LaunchRequest& request, const std::vector<std::string>& attribute_names) {
  if (attribute_names.size() != request.attributes.size()) {
    Fail(ACLNN_ERR_INNER_WRONG_ATTR_INFO_SIZE, "OP_ATTR_NAMES has {} names, but OP_ATTR has {} values",
         attribute_names.size(), request.attributes.size());
  }
  std::vector<Operand> operands;
  for (size_t index = 0; index < request.tensors.size(); ++index) {
    const bool is_output = index >= request.input_count;
    const std::string name =
        is_output ? Format("output {}", index - request.input_count) : Format("input {}", index);
    for (const TensorDescriptor* tensor : request.tensors[index]) {
      CheckContiguous(*tensor, name, type);
      operands.push_back(recording.RawOperand(*tensor, {Interned(name)}, is_output));
    }
  }
  recording.AddStep(operands, Cost::Unknown(), CpuLaunch{kernel, request.Describe(type), attribute_names});
}

}  // namespace foothill

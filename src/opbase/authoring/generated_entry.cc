#include "opbase/authoring/generated_entry.h"

#include <algorithm>

#include "opbase/authoring/host_functions.h"
#include "opbase/authoring/launches.h"

namespace foothill {
namespace {

using abi::Attribute;
using Kind = EntryParameter::Kind;

constexpr const char* kInferenceAdvice =
    "If the inference is at fault, and was written for graphs only, build with --skip-inference";

template <class T>
T ArgumentAt(const void* address) {
  return *static_cast<const T*>(address);
}

bool IsNull(const EntryParameter& parameter, const void* argument) {
  const bool is_number =
      parameter.kind == Kind::kInt || parameter.kind == Kind::kFloat || parameter.kind == Kind::kBool;
  return !is_number && LoadUnaligned<uintptr_t>(argument) == 0;
}

template <class Array>
Attribute ListAt(const void* argument, const char* name) {
  const auto& values = Alive(ArgumentAt<const Array*>(argument), name).values;
  return {values.data(), values.size()};
}

Attribute ValueOf(const EntryParameter& parameter, const void* argument) {
  switch (parameter.kind) {
    case Kind::kInt:
      return ArgumentAt<int64_t>(argument);
    case Kind::kFloat:
      return ArgumentAt<double>(argument);
    case Kind::kBool:
      return ArgumentAt<bool>(argument);
    case Kind::kString:
      return ArgumentAt<const char*>(argument);
    case Kind::kIntArray:
      return ListAt<aclIntArray>(argument, parameter.name);
    case Kind::kFloatArray:
      return ListAt<aclFloatArray>(argument, parameter.name);
    default:
      return ListAt<aclBoolArray>(argument, parameter.name);
  }
}

class EntryRecorder {
 public:
  EntryRecorder(Recording& recording, const AuthoredOperator& authored)
      : recording_(recording), authored_(authored), definition_(authored.definition()) {
    request_.tensors.resize(definition_.tensors.size());
    request_.input_count = definition_.input_count;
    request_.attributes.resize(definition_.attributes.size());
  }

  void Record(const abi::Entry& entry, const void* const* arguments) {
    std::vector<std::pair<const EntryParameter*, const void*>> given;
    for (const EntryParameter& parameter : definition_.parameters) {
      if (parameter.version > entry.version) continue;
      const void* argument = *arguments++;
      if (IsNull(parameter, argument) && !parameter.may_be_null)
        Fail(ACLNN_ERR_PARAM_NULLPTR, "{} is null", parameter.name);
      given.emplace_back(&parameter, argument);
    }
    CheckChip(definition_);
    for (const auto& [parameter, argument] : given) {
      if (!IsNull(*parameter, argument)) Take(*parameter, argument);
      if (parameter->attribute < 0 &&
          request_.tensors[std::max(parameter->input, parameter->output)].empty()) {
        recording_.DeclareAbsent(parameter->name, parameter->input >= 0, parameter->output >= 0);
      }
    }
    const Column& column = Match(definition_, request_);
    for (const auto& [input, values] : host_values_)
      request_.tensors[input] = {&HostTensorOf(values, column.dtypes[input])};
    if (entry.runs_inference) CheckAgainstInference();
    if (AreOutputsEmpty()) return;
    for (const EntryParameter& parameter : definition_.parameters) Stage(parameter);
    RecordKernel(recording_, authored_, column, request_);
    for (const auto& [output, staged] : staged_outputs_) recording_.AddCopy(*output, *staged);
  }

 private:
  void Take(const EntryParameter& parameter, const void* argument) {
    if (parameter.attribute >= 0) {
      request_.attributes[parameter.attribute] = ValueOf(parameter, argument);
    } else if (parameter.kind == Kind::kTensor) {
      TakeTensor(parameter, Alive(ArgumentAt<const aclTensor*>(argument), parameter.name), {parameter.name});
    } else if (parameter.kind == Kind::kTensorList) {
      for (int index = 0;
           const auto& member : Alive(ArgumentAt<const aclTensorList*>(argument), parameter.name).members) {
        const ArgumentName name = {parameter.name, index++};
        TakeTensor(parameter, AliveMember(member, name), name);
      }
    } else {
      host_values_.emplace_back(parameter.input, ValueOf(parameter, argument));
    }
  }

  void TakeTensor(const EntryParameter& parameter, const TensorDescriptor& tensor, ArgumentName name) {
    const TensorDescriptor& twin =
        recording_.DeclareTwin(tensor, name, parameter.input >= 0, parameter.output >= 0);
    for (const int index : {parameter.input, parameter.output}) {
      if (index >= 0) request_.tensors[index].push_back(&twin);
    }
  }

  const TensorDescriptor& HostTensorOf(const Attribute& values, ge::DataType dtype) {
    const int64_t shape[] = {static_cast<int64_t>(values.list.GetSize())};
    const TensorDescriptor& tensor =
        recording_.NewHostTensor(shape, static_cast<DType>(dtype), ACL_FORMAT_ND);
    const abi::SourceType source = values.kind == Attribute::Kind::kListInt     ? abi::kSourceTypeOf<int64_t>
                                   : values.kind == Attribute::Kind::kListFloat ? abi::kSourceTypeOf<float>
                                                                                : abi::kSourceTypeOf<bool>;
    WriteHostValues(tensor, 0, values.list.GetData(), source, shape[0], tensor.dtype);
    return tensor;
  }

  // A device's generated entry infers nothing, so operators in use have rough inference, and callers pass
  // outputs of other shapes. What is refused is an output that the result cannot fit in.
  void CheckAgainstInference() const {
    // An operator that works in place may still have the inference of a template, which sets output 0.
    if (definition_.input_count == definition_.tensors.size()) return;
    abi::OperatorCall call = request_.Describe(definition_.type);
    call.attributes.values = definition_.CompletedAttributes(request_.attributes);
    try {
      Infer(definition_, call);
    } catch (const Error& error) {
      Fail(error.blame(), error.code(), "{}. {}", error.what(), kInferenceAdvice);
    }
    for (size_t output = 0; output < call.outputs.size(); ++output) {
      const size_t index = definition_.input_count + output;
      for (size_t member = 0; member < call.outputs[output].size(); ++member) {
        const gert::Shape& inferred = call.outputs[output][member].GetOriginShape();
        const Shape& given = request_.tensors[index][member]->layout.shape;
        const bool is_known = !inferred.IsScalar() && std::ranges::min(ExtentsOf(inferred)) >= 0;
        if (is_known && inferred.GetShapeSize() > given.ElementCount()) {
          Refuse("the output {} has shape {}, too small for the shape [{}] that {} infers. {}",
                 definition_.tensors[index].name, given, Join(ExtentsOf(inferred)), definition_.type,
                 kInferenceAdvice);
        }
      }
    }
  }

  bool AreOutputsEmpty() const {
    bool has_output = false;
    for (const LaunchRequest::Group& group : std::span(request_.tensors).subspan(request_.input_count)) {
      for (const TensorDescriptor* output : group) {
        if (!output->layout.shape.IsEmpty()) return false;
        has_output = true;
      }
    }
    return has_output;
  }

  // An output is copied in too, since a kernel may add to it or leave parts alone.
  void Stage(const EntryParameter& parameter) {
    const auto is_automatic = [&](int index) {
      return index >= 0 && definition_.tensors[index].is_made_contiguous;
    };
    if (!is_automatic(parameter.input) && !is_automatic(parameter.output)) return;
    LaunchRequest::Group& group = request_.tensors[std::max(parameter.input, parameter.output)];
    for (const TensorDescriptor*& tensor : group) {
      if (IsContiguous(*tensor)) continue;
      if (parameter.output >= 0 && tensor->layout != tensor->layout.WithoutRepeats()) {
        Refuse("{} has stride 0 on an axis of extent above 1, so its elements cannot all be written",
               parameter.name);
      }
      const TensorDescriptor* staged = &recording_.Contiguous(*tensor);
      if (parameter.output >= 0) staged_outputs_.emplace_back(tensor, staged);
      tensor = staged;
    }
    if (parameter.input >= 0) request_.tensors[parameter.input] = group;
  }

  Recording& recording_;
  const AuthoredOperator& authored_;
  const Definition& definition_;
  LaunchRequest request_;
  std::vector<std::pair<int, Attribute>> host_values_;  // of inputs with ValueDepend
  std::vector<std::pair<const TensorDescriptor*, const TensorDescriptor*>> staged_outputs_;
};

}  // namespace

void RecordEntry(Recording& recording, const AuthoredOperator& authored, const abi::Entry& entry,
                 const void* const* arguments) {
  EntryRecorder(recording, authored).Record(entry, arguments);
}

}  // namespace foothill

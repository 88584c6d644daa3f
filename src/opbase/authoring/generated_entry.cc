#include "opbase/authoring/generated_entry.h"

#include <algorithm>

#include "opbase/authoring/host_functions.h"
#include "opbase/authoring/launches.h"
#include "opbase/result_shape.h"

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
    const Column& column = TakeArguments(entry.version, arguments, {});
    if (entry.runs_inference) CheckAgainstInference();
    if (AreOutputsEmpty() && !definition_.HasComputedShapes()) return;
    for (const EntryParameter& parameter : definition_.parameters) Stage(parameter);
    RecordKernel(recording_, authored_, column, request_);
    for (const auto& [output, staged] : staged_outputs_) recording_.AddCopy(*output, *staged);
  }

  std::vector<gert::Tensor> InferOutputs(uint32_t version, const void* const* arguments,
                                         const std::vector<int>& wanted) {
    const Column& column = TakeArguments(version, arguments, wanted);
    abi::OperatorCall call = request_.Describe(definition_.type);
    call.attributes.values = definition_.CompletedAttributes(request_.attributes);
    for (const int output : request_.unmade_outputs) {
      const ops::OpParamDef& declared = definition_.tensors[output];
      if (definition_.functions.infer_shape == nullptr)
        Refuse("{} has no shape inference, so the output {} must be passed", definition_.type, declared.name);
      if (declared.option == ops::DYNAMIC)
        Refuse("the output {} is a list, so it must be passed", declared.name);
      call.outputs[output - definition_.input_count] = {
          gert::Tensor({}, column.dtypes[output], ge::FORMAT_ND)};
    }
    Infer(definition_, call);
    std::vector<gert::Tensor> outputs;
    for (const int output : request_.unmade_outputs) {
      const size_t index = output - definition_.input_count;
      outputs.push_back(call.outputs[index][0]);
      // A shape that is left alone looks like a scalar's.
      if (outputs.back().GetOriginShape().IsScalar()) {
        abi::OperatorCall again = call;
        Infer(definition_, again, {-1});
        outputs.back() = again.outputs[index][0];
      }
      CheckCanBeMade(outputs.back(), definition_.tensors[output].name);
    }
    return outputs;
  }

 private:
  void CheckCanBeMade(const gert::Tensor& output, const std::string& name) const {
    double count = 1;
    for (const int64_t extent : ExtentsOf(output.GetOriginShape())) {
      if (extent < 0)
        Refuse("{} infers no shape for the output {}, so it must be passed", definition_.type, name);
      count *= static_cast<double>(extent);
    }
    if (count > 0x1p48) Refuse("{} infers more than 2^48 elements for the output {}", definition_.type, name);
    if (ge::GetSizeInBytes(8, output.GetDataType()) < 8)
      Refuse("{} infers no dtype of whole bytes for the output {}, so it must be passed", definition_.type,
             name);
  }

  // `unmade_outputs` are positions among the arguments.
  const Column& TakeArguments(uint32_t version, const void* const* arguments,
                              const std::vector<int>& unmade_outputs) {
    std::vector<std::pair<const EntryParameter*, const void*>> given;
    for (const EntryParameter& parameter : definition_.parameters) {
      if (parameter.version > version) continue;
      const void* argument = *arguments++;
      if (IsNull(parameter, argument) && !parameter.may_be_null &&
          std::ranges::count(unmade_outputs, std::ssize(given)) == 0)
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
    for (const auto& [input, values] : scalars_) {
      if (const std::optional<DType> dtype = DTypeOfScalars(input, values))
        request_.tensors[input].assign(1, &recording_.NewHostValues(values, *dtype));
    }
    for (const int position : unmade_outputs)
      request_.unmade_outputs.push_back(given[position].first->output);
    const Column& column = Match(definition_, request_);
    for (const auto& [input, values] : scalars_) {
      if (request_.tensors[input].empty())
        request_.tensors[input].push_back(
            &recording_.NewHostValues(values, static_cast<DType>(column.dtypes[input])));
    }
    for (const auto& [input, values] : host_values_)
      request_.tensors[input].assign(1, &HostTensorOf(values, column.dtypes[input]));
    return column;
  }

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
    } else if (parameter.kind == Kind::kScalar) {
      scalars_[parameter.input] = {Alive(ArgumentAt<const aclScalar*>(argument), parameter.name)};
    } else if (parameter.kind == Kind::kScalarList) {
      std::vector<Scalar>& values = scalars_[parameter.input];
      for (const auto& member : Alive(ArgumentAt<const aclScalarList*>(argument), parameter.name).members) {
        CheckMember(member, {parameter.name, static_cast<int>(values.size())});
        values.push_back(Alive(member.descriptor, parameter.name));
      }
    } else {
      host_values_.emplace_back(parameter.input, ValueOf(parameter, argument));
    }
  }

  // Nothing, if the other parameters are to choose: a caller's number often has a type that no column has.
  std::optional<DType> DTypeOfScalars(int input, const std::vector<Scalar>& values) const {
    const ParameterTraits& traits = definition_.traits[input];
    if (traits.scalar_dtype != ge::DT_UNDEFINED) return static_cast<DType>(traits.scalar_dtype);
    for (size_t index = 0; index < definition_.input_count; ++index) {
      if (definition_.tensors[index].name == traits.scalar_dtype_of && !request_.tensors[index].empty())
        return request_.tensors[index][0]->dtype;
    }
    if (values.empty()) return std::nullopt;
    const bool is_taken = std::ranges::any_of(definition_.columns, [&](const Column& column) {
      for (size_t index = 0; index < column.dtypes.size(); ++index) {
        const LaunchRequest::Group& group = request_.tensors[index];
        if (!group.empty() && group[0]->dtype != static_cast<DType>(column.dtypes[index])) return false;
      }
      return static_cast<DType>(column.dtypes[input]) == values[0].dtype();
    });
    return is_taken ? std::optional(values[0].dtype()) : std::nullopt;
  }

  // The tensor as its caller made it, whatever shape an earlier call has given it.
  const TensorDescriptor& RoomOf(const EntryParameter& parameter, const TensorDescriptor& tensor,
                                 ArgumentName name) {
    if (!tensor.result_shape) {
      CheckGeometry(name, tensor);
      if (!IsContiguous(tensor)) Refuse("{} gets its shape from the kernel, so it must be contiguous", name);
      auto& changed = const_cast<TensorDescriptor&>(tensor);
      changed.result_shape = std::make_shared<ResultShape>(changed);
    }
    request_.result_shapes[parameter.output] = tensor.result_shape;
    const auto shape_stays = ResultShape::Lock();
    const Layout& room = tensor.result_shape->room();
    return recording_.NewView(tensor, room.shape.extents(), room.strides.data(), tensor.offset);
  }

  void TakeTensor(const EntryParameter& parameter, const TensorDescriptor& tensor, ArgumentName name) {
    const bool is_reshaped = parameter.output >= 0 && definition_.traits[parameter.output].has_computed_shape;
    const TensorDescriptor& twin =
        recording_.DeclareTwin(is_reshaped ? RoomOf(parameter, tensor, name) : tensor, name,
                               parameter.input >= 0, parameter.output >= 0);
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
        if (is_known && !definition_.traits[index].has_computed_shape &&
            inferred.GetShapeSize() > given.ElementCount()) {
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
  std::map<int, std::vector<Scalar>> scalars_;          // of inputs with Scalar or ScalarList
  std::vector<std::pair<const TensorDescriptor*, const TensorDescriptor*>> staged_outputs_;
};

}  // namespace

void RecordEntry(Recording& recording, const AuthoredOperator& authored, const abi::Entry& entry,
                 const void* const* arguments) {
  EntryRecorder(recording, authored).Record(entry, arguments);
}

std::vector<gert::Tensor> InferEntryOutputs(const AuthoredOperator& authored, uint32_t version,
                                            const void* const* arguments, const std::vector<int>& wanted) {
  Recording recording;
  return EntryRecorder(recording, authored).InferOutputs(version, arguments, wanted);
}

}  // namespace foothill

// libnnopbase: what the macros of opdev/make_op_executor.h, generated entries and foothill/testing call.
#include "foothill/testing/operator_case.h"
#include "opbase/api/authoring.h"
#include "opbase/authoring/generated_entry.h"
#include "opbase/authoring/host_functions.h"
#include "opbase/authoring/launches.h"
#include "opdev/make_op_executor.h"

namespace foothill::abi {
namespace {

LaunchRequest RequestOf(const LaunchArguments& arguments) {
  LaunchRequest request = {
      .tensors = {}, .input_count = arguments.inputs.size(), .attributes = arguments.attributes};
  for (const auto& [side, name] :
       {std::pair(&arguments.inputs, "OP_INPUT"), std::pair(&arguments.outputs, "OP_OUTPUT")}) {
    for (const TensorArgument& argument : *side) {
      LaunchRequest::Group& group = request.tensors.emplace_back();
      if (argument.tensor != nullptr) group.push_back(&Alive(argument.tensor, name));
      if (argument.list == nullptr) continue;
      for (const auto& member : Alive(argument.list, name).members) {
        group.push_back(&AliveMember(member, {"a list", static_cast<int>(group.size())}));
      }
    }
  }
  return request;
}

aclnnStatus RecordWith(const Tiling* tiling, aclOpExecutor* executor, const Package& package,
                       const char* type, const LaunchArguments& arguments) {
  return Recorded(type, executor, [&](Recording& recording) {
    const AuthoredOperator& authored = FindOperator(package, type);
    const LaunchRequest request = RequestOf(arguments);
    foothill::RecordKernel(recording, authored, Match(authored.definition(), request), request, tiling);
  });
}

const AuthoredOperator& Completed(const Package& package, OperatorCall& call) {
  const AuthoredOperator& authored = FindOperator(package, call.type);
  const Definition& definition = authored.definition();
  CheckTensorCounts(definition, call.inputs.size(), call.outputs.size());
  call.attributes.values = definition.CompletedAttributes(call.attributes.values);
  return authored;
}

}  // namespace

aclnnStatus InferOutputShapes(aclOpExecutor* executor, const Package& package, const char* type,
                              const LaunchArguments& arguments) noexcept {
  return Recorded(type, executor, [&](Recording& /*recording*/) {
    const LaunchRequest request = RequestOf(arguments);
    OperatorCall call = request.Describe(type);
    const Definition& definition = Completed(package, call).definition();
    if (definition.functions.infer_shape == nullptr) {
      Fail(ACLNN_ERR_INNER_INFERSHAPE_ERROR, "there is no shape inference; add SetInferShape(...) in {}",
           definition.file);
    }
    Infer(definition, call);
    for (size_t output = 0; output < call.outputs.size(); ++output) {
      for (size_t member = 0; member < call.outputs[output].size(); ++member) {
        const op::Shape& shape = call.outputs[output][member].GetOriginShape();
        auto& tensor = const_cast<TensorDescriptor&>(*request.tensors[request.input_count + output][member]);
        TensorDetails& details = tensor.Details();
        if (details.storage->kind == Storage::Kind::kWorkspace) {
          tensor.SetView(ExtentsOf(shape), nullptr);
          details.storage_shape = details.original_shape = shape;
        } else if (shape != details.view_shape) {
          Refuse("output {} has shape [{}], but the inferred one is [{}]", output, Join(tensor.dims),
                 Join(ExtentsOf(shape)));
        }
      }
    }
  });
}

aclnnStatus RecordKernel(aclOpExecutor* executor, const Package& package, const char* type,
                         const LaunchArguments& arguments) noexcept {
  return RecordWith(nullptr, executor, package, type, arguments);
}

aclnnStatus RecordTiledKernel(aclOpExecutor* executor, const Package& package, const char* type,
                              const LaunchArguments& arguments, const Tiling& tiling) noexcept {
  return RecordWith(&tiling, executor, package, type, arguments);
}

aclnnStatus RecordCpuKernel(aclOpExecutor* executor, const Package& package, const char* type,
                            const LaunchArguments& arguments) noexcept {
  return Recorded(type, executor, [&](Recording& recording) {
    const CpuKernelFunction kernel = FindCpuKernel(package, type);
    foothill::RecordCpuKernel(recording, type, kernel, RequestOf(arguments), arguments.attribute_names);
  });
}

aclnnStatus InferCall(const Package& package, OperatorCall& call) noexcept {
  return ApiCall("OperatorCase::Infer", [&] { Infer(Completed(package, call).definition(), call); });
}

aclnnStatus TileCall(const Package& package, OperatorCall& call, const fe::PlatFormInfos& platform,
                     Tiling& tiling) noexcept {
  return ApiCall("OperatorCase::Tile", [&] { tiling = Tile(Completed(package, call), call, platform); });
}

aclnnStatus PlanEntry(const Package& package, const Entry& entry, const void* const* arguments,
                      uint64_t* workspace_size, aclOpExecutor** executor) noexcept {
  return ApiCall(entry.plan_name, [&] {
    NotNull(workspace_size, "workspaceSize", ACLNN_ERR_PARAM_NULLPTR);
    NotNull(executor, "executor", ACLNN_ERR_PARAM_NULLPTR);
    UnreleasedExecutor made(Executors().Create());
    Recording& recording = Recording::Of(*made);
    recording.SetName(entry.name);
    RecordEntry(recording, FindOperator(package, entry.type), entry, arguments);
    *workspace_size = recording.WorkspaceSize();
    *executor = made.release();
  });
}

aclnnStatus RunEntry(const Entry& entry, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                     aclrtStream stream) noexcept {
  return RunExecutor(entry.name, executor, stream, {workspace, workspace_size});
}

}  // namespace foothill::abi

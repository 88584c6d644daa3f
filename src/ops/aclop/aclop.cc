#include "ops/aclop/aclop.h"

#include <algorithm>
#include <memory>

#include "base/system/float_mode.h"
#include "ops/aclop/arguments.h"
#include "ops/core/cube.h"

namespace foothill {
namespace {

struct AclopOperator {
  std::string_view type;
  OperatorInfo info;
  AclopFrontEnd* front_end;
};

#define FOOTHILL_ACLOP(type, dtypes, front_end)                                                     \
  AclopOperator {                                                                                   \
    #type, {"aclopCompileAndExecute(" #type ")", #type, {"", dtypes, "", false, Formats::kNd}, {}}, \
        front_end                                                                                   \
  }

constexpr std::array kAclopOperators = {FOOTHILL_ACLOP(DynamicRNN, kCubeTypes, PlanDynamicRnn),
                                        FOOTHILL_ACLOP(DynamicRNNGrad, kCubeTypes, PlanDynamicRnnGrad),
                                        FOOTHILL_ACLOP(DynamicRNNV2, kCubeTypes, PlanDynamicRnnV2),
                                        FOOTHILL_ACLOP(DynamicRNNV2Grad, kCubeTypes, PlanDynamicRnnV2Grad)};

}  // namespace

size_t AclopArguments::Choice(const char* name, std::string_view unset,
                              std::initializer_list<std::string_view> supported) const {
  std::string_view value = unset;
  if (call_.attributes != nullptr) {
    const auto& values = AclopHandles::Alive(call_.attributes, "attr").values;
    if (const auto set = values.find(name); set != values.end()) value = set->second;
  }
  const auto* found = std::ranges::find(supported, value);
  if (found == supported.end())
    Refuse("the attribute {} of {} is {}, but Foothill has only {}", name, call_.type, value,
           Join(supported));
  return found - supported.begin();
}

Tensor AclopArguments::Take(const AclopTensors& tensors, int index, const char* name) const {
  const auto [given, data, size] = tensors[index];
  const auto destroy = [](TensorDescriptor* made) { PoolOf<aclTensor>().Destroy(made); };
  const std::unique_ptr<TensorDescriptor, decltype(destroy)> descriptor(PoolOf<aclTensor>().Create(
      given.dims, nullptr, 0, static_cast<DType>(given.dtype), given.format, given.dims, data));
  const bool is_input = &tensors == &call_.inputs;
  return planner_.TakeTensor(descriptor.get(), {name}, is_input, !is_input, planner_.dtypes());
}

abi::PlannedAclop abi::PlanAclop(const AclopCall& call) {
  const auto* found = std::ranges::find(kAclopOperators, call.type, &AclopOperator::type);
  if (found == kAclopOperators.end()) {
    Fail(ACL_ERROR_OP_NOT_FOUND,
         "Foothill has no aclop operator {}. It runs aclnn operators, which `foothill ops` lists; torch_npu "
         "turns to aclop when one of those is missing, or when JIT compilation is on",
         call.type);
  }
  const IeeeMode for_converting_scalars;
  Planner planner(found->info);
  found->front_end(planner, {planner, call});
  return {found->info.name, planner.Release()};
}

}  // namespace foothill

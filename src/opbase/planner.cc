#include "opbase/planner.h"

#include <memory>
#include <utility>

#include "base/settings.h"
#include "opbase/plan/temporaries.h"
#include "opbase/result_shape.h"

namespace foothill {
namespace {

void CheckFormat(const ArgumentName& name, const TensorDescriptor& tensor, Formats accepted) {
  switch (tensor.format) {
    case ACL_FORMAT_ND:
    case ACL_FORMAT_NCL:
    case ACL_FORMAT_NCHW:
    case ACL_FORMAT_NCDHW:
      return;
    case ACL_FORMAT_NC:
      if (accepted >= Formats::kChannelsFirst) return;
      break;
    case ACL_FORMAT_NHWC:
    case ACL_FORMAT_HWCN:
    case ACL_FORMAT_NDHWC:
      if (accepted >= Formats::kBase) return;
      if (accepted == Formats::kNd) break;
      Refuse(
          "{} has format {}, but this operator takes the channels before the image; give the axes in that "
          "order, with the strides that they have in memory, and format NCHW or ND",
          name, NameOf(tensor.format));
    case ACL_FORMAT_FRACTAL_NZ:
      if (accepted < Formats::kBaseOrNz) break;
      // Tiling splits each of the last two axes in two.
      if (tensor.storage_dims.size() < tensor.dims.size() + 2) return;
      Refuse("{} has format FRACTAL_NZ with tiled storage, which Foothill does not model", name);
    default:
      break;
  }
  Refuse("{} has format {}, but must have ND, NCL, NCHW{} NCDHW", name, NameOf(tensor.format),
         accepted == Formats::kNd              ? " or"
         : accepted == Formats::kChannelsFirst ? ", NC or"
                                               : ", NHWC, HWCN, NC, NDHWC or");
}

}  // namespace

void CheckGeometry(const ArgumentName& name, const TensorDescriptor& tensor) {
  switch (tensor.defect) {
    case TensorDescriptor::Defect::kNone:
      return;
    case TensorDescriptor::Defect::kRankTooHigh:
      Refuse("{} has rank {}, but the highest is {}", name, tensor.dims.size(), kMaxRank);
    case TensorDescriptor::Defect::kNegativeExtent:
      Refuse("{} has shape [{}], with a negative extent", name, Join(tensor.dims));
    case TensorDescriptor::Defect::kTooManyElements:
      Refuse("the size of {} overflows: shape [{}] has more than 2^56 elements", name, Join(tensor.dims));
    case TensorDescriptor::Defect::kTooManyBytes:
      Refuse(
          "the size of {} overflows: shape [{}] with strides [{}] and offset {} spans more than 2^56 bytes",
          name, Join(tensor.dims), Join(std::span(tensor.layout.strides).first(tensor.dims.size())),
          tensor.offset);
  }
}

const TensorDescriptor& AliveMember(const ListMember<aclTensor>& member, const ArgumentName& name) {
  CheckMember(member, name);
  return static_cast<const TensorDescriptor&>(*member.descriptor);
}

Planner::Planner(const OperatorInfo& info, UnreleasedExecutor executor)
    : PlanBuilder(executor->plan), info_(info), chip_(*GetSettings().chip), executor_(std::move(executor)) {
  plan().name = info.name;
}

Tensor Planner::TakeTensor(const aclTensor* descriptor, ArgumentName name, bool is_input, bool is_output,
                           DTypeSet dtypes) {
  const TensorDescriptor& tensor = Alive(descriptor, name.parameter);
  CheckDType(name, tensor.dtype, dtypes);
  CheckFormat(name, tensor, info_.traits.formats);
  CheckGeometry(name, tensor);
  if (MayBeObserved()) AddToSignature(plan(), name, tensor.dtype, tensor.dims);
  auto& arguments = plan().arguments;
  arguments.push_back({name, tensor.data, is_input, is_output});
  return {name, static_cast<int>(arguments.size()) - 1, tensor.dtype, tensor.offset, tensor.layout};
}

Tensor Planner::TakeResizedOutput(aclTensor* descriptor, const char* name, DTypeSet dtypes) {
  TensorDescriptor& tensor = Alive(descriptor, name);
  CheckDType({name}, tensor.dtype, dtypes);
  // Queued work may be writing the shape of one that has a cell.
  if (!tensor.result_shape) {
    CheckFormat({name}, tensor, info_.traits.formats);
    CheckGeometry({name}, tensor);
    tensor.result_shape = std::make_shared<ResultShape>(tensor);
  }
  ResultShape& cell = *Keep(tensor.result_shape);
  if (MayBeObserved()) AddToSignature(plan(), {name}, tensor.dtype, cell.room().shape.extents());
  plan().has_result_shapes = true;
  plan().arguments.push_back({{name}, tensor.data, /*is_input=*/false, /*is_output=*/true}).result_shape =
      &cell;
  return {{name}, static_cast<int>(plan().arguments.size()) - 1, tensor.dtype, tensor.offset, cell.room()};
}

ListArgument<Tensor> Planner::TakeList(const aclTensorList* list, const char* name, bool is_input,
                                       bool is_output) {
  const auto& members = Alive(list, name).members;
  ListArgument<Tensor> tensors;
  tensors.name = name;
  tensors.reserve(members.size());
  for (const ListMember<aclTensor>& member : members) {
    const ArgumentName member_name = {name, static_cast<int>(tensors.size())};
    tensors.push_back(
        TakeTensor(&AliveMember(member, member_name), member_name, is_input, is_output, dtypes()));
  }
  return tensors;
}

ScalarArgument Planner::TakeScalar(const aclScalar* descriptor, const char* name) const {
  const Scalar& value = Alive(descriptor, name);
  CheckDType({name}, value.dtype(), kAllTypes);
  return {value, name};
}

ListArgument<ScalarArgument> Planner::TakeScalarList(const aclScalarList* list, const char* name) const {
  ListArgument<ScalarArgument> scalars;
  scalars.name = name;
  for (const ListMember<aclScalar>& member : Alive(list, name).members) {
    CheckMember(member, {name, static_cast<int>(scalars.size())});
    scalars.push_back(TakeScalar(member.descriptor, name));
  }
  return scalars;
}

aclOpExecutor* Planner::Release() {
  // Temporaries come after the caller's tensors.
  if (!plan().arguments.empty() && plan().arguments.end()[-1].is_temporary) {
    ForwardCopies(plan());
    LayOutTemporaries(plan());
  }
  return executor_.release();
}

void Planner::CheckDType(const ArgumentName& name, DType dtype, DTypeSet allowed) const {
  const DTypeSet supported = chip_.Supported(allowed);
  if (supported.Has(dtype)) return;
  Fail({Mistake::kDType}, ACLNN_ERR_PARAM_INVALID, "{} has dtype {}, but{} must have one of {}", name, dtype,
       allowed.Has(dtype) ? Format(" on {}", chip_.name) : "", supported);
}

}  // namespace foothill

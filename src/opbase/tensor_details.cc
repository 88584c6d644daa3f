#include "opbase/tensor_details.h"

#include "compute/elementwise/host_values.h"
#include "opbase/planner.h"
#include "opdev/shape_utils.h"

namespace foothill {

TensorDetails::TensorDetails(const TensorDescriptor& tensor)
    : view_format(static_cast<op::Format>(HasPrivateFormat(tensor) ? ACL_FORMAT_ND : tensor.format)),
      original_format(view_format),
      storage(std::make_shared<Storage>()) {
  FollowView(tensor);
  original_shape = view_shape;
  op::ToShape(tensor.storage_dims.data(), tensor.storage_dims.size(), storage_shape);
}

void TensorDetails::FollowView(const TensorDescriptor& tensor) {
  op::ToShape(tensor.dims.data(), tensor.dims.size(), view_shape);
  strides.resize(view_shape.GetDimNum());
  const bool has_strides = tensor.defect == TensorDescriptor::Defect::kNone && !tensor.layout.shape.IsEmpty();
  uint64_t dense = 1;
  for (size_t axis = strides.size(); axis-- > 0; dense *= static_cast<uint64_t>(view_shape[axis])) {
    strides[axis] =
        has_strides && view_shape[axis] > 1 ? tensor.layout.strides[axis] : static_cast<int64_t>(dense);
  }
}

bool IsContiguous(const TensorDescriptor& tensor) {
  return tensor.defect == TensorDescriptor::Defect::kNone &&
         (tensor.layout.shape.IsEmpty() || tensor.layout == Layout::Dense(tensor.layout.shape));
}

gert::Tensor Describe(const TensorDescriptor& tensor) {
  const TensorDetails& details = tensor.Details();
  const bool is_on_host = details.storage->kind == Storage::Kind::kHost;
  return {
      {details.view_shape, HasPrivateFormat(tensor) ? details.storage_shape : details.view_shape},
      static_cast<op::DataType>(tensor.dtype),
      static_cast<op::Format>(tensor.format),
      is_on_host ? static_cast<std::byte*>(tensor.data) + tensor.offset * BitsOf(tensor.dtype) / 8 : nullptr};
}

void WriteHostValues(const TensorDescriptor& tensor, int64_t first, const void* values,
                     abi::SourceType source, uint64_t count, DType target) {
  const Storage& storage = *tensor.Details().storage;
  if (!compute::kHostValueTargets.Has(target)) {
    Refuse("the target dtype is {}, but must be one of {}", target, compute::kHostValueTargets);
  }
  NotNull(values, "the source", ACLNN_ERR_PARAM_NULLPTR);
  const uint64_t room = storage.host_size / SizeOf(target);
  if (first < 0 || static_cast<uint64_t>(first) > room || count > room - first) {
    Refuse("{} values of {} from index {} do not fit in the tensor's storage of {} bytes", count, target,
           first, storage.host_size);
  }
  compute::ConvertHostValues(storage.host_bytes.get() + first * SizeOf(target), target, values, source,
                             static_cast<int64_t>(count));
}

}  // namespace foothill

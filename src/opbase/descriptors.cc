#include "opbase/descriptors.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/integer.h"
#include "opbase/executor.h"

namespace foothill {
namespace {

// Far more than any machine has, and small enough that sums of sizes and offsets cannot overflow.
constexpr double kMaxExtent = 0x1p56;

aclTensor::Defect FindLayout(const aclTensor& tensor, const int64_t* strides, Layout& layout) {
  using Defect = aclTensor::Defect;
  if (tensor.dims.size() > kMaxRank) return Defect::kRankTooHigh;
  Shape& shape = layout.shape;
  double count = 1;
  for (const int64_t extent : tensor.dims) {
    if (extent < 0) return Defect::kNegativeExtent;
    shape.dims[shape.rank++] = extent;
    count *= static_cast<double>(extent);
  }
  if (count == 0) return Defect::kNone;
  if (count > kMaxExtent) return Defect::kTooManyElements;
  if (strides == nullptr) layout = Layout::Dense(shape);
  double reach = std::abs(static_cast<double>(tensor.offset)) + 1;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (strides != nullptr && shape[axis] > 1) layout.strides[axis] = strides[axis];
    reach += std::abs(static_cast<double>(layout.strides[axis])) * static_cast<double>(shape[axis] - 1);
  }
  return reach * BitsOf(tensor.dtype) / 8 > kMaxExtent ? Defect::kTooManyBytes : Defect::kNone;
}

}  // namespace

template <class T>
HandlePool<T>& PoolOf() {
  return Immortal<HandlePool<T>>();
}

template HandlePool<aclTensor>& PoolOf();
template HandlePool<aclScalar>& PoolOf();
template HandlePool<aclIntArray>& PoolOf();
template HandlePool<aclFloatArray>& PoolOf();
template HandlePool<aclBoolArray>& PoolOf();
template HandlePool<aclTensorList>& PoolOf();
template HandlePool<aclScalarList>& PoolOf();
template HandlePool<aclOpExecutor>& PoolOf();

std::string NameOf(aclFormat format) {
  constexpr std::pair<aclFormat, const char*> kNames[] = {
      {ACL_FORMAT_UNDEFINED, "UNDEFINED"},
      {ACL_FORMAT_NCHW, "NCHW"},
      {ACL_FORMAT_NHWC, "NHWC"},
      {ACL_FORMAT_ND, "ND"},
      {ACL_FORMAT_NC1HWC0, "NC1HWC0"},
      {ACL_FORMAT_FRACTAL_Z, "FRACTAL_Z"},
      {ACL_FORMAT_NC1HWC0_C04, "NC1HWC0_C04"},
      {ACL_FORMAT_HWCN, "HWCN"},
      {ACL_FORMAT_NDHWC, "NDHWC"},
      {ACL_FORMAT_FRACTAL_NZ, "FRACTAL_NZ"},
      {ACL_FORMAT_NCDHW, "NCDHW"},
      {ACL_FORMAT_NDC1HWC0, "NDC1HWC0"},
      {ACL_FRACTAL_Z_3D, "FRACTAL_Z_3D"},
      {ACL_FORMAT_NC, "NC"},
      {ACL_FORMAT_NCL, "NCL"},
      {ACL_FORMAT_FRACTAL_NZ_C0_16, "FRACTAL_NZ_C0_16"},
      {ACL_FORMAT_FRACTAL_NZ_C0_32, "FRACTAL_NZ_C0_32"},
  };
  for (const auto& [known, name] : kNames) {
    if (known == format) return name;
  }
  return Format("{} (no aclFormat)", static_cast<int>(format));
}

}  // namespace foothill

aclTensor::aclTensor(std::span<const int64_t> view_dims, const int64_t* strides, int64_t element_offset,
                     aclDataType element_type, aclFormat format_label, uint64_t storage_dim_count,
                     void* storage)
    : dims(view_dims),
      dtype(static_cast<foothill::DType>(element_type)),
      format(format_label),
      offset(element_offset),
      storage_rank(storage_dim_count),
      data(storage),
      defect(foothill::FindLayout(*this, strides, layout)) {}

#include "opbase/descriptors.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/util/integer.h"
#include "opbase/result_shape.h"
#include "opbase/tensor_details.h"

namespace foothill {
namespace {

// Far more than any machine has, and small enough that sums of sizes and offsets cannot overflow.
constexpr double kMaxExtent = 0x1p56;

// A count past these is a slip, and reading that many values would crash.
constexpr uint64_t kMaxDescribedRank = 64;
constexpr uint64_t kMaxArraySize = uint64_t{1} << 24;

template <class T>
std::span<const T> ValuesOf(const T* values, uint64_t count, const char* name, uint64_t limit) {
  if (count > limit)
    Fail(ACLNN_ERR_PARAM_INVALID, "{} is said to have {} values; the limit is {}", name, count, limit);
  if (count > 0) NotNull(values, name, ACLNN_ERR_PARAM_NULLPTR);
  return {values, count};
}

TensorDescriptor::Defect FindLayout(const TensorDescriptor& tensor, const int64_t* strides, Layout& layout) {
  using Defect = TensorDescriptor::Defect;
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

TensorDescriptor::TensorDescriptor(std::span<const int64_t> view_dims, const int64_t* strides,
                                   int64_t element_offset, DType element_type, aclFormat format_label,
                                   std::span<const int64_t> given_storage_dims, void* storage)
    : dims(view_dims),
      storage_dims(given_storage_dims),
      dtype(element_type),
      format(format_label),
      offset(element_offset),
      data(storage),
      defect(FindLayout(*this, strides, layout)) {}

TensorDescriptor::~TensorDescriptor() {
  if (result_shape) result_shape->Detach();
  delete details_.load(std::memory_order_acquire);
}

void TensorDescriptor::SetView(std::span<const int64_t> view_dims, const int64_t* strides) {
  dims.clear();
  for (const int64_t extent : view_dims) dims.push_back(extent);
  layout = {};
  defect = FindLayout(*this, strides, layout);
  Details().FollowView(*this);
}

TensorDetails& TensorDescriptor::Details() const {
  TensorDetails* details = details_.load(std::memory_order_acquire);
  if (details != nullptr) return *details;
  auto made = std::make_unique<TensorDetails>(*this);
  return details_.compare_exchange_strong(details, made.get(), std::memory_order_acq_rel) ? *made.release()
                                                                                          : *details;
}

template <class Handle>
HandlePool<DescriptorOf<Handle>>& PoolOf() {
  return Immortal<HandlePool<DescriptorOf<Handle>>>();
}

template HandlePool<DescriptorOf<aclTensor>>& PoolOf<aclTensor>();
template HandlePool<DescriptorOf<aclScalar>>& PoolOf<aclScalar>();
template HandlePool<DescriptorOf<aclIntArray>>& PoolOf<aclIntArray>();
template HandlePool<DescriptorOf<aclFloatArray>>& PoolOf<aclFloatArray>();
template HandlePool<DescriptorOf<aclBoolArray>>& PoolOf<aclBoolArray>();
template HandlePool<DescriptorOf<aclTensorList>>& PoolOf<aclTensorList>();
template HandlePool<DescriptorOf<aclScalarList>>& PoolOf<aclScalarList>();

TensorDescriptor* CreateTensor(const int64_t* view_dims, uint64_t rank, const int64_t* strides,
                               int64_t offset, DType dtype, aclFormat format, const int64_t* storage_dims,
                               uint64_t storage_rank, void* storage) {
  const std::span<const int64_t> dims = ValuesOf(view_dims, rank, "viewDims", kMaxDescribedRank);
  // Addressing does not depend on the storage shape, so programs pass anything for it.
  const bool has_storage_dims = storage_dims != nullptr && storage_rank <= kMaxDescribedRank;
  TensorDescriptor* const tensor =
      PoolOf<aclTensor>().Create(dims, strides, offset, dtype, format,
                                 has_storage_dims ? std::span(storage_dims, storage_rank) : dims, storage);
  tensor->has_storage_dims = has_storage_dims;
  return tensor;
}

template <class Array, class T>
Array* CreateArray(const T* values, uint64_t count) {
  return PoolOf<Array>().Create(ValuesOf(values, count, "value", kMaxArraySize));
}

template aclIntArray* CreateArray(const int64_t*, uint64_t);
template aclFloatArray* CreateArray(const float*, uint64_t);
template aclBoolArray* CreateArray(const bool*, uint64_t);

template <class List, class T>
List* CreateList(const T* const* members, uint64_t count) {
  DescriptorOf<List> list;
  for (const T* member : ValuesOf(members, count, "value", kMaxArraySize)) {
    if (member != nullptr) Alive(member, "a member of value");
    list.members.push_back({member, PoolOf<T>().SerialOf(member)});
  }
  return PoolOf<List>().Create(list);
}

template aclTensorList* CreateList(const aclTensor* const*, uint64_t);
template aclScalarList* CreateList(const aclScalar* const*, uint64_t);

}  // namespace foothill

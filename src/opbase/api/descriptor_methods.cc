// libnnopbase: the methods of opdev/common_types.h.
#include "base/system/float_mode.h"
#include "opbase/api/authoring.h"
#include "opdev/data_type_utils.h"
#include "opdev/tensor_view_utils.h"

using namespace foothill;

namespace {

// Null, with an error in the log, unless it is alive.
template <class Handle>
DescriptorOf<Handle>* Live(const Handle* handle) {
  return Logged("a descriptor's method", [&] { return &Alive(handle, "the descriptor"); });
}

const TensorDescriptor& Readable(const aclTensor* handle) {
  static constexpr int64_t kEmpty[] = {0};
  static const auto* const stand_in = new TensorDescriptor(
      kEmpty, nullptr, 0, static_cast<DType>(op::DT_UNDEFINED), ACL_FORMAT_ND, kEmpty, nullptr);
  const TensorDescriptor* tensor = Live(handle);
  return tensor != nullptr ? *tensor : *stand_in;
}

template <class Change>
void Changed(const char* function, const aclTensor* handle, const Change& change) {
  Logged(function, [&] { change(Alive(handle, "the tensor")); });
}

// The view's bounds depend on its offset and dtype too.
void Recheck(TensorDescriptor& tensor) {
  const TensorDetails before = tensor.Details();
  tensor.SetView(ExtentsOf(before.view_shape), before.strides.data());
}

template <class List>
auto* MemberOf(const List* handle, uint64_t index) {
  const auto* list = Live(handle);
  const auto* member =
      list != nullptr && index < list->members.size() ? list->members[index].descriptor : nullptr;
  return const_cast<std::remove_cvref_t<decltype(*member)>*>(member);
}

}  // namespace

const op::Shape& aclTensor::GetViewShape() const { return Readable(this).Details().view_shape; }
const op::Shape& aclTensor::GetStorageShape() const { return Readable(this).Details().storage_shape; }
const op::Shape& aclTensor::GetOriginalShape() const { return Readable(this).Details().original_shape; }
const op::Strides& aclTensor::GetViewStrides() const { return Readable(this).Details().strides; }
int64_t aclTensor::GetViewOffset() const { return Readable(this).offset; }
op::DataType aclTensor::GetDataType() const { return static_cast<op::DataType>(Readable(this).dtype); }
op::Format aclTensor::GetViewFormat() const { return Readable(this).Details().view_format; }
op::Format aclTensor::GetStorageFormat() const { return static_cast<op::Format>(Readable(this).format); }
op::Format aclTensor::GetOriginalFormat() const { return Readable(this).Details().original_format; }
void* aclTensor::GetStorageAddr() const { return Readable(this).data; }

op::TensorPlacement aclTensor::GetPlacement() const {
  return Readable(this).Details().storage->kind == Storage::Kind::kHost ? op::kOnHost : op::kOnDeviceHbm;
}

void* aclTensor::GetData() const {
  const TensorDescriptor& tensor = Readable(this);
  if (tensor.data == nullptr || tensor.defect != TensorDescriptor::Defect::kNone ||
      tensor.layout.shape.IsEmpty())
    return tensor.data;
  return static_cast<std::byte*>(tensor.data) + tensor.offset * BitsOf(tensor.dtype) / 8;
}

void aclTensor::SetViewShape(const op::Shape& shape) {
  Changed(__func__, this, [&](TensorDescriptor& tensor) { tensor.SetView(ExtentsOf(shape), nullptr); });
}

void aclTensor::SetViewStrides(const op::Strides& strides) {
  Changed(__func__, this, [&](TensorDescriptor& tensor) {
    if (strides.size() != tensor.dims.size())
      Refuse("there are {} strides for rank {}", strides.size(), tensor.dims.size());
    tensor.Details().strides = strides;
    Recheck(tensor);
  });
}

void aclTensor::SetViewOffset(int64_t offset) {
  Changed(__func__, this, [&](TensorDescriptor& tensor) {
    tensor.offset = offset;
    Recheck(tensor);
  });
}

void aclTensor::SetDataType(op::DataType dtype) {
  Changed(__func__, this, [&](TensorDescriptor& tensor) {
    tensor.dtype = static_cast<DType>(dtype);
    Recheck(tensor);
  });
}

void aclTensor::SetStorageShape(const op::Shape& shape) const {
  Changed(__func__, this, [&](TensorDescriptor& tensor) { tensor.Details().storage_shape = shape; });
}

void aclTensor::SetOriginalShape(const op::Shape& shape) const {
  Changed(__func__, this, [&](TensorDescriptor& tensor) { tensor.Details().original_shape = shape; });
}

void aclTensor::SetViewFormat(op::Format format) {
  Changed(__func__, this, [&](TensorDescriptor& tensor) { tensor.Details().view_format = format; });
}

void aclTensor::SetStorageFormat(op::Format format) {
  Changed(__func__, this, [&](TensorDescriptor& tensor) { tensor.format = static_cast<aclFormat>(format); });
}

void aclTensor::SetOriginalFormat(op::Format format) {
  Changed(__func__, this, [&](TensorDescriptor& tensor) { tensor.Details().original_format = format; });
}

void aclTensor::Write(int64_t first, const void* values, foothill::abi::SourceType source, uint64_t count,
                      op::DataType target) const {
  Changed("aclTensor::SetData", this, [&](const TensorDescriptor& tensor) {
    if (tensor.Details().storage->kind != Storage::Kind::kHost)
      return Publish(&CallObserver::OnIgnoredWrite, this);
    WriteHostValues(tensor, first, values, source, count, static_cast<DType>(target));
  });
}

op::DataType aclScalar::GetDataType() const {
  const Scalar* scalar = Live(this);
  return scalar != nullptr ? static_cast<op::DataType>(scalar->dtype()) : op::DT_UNDEFINED;
}

const void* aclScalar::GetData() const {
  const Scalar* scalar = Live(this);
  return scalar != nullptr ? scalar->data() : nullptr;
}

void aclScalar::Read(void* value, op::DataType dtype) const {
  Logged("aclScalar", [&] {
    const Scalar& scalar = Alive(this, "the scalar");
    if (!kAllTypes.Has(scalar.dtype())) Refuse("a scalar of dtype {} cannot be converted", scalar.dtype());
    const IeeeMode ieee;
    std::memcpy(value, scalar.To(static_cast<DType>(dtype)).data(), SizeOf(static_cast<DType>(dtype)));
  });
}

#define FOOTHILL_ARRAY(Name, T)                               \
  uint64_t Name::Size() const {                               \
    const auto* array = Live(this);                           \
    return array != nullptr ? array->values.size() : 0;       \
  }                                                           \
  const T* Name::GetData() const {                            \
    const auto* array = Live(this);                           \
    return array != nullptr ? array->values.data() : nullptr; \
  }
FOOTHILL_ARRAY(aclIntArray, int64_t)
FOOTHILL_ARRAY(aclFloatArray, float)
FOOTHILL_ARRAY(aclBoolArray, bool)

#define FOOTHILL_LIST(Name, T)                         \
  uint64_t Name::Size() const {                        \
    const auto* list = Live(this);                     \
    return list != nullptr ? list->members.size() : 0; \
  }                                                    \
  T* Name::operator[](uint64_t index) const { return MemberOf(this, index); }
FOOTHILL_LIST(aclTensorList, aclTensor)
FOOTHILL_LIST(aclScalarList, aclScalar)

bool op::IsContiguous(const aclTensor* tensor) {
  const TensorDescriptor* live = tensor != nullptr ? Live(tensor) : nullptr;
  return live != nullptr && foothill::IsContiguous(*live);
}

op::DataType op::PromoteType(DataType a, DataType b) {
  const auto first = static_cast<DType>(a);
  const auto second = static_cast<DType>(b);
  if (a == b) return a;
  return kArithmeticTypes.Has(first) && kArithmeticTypes.Has(second)
             ? static_cast<DataType>(Promote(first, second))
             : DT_UNDEFINED;
}

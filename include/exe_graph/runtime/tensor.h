// A tensor as inference and tiling see it.
#pragma once

#include "../../graph/types.h"
#include "shape.h"

namespace gert {

enum TensorPlacement { kOnDeviceHbm, kOnHost };

class StorageFormat {
 public:
  StorageFormat(ge::Format origin, ge::Format storage) : origin_(origin), storage_(storage) {}

  ge::Format GetOriginFormat() const { return origin_; }
  ge::Format GetStorageFormat() const { return storage_; }

 private:
  ge::Format origin_;
  ge::Format storage_;
};

class CompileTimeTensorDesc {
 public:
  CompileTimeTensorDesc(ge::DataType dtype, ge::Format format)
      : dtype_(dtype), format_(::foothill::abi::IsPrivate(format) ? ge::FORMAT_ND : format, format) {}

  ge::DataType GetDataType() const { return dtype_; }
  void SetDataType(ge::DataType dtype) { dtype_ = dtype; }
  const StorageFormat& GetFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }

 private:
  ge::DataType dtype_;
  StorageFormat format_;
};

class Tensor : public CompileTimeTensorDesc {
 public:
  Tensor(const StorageShape& shape, ge::DataType dtype, ge::Format format, const void* host_values = nullptr)
      : CompileTimeTensorDesc(dtype, format), shape_(shape), host_values_(host_values) {}

  const StorageShape& GetShape() const { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
  Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return static_cast<size_t>(ge::GetSizeInBytes(GetShapeSize(), GetDataType())); }

  // Null unless the tensor is on the host, as an input with ValueDepend is.
  template <class T>
  const T* GetData() const {
    return static_cast<const T*>(host_values_);
  }
  const void* GetAddr() const { return host_values_; }
  TensorPlacement GetPlacement() const { return host_values_ != nullptr ? kOnHost : kOnDeviceHbm; }

 private:
  StorageShape shape_;
  const void* host_values_;
};

}  // namespace gert

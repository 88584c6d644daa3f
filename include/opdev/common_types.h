// The descriptors of aclnn/acl_meta.h as an operator's hand-written op_api sees them. Link with -lnnopbase.
//
// Objects come from aclCreateTensor and its relatives or from an executor, and their data is the library's. A
// method of one that has been destroyed logs an error and answers as for an empty one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "../aclnn/aclnn_base.h"
#include "../exe_graph/runtime/tensor.h"
#include "number_types.h"

namespace op {

using DataType = ge::DataType;
using Format = ge::Format;
#define FOOTHILL_USE(name, ...) using ge::name;
FOOTHILL_GE_DTYPES(FOOTHILL_USE)
FOOTHILL_GE_FORMATS(FOOTHILL_USE)
#undef FOOTHILL_USE

using Shape = gert::Shape;
using TensorPlacement = gert::TensorPlacement;
using gert::kOnDeviceHbm;
using gert::kOnHost;

inline constexpr size_t MAX_DIM_NUM = Shape::kMaxDimNum;

template <class T, size_t kInline = 8>
using FVector = std::vector<T>;
using Strides = FVector<int64_t>;
using ShapeVector = FVector<int64_t>;

// What ToString returns.
class Text : public std::string {
 public:
  Text(std::string text) : std::string(std::move(text)) {}
  const char* GetString() const { return c_str(); }
};

}  // namespace op

#pragma GCC visibility push(default)

struct aclTensor {
  const op::Shape& GetViewShape() const;
  const op::Shape& GetStorageShape() const;
  const op::Shape& GetOriginalShape() const;
  // In elements. An axis of extent 1 has the stride that it would have in a dense tensor.
  const op::Strides& GetViewStrides() const;
  int64_t GetViewOffset() const;
  op::DataType GetDataType() const;
  op::Format GetViewFormat() const;
  op::Format GetStorageFormat() const;
  op::Format GetOriginalFormat() const;
  op::TensorPlacement GetPlacement() const;

  int64_t Numel() const { return GetViewShape().GetShapeSize(); }
  int64_t Size() const { return Numel(); }
  bool IsEmpty() const { return Numel() == 0; }

  // Null for an executor's intermediate, which has no address before the second call.
  void* GetStorageAddr() const;
  // Of the view's first element.
  void* GetData() const;

  // The view becomes dense.
  void SetViewShape(const op::Shape& shape);
  void SetViewStrides(const op::Strides& strides);
  void SetViewOffset(int64_t offset);
  void SetDataType(op::DataType dtype);
  void SetStorageShape(const op::Shape& shape) const;
  void SetOriginalShape(const op::Shape& shape) const;
  void SetViewFormat(op::Format format);
  void SetStorageFormat(op::Format format);
  void SetOriginalFormat(op::Format format);

  // These convert values to `target`, which need not be the tensor's dtype, and store them from the start of
  // a host tensor's storage, or at element `index` of that type. On any other tensor they do nothing. A
  // target that is not a plain number type, a null source or too many bytes logs an error and writes nothing.
  template <class T>
  void SetData(const T* values, uint64_t count, op::DataType target) const {
    Write(0, values, ::foothill::abi::kSourceTypeOf<T>, count, target);
  }
  template <class T>
  void SetData(int64_t index, T value, op::DataType target) const {
    Write(index, &value, ::foothill::abi::kSourceTypeOf<T>, 1, target);
  }

#define FOOTHILL_SETTER(Name, T) \
  void Name(const T* values, uint64_t count, op::DataType target) const { SetData(values, count, target); }
  FOOTHILL_SETTER(SetFloatData, float)
  FOOTHILL_SETTER(SetBoolData, bool)
  FOOTHILL_SETTER(SetIntData, int64_t)
  FOOTHILL_SETTER(SetFp16Data, op::fp16_t)
  FOOTHILL_SETTER(SetBf16Data, op::bfloat16)
  FOOTHILL_SETTER(SetFloat8E5M2Data, op::Float8E5M2)
  FOOTHILL_SETTER(SetFloat8E4M3FNData, op::Float8E4M3FN)
  FOOTHILL_SETTER(SetFloat8E8M0Data, op::Float8E8M0)
  FOOTHILL_SETTER(SetFloat6E3M2Data, op::Float6E3M2)
  FOOTHILL_SETTER(SetFloat6E2M3Data, op::Float6E2M3)
  FOOTHILL_SETTER(SetFloat4E2M1Data, op::Float4E2M1)
  FOOTHILL_SETTER(SetFloat4E1M2Data, op::Float4E1M2)
  FOOTHILL_SETTER(SetHiFloat8Data, op::HiFloat8)
  FOOTHILL_SETTER(SetHiFloat4Data, op::HiFloat4)
#undef FOOTHILL_SETTER

 protected:
  aclTensor() = default;
  aclTensor(const aclTensor&) = default;

 private:
  void Write(int64_t first, const void* values, ::foothill::abi::SourceType source, uint64_t count,
             op::DataType target) const;
};

// Conversions are those of aclnnCast.
struct aclScalar {
  op::DataType GetDataType() const;
  const void* GetData() const;

  double ToDouble() const { return As<double>(op::DT_DOUBLE); }
  float ToFloat() const { return As<float>(op::DT_FLOAT); }
  op::fp16_t ToFp16() const { return As<op::fp16_t>(op::DT_FLOAT16); }
  op::bfloat16 ToBf16() const { return As<op::bfloat16>(op::DT_BF16); }
  bool ToBool() const { return As<bool>(op::DT_BOOL); }
  int8_t ToInt8() const { return As<int8_t>(op::DT_INT8); }
  int16_t ToInt16() const { return As<int16_t>(op::DT_INT16); }
  int32_t ToInt32() const { return As<int32_t>(op::DT_INT32); }
  int64_t ToInt64() const { return As<int64_t>(op::DT_INT64); }
  uint8_t ToUint8() const { return As<uint8_t>(op::DT_UINT8); }
  uint16_t ToUint16() const { return As<uint16_t>(op::DT_UINT16); }
  uint32_t ToUint32() const { return As<uint32_t>(op::DT_UINT32); }
  uint64_t ToUint64() const { return As<uint64_t>(op::DT_UINT64); }

 protected:
  aclScalar() = default;
  aclScalar(const aclScalar&) = default;

 private:
  template <class T>
  T As(op::DataType dtype) const {
    T value{};
    Read(&value, dtype);
    return value;
  }

  void Read(void* value, op::DataType dtype) const;
};

#define FOOTHILL_ARRAY(Name, T)                                                            \
  struct Name {                                                                            \
    uint64_t Size() const;                                                                 \
    const T* GetData() const;                                                              \
    T operator[](uint64_t index) const { return index < Size() ? GetData()[index] : T(); } \
                                                                                           \
   protected:                                                                              \
    Name() = default;                                                                      \
    Name(const Name&) = default;                                                           \
  }
FOOTHILL_ARRAY(aclIntArray, int64_t);
FOOTHILL_ARRAY(aclFloatArray, float);
FOOTHILL_ARRAY(aclBoolArray, bool);
#undef FOOTHILL_ARRAY

// An index past the end gives null.
#define FOOTHILL_LIST(Name, T)           \
  struct Name {                          \
    uint64_t Size() const;               \
    T* operator[](uint64_t index) const; \
                                         \
   protected:                            \
    Name() = default;                    \
    Name(const Name&) = default;         \
  }
FOOTHILL_LIST(aclTensorList, aclTensor);
FOOTHILL_LIST(aclScalarList, aclScalar);
#undef FOOTHILL_LIST

#pragma GCC visibility pop

// Tensors come from an executor, so whoever has the one needs the other.
#include "op_executor.h"

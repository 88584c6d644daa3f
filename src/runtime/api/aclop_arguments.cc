// libascendcl: the descriptors, buffers and attributes of aclop.
#include <algorithm>

#include "base/types/dtype.h"
#include "runtime/aclop.h"
#include "runtime/api/arguments.h"

using namespace foothill;

namespace {

constexpr int kMostAclopDims = 128;

std::vector<int64_t> DimsOf(int count, const int64_t* dims) {
  if (count < 0 || count > kMostAclopDims)
    Fail(ACL_ERROR_INVALID_PARAM, "numDims is {}, but must be from 0 to {}", count, kMostAclopDims);
  if (count == 0) return {};
  return {NotNull(dims, "dims"), dims + count};
}

template <class T>
T* CreateHandle(const char* function, const auto& make) {
  return ValueOr<T*>(nullptr, function, [&] { return AclopHandles::Of<T>().Create(make()); });
}

template <class T>
aclError DestroyHandle(const char* function, const T* handle, const char* name) {
  return ApiCall(function, [&] {
    if (handle != nullptr) AclopHandles::Of<T>().Destroy(&AclopHandles::Alive(handle, name));
  });
}

aclTensorDesc& DescOf(const aclTensorDesc* desc) { return AclopHandles::Alive(desc, "desc"); }

int64_t TimesElementCount(int64_t product, const aclTensorDesc& desc) {
  if (std::ranges::any_of(desc.dims, [](int64_t extent) { return extent <= 0; })) return 0;
  for (const int64_t extent : desc.dims) {
    if (__builtin_mul_overflow(product, extent, &product) || product > INT64_MAX / 2)
      Fail(ACL_ERROR_INVALID_PARAM, "the size of the shape [{}] overflows", Join(desc.dims));
  }
  return product;
}

template <class Value = const char*>
aclError SetAttribute(const char* function, const aclopAttr* attr, const char* name, Value value = "a list") {
  return ApiCall(function, [&] {
    aclopAttr& attributes = AclopHandles::Alive(attr, "attr");
    if constexpr (std::is_pointer_v<Value>) NotNull(value, "attrValue");
    attributes.values[NotNull(name, "attrName")] = Format("{}", value);
  });
}

}  // namespace

aclTensorDesc* aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t* dims, aclFormat format) {
  return CreateHandle<aclTensorDesc>(__func__,
                                     [&] { return aclTensorDesc{dataType, format, DimsOf(numDims, dims)}; });
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) { DestroyHandle(__func__, desc, "desc"); }

aclError aclSetTensorFormat(aclTensorDesc* desc, aclFormat format) {
  return ApiCall(__func__, [&] { DescOf(desc).format = format; });
}

aclError aclSetTensorShape(aclTensorDesc* desc, int numDims, const int64_t* dims) {
  return ApiCall(__func__, [&] { DescOf(desc).dims = DimsOf(numDims, dims); });
}

aclError aclSetTensorPlaceMent(aclTensorDesc* desc, aclMemType memType) {
  return ApiCall(__func__, [&] {
    DescOf(desc);
    CheckEnum("memType", memType, ACL_MEMTYPE_HOST_COMPILE_INDEPENDENT, "aclMemType");
  });
}

void aclSetTensorDescName(aclTensorDesc* desc, const char* /*name*/) {
  ApiCall(__func__, [&] { DescOf(desc); });
}

aclDataType aclGetTensorDescType(const aclTensorDesc* desc) {
  return ValueOr(ACL_DT_UNDEFINED, __func__, [&] { return DescOf(desc).dtype; });
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) {
  return ValueOr(ACL_FORMAT_UNDEFINED, __func__, [&] { return DescOf(desc).format; });
}

size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) {
  return ValueOr<size_t>(0, __func__, [&] { return DescOf(desc).dims.size(); });
}

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t index, int64_t* dimSize) {
  return ApiCall(__func__, [&] {
    const std::vector<int64_t>& dims = DescOf(desc).dims;
    if (index >= dims.size())
      Fail(ACL_ERROR_INVALID_PARAM, "index is {}, but the rank is {}", index, dims.size());
    *NotNull(dimSize, "dimSize") = dims[index];
  });
}

size_t aclGetTensorDescElementCount(const aclTensorDesc* desc) {
  return ValueOr<size_t>(0, __func__, [&] { return TimesElementCount(1, DescOf(desc)); });
}

size_t aclGetTensorDescSize(const aclTensorDesc* desc) {
  return ValueOr<size_t>(0, __func__, [&] {
    const aclTensorDesc& described = DescOf(desc);
    return CeilDiv(TimesElementCount(BitsOf(static_cast<DType>(described.dtype)), described), 8);
  });
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t size) {
  return CreateHandle<aclDataBuffer>(__func__, [&] { return aclDataBuffer{data, size}; });
}

aclError aclDestroyDataBuffer(const aclDataBuffer* dataBuffer) {
  return DestroyHandle(__func__, dataBuffer, "dataBuffer");
}

aclopAttr* aclopCreateAttr() {
  return CreateHandle<aclopAttr>(__func__, [] { return aclopAttr{}; });
}

void aclopDestroyAttr(const aclopAttr* attr) { DestroyHandle(__func__, attr, "attr"); }

aclError aclopSetAttrBool(aclopAttr* attr, const char* attrName, uint8_t attrValue) {
  return SetAttribute(__func__, attr, attrName, attrValue != 0 ? "true" : "false");
}

aclError aclopSetAttrInt(aclopAttr* attr, const char* attrName, int64_t attrValue) {
  return SetAttribute(__func__, attr, attrName, attrValue);
}

aclError aclopSetAttrFloat(aclopAttr* attr, const char* attrName, float attrValue) {
  return SetAttribute(__func__, attr, attrName, attrValue);
}

aclError aclopSetAttrString(aclopAttr* attr, const char* attrName, const char* attrValue) {
  return SetAttribute(__func__, attr, attrName, attrValue);
}

aclError aclopSetAttrDataType(aclopAttr* attr, const char* attrName, aclDataType attrValue) {
  return SetAttribute(__func__, attr, attrName, static_cast<int>(attrValue));
}

aclError aclopSetAttrListBool(aclopAttr* attr, const char* attrName, int /*numValues*/,
                              const uint8_t* /*values*/) {
  return SetAttribute(__func__, attr, attrName);
}

aclError aclopSetAttrListInt(aclopAttr* attr, const char* attrName, int /*numValues*/,
                             const int64_t* /*values*/) {
  return SetAttribute(__func__, attr, attrName);
}

aclError aclopSetAttrListFloat(aclopAttr* attr, const char* attrName, int /*numValues*/,
                               const float* /*values*/) {
  return SetAttribute(__func__, attr, attrName);
}

aclError aclopSetAttrListListInt(aclopAttr* attr, const char* attrName, int /*numLists*/,
                                 const int* /*numValues*/, const int64_t* const /*values*/[]) {
  return SetAttribute(__func__, attr, attrName);
}

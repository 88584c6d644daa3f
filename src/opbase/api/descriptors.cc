// libnnopbase: making and destroying descriptors.
#include "opbase/descriptors.h"

#include <algorithm>

#include "opbase/result_shape.h"

using namespace foothill;

namespace {

template <class Make>
auto* Created(const char* function, const Make& make) {
  return ValueOr<decltype(make())>(nullptr, function, make);
}

template <class T>
aclnnStatus Destroy(const char* function, const T* descriptor, const char* name) {
  return ApiCall(function, [&] {
    if (descriptor != nullptr) PoolOf<T>().Destroy(&Alive(descriptor, name));
  });
}

template <class List>
aclnnStatus DestroyList(const char* function, const List* list) {
  return ApiCall(function, [&] {
    if (list == nullptr) return;
    const auto members = Alive(list, "array").members;
    PoolOf<List>().Destroy(list);
    const auto is_dead = [](const auto& member) { return member.descriptor != nullptr && !IsAlive(member); };
    const auto dead = std::ranges::count_if(members, is_dead);
    const auto first_dead = std::ranges::find_if(members, is_dead);
    for (const auto& member : members) {  // one that is listed twice dies once
      using Member = std::remove_cvref_t<decltype(*member.descriptor)>;
      if (IsAlive(member)) PoolOf<Member>().Destroy(member.descriptor);
    }
    if (dead > 0) {
      Fail({Mistake::kDeadHandle, first_dead->descriptor}, ACLNN_ERR_PARAM_INVALID,
           "a list owns its members, but {} of them had already been destroyed", dead);
    }
  });
}

}  // namespace

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t* stride, int64_t offset, aclFormat format,
                           const int64_t* storageDims, uint64_t storageDimsNum, void* tensorData) {
  return Created(__func__, [&] {
    return CreateTensor(viewDims, viewDimsNum, stride, offset, static_cast<DType>(dataType), format,
                        storageDims, storageDimsNum, tensorData);
  });
}

aclScalar* aclCreateScalar(void* value, aclDataType dataType) {
  return Created(__func__, [&] {
    return PoolOf<aclScalar>().Create(NotNull(value, "value", ACLNN_ERR_PARAM_NULLPTR),
                                      static_cast<DType>(dataType));
  });
}

aclIntArray* aclCreateIntArray(const int64_t* value, uint64_t size) {
  return Created(__func__, [&] { return CreateArray<aclIntArray>(value, size); });
}

aclFloatArray* aclCreateFloatArray(const float* value, uint64_t size) {
  return Created(__func__, [&] { return CreateArray<aclFloatArray>(value, size); });
}

aclBoolArray* aclCreateBoolArray(const bool* value, uint64_t size) {
  return Created(__func__, [&] { return CreateArray<aclBoolArray>(value, size); });
}

aclTensorList* aclCreateTensorList(const aclTensor* const* value, uint64_t size) {
  return Created(__func__, [&] { return CreateList<aclTensorList>(value, size); });
}

aclScalarList* aclCreateScalarList(const aclScalar* const* value, uint64_t size) {
  return Created(__func__, [&] { return CreateList<aclScalarList>(value, size); });
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return Destroy(__func__, tensor, "tensor"); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return Destroy(__func__, scalar, "scalar"); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return Destroy(__func__, array, "array"); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return Destroy(__func__, array, "array"); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return Destroy(__func__, array, "array"); }
aclnnStatus aclDestroyTensorList(const aclTensorList* array) { return DestroyList(__func__, array); }
aclnnStatus aclDestroyScalarList(const aclScalarList* array) { return DestroyList(__func__, array); }

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** viewDims, uint64_t* viewDimsNum) {
  return ApiCall(__func__, [&] {
    const auto& dims = Alive(tensor, "tensor").dims;
    NotNull(viewDims, "viewDims", ACLNN_ERR_PARAM_NULLPTR);
    NotNull(viewDimsNum, "viewDimsNum", ACLNN_ERR_PARAM_NULLPTR);
    const auto shapes_stay = ResultShape::Lock();
    *viewDims = new int64_t[dims.size()];
    *viewDimsNum = dims.size();
    std::ranges::copy(dims, *viewDims);
  });
}

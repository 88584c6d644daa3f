// What the opaque descriptor types of the C API hold, and the pools that own them.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

#include "base/types/format.h"
#include "base/types/scalar.h"
#include "base/types/view.h"
#include "base/util/error.h"
#include "base/util/handle_pool.h"
#include "base/util/small_vector.h"
#include "opdev/common_types.h"

namespace foothill {

class ResultShape;
struct TensorDetails;

// Any dtype and shape can be described, because it is the operator that refuses them, with its own code.
struct TensorDescriptor : aclTensor {
  static constexpr const char* kNoun = "tensor";
  enum class Defect : uint8_t { kNone, kRankTooHigh, kNegativeExtent, kTooManyElements, kTooManyBytes };

  TensorDescriptor(std::span<const int64_t> view_dims, const int64_t* strides, int64_t element_offset,
                   DType element_type, aclFormat format_label, std::span<const int64_t> given_storage_dims,
                   void* storage);
  ~TensorDescriptor();
  TensorDescriptor(const TensorDescriptor&) = delete;
  TensorDescriptor& operator=(const TensorDescriptor&) = delete;

  // Null strides mean dense.
  void SetView(std::span<const int64_t> view_dims, const int64_t* strides);

  // What only authored operators need. It is made at first use, so that built-in calls stay off the heap.
  TensorDetails& Details() const;

  SmallVector<int64_t, kMaxRank> dims;
  SmallVector<int64_t, kMaxRank> storage_dims;
  DType dtype;
  aclFormat format;
  int64_t offset;
  void* data;
  Layout layout;  // valid if there is no defect
  Defect defect;
  bool has_storage_dims = false;              // from the caller; otherwise they are those of the view
  std::shared_ptr<ResultShape> result_shape;  // once it has been an output whose size depends on data

 private:
  mutable std::atomic<TensorDetails*> details_ = nullptr;
};

struct ScalarDescriptor : aclScalar, Scalar {
  static constexpr const char* kNoun = "scalar";
  using Scalar::Scalar;
};

template <class T>
using DescriptorArray = SmallVector<T, kMaxRank>;

// The serial number tells a member from a later descriptor at the same address.
template <class T>
struct ListMember {
  const T* descriptor;
  uint64_t serial;
};

template <class Handle, class T>
struct ArrayDescriptor : Handle {
  static constexpr const char* kNoun = "array";
  explicit ArrayDescriptor(std::span<const T> given) : values(given) {}
  DescriptorArray<T> values;
};

template <class Handle, class T>
struct ListDescriptor : Handle {
  static constexpr const char* kNoun = "list";
  ListDescriptor() {}  // NOLINT(modernize-use-equals-default): the base's constructor is protected
  DescriptorArray<ListMember<T>> members;
};

// What is behind each public type, whose address it shares.
TensorDescriptor Behind(const aclTensor*);
ScalarDescriptor Behind(const aclScalar*);
ArrayDescriptor<aclIntArray, int64_t> Behind(const aclIntArray*);
ArrayDescriptor<aclFloatArray, float> Behind(const aclFloatArray*);
ArrayDescriptor<aclBoolArray, bool> Behind(const aclBoolArray*);
ListDescriptor<aclTensorList, aclTensor> Behind(const aclTensorList*);
ListDescriptor<aclScalarList, aclScalar> Behind(const aclScalarList*);

template <class Handle>
using DescriptorOf = decltype(Behind(static_cast<const Handle*>(nullptr)));

template <class Handle>
HandlePool<DescriptorOf<Handle>>& PoolOf();

// Throws unless `descriptor` is alive.
template <class Handle>
DescriptorOf<Handle>& Alive(const Handle* descriptor, const char* name) {
  auto* found = PoolOf<Handle>().Find(NotNull(descriptor, name, ACLNN_ERR_PARAM_NULLPTR));
  if (found == nullptr) {
    Fail({Mistake::kDeadHandle, descriptor}, ACLNN_ERR_PARAM_INVALID,
         "{} ({}) has already been destroyed, or is not a descriptor of that type", name, descriptor);
  }
  return *found;
}

template <class T>
bool IsAlive(const ListMember<T>& member) {
  return member.descriptor != nullptr && PoolOf<T>().SerialOf(member.descriptor) == member.serial;
}

// These copy their arguments, and throw for a count that cannot be right.
TensorDescriptor* CreateTensor(const int64_t* view_dims, uint64_t rank, const int64_t* strides,
                               int64_t offset, DType dtype, aclFormat format, const int64_t* storage_dims,
                               uint64_t storage_rank, void* storage);
template <class Array, class T>
Array* CreateArray(const T* values, uint64_t count);
template <class List, class T>
List* CreateList(const T* const* members, uint64_t count);

}  // namespace foothill

// What the opaque descriptor types of the C API hold, and the pools that own them.
#pragma once

#include <cstdint>
#include <span>

#include "aclnn/acl_meta.h"
#include "base/error.h"
#include "base/handle_pool.h"
#include "base/scalar.h"
#include "base/small_vector.h"
#include "base/view.h"

// Any dtype and shape can be described, because it is the operator that refuses them, with its own code.
struct aclTensor {
  enum class Defect : uint8_t { kNone, kRankTooHigh, kNegativeExtent, kTooManyElements, kTooManyBytes };

  aclTensor(std::span<const int64_t> view_dims, const int64_t* strides, int64_t element_offset,
            aclDataType element_type, aclFormat format_label, uint64_t storage_dim_count, void* storage);

  foothill::SmallVector<int64_t, foothill::kMaxRank> dims;
  foothill::DType dtype;
  aclFormat format;
  int64_t offset;
  uint64_t storage_rank;
  void* data;
  foothill::Layout layout;  // valid if there is no defect
  Defect defect;
};

struct aclScalar : foothill::Scalar {
  using Scalar::Scalar;
};

namespace foothill {

template <class T>
using DescriptorArray = SmallVector<T, kMaxRank>;

// The serial number tells a member from a later descriptor at the same address.
template <class T>
struct ListMember {
  const T* descriptor;
  uint64_t serial;
};

}  // namespace foothill

struct aclIntArray {
  foothill::DescriptorArray<int64_t> values;
};
struct aclFloatArray {
  foothill::DescriptorArray<float> values;
};
struct aclBoolArray {
  foothill::DescriptorArray<bool> values;
};
struct aclTensorList {
  foothill::DescriptorArray<foothill::ListMember<aclTensor>> members;
};
struct aclScalarList {
  foothill::DescriptorArray<foothill::ListMember<aclScalar>> members;
};

namespace foothill {

// Defined for the types above and for aclOpExecutor.
template <class T>
HandlePool<T>& PoolOf();

// Throws unless `descriptor` is a live T.
template <class T>
T& Alive(const T* descriptor, const char* name) {
  T* found = PoolOf<T>().Find(NotNull(descriptor, name, ACLNN_ERR_PARAM_NULLPTR));
  if (found == nullptr) {
    Fail(ACLNN_ERR_PARAM_INVALID, "{} ({}) has already been destroyed, or is not a descriptor of that type",
         name, descriptor);
  }
  return *found;
}

template <class T>
bool IsAlive(const ListMember<T>& member) {
  return member.descriptor != nullptr && PoolOf<T>().SerialOf(member.descriptor) == member.serial;
}

std::string NameOf(aclFormat format);

}  // namespace foothill

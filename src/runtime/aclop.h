// The single-operator interface, aclop: its descriptors, and the one operator that Foothill runs through it.
#pragma once

#include <vector>

#include "acl/acl_op.h"
#include "base/util/error.h"
#include "base/util/handle_pool.h"
#include "runtime/stream.h"

struct aclTensorDesc {
  static constexpr const char* kNoun = "aclTensorDesc";

  aclDataType dtype;
  aclFormat format;           // of the storage
  std::vector<int64_t> dims;  // likewise
};

struct aclDataBuffer {
  static constexpr const char* kNoun = "aclDataBuffer";

  void* data;
  size_t size;
};

struct aclopAttr {
  static constexpr const char* kNoun = "aclopAttr";
};

namespace foothill {

struct AclopHandles : HandlePool<aclTensorDesc>, HandlePool<aclDataBuffer>, HandlePool<aclopAttr> {
  static AclopHandles& Get();

  template <class T>
  static HandlePool<T>& Of() {
    return Get();
  }

  // Throws unless the handle is alive.
  template <class T>
  static T& Alive(const T* handle, const char* name) {
    T* found = Of<T>().Find(NotNull(handle, name));
    if (found == nullptr)
      Fail({Mistake::kDeadHandle, handle}, ACL_ERROR_INVALID_PARAM, "{} was destroyed, or is not an {}", name,
           T::kNoun);
    return *found;
  }
};

struct AclopTensors {
  int count;
  const aclTensorDesc* const* descriptors;
  const aclDataBuffer* const* buffers;
};

void LaunchAclop(const char* name, AclopTensors inputs, AclopTensors outputs, Stream& stream);

}  // namespace foothill

// The single-operator interface, aclop: its descriptors, the arguments of a call, and the operator Identity.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "acl/acl_op.h"
#include "base/util/error.h"
#include "base/util/handle_pool.h"
#include "runtime/streams/stream.h"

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

  std::map<std::string, std::string> values;  // as text; lists are not kept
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

// It is dense, and fits in its buffer.
struct AclopTensor {
  const aclTensorDesc& descriptor;
  void* data;
  size_t size;
};

struct AclopTensors {
  const char* noun;  // "input" or "output"
  int count;
  const aclTensorDesc* const* descriptors;
  const aclDataBuffer* const* buffers;

  // False for an optional input that is left out.
  bool Has(int index) const;
  AclopTensor operator[](int index) const;
};

struct AclopCall {
  const char* type;
  AclopTensors inputs;
  AclopTensors outputs;
  const aclopAttr* attributes;  // may be null
};

void LaunchIdentity(const AclopCall& call, Stream& stream);

}  // namespace foothill

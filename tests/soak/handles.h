// Handles that are given back however a round ends.
#pragma once

#include <memory>
#include <type_traits>

#include "acl/acl.h"
#include "soak/verdict.h"

namespace soak {

template <class Target>
struct Destroyer {
  // Clean-up meets failures only in a first try at freeing.
  void operator()(Target* handle) const {
    if constexpr (std::is_void_v<Target>) {
      if (destroy == aclrtFree && aclrtFree(handle) == ACL_SUCCESS) return;
    }
    const FailingAllocation none(0);
    destroy(handle);
  }

  aclError (*destroy)(Target*);
};

template <class Target = void>
using Handle = std::unique_ptr<Target, Destroyer<Target>>;

template <class Target>
Handle<Target> Owned(std::type_identity_t<Target>* handle, aclError (*destroy)(Target*)) {
  if (handle == nullptr) Check(ACL_ERROR_BAD_ALLOC);
  return Handle<Target>(handle, {destroy});
}

template <class Create>
Handle<> Made(Create create, aclError (*destroy)(void*)) {
  void* handle = nullptr;
  Check(create(&handle));
  return Owned(handle, destroy);
}

inline Handle<> NewStream() { return Made(aclrtCreateStream, aclrtDestroyStream); }

}  // namespace soak

// Failures here have an HcclResult as their code, unless they come from the runtime.
#pragma once

#include "base/util/error.h"
#include "hccl/hccl_types.h"

namespace foothill::hccl {

inline HcclResult ResultOf(aclError code) {
  if (code < HCCL_E_RESERVED) return static_cast<HcclResult>(code);
  if (code == ACL_ERROR_BAD_ALLOC) return HCCL_E_MEMORY;
  if (code == ACL_ERROR_INTERNAL_ERROR) return HCCL_E_INTERNAL;
  return code == ACL_ERROR_RT_CONTEXT_NULL ? HCCL_E_RUNTIME : HCCL_E_PARA;
}

template <class Body>
HcclResult HcclCall(const char* function, const Body& body) noexcept {
  return ResultOf(ApiCall(function, body));
}

template <class T>
T* Required(T* pointer, const char* name) {
  return NotNull(pointer, name, HCCL_E_PTR);
}

}  // namespace foothill::hccl

// Generated aclrtlaunch_ headers include this, and nothing else of the kernel language.
#pragma once

#include <stddef.h>

namespace foothill::abi {

// An argument of an aclrtlaunch_ function whose type the generated header cannot name. A program passes the
// value or its address.
struct ByAddress {
  template <class T>
  ByAddress(const T& value) : address(&value), size(sizeof(T)) {}
  template <class T>
  ByAddress(T* value) : address(value), size(value != nullptr ? sizeof(T) : 0) {}

  const void* address;
  size_t size;
};

}  // namespace foothill::abi

// Generated aclrtlaunch_ headers include this, and nothing else of the kernel language. Host code may be
// C++11.
#pragma once

#include <stddef.h>

#include <type_traits>

// NOLINTBEGIN(modernize-concat-nested-namespaces,modernize-type-traits)
namespace foothill {
namespace abi {

// An argument of an aclrtlaunch_ function whose type the generated header cannot name. A number or a pointer
// converts to the parameter as in a call. Anything else is passed as a value or an address of the same size.
struct ByAddress {
  template <class T>
  ByAddress(const T& value) : address(&value), size(sizeof(T)), is_number(std::is_arithmetic<T>::value) {
    Keep(value, std::is_arithmetic<T>());
  }
  template <class T>
  ByAddress(T* value)
      : address(value),
        size(value != nullptr ? sizeof(typename std::conditional<std::is_void<T>::value, char, T>::type) : 0),
        is_pointer(true) {}
  ByAddress(decltype(nullptr) /*null*/) : is_pointer(true) {}

  const void* address = nullptr;
  size_t size = 0;
  long double number = 0;
  bool is_number = false;
  bool is_pointer = false;

 private:
  template <class T>
  void Keep(const T& value, std::true_type /*is_number*/) {
    number = value;
  }
  template <class T>
  void Keep(const T& /*value*/, std::false_type /*is_number*/) {}
};

}  // namespace abi
}  // namespace foothill
// NOLINTEND(modernize-concat-nested-namespaces,modernize-type-traits)

// Launching a compiled kernel on arrays.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <string>

namespace foothill::abi {
struct KernelDescription;
}

namespace foothill::python {

namespace nb = nanobind;

class Kernel {
 public:
  // The address is that of its foothill_describe_ function.
  Kernel(const std::string& name, uintptr_t describe);

  nb::list ParameterNames() const;
  void Launch(nb::handle blocks, const nb::args& positional, const nb::kwargs& keywords) const;

 private:
  const char* name_;
  const abi::KernelDescription* description_;
};

}  // namespace foothill::python

// Any two-phase operator, built in or from a package, as a Python callable.
#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <string>
#include <vector>

#include "opbase/authoring/packages.h"

namespace foothill::python {

namespace nb = nanobind;

class Operator {
 public:
  // In the order of KINDS in _prototypes.py.
  enum class Kind : uint8_t {
    kTensor,
    kTensorList,
    kScalar,
    kScalarList,
    kIntArray,
    kFloatArray,
    kBoolArray,
    kString,
    kDataType,
    kBool,
    kFloat,
    kDouble,
    kInt8,
    kInt16,
    kInt32,
    kInt64,
    kUInt8,
    kUInt16,
    kUInt32,
    kUInt64
  };

  // The addresses are those of its two C functions.
  Operator(std::string name, uintptr_t first_call, uintptr_t second_call,
           const std::vector<std::string>& names, const std::vector<int>& kinds);

  // The result is None, or else the filled part of each output whose shape depends on the data.
  nb::object Call(const nb::args& positional, const nb::kwargs& keywords) const;

  // For a generated call: the shape and the dtype's name of each output whose position is `wanted`.
  nb::list Infer(const AuthoredOperator& authored, uint32_t version, const nb::list& arguments,
                 const std::vector<int>& wanted) const;

 private:
  std::string name_;
  uintptr_t first_call_;
  uintptr_t second_call_;
  std::vector<const char*> names_;
  std::vector<Kind> kinds_;
  bool labels_images_;  // by their rank, since a device refuses ND for those and an array has no format
};

}  // namespace foothill::python

// What the definitions of a package say beyond its headers.
#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "opbase/authoring/packages.h"

namespace foothill::python {

namespace nb = nanobind;

// The AuthoredOperators of a library that is loaded, by their types.
nb::dict DefinitionsIn(const nb::bytes& path);

// For each parameter of the generated call, the fields of Declared in _authored.py.
nb::list ParametersOf(const AuthoredOperator& authored);

}  // namespace foothill::python

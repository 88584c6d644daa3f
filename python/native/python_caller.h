// Gives findings and profiles the lines of the Python code that made a call.
#pragma once

#include <optional>

#include "base/debug/call_site.h"

namespace foothill::python {

// Covers the calls that this thread makes while it exists. Making one needs the GIL.
class PythonCaller {
 public:
  PythonCaller();

 private:
  std::optional<ScriptCall> script_;
};

}  // namespace foothill::python

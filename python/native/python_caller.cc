#include "python_caller.h"

#include "base/settings.h"
#include "trace/profile/profiler.h"

namespace foothill::python {
namespace {

const std::string& PathOfBinding() {
  static const std::string path = ModuleOf(reinterpret_cast<const void*>(&PathOfBinding));
  return path;
}

}  // namespace

PythonCaller::PythonCaller() {
  if (GetSettings().checking != Checking::kOff || profile::IsProfiling()) script_.emplace(PathOfBinding());
}

}  // namespace foothill::python

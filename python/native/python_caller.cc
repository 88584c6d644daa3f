#include "python_caller.h"

#include <nanobind/nanobind.h>
// After Python.h, which nanobind includes.
#include <frameobject.h>

#include "base/settings.h"

namespace foothill::python {
namespace {

namespace nb = nanobind;

// A path may have any bytes in it.
std::string EncodedText(const nb::object& text) {
  const nb::object bytes = nb::steal(PyUnicode_EncodeFSDefault(text.ptr()));
  if (!bytes.is_valid()) throw nb::python_error();
  return PyBytes_AsString(bytes.ptr());
}

bool IsOfThisPackage(nb::handle frame) {
  return frame.attr("f_globals").attr("get")("__package__").equal(nb::str("foothill"));
}

std::vector<SourcePlace> PythonStack() {
  static const std::string module = ModuleOf(reinterpret_cast<const void*>(&IsOfThisPackage));
  std::vector<SourcePlace> places;
  for (nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
       frame.is_valid() && !frame.is_none() && places.size() < CallSite::kProgramFrames;
       frame = frame.attr("f_back")) {
    if (IsOfThisPackage(frame)) continue;
    const nb::object code = frame.attr("f_code");
    places.push_back({module, 0, EncodedText(code.attr("co_name")), EncodedText(code.attr("co_filename")),
                      PyFrame_GetLineNumber(reinterpret_cast<PyFrameObject*>(frame.ptr()))});
  }
  return places;
}

}  // namespace

PythonCaller::PythonCaller() {
  if (GetSettings().checking != Checking::kOff) script_.emplace(PythonStack());
}

}  // namespace foothill::python

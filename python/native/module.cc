// foothill._native
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "acl/acl.h"
#include "base/settings.h"
#include "base/system/files.h"
#include "calling.h"
#include "definition.h"
#include "kernel.h"
#include "operator.h"
#include "python_caller.h"
#include "runtime/device.h"
#include "runtime/memory/allocator.h"
#include "trace/profile/profiler.h"

namespace foothill::python {
namespace {

void RaiseError(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    // A message may quote a path in any encoding, or be cut inside a character.
    const nb::object text = nb::steal(
        PyUnicode_DecodeUTF8(error.what(), static_cast<Py_ssize_t>(std::strlen(error.what())), "replace"));
    const nb::object type = nb::module_::import_("foothill._errors").attr("Error");
    PyErr_SetObject(type.ptr(), type(text, error.code()).ptr());
  }
}

// Unlike memory from aclrtMalloc, the host may touch this under checking.
uintptr_t Allocate(size_t size) {
  EnsureDevice();
  const PythonCaller caller;
  void* memory = nullptr;
  Check(ApiCall("to_device",
                [&] { memory = AllocateDeviceMemory(CurrentDevice(), size, /*is_host_visible=*/true); }));
  return reinterpret_cast<uintptr_t>(memory);
}

}  // namespace

NB_MODULE(_native, module) {
  // Callables are cached in modules, and may outlive the interpreter's last collection.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(RaiseError);
  // No parameter has a name, so that any may be a keyword of the call: an operator's first is often `self`.
  nb::class_<Operator>(module, "Operator", nb::dynamic_attr())
      .def(nb::init<std::string, uintptr_t, uintptr_t, const std::vector<std::string>&,
                    const std::vector<int>&>())
      .def("__call__", &Operator::Call)
      .def("infer", &Operator::Infer);
  nb::class_<AuthoredOperator>(module, "Definition").def("parameters", ParametersOf);
  module.def("definitions_in", DefinitionsIn);
  nb::class_<Kernel>(module, "Kernel")
      .def(nb::init<const std::string&, uintptr_t>())
      .def("parameter_names", &Kernel::ParameterNames)
      .def("launch", &Kernel::Launch);
  module.def("check_library", [](const nb::bytes& path) { CheckLibraryIsWhole(path.c_str()); });
  module.def("start_profile", [](const nb::bytes& journal) { profile::StartProfile(journal.c_str()); });
  module.def("stop_profile", [](const nb::bytes& journal) { profile::StopProfile(journal.c_str()); });
  module.def("cache_size_limit", ReadCacheSize);
  module.def("allocate", Allocate);
  module.def("free", [](uintptr_t address) { Check(aclrtFree(reinterpret_cast<void*>(address))); });
}

}  // namespace foothill::python

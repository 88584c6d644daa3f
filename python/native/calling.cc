#include "calling.h"

#include <algorithm>

#include "acl/acl.h"
#include "python_caller.h"
#include "runtime/device.h"

namespace foothill::python {
namespace {

// Each thread has its own, so that calls from several run at once and none gets another's fault.
class ThreadStream {
 public:
  ThreadStream() {
    Check(aclrtCreateStream(&handle));
    StreamOf(handle).KeepFaultsQuiet();  // each becomes an exception
  }
  ~ThreadStream() { aclrtDestroyStream(handle); }
  ThreadStream(const ThreadStream&) = delete;
  ThreadStream& operator=(const ThreadStream&) = delete;

  aclrtStream handle = nullptr;
};

class ReleasedGil {
 public:
  ReleasedGil() = default;
  ~ReleasedGil() {
    SleepIfEnded([&] { PyEval_RestoreThread(state_); });
  }
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

// The Python number in a NumPy scalar or an array of one element.
nb::object Unwrapped(nb::handle object) {
  const bool is_plain =
      PyLong_Check(object.ptr()) || PyFloat_Check(object.ptr()) || PyComplex_Check(object.ptr());
  return !is_plain && nb::hasattr(object, "item") ? object.attr("item")() : nb::borrow(object);
}

}  // namespace

void ThrowWrongType(const char* name, const char* wanted, nb::handle given) {
  ThrowTypeError("{} must be {}, not {}", name, wanted, nb::inst_name(given).c_str());
}

void Check(aclError status) {
  if (status == ACL_SUCCESS) return;
  const std::string text = TakeErrorText();
  throw Error(status, text.empty() ? Format("the operator logged no cause (error {})", status) : text);
}

Arguments Bind(const std::string& function, std::span<const char* const> names, const nb::args& positional,
               const nb::kwargs& keywords) {
  if (positional.size() + keywords.size() != names.size()) {
    ThrowTypeError("{}({}) takes {} arguments, but was given {}", function, Join(names), names.size(),
                   positional.size() + keywords.size());
  }
  Arguments bound;
  for (const nb::handle argument : positional) bound.push_back(argument.ptr());
  for (const char* name : names.subspan(positional.size())) {
    if (bound.push_back(PyDict_GetItemString(keywords.ptr(), name)) == nullptr)
      ThrowTypeError("{}({}) was given no {}", function, Join(names), name);
  }
  return bound;
}

Scalar NumberOf(nb::handle object, const char* name) {
  const nb::object number = Unwrapped(object);
  if (PyBool_Check(number.ptr())) return Scalar::Of(Bool{number.ptr() == Py_True});
  if (PyFloat_Check(number.ptr())) return Scalar::Of(PyFloat_AsDouble(number.ptr()));
  if (PyComplex_Check(number.ptr()))
    return Scalar::Of(
        Complex<double>{PyComplex_RealAsDouble(number.ptr()), PyComplex_ImagAsDouble(number.ptr())});
  if (!PyLong_Check(number.ptr())) ThrowWrongType(name, "a number", object);
  if (int64_t value = 0; nb::try_cast(number, value)) return Scalar::Of(value);
  if (uint64_t value = 0; nb::try_cast(number, value)) return Scalar::Of(value);
  ThrowValueError("{} does not fit in 64 bits", name);
}

uint64_t IntegerOf(nb::handle object, const char* name, size_t size, bool is_signed) {
  if (!PyLong_Check(Unwrapped(object).ptr())) ThrowWrongType(name, "an integer", object);
  const Scalar number = NumberOf(object, name);
  const auto bits = number.As<uint64_t>();
  const bool is_negative = number.dtype() == DType::kInt64 && static_cast<int64_t>(bits) < 0;
  const uint64_t largest = UINT64_MAX >> (64 - 8 * size + (is_signed ? 1 : 0));
  if (is_negative ? !is_signed || ~bits > largest : bits > largest) {
    ThrowValueError("{} is {}, which does not fit in {}int{}_t", name, nb::str(object).c_str(),
                    is_signed ? "" : "u", 8 * size);
  }
  return bits;
}

double FloatOf(nb::handle object, const char* name) {
  const Scalar number = NumberOf(object, name);
  if (KindOf(number.dtype()) == NumberKind::kComplex) ThrowWrongType(name, "a real number", object);
  return number.As<double>();
}

void EnsureDevice() {
  if (int32_t device = 0; aclrtGetDevice(&device) == ACL_SUCCESS) return;
  ClearErrorText();
  Check(aclrtSetDevice(0));
}

void LaunchAndWait(std::span<BorrowedMemory> arrays, aclrtStream stream,
                   FunctionRef<aclError(aclrtStream)> launch) {
  thread_local std::optional<ThreadStream> own;
  if (!own) {
    EnsureDevice();
    own.emplace();
  }
  if (stream == nullptr) stream = own->handle;
  const PythonCaller caller;
  const ReleasedGil others_may_run;
  const Borrowing borrowing(arrays);
  const aclError launched = launch(stream);
  // A launch that failed may have left a fault too, which the next call must not get.
  const std::string cause = launched != ACL_SUCCESS ? TakeErrorText() : "";
  const aclError finished = aclrtSynchronizeStream(stream);
  if (launched != ACL_SUCCESS) throw Error(launched, cause);
  Check(finished);
}

}  // namespace foothill::python

// What calls of operators and of kernels share.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <span>
#include <string>
#include <vector>

#include "base/types/scalar.h"
#include "base/util/error.h"
#include "base/util/function_ref.h"
#include "base/util/small_vector.h"
#include "runtime/memory/address_space.h"

namespace foothill::python {

namespace nb = nanobind;

template <class... Values>
[[noreturn]] void ThrowTypeError(Pattern<sizeof...(Values)> pattern, const Values&... values) {
  throw nb::type_error(Format(pattern, values...).c_str());
}

template <class... Values>
[[noreturn]] void ThrowValueError(Pattern<sizeof...(Values)> pattern, const Values&... values) {
  throw nb::value_error(Format(pattern, values...).c_str());
}

// "must be an array, not list"
[[noreturn]] void ThrowWrongType(const char* name, const char* wanted, nb::handle given);

// Throws an Error with this thread's error text, which becomes a foothill.Error.
void Check(aclError status);

using Arguments = SmallVector<PyObject*, 16>;

// One argument for each name, by position or by keyword.
Arguments Bind(const std::string& function, std::span<const char* const> names, const nb::args& positional,
               const nb::kwargs& keywords);

// From a number of Python or NumPy, or an array of one element.
Scalar NumberOf(nb::handle object, const char* name);
// Its bits, if it is whole and fits in `size` bytes.
uint64_t IntegerOf(nb::handle object, const char* name, size_t size, bool is_signed);
double FloatOf(nb::handle object, const char* name);

// Gives the thread device 0 if it has none.
void EnsureDevice();

// Python ends a daemon thread at exit by unwinding it, when it next wants the GIL. Our frames, and
// nanobind's, cannot be unwound without the GIL, so the thread sleeps instead, as it does from Python 3.14
// on.
template <class Body>
void SleepIfEnded(const Body& body) try {
  body();
} catch (const __cxxabiv1::__forced_unwind&) {
  while (true) pause();
}

// Calls `launch` with `stream`, or if that is null with this thread's own, and waits for the work. The GIL is
// released meanwhile.
void LaunchAndWait(std::span<BorrowedMemory> arrays, aclrtStream stream,
                   FunctionRef<aclError(aclrtStream)> launch);

}  // namespace foothill::python

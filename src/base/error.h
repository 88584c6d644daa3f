// Inside the library a failure is an exception. ApiCall turns it into a status code and this thread's error
// text, so nothing is thrown across the C API.
#pragma once

#include <stdexcept>
#include <string>

#include "acl/acl_base.h"
#include "aclnn/acl_meta.h"
#include "base/text.h"

namespace foothill {

class Error : public std::runtime_error {
 public:
  Error(aclError code, const std::string& message) : std::runtime_error(message), code_(code) {}
  aclError code() const { return code_; }

 private:
  aclError code_;
};

template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void Fail(aclError code, Pattern<sizeof...(Values)> pattern,
                                                 const Values&... values) {
  throw Error(code, Format(pattern, values...));
}

template <class T>
T* NotNull(T* pointer, const char* name, aclError code = ACL_ERROR_INVALID_PARAM) {
  if (pointer == nullptr) Fail(code, "{} is null", name);
  return pointer;
}

// The exception being handled, as an Error.
Error CurrentError();

// Stores the exception being handled as this thread's error text, and returns its code.
aclError ReportCurrentError(const char* function) noexcept;

// Adds a line to this thread's error text. Old lines make way when it is full.
void AppendErrorText(std::string_view line) noexcept;
void ClearErrorText() noexcept;

// Returns this thread's error text and clears it. The result is valid until the thread's next call.
const char* TakeErrorText() noexcept;

template <class Body>
aclError ApiCall(const char* function, const Body& body) noexcept {
  try {
    body();
    return ACL_SUCCESS;
  } catch (...) {
    return ReportCurrentError(function);
  }
}

}  // namespace foothill

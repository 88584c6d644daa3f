// Inside the library a failure is an exception. ApiCall turns it into a status code and this thread's error
// text, so nothing is thrown across the C API.
#pragma once

#include <stdexcept>
#include <string>

#include "acl/acl_base.h"
#include "aclnn/acl_meta.h"
#include "base/debug/observer.h"
#include "base/util/text.h"

namespace foothill {

// What a program did wrong, where the code alone does not tell.
enum class Mistake : uint8_t {
  kOther,
  kPublished,  // observers have heard of it before
  kBadAccess,
  kBadIndex,
  kBadFree,
  kSmallWorkspace,
  kSpentExecutor,
  kDeadHandle,
  kDType,
  kLocalOverflow,
  kCubeOverflow,
  kMisaligned,
  kQueue,
  kFlag,
  kDeadlock,
};

struct Blame {
  Mistake mistake = Mistake::kOther;
  const void* subject = nullptr;  // the address or handle
};

class Error : public std::runtime_error {
 public:
  Error(aclError code, const std::string& message, Blame blame = {})
      : std::runtime_error(message), code_(code), blame_(blame) {}
  aclError code() const { return code_; }
  const Blame& blame() const { return blame_; }

 private:
  aclError code_;
  Blame blame_;
};

template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void Fail(Blame blame, aclError code,
                                                 Pattern<sizeof...(Values)> pattern,
                                                 const Values&... values) {
  throw Error(code, Format(pattern, values...), blame);
}

template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void Fail(aclError code, Pattern<sizeof...(Values)> pattern,
                                                 const Values&... values) {
  throw Error(code, Format(pattern, values...));
}

// For an index in a tensor that is out of range, with the code that a device gives for it.
template <class... Values>
[[noreturn]] void FailIndex(Pattern<sizeof...(Values)> pattern, const Values&... values) {
  Fail({Mistake::kBadIndex}, ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, pattern, values...);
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

// From now on a call that fails returns success if `defer` takes the error, to report it some other way.
void DeferFailures(bool (*defer)(const char* function, const Error& error));

// Adds a line to this thread's error text. Old lines make way when it is full.
void AppendErrorText(std::string_view line) noexcept;
void ClearErrorText() noexcept;
bool HasErrorText() noexcept;

// Returns this thread's error text and clears it. The result is valid until the thread's next call.
const char* TakeErrorText() noexcept;

template <class Body>
aclError ApiCall(const char* function, const Body& body) noexcept {
  CallScope scope;
  try {
    scope.Open(function);
    body();
    return ACL_SUCCESS;
  } catch (...) {
    return ReportCurrentError(function);
  }
}

// ApiCall, for a function that returns a value and no status.
template <class T, class Body>
T ValueOr(T failed, const char* function, const Body& body) {
  ApiCall(function, [&] { failed = body(); });
  return failed;
}

}  // namespace foothill

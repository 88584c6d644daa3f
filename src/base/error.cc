#include "base/error.h"

#include <array>
#include <cstdio>
#include <new>

namespace foothill {
namespace {

// Plain arrays, because programs call the API from static destructors, after thread-local objects are gone.
using ErrorText = std::array<char, 2048>;
thread_local ErrorText pending_text;
thread_local ErrorText taken_text;

aclError Report(const char* function, aclError code, const char* cause) {
  std::snprintf(pending_text.data(), pending_text.size(), "%s: %s (error %d)", function, cause, code);
  return code;
}

constexpr const char* kOutOfMemory = "the host is out of memory";

}  // namespace

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ACL_ERROR_BAD_ALLOC, kOutOfMemory};
  } catch (const std::exception& error) {
    return {ACL_ERROR_INTERNAL_ERROR, error.what()};
  } catch (...) {
    return {ACL_ERROR_INTERNAL_ERROR, "an exception of unknown type was thrown"};
  }
}

aclError ReportCurrentError(const char* function) noexcept {
  try {
    const Error error = CurrentError();
    return Report(function, error.code(), error.what());
  } catch (const std::bad_alloc&) {
    return Report(function, ACL_ERROR_BAD_ALLOC, kOutOfMemory);
  }
}

const char* TakeErrorText() noexcept {
  taken_text = pending_text;
  pending_text[0] = '\0';
  return taken_text.data();
}

}  // namespace foothill

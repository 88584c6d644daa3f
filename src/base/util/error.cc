#include "base/util/error.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <new>

namespace foothill {
namespace {

// Plain arrays, because programs call the API from static destructors, after thread-local objects are gone.
using ErrorText = std::array<char, 2048>;
thread_local ErrorText pending_text;
thread_local ErrorText taken_text;

std::atomic<bool (*)(const char*, const Error&)> defer_failure = nullptr;

aclError Report(const char* function, aclError code, const char* cause) {
  std::snprintf(pending_text.data(), pending_text.size(), "%s: %s (error %d)", function, cause, code);
  return code;
}

constexpr const char* kOutOfMemory = "the host is out of memory";

// Made at load, since a copy needs no memory.
const Error& OutOfMemory() {
  static const Error* const error = new Error(ACL_ERROR_BAD_ALLOC, kOutOfMemory);
  return *error;
}
[[gnu::constructor]] void PrepareForLackOfMemory() { OutOfMemory(); }

}  // namespace

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  } catch (const std::exception& error) {
    return {ACL_ERROR_INTERNAL_ERROR, error.what()};
  } catch (...) {
    return {ACL_ERROR_INTERNAL_ERROR, "an exception of unknown type was thrown"};
  }
}

aclError ReportCurrentError(const char* function) noexcept {
  try {
    const Error error = CurrentError();
    PublishFailure(function, error);
    if (const auto defer = defer_failure.load(); defer != nullptr && defer(function, error))
      return ACL_SUCCESS;
    return Report(function, error.code(), error.what());
  } catch (const std::exception&) {
    return Report(function, ACL_ERROR_BAD_ALLOC, kOutOfMemory);
  }
}

void DeferFailures(bool (*defer)(const char* function, const Error& error)) { defer_failure = defer; }

void AppendErrorText(std::string_view line) noexcept {
  line = line.substr(0, pending_text.size() - 1);
  std::string_view kept = pending_text.data();
  while (!kept.empty() && kept.size() + 1 + line.size() >= pending_text.size()) {
    kept.remove_prefix(std::min(kept.find('\n'), kept.size() - 1) + 1);
  }
  char* end = std::copy(kept.begin(), kept.end(), pending_text.data());
  if (!kept.empty()) *end++ = '\n';
  *std::copy(line.begin(), line.end(), end) = '\0';
}

void ClearErrorText() noexcept { pending_text[0] = '\0'; }

bool HasErrorText() noexcept { return pending_text[0] != '\0'; }

const char* TakeErrorText() noexcept {
  taken_text = pending_text;
  pending_text[0] = '\0';
  return taken_text.data();
}

}  // namespace foothill

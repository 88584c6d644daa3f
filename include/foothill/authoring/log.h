// What the logging macros of operators call. Lines at or above ASCEND_GLOBAL_LOG_LEVEL go to standard error,
// and errors also reach aclGetRecentErrMsg.
#pragma once

#include <stdint.h>

#include <string>
#include <type_traits>

namespace foothill::abi {

// With the numbers of ASCEND_GLOBAL_LOG_LEVEL.
enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError };

// The first argument of OP_LOGE: a status code in an op_api, and elsewhere the operator's name or context.
struct LogSubject {
  LogSubject(int32_t status) : code(status) {}
  LogSubject(const char* text) : name(text) {}
  LogSubject(const std::string& text) : name(text.c_str()) {}
  template <class Context, class = decltype(std::declval<const Context&>().GetNodeName())>
  LogSubject(const Context* context) : name(context != nullptr ? context->GetNodeName() : nullptr) {}

  const char* name = nullptr;
  int32_t code = 0;
};

__attribute__((visibility("default"), format(printf, 5, 6))) void Log(LogLevel level, LogSubject subject,
                                                                      const char* file, int line,
                                                                      const char* format, ...) noexcept;

}  // namespace foothill::abi

#define FOOTHILL_LOG(level, subject, ...) \
  ::foothill::abi::Log(::foothill::abi::LogLevel::level, subject, __FILE__, __LINE__, __VA_ARGS__)

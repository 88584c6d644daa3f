// Where the log lines of authored operators go.
#pragma once

#include <string>
#include <string_view>

#include "base/util/error.h"
#include "foothill/authoring/log.h"
#include "opdev/op_dfx.h"

namespace foothill {

// Prints the line if its level is high enough. An error also goes to this thread's LogCapture, or with none
// to its error text. `place` is "file:line", or empty.
void WriteLog(abi::LogLevel level, const abi::LogSubject& subject, std::string_view text,
              std::string_view place) noexcept;

// Logs the exception being handled, and returns its code.
aclError LogCurrentError(const char* function) noexcept;

// Collects this thread's error lines for as long as it lives.
class LogCapture {
 public:
  LogCapture();
  ~LogCapture();
  LogCapture(const LogCapture&) = delete;
  LogCapture& operator=(const LogCapture&) = delete;

  void Add(std::string_view line);
  // ": line; line", or a note that there was none.
  std::string Cause() const;

 private:
  LogCapture* outer_;
  std::string lines_;
};

// The innermost L2_DFX_PHASE_1 of this thread, or null.
const abi::FirstCall*& CurrentFirstCall();

}  // namespace foothill

#include "opbase/authoring/operator_log.h"

#include <utility>

#include "base/util/log.h"

namespace foothill {
namespace {

constexpr size_t kMaxCapturedBytes = 1200;

thread_local LogCapture* current_capture = nullptr;
thread_local const abi::FirstCall* current_first_call = nullptr;

}  // namespace

const abi::FirstCall*& CurrentFirstCall() { return current_first_call; }

void WriteLog(abi::LogLevel level, const abi::LogSubject& subject, std::string_view text,
              std::string_view place) noexcept try {
  std::string message(Trim(text));
  if (!place.empty()) message += Format(" [{}]", place);
  std::string line = message;
  if (subject.name != nullptr) line = Format("{}: {}", subject.name, line);
  if (current_first_call != nullptr) line = Format("{}GetWorkspaceSize: {}", current_first_call->name, line);
  if (subject.code != 0) line += Format(" (error {})", subject.code);
  if (level == abi::LogLevel::kError)
    current_capture != nullptr ? current_capture->Add(message) : AppendErrorText(line);
  PrintLog(static_cast<int>(level), line);
} catch (...) {
  AppendErrorText(text);
}

aclError LogCurrentError(const char* function) noexcept try {
  const Error error = CurrentError();
  PublishFailure(function, error);
  abi::LogSubject subject = error.code();
  subject.name = function;
  WriteLog(abi::LogLevel::kError, subject, error.what(), "");
  return error.code();
} catch (...) {
  return ReportCurrentError(function);
}

LogCapture::LogCapture() : outer_(std::exchange(current_capture, this)) {}

LogCapture::~LogCapture() { current_capture = outer_; }

void LogCapture::Add(std::string_view line) {
  if (lines_.size() < kMaxCapturedBytes) lines_ += Format("{} {}", lines_.empty() ? ":" : ";", line);
}

std::string LogCapture::Cause() const {
  return lines_.empty() ? ", and logged no error with OP_LOGE" : lines_;
}

}  // namespace foothill

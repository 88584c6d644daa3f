// FOOTHILL_TRACE=1: a line for each call, on standard error.
#include "check/checkers.h"
#include "check/report/append_file.h"
#include "check/trace/traced_call.h"

namespace foothill::check {
namespace {

class CallLog final : public CallTracer<CallLog> {
 public:
  static void OnCall(const TracedCall& call) {
    const auto spent = std::chrono::duration_cast<std::chrono::microseconds>(TraceClock::now() - call.begin);
    Append(STDERR_FILENO,
           Format("foothill: [{}] {}({}) {} us{}{}\n", gettid(), call.function, call.details, spent.count(),
                  call.failure.empty() ? "" : ", failed with ", ReplaceAll(call.failure, "\n", " ")));
  }
};

}  // namespace

void LogCalls() { Subscribe<CallLog, CallObserver, RuntimeObserver>(); }

}  // namespace foothill::check

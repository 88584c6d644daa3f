// FOOTHILL_TRACE=1: a line for each call, on standard error.
#include "base/debug/subscribe.h"
#include "base/settings.h"
#include "base/system/append_file.h"
#include "base/system/process.h"
#include "trace/traced_call.h"

namespace foothill::trace {
namespace {

class CallLog final : public CallTracer<CallLog> {
 public:
  static void OnCall(const TracedCall& call) {
    const auto spent = std::chrono::duration_cast<std::chrono::microseconds>(TraceClock::now() - call.begin);
    Append(STDERR_FILENO, Format("foothill: [{}] {}({}) {} us{}{}\n", ThreadNumber(), call.function,
                                 call.details, spent.count(), call.failure.empty() ? "" : ", failed with ",
                                 ReplaceAll(call.failure, "\n", " ")));
  }
};

void StartCallLog() {
  if (GetSettings().logs_calls) Subscribe<CallLog, CallObserver, RuntimeObserver>();
}

[[gnu::constructor(101)]] void RegisterCallLog() { AddObserverStart(StartCallLog); }

}  // namespace
}  // namespace foothill::trace

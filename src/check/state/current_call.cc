#include "check/state/current_call.h"

#include "base/debug/observer.h"
#include "check/checkers.h"

namespace foothill::check {
namespace {

thread_local int depth = 0;
thread_local const char* outermost = nullptr;

class CallDepth final : public CallObserver {
  void OnCallBegin(const char* function) override {
    if (depth++ == 0) outermost = function;
  }
  void OnCallEnd(const char* /*function*/) override { --depth; }
};

}  // namespace

void WatchCurrentCall() { Subscribe<CallDepth, CallObserver>(); }

const CallSite& CurrentCall() { return *CallSite::Here(depth > 0 ? outermost : "the program"); }

}  // namespace foothill::check

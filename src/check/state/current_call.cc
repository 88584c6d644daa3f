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

const char* NameOfCurrentCall() { return depth > 0 ? outermost : "the program"; }

}  // namespace

void WatchCurrentCall() { Subscribe<CallDepth, CallObserver>(); }

const CallSite& CurrentCall() { return *CallSite::Here(NameOfCurrentCall()); }

const CallSite& QuickCurrentCall() { return *CallSite::QuicklyHere(NameOfCurrentCall()); }

}  // namespace foothill::check

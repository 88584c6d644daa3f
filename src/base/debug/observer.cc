#include "base/debug/observer.h"

#include <functional>
#include <optional>

#include "base/debug/call_site.h"
#include "base/system/process.h"
#include "base/util/error.h"

namespace foothill {
namespace {

bool (*start_observers)() = nullptr;

struct Start {
  Start() {
    try {
      may_be_observed = start_observers != nullptr && start_observers();
    } catch (...) {
      failure = CurrentError();
    }
  }

  std::optional<Error> failure;
};

}  // namespace

std::atomic<bool> may_be_observed = true;

std::vector<CallObserver*>& CallObserver::All() { return Immortal<std::vector<CallObserver*>>(); }

void SetObserverStart(bool (*start)()) { start_observers = start; }

bool StartObservers() noexcept { return !Immortal<Start>().failure; }

void CallScope::Begin(const char* function) {
  if (!StartObservers()) throw Error(*Immortal<Start>().failure);
  PublishToAll(&CallObserver::OnCallBegin, function);
}

void CallScope::End(const char* function) noexcept { PublishToAll(&CallObserver::OnCallEnd, function); }

void PublishFailure(const char* call, const Error& error) {
  if (MayBeObserved())
    PublishToAll(&CallObserver::OnFailure, std::cref(*CallSite::Here(call)), std::cref(error));
}

}  // namespace foothill

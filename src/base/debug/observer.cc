#include "base/debug/observer.h"

#include <functional>
#include <optional>

#include "base/debug/call_site.h"
#include "base/settings.h"
#include "base/system/append_file.h"
#include "base/system/process.h"
#include "base/util/error.h"

namespace foothill {
namespace {

using Starts = std::vector<void (*)()>;

struct Start {
  Start() {
    try {
      may_be_observed = AreObserversAskedFor();
      if (!may_be_observed) return;
      keeper_count = 1;
      for (const auto start : Immortal<Starts>()) start();
    } catch (...) {
      failure = CurrentError();
      Append(STDERR_FILENO, Format("foothill: {}\n", failure->what()));
    }
  }

  std::optional<Error> failure;
  int keeper_count = 0;
};

}  // namespace

std::atomic<bool> may_be_observed = true;

std::vector<CallObserver*>& CallObserver::All() { return Immortal<std::vector<CallObserver*>>(); }

void AddObserverStart(void (*start)()) { Immortal<Starts>().push_back(start); }

bool StartObservers() noexcept { return !Immortal<Start>().failure; }

void KeepObserved(bool keeps) {
  auto& start = Immortal<Start>();
  start.keeper_count += keeps ? 1 : -1;
  may_be_observed = start.keeper_count > 0 || start.failure;
}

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

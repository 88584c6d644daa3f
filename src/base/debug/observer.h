// How the layers tell checkers and tracers what happens, without knowing who listens. This file has the
// events of any API call; runtime/observer.h and ascendc/observer.h have those of their layers.
#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

namespace foothill {

class Error;
struct CallSite;
struct CallVerdict;
struct DescribedCall;

// An observer lives as long as the process, is called on any thread, and does not throw.
class CallObserver {
 public:
  static std::vector<CallObserver*>& All();

  // Calls may nest.
  virtual void OnCallBegin(const char* /*function*/) {}
  virtual void OnCallEnd(const char* /*function*/) {}
  // Something about the current call's arguments, such as "self float32[2, 3]".
  virtual void OnDetail(std::string_view /*text*/) {}
  // Of a call, or of work that it queued.
  virtual void OnFailure(const CallSite& /*site*/, const Error& /*error*/) {}
  // Between true and false, this thread makes calls that it wants to see refused. These may nest.
  virtual void OnRefusalsExpected(bool /*begins*/) {}

  // A built-in operator has accepted its arguments. Each observer sees what earlier ones put in the verdict.
  virtual void OnPlanned(const DescribedCall& /*call*/, CallVerdict* /*verdict*/) {}
  // The second call of one that has asked for a workspace.
  virtual void OnWorkspace(const void* /*workspace*/, uint64_t /*size*/, uint64_t /*asked*/) {}

  // `noun` is null but for the handles that a program must destroy before it ends.
  virtual void OnHandleMade(const void* /*handle*/, const char* /*noun*/) {}
  virtual void OnHandleDestroyed(const void* /*handle*/) {}

  // aclTensor::SetData on a tensor that is not on the host.
  virtual void OnIgnoredWrite(const void* /*tensor*/) {}

 protected:
  ~CallObserver() = default;
};

// True until the first call has found that nobody listens. Every event is behind this one test.
extern std::atomic<bool> may_be_observed;
inline bool MayBeObserved() {
  return __builtin_expect(may_be_observed.load(std::memory_order_relaxed), false);
}

// If the settings ask for any observers, the first call runs each `start`, in the order in which they were
// added. If one throws, every call fails with its error.
void AddObserverStart(void (*start)());
// Runs them if they have not run. False if one has thrown.
bool StartObservers() noexcept;
// For an observer that the program itself turns on and off. Each true needs a false; call one at a time.
void KeepObserved(bool keeps);

template <class Observer, class... Parameters, class... Arguments>
[[gnu::cold, gnu::noinline]] void PublishToAll(void (Observer::*event)(Parameters...),
                                               const Arguments... arguments) {
  if (!StartObservers()) return;
  for (Observer* observer : Observer::All()) (observer->*event)(arguments...);
}

// Arguments are passed on by value; wrap a large one in std::cref.
template <class Event, class... Arguments>
void Publish(Event event, const Arguments... arguments) {
  if (MayBeObserved()) PublishToAll(event, arguments...);
}

// The events of one API call.
class CallScope {
 public:
  CallScope() = default;
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;
  ~CallScope() {
    if (__builtin_expect(function_ != nullptr, false)) End(function_);
  }

  void Open(const char* function) {
    if (!MayBeObserved()) return;
    Begin(function);
    function_ = function;
  }

 private:
  [[gnu::cold]] static void Begin(const char* function);
  [[gnu::cold]] static void End(const char* function) noexcept;

  const char* function_ = nullptr;
};

// For `call`, which this thread is making.
void PublishFailure(const char* call, const Error& error);

}  // namespace foothill

// What the tracers know of an API call when it ends.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "base/debug/call_site.h"
#include "base/util/error.h"
#include "runtime/observer.h"

namespace foothill::trace {

using TraceClock = std::chrono::steady_clock;

struct TracedCall {
  const char* function;
  TraceClock::time_point begin;
  std::string details;  // its tensors, or the size of its memory
  std::string failure;
};

// "self float32[2, 3], out float32[2, 3]" or "64 bytes"; nothing for a kernel.
inline std::string DetailsOf(const Work& work) {
  if (work.signature) return *work.signature;
  if (work.kind != Work::Kind::kCopy && work.kind != Work::Kind::kFill) return "";
  return Format("{} bytes", work.steps[0].touches[0].view.layout.shape.ElementCount());
}

// Gives Tracer::OnCall each call that the program itself makes.
template <class Tracer>
class CallTracer : public CallObserver, public RuntimeObserver {
 private:
  friend Tracer;
  CallTracer() = default;

  // Programs call from destructors at exit too, when a thread's own variables are gone, so this has no
  // destructor.
  struct Open {
    int depth;
    TracedCall* call;
  };
  static inline thread_local Open open;

  void OnCallBegin(const char* function) final {
    if (open.depth++ == 0) open.call = new TracedCall{function, TraceClock::now(), "", ""};
  }

  void OnCallEnd(const char* /*function*/) final {
    if (--open.depth > 0) return;
    const std::unique_ptr<TracedCall> call(std::exchange(open.call, nullptr));
    static_cast<Tracer*>(this)->OnCall(*call);
  }

  void OnDetail(std::string_view text) final {
    if (open.call != nullptr && !text.empty())
      open.call->details.append(open.call->details.empty() ? "" : ", ").append(text);
  }

  void OnFailure(const CallSite& site, const Error& error) final {
    if (open.call != nullptr && Work::Current() == nullptr && site.call == open.call->function)
      open.call->failure = Format("{}: {}", error.code(), error.what());
  }

  void OnAllocated(const Memory& memory) final {
    OnDetail(
        Format("{} bytes at {}", memory.requested_size, reinterpret_cast<const void*>(memory.bytes.begin)));
  }

  void OnLaunch(const Work& work) final {
    if (open.call == nullptr || std::string_view(work.name) != open.call->function) return;
    OnDetail(DetailsOf(work));
    if (work.stream != nullptr) OnDetail(work.stream->name());
    if (!work.site->script.empty()) OnDetail(ToText(work.site->script[0]));
  }
};

}  // namespace foothill::trace

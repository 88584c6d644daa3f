#include "runtime/observer.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "base/call_site.h"

namespace foothill {
namespace {

thread_local const Work* current_work = nullptr;

class Running {
 public:
  explicit Running(const Work& work) : work_(work), outer_(std::exchange(current_work, &work)) {
    PublishToAll(&RuntimeObserver::OnWorkBegin, std::cref(work));
  }
  ~Running() {
    PublishToAll(&RuntimeObserver::OnWorkEnd, std::cref(work_));
    current_work = outer_;
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

 private:
  const Work& work_;
  const Work* outer_;
};

void Run(const Work& work, const std::function<void(size_t)>& run) try {
  const Running running(work);
  for (size_t step = 0; step < work.steps.size(); ++step) {
    const std::span<const Touch> touches = work.steps[step];
    PublishToAll(&RuntimeObserver::OnStepBegin, std::cref(work), touches);
    run(step);
    PublishToAll(&RuntimeObserver::OnStepEnd, std::cref(work), touches);
  }
} catch (...) {
  const Error error = CurrentError();
  if (work.stream != nullptr) PublishToAll(&CallObserver::OnFailure, std::cref(*work.site), std::cref(error));
  throw;
}

}  // namespace

Touch Touch::OfBytes(const char* name, const void* start, size_t size, bool writes) {
  return OfRows(name, start, size, size, 1, writes);
}

Touch Touch::OfRows(const char* name, const void* start, size_t pitch, size_t width, size_t height,
                    bool writes) {
  Layout layout = Layout::Dense(Shape::Of({static_cast<int64_t>(height), static_cast<int64_t>(width)}));
  if (height > 1) layout.strides[0] = static_cast<int64_t>(pitch);
  return {name, start, {static_cast<std::byte*>(const_cast<void*>(start)), DType::kUInt8, layout}, writes};
}

const Work* Work::Current() { return current_work; }

std::vector<RuntimeObserver*>& RuntimeObserver::All() { return Immortal<std::vector<RuntimeObserver*>>(); }

bool IsProtectionLifted(const siginfo_t& signal) {
  if (!MayBeObserved() || signal.si_signo != SIGSEGV || signal.si_code != SEGV_ACCERR) return false;
  const int interrupted_errno = errno;
  const bool is_lifted = std::ranges::any_of(RuntimeObserver::All(), [&](RuntimeObserver* observer) {
    return observer->OnProtectionFault(signal.si_addr);
  });
  errno = interrupted_errno;
  return is_lifted;
}

void SubmitObserved(Work work, Cost cost, std::function<void(size_t)> run) {
  work.site = CallSite::Here(work.name);
  const auto kept = std::make_shared<const Work>(std::move(work));
  PublishToAll(&RuntimeObserver::OnLaunch, std::cref(*kept));
  if (kept->stream == nullptr) return Run(*kept, run);
  kept->stream->Submit(kept->name, cost, [kept, run = std::move(run)] { Run(*kept, run); });
}

}  // namespace foothill

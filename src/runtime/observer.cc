#include "runtime/observer.h"

#include <algorithm>
#include <utility>

#include "base/debug/call_site.h"

namespace foothill {
namespace {

thread_local const Work* current_work = nullptr;
thread_local const Stream* current_lane = nullptr;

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
    PublishToAll(&RuntimeObserver::OnStepBegin, std::cref(work), step);
    run(step);
    PublishToAll(&RuntimeObserver::OnStepEnd, std::cref(work), step);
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

bool Work::RunsKernel() const {
  return kind == Kind::kKernel || std::ranges::any_of(steps, [](const auto& step) {
           return std::ranges::any_of(step.touches, &Touch::is_opaque);
         });
}

bool Work::HasIndexedTouch() const {
  return std::ranges::any_of(steps, [](const WorkStep& step) { return step.list_pieces != nullptr; });
}

std::vector<RuntimeObserver*>& RuntimeObserver::All() { return Immortal<std::vector<RuntimeObserver*>>(); }

InLane::InLane(const Stream* lane) : outer_(std::exchange(current_lane, lane)) {}
InLane::~InLane() { current_lane = outer_; }

std::shared_ptr<const Work> PublishLaunch(Work work) {
  work.lane = current_lane != nullptr && work.stream != nullptr ? current_lane : work.stream;
  auto kept = std::make_shared<const Work>(std::move(work));
  PublishToAll(&RuntimeObserver::OnLaunch, std::cref(*kept));
  return kept;
}

void PublishBegin(const Work& work) {
  PublishToAll(&RuntimeObserver::OnWorkBegin, std::cref(work));
  PublishToAll(&RuntimeObserver::OnStepBegin, std::cref(work), size_t{0});
}

void PublishEnd(const Work& work, const Error* failure) {
  PublishToAll(&RuntimeObserver::OnStepEnd, std::cref(work), size_t{0});
  PublishToAll(&RuntimeObserver::OnWorkEnd, std::cref(work));
  if (failure != nullptr) PublishToAll(&CallObserver::OnFailure, std::cref(*work.site), std::cref(*failure));
}

void SubmitObserved(Work work, Cost cost, std::function<void(size_t)> run) {
  work.site = CallSite::Here(work.name);
  const std::shared_ptr<const Work> kept = PublishLaunch(std::move(work));
  if (kept->stream == nullptr) return Run(*kept, run);
  kept->stream->Submit(kept->name, cost, [kept, run = std::move(run)] { Run(*kept, run); });
}

}  // namespace foothill

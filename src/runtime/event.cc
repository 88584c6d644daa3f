#include "runtime/event.h"

#include <algorithm>
#include <utility>

#include "base/handle_pool.h"
#include "runtime/capture.h"
#include "runtime/observer.h"

namespace foothill {
namespace {

auto& Events() { return Immortal<HandlePool<Event>>(); }

// Guards the State of every event.
struct EventMutex : ForkSafeMutex {};
std::lock_guard<std::mutex> LockEvents() { return std::lock_guard<std::mutex>(Immortal<EventMutex>()); }

bool IsRaised(const std::shared_ptr<Signal>& signal) { return signal && signal->RaisedAt(); }

}  // namespace

aclrtEvent Event::Create() { return Events().Create(); }

void Event::Destroy(aclrtEvent handle) {
  Publish(&RuntimeObserver::OnMarkDropped, &Of(handle));
  Events().Destroy(handle);
}

Event& Event::Of(aclrtEvent handle) {
  Event* event = Events().Find(NotNull(handle, "event"));
  if (event == nullptr)
    Fail({Mistake::kDeadHandle, handle}, ACL_ERROR_RT_INVALID_HANDLE,
         "event {} was destroyed, or is not an event", handle);
  return *event;
}

void Event::Record(Stream& stream) {
  void* const graph = CaptureOn(stream).graph;
  std::shared_ptr<Signal> mark = graph == nullptr ? stream.Mark() : nullptr;
  if (mark) Publish(&RuntimeObserver::OnMark, this, &stream);
  const auto lock = LockEvents();
  state_.graph = graph;
  state_.record = std::move(mark);
  state_.reset = nullptr;
}

void Event::Reset(Stream& stream) {
  std::shared_ptr<Signal> mark = stream.Mark();
  const auto lock = LockEvents();
  state_.reset = std::move(mark);
}

void Event::MakeWait(Stream& stream) {
  if (void* const graph = Snapshot().graph; graph != nullptr && JoinCapture(stream, graph)) return;
  const std::shared_ptr<Signal> record = CurrentRecord();
  if (record) Publish(&RuntimeObserver::OnStreamWaits, &stream, this);
  if (!record || IsRaised(record)) return;
  stream.WaitFor(record);
  std::shared_ptr<Signal> passed = stream.Mark();
  std::vector<std::shared_ptr<Signal>> over = Snapshot().waits;
  std::erase_if(over, [](const auto& wait) { return !IsRaised(wait); });
  const auto lock = LockEvents();
  for (const auto& wait : over) std::erase(state_.waits, wait);
  state_.waits.push_back(std::move(passed));
}

void Event::Synchronize() const {
  const std::shared_ptr<Signal> record = CurrentRecord();
  if (!record) return;
  record->Await();
  Publish(&RuntimeObserver::OnMarkReached, this);
  record->Synchronize();
}

bool Event::IsComplete() const {
  const bool is_complete = IsRaised(CurrentRecord());
  if (is_complete) Publish(&RuntimeObserver::OnMarkReached, this);
  return is_complete;
}

bool Event::AreWaitsOver() const { return std::ranges::all_of(Snapshot().waits, IsRaised); }

Signal::Clock::time_point Event::CompletedAt(const char* name) const {
  const std::shared_ptr<Signal> record = CurrentRecord();
  if (!record) Fail(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "{} has not been recorded", name);
  const auto time = record->RaisedAt();
  if (!time) Fail(ACL_ERROR_RT_EVENT_NOT_COMPLETE, "{} is not complete yet; synchronise with it first", name);
  return *time;
}

Event::State Event::Snapshot() const {
  const auto lock = LockEvents();
  return state_;
}

std::shared_ptr<Signal> Event::CurrentRecord() const {
  State state = Snapshot();
  return IsRaised(state.reset) ? nullptr : std::move(state.record);
}

}  // namespace foothill

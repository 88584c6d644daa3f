#include "runtime/streams/event.h"

#include <algorithm>
#include <utility>

#include "base/util/handle_pool.h"
#include "runtime/observer.h"
#include "runtime/streams/capture.h"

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
  Publish(&RuntimeObserver::OnMarkDropped, Of(handle).MarkOfWaits());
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
  const CapturedRecord captured = CaptureRecord(stream);
  std::shared_ptr<Signal> mark = captured.graph == nullptr ? stream.Mark() : nullptr;
  if (mark) Publish(&RuntimeObserver::OnMark, this, &stream);
  const auto lock = LockEvents();
  state_.captured = captured;
  state_.record = std::move(mark);
  state_.reset = nullptr;
}

void Event::Reset(Stream& stream) {
  std::shared_ptr<Signal> mark = stream.Mark();
  const auto lock = LockEvents();
  state_.reset = std::move(mark);
}

void Event::MakeWait(Stream& stream) {
  const State state = Snapshot();
  if (state.captured.graph != nullptr && JoinCapture(stream, state.captured)) return;
  // A reset may come sooner here than on a device, so for observers the record still counts.
  if (state.record) {
    Publish(&RuntimeObserver::OnStreamWaits, &stream, this);
    Publish(&RuntimeObserver::OnMarkExtended, MarkOfWaits(), &stream);
  }
  const std::shared_ptr<Signal> record = CurrentRecord();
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
  if (record) record->Await();
  if (record || IsRaised(Snapshot().record)) Publish(&RuntimeObserver::OnMarkReached, this);
  if (record) record->Synchronize();
}

bool Event::IsComplete() const {
  const bool is_complete = IsRaised(CurrentRecord());
  if (is_complete) Publish(&RuntimeObserver::OnMarkReached, this);
  return is_complete;
}

bool Event::AreWaitsOver() const {
  const bool are_over = std::ranges::all_of(Snapshot().waits, IsRaised);
  if (are_over) Publish(&RuntimeObserver::OnMarkReached, MarkOfWaits());
  return are_over;
}

Signal::Clock::time_point Event::CompletedAt(const char* name) const {
  const std::shared_ptr<Signal> record = CurrentRecord();
  if (!record) Fail(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "{} has not been recorded", name);
  const auto time = record->RaisedAt();
  if (!time) Fail(ACL_ERROR_RT_EVENT_NOT_COMPLETE, "{} is not complete yet; synchronise with it first", name);
  Publish(&RuntimeObserver::OnMarkReached, this);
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

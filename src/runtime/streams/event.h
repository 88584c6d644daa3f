#pragma once

#include <memory>
#include <vector>

#include "acl/acl_base.h"
#include "runtime/streams/capture.h"
#include "runtime/streams/stream.h"

namespace foothill {

// A name for the latest point at which it was recorded in a stream.
class Event {
 public:
  static aclrtEvent Create();
  // Streams that wait for the event still do.
  static void Destroy(aclrtEvent handle);
  static Event& Of(aclrtEvent handle);

  void Record(Stream& stream);
  // The event counts as never recorded from when `stream` gets here, until it is recorded again.
  void Reset(Stream& stream);
  void MakeWait(Stream& stream);
  void Synchronize() const;

  bool IsComplete() const;
  // Whether every stream that was made to wait has got past the wait.
  bool AreWaitsOver() const;
  // Throws unless the event is complete. `name` is for the message.
  Signal::Clock::time_point CompletedAt(const char* name) const;

 private:
  struct State {
    std::shared_ptr<Signal> record;
    std::shared_ptr<Signal> reset;
    std::vector<std::shared_ptr<Signal>> waits;
    CapturedRecord captured{};
  };

  // For observers, the event is the mark of its record, and this is the mark of its waits.
  const void* MarkOfWaits() const { return &state_.waits; }
  State Snapshot() const;
  // Null if there is none, or it has been reset.
  std::shared_ptr<Signal> CurrentRecord() const;

  State state_;
};

}  // namespace foothill

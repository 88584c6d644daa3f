// The work that a program has launched and not yet waited for, and the order between its streams. This is
// what the program may rely on; here the work has mostly run already. Everything needs the checkers' lock.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "runtime/observer.h"

namespace foothill::check {

struct Timeline;

// A point on each of some streams: all launches up to this number.
using Clock = std::vector<std::pair<std::shared_ptr<Timeline>, uint64_t>>;

struct Launch {
  const CallSite* site;
  std::shared_ptr<Timeline> timeline;  // null if the call itself does the work
  uint64_t number;
  Clock after;  // what its stream had waited for

  // "stream 2"
  const std::string& StreamName() const;
};

struct StreamAccess {
  std::shared_ptr<const Launch> launch;
  std::string name;
  View view;
  ByteRange bytes;
  bool writes;
};

// All host threads count as one: what any of them has waited for is finished.
class UnfinishedWork {
 public:
  static UnfinishedWork& Get();

  std::shared_ptr<const Launch> Add(const Work& work);
  void Remember(StreamAccess access);

  void Mark(const void* mark, const Stream* stream);
  void DropMark(const void* mark) { marks_.erase(mark); }
  void MakeWait(const Stream* stream, const void* mark);
  void FinishMark(const void* mark);
  void FinishStream(const Stream* stream);

  using Visit = FunctionRef<void(const StreamAccess&)>;
  // Those that reach into `bytes`, and are neither before nor after `launch`, which may be null.
  void ForEachUnordered(ByteRange bytes, const Launch* launch, Visit visit) const;
  void Forget(ByteRange bytes);

 private:
  const std::shared_ptr<Timeline>& TimelineOf(const Stream* stream);
  void Finish(const Clock& clock);

  std::map<const Stream*, std::shared_ptr<Timeline>>
      timelines_;  // of the streams with unfinished work or waits
  std::map<const void*, Clock> marks_;
};

}  // namespace foothill::check

// The work that a program has launched and not yet waited for, and the order between its streams. This is
// what the program may rely on; here the work has mostly run already. Everything needs the checkers' lock.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "check/state/access_index.h"
#include "runtime/observer.h"

namespace foothill::check {

// All host threads count as one: what any of them has waited for is finished.
class UnfinishedWork {
 public:
  static UnfinishedWork& Get();

  // `lane` is null if the call itself does the work.
  std::shared_ptr<Launch> Add(const CallSite* site, const Stream* lane);
  void Remember(StreamAccess access);
  // The serial number of the latest.
  uint64_t launch_count() const { return launch_count_; }

  void Mark(const void* mark, const Stream* stream);
  void ExtendMark(const void* mark, const Stream* stream);
  void DropMark(const void* mark) { marks_.erase(mark); }
  void MakeWait(const Stream* stream, const void* mark);
  // For a launch that has waited for another by means of its own. Later work of its stream has then, too.
  void Order(const Launch& first, Launch& second, const Stream* lane);
  void FinishMark(const void* mark);
  void FinishStream(const Stream* stream);
  void DropStream(const Stream* stream) { streams_.erase(stream); }

  // A blocking callback is a launch of its own, which holds back all that comes after it.
  void Hold(const void* callback, const Stream* stream);
  void BeginCallback(const void* callback);
  void EndCallback(const void* callback);
  // One that has not returned and holds back this launch, or null.
  const void* FindHolder(const Launch& launch) const;
  bool IsInCallback() const { return !running_callbacks_.empty(); }

  using Visit = AccessIndex::Visit;
  // The writes, and perhaps the reads, that reach into `bytes` and are neither before nor after `launch`. For
  // the host, that is null or on no stream; it then comes before the work that a running callback holds back.
  void ForEachUnordered(ByteRange bytes, bool with_reads, const Launch* launch, Visit visit) const;
  // All that reach into `bytes`.
  void ForEachIn(ByteRange bytes, Visit visit) const { accesses_.ForEachIn(bytes, true, visit); }
  // Whether the launch may be unordered with accesses that were dropped to bound memory.
  bool HasForgottenRivalsOf(const Launch& launch);
  void Forget(ByteRange bytes) { accesses_.DropIn(bytes); }

  // Where accesses to pinned memory have come or gone since the last call.
  RangeSet TakePinnedChanges() { return std::exchange(pinned_changes_, {}); }

 private:
  struct StreamState {
    std::shared_ptr<const std::string> name;
    Position position;
  };

  StreamState& StateOf(const Stream* stream);
  void Advance(Position& position);
  void Finish(const Clock& clock);
  void DropUpTo(const Chain& chain, uint64_t number);
  bool IsAfterEverything(const Launch* launch) const;

  std::unordered_map<const Stream*, StreamState> streams_;  // those with unfinished work or waits
  std::unordered_map<const void*, Clock> marks_;
  std::map<const void*, Point> holds_;
  std::vector<const void*> running_callbacks_;  // of those
  AccessIndex accesses_;
  Clock forgotten_;
  RangeSet pinned_changes_;
  uint64_t chain_count_ = 0;
  uint64_t launch_count_ = 0;
  size_t unfinished_chains_ = 0;
};

}  // namespace foothill::check

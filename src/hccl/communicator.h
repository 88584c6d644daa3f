// One rank of a communicator. It runs batches of calls in the order in which they were queued.
#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "hccl/status.h"
#include "runtime/streams/stream.h"

namespace foothill::hccl {

// Calls that run side by side, once all their streams have come to them.
struct Batch {
  std::vector<Call> calls;
  std::vector<std::shared_ptr<Stream>> absent_streams;
  const std::shared_ptr<Signal> done = Signal::RaisedByPeers();
  std::optional<Error> failure;  // it may be read once `done` is raised
  uint64_t number = 0;
};

class Communicator {
 public:
  // No wait for other ranks may last longer than `timeout`, unless that is 0.
  static std::shared_ptr<Communicator> Open(Membership membership, int device, Clock::duration timeout);
  // The rank leaves once the batches that are queued have ended.
  void Close();

  int rank() const { return rank_; }
  int size() const { return size_; }
  int device() const { return device_; }
  const std::string& name() const { return name_; }

  // Throws if it is closed or has failed, or in a forked child.
  void CheckUsable() const;
  // A failure is final, and ResultOf gives its code. Without a call that waits, this also finds that of
  // another rank, and a death.
  std::optional<Error> FindFailure();

  // Hold it from Queue until the batch is on its streams, so that they and the communicator have one order.
  std::mutex& launch_mutex() { return launch_mutex_; }
  void Queue(std::shared_ptr<Batch> batch);
  // For a batch that could not be put on all its streams, or that one cannot wait for. If it is queued and
  // has not ended, the communicator fails, which ends it.
  void Abandon(Batch& batch, const Error& cause);
  // From work on that stream. The caller does what needs no long wait, and the communicator's thread the
  // rest.
  void Arrive(Batch& batch, const Stream& stream);

 private:
  using Lock = std::unique_lock<std::mutex>;

  Communicator(Membership membership, int device, Clock::duration timeout);

  static std::vector<std::shared_ptr<Communicator>> AllOfProcess();
  static std::vector<Membership> MembershipsOfProcess();
  // The first batch of the communicator that has the one which raises this signal.
  static BatchId FirstBatchBefore(const Signal& done);
  static void AnnounceExit();

  // Whether this is a forked child of the rank. Its locks may be held for good, so ask before taking one.
  bool IsInherited() const;
  void RefuseIfInherited() const;

  void Serve();
  // Runs the first batch until it ends, or unless `may_sleep`, until it would have to wait.
  void Drive(Lock& lock, bool may_sleep);
  bool TryComplete(Batch& batch, bool may_sleep);
  // For a batch that has not moved for so long. Throws if it never will, or may wait no longer.
  Progress Watch(const Batch& batch, Clock::duration waited);
  void NoteHolder(Lock& lock);

  // These need the lock.
  bool CanDrive() const {
    return !is_driven_ && !batches_.empty() && batches_.front()->absent_streams.empty();
  }
  BatchId IdOf(const Batch& batch) const {
    return {membership_.id, static_cast<uint64_t>(rank_), batch.number};
  }
  void PostStatus();
  void PostWaiting(const Batch* batch, BatchId held_by);
  void NoteFailure(const Error& failure);
  void Leave();

  const int rank_;
  const int size_;
  const int device_;
  const std::string name_;
  const Clock::duration timeout_;
  const uint64_t fork_count_;

  // These belong to the thread that drives.
  Tally tally_;
  std::optional<Exchange> exchange_;
  bool has_warned_ = false;

  std::mutex launch_mutex_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  Membership membership_;  // its transport goes when the rank leaves
  Status status_;
  std::optional<Error> failure_;
  std::deque<std::shared_ptr<Batch>> batches_;
  uint64_t batch_count_ = 0;
  std::optional<Clock::time_point> death_seen_at_;
  bool is_driven_ = false;
  bool is_asleep_ = false;  // the thread is, with no time to wake
  bool is_closed_ = false;
};

}  // namespace foothill::hccl

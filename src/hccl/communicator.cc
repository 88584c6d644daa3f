#include "hccl/communicator.h"

#include <cstdio>
#include <cstdlib>

#include "base/system/process.h"
#include "base/system/spin.h"
#include "hccl/process_name.h"
#include "hccl/result.h"

namespace foothill::hccl {
namespace {

using namespace std::chrono_literals;

// Ranks that run in step arrive within this time of each other, and handing the call over would cost as much.
constexpr auto kSpinInWork = 100us;
// How often a rank that waits looks at the others.
constexpr auto kWatchInterval = 50ms;
// Then it says whom it waits for, since the timeout is half an hour by default.
constexpr auto kQuietWait = 60s;
// Forked ranks end without a word even when all is well, and the others are then about to end too.
constexpr auto kGraceAfterDeath = 3s;

struct Communicators {
  Communicators() {
    OnFork(nullptr, nullptr, [] {
      Immortal<Communicators>().all.clear();
      ++Immortal<Communicators>().fork_count;
    });
  }

  ForkSafeMutex mutex;
  std::vector<std::weak_ptr<Communicator>> all;
  uint64_t fork_count = 0;
};

std::string SecondsText(Clock::duration time) {
  return Format("{} s", std::chrono::duration<double>(time).count());
}

std::optional<Error> FailureOfOthers(const Membership& own) {
  for (int other = 0; other < own.transport->size; ++other) {
    const Status status = own.StatusOf(other);
    if (status.code != HCCL_SUCCESS) return Error(status.code, status.cause.text());
  }
  return std::nullopt;
}

}  // namespace

Communicator::Communicator(Membership membership, int device, Clock::duration timeout)
    : rank_(membership.transport->rank),
      size_(membership.transport->size),
      device_(device),
      name_(membership.name),
      timeout_(timeout),
      fork_count_(Immortal<Communicators>().fork_count),
      membership_(std::move(membership)) {
  status_.process = ProcessName();
  PostStatus();
}

std::shared_ptr<Communicator> Communicator::Open(Membership membership, int device, Clock::duration timeout) {
  [[maybe_unused]] static const int registered = std::atexit(AnnounceExit);
  std::shared_ptr<Communicator> opened(new Communicator(std::move(membership), device, timeout));
  {
    auto& communicators = Immortal<Communicators>();
    const std::lock_guard lock(communicators.mutex);
    std::erase_if(communicators.all, [](const auto& each) { return each.expired(); });
    communicators.all.push_back(opened);
  }
  // Last, since only Close ends it.
  StartThread("foothill-hccl", [opened] { opened->Serve(); });
  return opened;
}

bool Communicator::IsInherited() const { return fork_count_ != Immortal<Communicators>().fork_count; }

void Communicator::RefuseIfInherited() const {
  if (IsInherited()) Fail(HCCL_E_PARA, "comm was made before a fork, and belongs to the parent process");
}

void Communicator::Close() {
  if (IsInherited()) return;
  const Lock lock(mutex_);
  is_closed_ = true;
  if (batches_.empty()) Leave();
}

void Communicator::CheckUsable() const {
  RefuseIfInherited();
  const Lock lock(mutex_);
  if (is_closed_) Fail(HCCL_E_PARA, "comm was destroyed");
  if (failure_)
    Fail({Mistake::kPublished}, ResultOf(failure_->code()), "comm has failed before: {}", failure_->what());
}

std::optional<Error> Communicator::FindFailure() {
  RefuseIfInherited();
  const Lock lock(mutex_);
  if (failure_ || is_driven_ || is_closed_) return failure_;
  for (int other = 0; other < size_; ++other) {
    if (membership_.transport->IsPresent(other) ||
        membership_.StatusOf(other).ending != Status::Ending::kNone)
      continue;
    if (!death_seen_at_) death_seen_at_ = Clock::now();
    if (Clock::now() - *death_seen_at_ >= kGraceAfterDeath)
      NoteFailure({HCCL_E_REMOTE, DepartureText(membership_, other)});
  }
  if (const std::optional<Error> failure = FailureOfOthers(membership_)) NoteFailure(*failure);
  return failure_;
}

void Communicator::Queue(std::shared_ptr<Batch> batch) {
  const Lock lock(mutex_);
  if (is_closed_) Fail(HCCL_E_PARA, "comm was destroyed");
  batch->number = ++batch_count_;
  batches_.push_back(std::move(batch));
  if (std::exchange(is_asleep_, false)) wake_.notify_one();
}

void Communicator::Abandon(Batch& batch, const Error& cause) {
  const Lock lock(mutex_);
  if (std::ranges::count(batches_, &batch, [](const auto& each) { return each.get(); }) == 0) return;
  NoteFailure(cause);
  batch.absent_streams.clear();
  wake_.notify_one();
}

void Communicator::Arrive(Batch& batch, const Stream& stream) {
  Lock lock(mutex_);
  std::erase_if(batch.absent_streams, [&](const auto& each) { return each.get() == &stream; });
  if (CanDrive() && batches_.front().get() == &batch) Drive(lock, /*may_sleep=*/false);
  if (CanDrive()) wake_.notify_one();
}

std::vector<std::shared_ptr<Communicator>> Communicator::AllOfProcess() {
  auto& communicators = Immortal<Communicators>();
  std::vector<std::shared_ptr<Communicator>> alive;
  const std::lock_guard lock(communicators.mutex);
  for (const auto& each : communicators.all) {
    if (std::shared_ptr<Communicator> communicator = each.lock()) alive.push_back(std::move(communicator));
  }
  return alive;
}

std::vector<Membership> Communicator::MembershipsOfProcess() {
  std::vector<Membership> memberships;
  for (const auto& each : AllOfProcess()) {
    const Lock lock(each->mutex_);
    if (each->membership_.transport) memberships.push_back(each->membership_);
  }
  return memberships;
}

BatchId Communicator::FirstBatchBefore(const Signal& done) {
  for (const auto& each : AllOfProcess()) {
    const Lock lock(each->mutex_);
    if (std::ranges::any_of(each->batches_, [&](const auto& batch) { return batch->done.get() == &done; }))
      return each->IdOf(*each->batches_.front());
  }
  return {};
}

// This only tells an exit from a death. Static destructors may still make calls.
void Communicator::AnnounceExit() {
  for (const auto& each : AllOfProcess()) {
    const Lock lock(each->mutex_);
    if (!each->membership_.transport) continue;
    each->status_.ending = Status::Ending::kExiting;
    each->PostStatus();
  }
}

// While calls keep coming it wakes by the clock, so that those which end in their caller need not wake it.
void Communicator::Serve() {
  Lock lock(mutex_);
  for (uint64_t seen = 0; membership_.transport;) {
    if (CanDrive()) {
      Drive(lock, /*may_sleep=*/true);
    } else if (batches_.empty() && std::exchange(seen, batch_count_) == batch_count_) {
      is_asleep_ = true;
      wake_.wait(lock);
    } else if (wake_.wait_for(lock, kWatchInterval) == std::cv_status::timeout) {
      NoteHolder(lock);
    }
  }
}

void Communicator::Drive(Lock& lock, bool may_sleep) {
  const std::shared_ptr<Batch> batch = batches_.front();
  std::optional<Error> failure = failure_;
  bool has_ended = true;
  is_driven_ = true;
  lock.unlock();
  try {
    if (!failure) has_ended = TryComplete(*batch, may_sleep);
  } catch (...) {
    failure = CurrentError();
    if (exchange_) exchange_->Withdraw();
  }
  if (has_ended) exchange_.reset();
  lock.lock();
  is_driven_ = false;
  if (!has_ended) return;
  if (failure) NoteFailure(*failure);
  batch->failure = failure_;
  batches_.pop_front();
  PostWaiting(nullptr, {});
  if (is_closed_ && batches_.empty()) Leave();
  lock.unlock();
  batch->done->Raise();
  lock.lock();
}

bool Communicator::TryComplete(Batch& batch, bool may_sleep) {
  Doorbell& doorbell = membership_.transport->doorbell();
  if (!exchange_) exchange_.emplace(*membership_.transport, batch.calls, tally_);
  std::optional<Clock::time_point> stalled_at;
  Clock::time_point watched_at;
  for (;;) {
    const uint32_t ticket = doorbell.Ticket();
    const auto has_rung = [&] { return doorbell.HasRung(ticket); };
    Progress progress = exchange_->Advance();
    if (progress == Progress::kNone && !may_sleep) {
      if (!SpinUntil(has_rung, kSpinInWork)) return false;
    } else if (progress == Progress::kNone) {
      const Clock::time_point now = Clock::now();
      if (!stalled_at) watched_at = stalled_at.emplace(now);
      if (now - watched_at >= kWatchInterval) {
        watched_at = now;
        progress = Watch(batch, now - *stalled_at);
      } else if (now != *stalled_at || !SpinUntil(has_rung)) {
        doorbell.Wait(ticket, kWatchInterval);
      }
    }
    if (progress == Progress::kDone) return true;
    if (progress == Progress::kSome) stalled_at.reset();
  }
}

Progress Communicator::Watch(const Batch& batch, Clock::duration waited) {
  RankSet gone;
  for (int other = 0; other < size_; ++other) gone[other] = !membership_.transport->IsPresent(other);
  const std::optional<Error> elsewhere = FailureOfOthers(membership_);
  // A rank may have done its part just before that.
  if (const Progress progress = exchange_->Advance(); progress != Progress::kNone) return progress;
  if (elsewhere) throw Error(*elsewhere);

  const RankSet awaited = exchange_->Awaited();
  const auto call_text = [&](RankSet ranks) {
    return NumberedCallText(exchange_->WaitingFor(ranks).signature, size_);
  };
  for (int other = 0; other < size_; ++other) {
    if (awaited[other] && gone[other]) {
      Fail(HCCL_E_REMOTE, "{}\n  rank {} needs it for {}", DepartureText(membership_, other), rank_,
           call_text(RankSet().set(other)));
    }
  }

  {
    const Lock lock(mutex_);
    status_.tally = tally_;
    PostWaiting(&batch, {});
  }
  const std::vector<Membership> known = MembershipsOfProcess();
  if (const std::optional<std::string> circle = FindDeadlock(membership_, known))
    Fail(HCCL_E_PARA, "the ranks disagree on the order of their calls, so each waits for the next{}",
         *circle);

  const auto wait_text = [&](const std::string& time) {
    return Format("rank {} has waited for {} in {}, {}{}", rank_, RanksText(awaited), call_text(awaited),
                  time, WhereaboutsText(membership_, awaited, known));
  };
  if (timeout_ > 0s && waited >= timeout_)
    Fail(HCCL_E_TIMEOUT, "{}", wait_text("until the HCCL_EXEC_TIMEOUT of " + SecondsText(timeout_)));
  if (waited >= kQuietWait && !std::exchange(has_warned_, true)) {
    const std::string text = wait_text(Format("for {} so far, and goes on waiting", SecondsText(kQuietWait)));
    std::fprintf(stderr, "foothill: %s\n", text.c_str());
  }
  return Progress::kNone;
}

// If the first batch cannot begin before one of another communicator ends, the search for deadlocks must
// know.
void Communicator::NoteHolder(Lock& lock) try {
  if (batches_.empty()) return;
  const std::shared_ptr<Batch> batch = batches_.front();
  for (const auto& stream : std::vector(batch->absent_streams)) {
    lock.unlock();
    const std::shared_ptr<const Signal> awaited = stream->HeldByPeers();
    const BatchId holder = awaited ? FirstBatchBefore(*awaited) : BatchId();
    lock.lock();
    if (holder.number == 0 || std::ranges::count(batch->absent_streams, stream) == 0) continue;
    status_.tally = tally_;
    return PostWaiting(batch.get(), holder);
  }
} catch (const std::bad_alloc&) {
  if (!lock) lock.lock();  // it is tried again after the next interval
}

void Communicator::PostStatus() {
  membership_.transport->Post(Topic::OfStatus(), BytesOf(status_), std::nullopt);
}

void Communicator::PostWaiting(const Batch* batch, BatchId held_by) {
  const BatchId waiting = batch != nullptr ? IdOf(*batch) : BatchId();
  if (waiting == status_.waiting && held_by == status_.held_by) return;
  std::vector<std::string> texts;
  for (const Call& call : batch != nullptr ? std::span(batch->calls) : std::span<const Call>())
    texts.push_back(NumberedCallText(call.signature, size_));
  status_.waiting = waiting;
  status_.held_by = held_by;
  status_.calls = Join(texts, " and ");
  PostStatus();
}

void Communicator::NoteFailure(const Error& failure) {
  if (failure_) return;
  failure_ = failure;
  status_.code = ResultOf(failure.code());
  status_.cause = failure.what();
  PostStatus();
}

void Communicator::Leave() {
  status_.ending = Status::Ending::kDestroyed;
  PostStatus();
  membership_.transport = nullptr;
  wake_.notify_one();
}

}  // namespace foothill::hccl

#include "trace/profile/core/pipes.h"

#include <algorithm>

namespace foothill::profile {
namespace {

using ascendc::Operation;
using ascendc::Pipe;
using ascendc::Use;

constexpr size_t kMostAccesses = 48;

// A flag on these routes says that a buffer may be filled again. The last may also guard global memory.
bool FreesBuffer(ascendc::Route route) {
  using enum Pipe;
  constexpr std::pair<Pipe, Pipe> kRoutes[] = {{kVector, kMte2}, {kMte3, kVector}, {kMte1, kMte2},
                                               {kCube, kMte1},   {kFix, kCube},    {kMte3, kMte2}};
  return std::ranges::count(kRoutes, std::pair(route.from, route.to)) > 0;
}

}  // namespace

Pipes::Pipes(const Costs& costs) : issue_(costs.issue), flag_(costs.flag), core_flag_(costs.core_flag) {}

double Pipes::Run(const Operation& operation, const Times& duration, const Times& overhead, bool runs_ahead) {
  Times& free = FreeAt(operation.pipe);
  const bool is_issued = operation.pipe != Pipe::kScalar;
  if (is_issued && !runs_ahead) {
    FreeAt(Pipe::kScalar).Add(overhead.ScaledBy(issue_));
    free.RaiseTo(FreeAt(Pipe::kScalar));
  }
  if (is_issued && is_tracking_) {
    // Barriers can only have been left out, so no instruction need start later than it does as written.
    const double needed = std::min(NeededBy(operation)[Advice::kWideBarrier], free[kAsWritten]);
    free[Advice::kWideBarrier] = std::max(free[Advice::kWideBarrier], needed);
  }
  OrderReadBack(operation);
  const double start = free[kAsWritten];
  free.Add(duration);
  if (!is_issued) return start;
  Times told = free;
  told.Add(overhead.ScaledBy(flag_));
  told_[static_cast<size_t>(operation.pipe)] = told;
  if (is_tracking_) Remember(operation);
  return start;
}

// No second buffer lets a copy in overtake the copy out that it reads.
void Pipes::OrderReadBack(const Operation& operation) {
  if (operation.pipe == Pipe::kMte3) last_copied_out_ = operation.result()->Bounds();
  if (operation.pipe != Pipe::kMte2 || operation.sources().empty() ||
      !operation.sources()[0].Bounds().Intersects(last_copied_out_))
    return;
  Times& free = FreeAt(Pipe::kMte2);
  const double written = std::min(Done(Pipe::kMte3)[Advice::kSingleBuffer], free[kAsWritten]);
  free[Advice::kSingleBuffer] = std::max(free[Advice::kSingleBuffer], written);
}

Times Pipes::Done(Pipe pipe) const {
  Times done = free_[static_cast<size_t>(Pipe::kScalar)];
  if (pipe == Pipe::kAll) {
    for (const Times& told : told_) done.RaiseTo(told);
    return done;
  }
  done.RaiseTo(free_[static_cast<size_t>(pipe)]);
  done.RaiseTo(told_[static_cast<size_t>(pipe)]);
  return done;
}

void Pipes::Wait(Pipe pipe, const Times& until) {
  FreeAt(pipe == Pipe::kAll ? Pipe::kScalar : pipe).RaiseTo(until);
  has_vector_waited_ = has_vector_waited_ || pipe == Pipe::kVector;
}

void Pipes::WaitForCore(Times signalled) {
  for (double& time : signalled.values) time += core_flag_;
  Wait(Pipe::kScalar, signalled);
}

double Pipes::Barrier(bool is_cube, bool may_be_narrower) {
  Times& scalar = FreeAt(Pipe::kScalar);
  const Times before = scalar;
  for (size_t pipe = 0; pipe < told_.size(); ++pipe) {
    // The cube that works for a vector core is not among that core's pipes.
    if (static_cast<Pipe>(pipe) != Pipe::kMatmul || is_cube) scalar.RaiseTo(told_[pipe]);
  }
  has_vector_waited_ = true;
  if (!may_be_narrower) return 0;
  // Nothing is known of the instructions before the first, which therefore stays.
  if (is_tracking_) scalar[Advice::kWideBarrier] = before[Advice::kWideBarrier];
  StartTracking();
  return scalar[kAsWritten] - before[kAsWritten];
}

void Pipes::OrderScalarAccess(const Operation& operation) {
  const bool is_local = operation.uses()[0].is_local;
  if (!is_tracking_ && !is_local) return;
  StartTracking();
  FreeAt(Pipe::kScalar).RaiseTo(NeededBy(operation));
}

void Pipes::StartTracking() {
  if (std::exchange(is_tracking_, true)) return;
  for (const Pipe pipe : {Pipe::kVector, Pipe::kMte2}) forgotten_.RaiseTo(told_[static_cast<size_t>(pipe)]);
}

Times Pipes::NeededBy(const Operation& operation) const {
  Times needed = forgotten_;
  for (const Use& use : operation.uses()) {
    if (use.runs.empty()) continue;
    const ByteRange bytes = use.Bounds();
    for (const Access& access : accesses_) {
      if (access.bytes.Intersects(bytes) && (use.writes || access.writes) && access.pipe != operation.pipe)
        needed.RaiseTo(access.done);
    }
  }
  return needed;
}

void Pipes::Remember(const Operation& operation) {
  for (const Use& use : operation.uses()) {
    // What is written over global memory that the core has read is made of that data, and so waits anyway.
    if (use.runs.empty() || !(use.is_local || use.writes)) continue;
    const Access access = {use.Bounds(), operation.pipe, use.writes, ++access_count_,
                           told_[static_cast<size_t>(operation.pipe)]};
    auto slot = std::ranges::find_if(accesses_, [&](const Access& each) {
      return each.bytes == access.bytes && each.pipe == access.pipe && each.writes == access.writes;
    });
    if (slot == accesses_.end() && accesses_.size() < kMostAccesses) {
      accesses_.push_back(access);
      continue;
    }
    if (slot == accesses_.end()) {
      slot = std::ranges::min_element(accesses_, {}, &Access::age);
      forgotten_.RaiseTo(slot->done);
    }
    *slot = access;
  }
}

Pipes::Flag& Pipes::FlagOf(Route route, int id) {
  const auto known = std::ranges::find_if(flags_, [&](const Flag& each) {
    return each.route.from == route.from && each.route.to == route.to && each.id == id;
  });
  return known != flags_.end() ? *known : flags_.emplace_back(Flag{route, id});
}

void Pipes::SetFlag(Route route, int id) {
  Flag& flag = FlagOf(route, id);
  // As many as the core counts.
  if (flag.settings.size() < UINT8_MAX) flag.settings.push_back(Done(route.from));
}

Pipes::Stall Pipes::WaitFlag(Route route, int id) {
  Flag& flag = FlagOf(route, id);
  const Times set = flag.settings.front();
  flag.settings.pop_front();
  const double before = std::exchange(flag.setting_before, set[Advice::kSingleBuffer]);
  const auto has_same_route = [&](const Flag& each) {
    return each.route.from == route.from && each.route.to == route.to;
  };
  // Two buffers that take turns have an id each, or their flag is set twice ahead.
  if (FreesBuffer(route) && flag.settings.empty() && std::ranges::count_if(flags_, has_same_route) == 1)
    return WaitForBuffer(route.to, set, before);
  Wait(route.to, set);
  return 0;
}

Pipes::Stall Pipes::WaitForBuffer(Pipe pipe, Times freed, double freed_before) {
  const double ready = std::max(FreeAt(pipe)[kAsWritten], FreeAt(Pipe::kScalar)[kAsWritten]);
  freed[Advice::kSingleBuffer] = freed_before;
  Wait(pipe, freed);
  return std::max(freed[kAsWritten] - ready, 0.0);
}

void Pipes::ForgetBuffers(ByteRange bytes) {
  std::erase_if(buffers_, [&](const Buffer& each) { return bytes.Contains(ByteRange::Of(each.end - 1, 1)); });
}

Pipes::Stall Pipes::QueueStep(ascendc::QueueStep step, const uint8_t* buffer, Route route, bool is_single) {
  const auto known = std::ranges::find(buffers_, buffer, &Buffer::end);
  Buffer& state = known != buffers_.end() ? *known : buffers_.emplace_back(Buffer{buffer});
  switch (step) {
    case ascendc::QueueStep::kAllocate:
      if (is_single) return WaitForBuffer(route.to, state.freed, state.freed_before);
      Wait(route.to, state.freed);
      break;
    case ascendc::QueueStep::kEnqueue:
      state.queued = Done(route.from);
      break;
    case ascendc::QueueStep::kDequeue:
      Wait(route.to, state.queued);
      break;
    case ascendc::QueueStep::kFree:
      state.freed_before = state.freed[Advice::kSingleBuffer];
      state.freed = Done(route.from);
      break;
  }
  return 0;
}

}  // namespace foothill::profile

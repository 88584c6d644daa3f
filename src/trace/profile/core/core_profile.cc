#include "trace/profile/core/core_profile.h"

#include <algorithm>
#include <cmath>

#include "foothill/ascendc/cube/matmul_abi.h"
#include "trace/profile/launch_profile.h"

namespace foothill::profile {
namespace {

using ascendc::Operation;
using ascendc::QueueStep;

constexpr size_t kMostSpans = 4096;

// Iterate<false> has asked for all base blocks at once.
bool RunsAhead(const Operation& operation) {
  return operation.product.m > 0 && operation.matmul != nullptr && operation.matmul->computes_on_demand &&
         operation.product.row + operation.product.col > 0;
}

}  // namespace

CoreProfile::CoreProfile(LaunchProfile& launch, ascendc::Core& core, CoreRun& run)
    : launch_(launch),
      core_(core),
      run_(run),
      pipes_(launch.costs()),
      pricing_(launch.costs(), core, launch.footprint(), run),
      polls_([this](Line& line, const Operation* operation) {
        operation != nullptr ? Replay(line, *operation) : ReplayBarrier(line);
      }) {}

Line& CoreProfile::LineHere(Pipe pipe) {
  const CallSite& site = core_.Site();
  const uintptr_t key = uintptr_t{site.index} * ascendc::kPipeCount + static_cast<uintptr_t>(pipe);
  const auto known = lines_.find(key);
  if (known != lines_.end()) return known->second;
  return lines_.emplace(key, Line{{&site, pipe, core_.is_cube()}}).first->second;
}

void CoreProfile::OnOperation(const Operation& operation) {
  const ascendc::Use* result = operation.uses().empty() ? nullptr : operation.result();
  const bool is_idle = result != nullptr && result->runs.empty();
  if (is_idle || (operation.pipe == Pipe::kVector && core_.Skips(abi::Memory::kUnified))) return;
  if (result != nullptr && result->is_local) pricing_.NoteWritten(result->Bounds());
  if (operation.is_incidental) return;
  Line& line = LineHere(operation.pipe);
  if (operation.is_second_result) {
    line.counts.bytes += result->ByteCount();
    return;
  }
  polls_.Add(line, &operation);
}

void CoreProfile::Replay(Line& line, const Operation& operation) {
  if (operation.pipe == Pipe::kScalar) pipes_.OrderScalarAccess(operation);
  const Times duration =
      pricing_.Price(line, operation, operation.pipe == Pipe::kVector && pipes_.TakeVectorWait());
  const double begin = pipes_.Run(operation, duration, pricing_.OverheadOf(duration), RunsAhead(operation));
  if (operation.pipe == Pipe::kMatmul) {
    run_.matmul_end = pipes_.Done(Pipe::kMatmul);
    run_.first_matmul += duration[kOnePass];
  }
  NoteSpan(line, begin, begin + duration[kAsWritten]);
}

void CoreProfile::NoteSpan(const Line& line, double begin, double end) {
  if (run_.are_spans_cut) return;
  std::vector<SiteSpan>& spans = run_.spans;
  // A loop of scalar accesses is one span, which has the first of its lines.
  if (line.key.pipe == Pipe::kScalar && !spans.empty() && spans.back().line.pipe == Pipe::kScalar &&
      spans.back().end == begin) {
    spans.back().end = end;
  } else if (spans.size() < kMostSpans) {
    spans.push_back({line.key, begin, end});
  } else {
    run_.are_spans_cut = true;
  }
}

void CoreProfile::OnCacheHint(const uint8_t* base, bool bypasses) { pricing_.NoteCacheHint(base, bypasses); }

void CoreProfile::OnPipeReset() { pipes_.Barrier(core_.is_cube(), /*may_be_narrower=*/false); }
void CoreProfile::OnPoolReset(ByteRange /*pool*/) { OnPipeReset(); }

void CoreProfile::OnBuffers(ByteRange all, uint32_t count) {
  if (all.size() == 0) return;
  pricing_.NoteReserved(all);
  pipes_.ForgetBuffers(all);
  std::erase_if(single_buffers_, [&](const Reservation& each) { return each.bytes.Intersects(all); });
  if (count == 1) single_buffers_.push_back({all, &LineHere(Pipe::kAll)});
}

void CoreProfile::OnQueue(QueueStep step, abi::Local buffer, Route route) {
  pricing_.EndStretch();
  const auto is_it = [&](const Reservation& each) {
    return each.bytes.end == reinterpret_cast<uintptr_t>(buffer.end);
  };
  const auto single =
      step == QueueStep::kAllocate ? std::ranges::find_if(single_buffers_, is_it) : single_buffers_.end();
  const bool is_single = single != single_buffers_.end();
  const Pipes::Stall stall = pipes_.QueueStep(step, buffer.end, route, is_single);
  if (is_single) single->line->stakes[Advice::kSingleBuffer] += stall;
}

void CoreProfile::OnSetFlag(Route route, int id) {
  pricing_.EndStretch();
  pipes_.SetFlag(route, id);
}

void CoreProfile::OnWaitFlag(Route route, int id) {
  pricing_.EndStretch();
  if (const Pipes::Stall stall = pipes_.WaitFlag(route, id); stall > 0)
    LineHere(Pipe::kAll).stakes[Advice::kSingleBuffer] += stall;
}

// The orders of a Matmul request are what checking counts on. The request itself waits only to be issued.
void CoreProfile::OnOrder(Route route) {
  if (route.to != Pipe::kMatmul) pipes_.Wait(route.to, pipes_.Done(route.from));
}

void CoreProfile::OnPipeBarrier(Pipe pipe) {
  if (pipe == Pipe::kVector) pricing_.NoteVectorBarrier();
  // Each pipe runs in order anyway.
  if (pipe != Pipe::kAll) return;
  polls_.Add(LineHere(Pipe::kAll), nullptr);
}

void CoreProfile::ReplayBarrier(Line& line) {
  pricing_.EndStretch();
  // The library's own barriers are not the kernel's to narrow.
  const bool is_kernels = line.key.site->call == "PipeBarrier";
  line.stakes[Advice::kWideBarrier] += pipes_.Barrier(core_.is_cube(), is_kernels);
  if (is_kernels) ++line.counts.instructions;
}

void CoreProfile::EndLoops() {
  polls_.EndReads();
  pricing_.EndStretch();
}

void CoreProfile::OnSyncAll(int64_t /*participants*/) {
  EndLoops();
  ++LineHere(Pipe::kAll).counts.instructions;
  run_.barrier = pipes_.Done(Pipe::kAll);
  is_at_barrier_ = true;
}

void CoreProfile::OnResume() {
  if (!std::exchange(is_at_barrier_, false)) return;
  const Times arrival = pipes_.Done(Pipe::kAll);
  const auto wait = [&](size_t version) { return run_.barrier[version] - arrival[version]; };
  run_.idle_at_barriers += wait(kAsWritten) - wait(kOnePass);
  pipes_.WaitForCore(run_.barrier);
}

void CoreProfile::OnSignal(Pipe after) {
  EndLoops();
  if (run_.signals.size() < CoreRun::kKeptSignals) run_.signals.emplace_back();
  run_.signals[run_.signal_count++ % CoreRun::kKeptSignals] = pipes_.Done(after);
}

void CoreProfile::OnSignalled(std::span<const ascendc::SignalOrigin> origins) {
  EndLoops();
  Times set;
  for (const ascendc::SignalOrigin& origin : origins) {
    const CoreRun& other = launch_.RunOf(origin.core);
    // An older one was set so far ahead that it holds nobody up.
    if (other.signal_count - origin.number <= CoreRun::kKeptSignals)
      set.RaiseTo(other.signals[origin.number % CoreRun::kKeptSignals]);
  }
  pipes_.WaitForCore(set);
}

void CoreProfile::OnFinish() {
  EndLoops();
  run_.is_cube = core_.is_cube();
  run_.end = pipes_.Done(Pipe::kAll);
  // The first tiles did not yet show all that the kernel uses.
  if (!pricing_.CanTilesGrow()) run_.end[Advice::kSmallCopies] = run_.end[kAsWritten];
  std::vector<std::pair<SiteKey, LineTotals>> totals;
  for (const auto& [key, line] : lines_) {
    LineTotals& each =
        totals.emplace_back(line.key, LineTotals{line.counts, std::llround(line.cycles), {}}).second;
    std::ranges::transform(line.stakes.values, each.stakes.values.begin(),
                           [](double stake) { return std::llround(stake); });
    run_.instructions += line.counts.instructions;
  }
  launch_.AddFinished(core_, totals);
}

}  // namespace foothill::profile

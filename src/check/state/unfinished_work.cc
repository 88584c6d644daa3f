#include "check/state/unfinished_work.h"

#include <algorithm>

namespace foothill::check {
namespace {

// Of each chain.
constexpr size_t kMaxChainAccesses = 16384;

}  // namespace

UnfinishedWork& UnfinishedWork::Get() { return Immortal<UnfinishedWork>(); }

UnfinishedWork::StreamState& UnfinishedWork::StateOf(const Stream* stream) {
  StreamState& state = streams_[stream];
  if (!state.name) state.name = std::make_shared<std::string>(stream->name());
  return state;
}

// To a new launch at the end of a chain whose last launch it comes after.
void UnfinishedWork::Advance(Position& position) {
  if (!position.at.IsTip()) {
    const Clock known = position.AsClock();
    const auto tip = std::ranges::find_if(known.points(), &Point::IsTip);
    position.at = tip != known.points().end() ? *tip : Point{std::make_shared<Chain>(Chain{++chain_count_})};
    position.after = std::make_shared<Clock>(known);
  }
  if (position.at.IsFinished()) ++unfinished_chains_;
  position.at.number = ++position.at.chain->launched;
}

std::shared_ptr<Launch> UnfinishedWork::Add(const CallSite* site, const Stream* lane) {
  if (lane == nullptr) return std::make_shared<Launch>(Launch{site, ++launch_count_});
  StreamState& state = StateOf(lane);
  Advance(state.position);
  return std::make_shared<Launch>(Launch{site, ++launch_count_, state.name, state.position});
}

void UnfinishedWork::Remember(StreamAccess access) {
  const Point at = access.launch->position.at;
  if (at.IsFinished()) return;
  if (access.is_pinned) pinned_changes_.Add(access.bytes);
  accesses_.Add(std::move(access));
  if (accesses_.CountOn(*at.chain) <= kMaxChainAccesses) return;
  const uint64_t oldest = accesses_.OldestOn(*at.chain);
  forgotten_.Add({at.chain, oldest});
  DropUpTo(*at.chain, oldest);
}

void UnfinishedWork::Mark(const void* mark, const Stream* stream) {
  const auto found = streams_.find(stream);
  marks_[mark] = found != streams_.end() ? found->second.position.AsClock() : Clock();
}

void UnfinishedWork::ExtendMark(const void* mark, const Stream* stream) {
  if (const auto found = streams_.find(stream); found != streams_.end())
    marks_[mark].Add(found->second.position.AsClock());
}

void UnfinishedWork::MakeWait(const Stream* stream, const void* mark) {
  if (const auto found = marks_.find(mark); found != marks_.end())
    StateOf(stream).position.Learn(found->second);
}

void UnfinishedWork::Order(const Launch& first, Launch& second, const Stream* lane) {
  const Clock clock = first.position.AsClock();
  second.position.Learn(clock);
  if (const auto found = streams_.find(lane); found != streams_.end()) found->second.position.Learn(clock);
}

void UnfinishedWork::FinishMark(const void* mark) {
  if (const auto found = marks_.find(mark); found != marks_.end()) Finish(std::exchange(found->second, {}));
}

void UnfinishedWork::FinishStream(const Stream* stream) {
  if (const auto node = streams_.extract(stream); !node.empty()) Finish(node.mapped().position.AsClock());
}

void UnfinishedWork::Finish(const Clock& clock) {
  for (const Point& point : clock.points()) {
    if (point.IsFinished()) continue;
    point.chain->finished = point.number;
    if (point.IsTip()) --unfinished_chains_;
    DropUpTo(*point.chain, point.number);
  }
}

void UnfinishedWork::DropUpTo(const Chain& chain, uint64_t number) {
  accesses_.DropUpTo(chain, number, [&](const StreamAccess& access) {
    if (access.is_pinned) pinned_changes_.Add(access.bytes);
  });
}

void UnfinishedWork::Hold(const void* callback, const Stream* stream) {
  holds_[callback] = Add(nullptr, stream)->position.at;
}

void UnfinishedWork::BeginCallback(const void* callback) {
  if (holds_.contains(callback)) running_callbacks_.push_back(callback);
}

void UnfinishedWork::EndCallback(const void* callback) {
  holds_.erase(callback);
  std::erase(running_callbacks_, callback);
}

const void* UnfinishedWork::FindHolder(const Launch& launch) const {
  const auto found =
      std::ranges::find_if(holds_, [&](const auto& hold) { return launch.position.Covers(hold.second); });
  return found != holds_.end() ? found->first : nullptr;
}

// So that one stream, or streams that take turns, need no search.
bool UnfinishedWork::IsAfterEverything(const Launch* launch) const {
  if (launch == nullptr || !launch->IsOnStream()) return unfinished_chains_ == 0;
  const Position& position = launch->position;
  // All of its own chain is before or after it.
  size_t covered = position.at.chain->finished < position.at.chain->launched ? 1 : 0;
  if (covered < unfinished_chains_ && position.after) {
    covered += std::ranges::count_if(position.after->points(), [&](const Point& point) {
      return point.chain != position.at.chain && point.IsTip() && !point.IsFinished();
    });
  }
  return covered == unfinished_chains_;
}

void UnfinishedWork::ForEachUnordered(ByteRange bytes, bool with_reads, const Launch* launch,
                                      Visit visit) const {
  if (IsAfterEverything(launch)) return;
  accesses_.ForEachIn(bytes, with_reads, [&](const StreamAccess& access) {
    const Launch& other = *access.launch;
    const bool is_ordered = launch != nullptr && launch->IsOnStream()
                                ? launch->IsAfter(other) || other.IsAfter(*launch)
                                : std::ranges::any_of(running_callbacks_, [&](const void* callback) {
                                    return other.position.Covers(holds_.at(callback));
                                  });
    if (!is_ordered) visit(access);
  });
}

bool UnfinishedWork::HasForgottenRivalsOf(const Launch& launch) {
  forgotten_.Add(Clock());  // drops what has finished
  return !std::ranges::all_of(forgotten_.points(),
                              [&](const Point& point) { return launch.position.Covers(point); });
}

}  // namespace foothill::check

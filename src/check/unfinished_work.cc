#include "check/unfinished_work.h"

#include <tuple>

namespace foothill::check {

struct Timeline {
  // A later access stands for an earlier one of the same bytes, so a loop adds nothing.
  using Key = std::tuple<uintptr_t, uintptr_t, bool, uint64_t>;

  std::string name;
  uint64_t launched = 0;
  uint64_t finished = 0;
  Clock after;
  std::map<Key, StreamAccess> accesses;
  size_t longest = 0;  // of the accesses
};

namespace {

// Of each stream. A race with an older one is missed.
constexpr size_t kMaxAccesses = 16384;

uint64_t HashOf(const Layout& layout) {
  uint64_t hash = 0;
  for (int axis = 0; axis < layout.shape.rank; ++axis)
    hash = ((hash * 0x9E3779B97F4A7C15) + layout.shape[axis]) * 0x9E3779B97F4A7C15 + layout.strides[axis];
  return hash;
}

void Merge(Clock& clock, const Clock& more) {
  for (const auto& [timeline, number] : more) {
    const auto known = std::ranges::find(clock, timeline, &Clock::value_type::first);
    if (known == clock.end()) {
      clock.emplace_back(timeline, number);
    } else {
      known->second = std::max(known->second, number);
    }
  }
  std::erase_if(clock, [](const auto& point) { return point.second <= point.first->finished; });
}

Clock EndOf(const std::shared_ptr<Timeline>& timeline) {
  Clock clock = timeline->after;
  Merge(clock, {{timeline, timeline->launched}});
  return clock;
}

bool IsBefore(const Launch& first, const Launch& second) {
  return std::ranges::any_of(second.after, [&](const auto& point) {
    return point.first == first.timeline && point.second >= first.number;
  });
}

void DropUpTo(Timeline& timeline, uint64_t number) {
  std::erase_if(timeline.accesses, [&](const auto& entry) { return entry.second.launch->number <= number; });
}

auto FirstThatMayReach(const Timeline& timeline, uintptr_t address) {
  return timeline.accesses.lower_bound({address - std::min(address, timeline.longest), 0, false, 0});
}

}  // namespace

const std::string& Launch::StreamName() const { return timeline->name; }

UnfinishedWork& UnfinishedWork::Get() { return Immortal<UnfinishedWork>(); }

const std::shared_ptr<Timeline>& UnfinishedWork::TimelineOf(const Stream* stream) {
  std::shared_ptr<Timeline>& timeline = timelines_[stream];
  if (!timeline) {
    timeline = std::make_shared<Timeline>();
    timeline->name = stream->name();
  }
  return timeline;
}

std::shared_ptr<const Launch> UnfinishedWork::Add(const Work& work) {
  if (work.stream == nullptr) return std::make_shared<Launch>(Launch{work.site, nullptr, 0, {}});
  const std::shared_ptr<Timeline>& timeline = TimelineOf(work.stream);
  return std::make_shared<Launch>(Launch{work.site, timeline, ++timeline->launched, timeline->after});
}

void UnfinishedWork::Remember(StreamAccess access) {
  const std::shared_ptr<Timeline> timeline = access.launch->timeline;
  if (!timeline || access.launch->number <= timeline->finished) return;
  if (timeline->accesses.size() >= kMaxAccesses) {
    std::vector<uint64_t> numbers;
    for (const auto& [key, each] : timeline->accesses) numbers.push_back(each.launch->number);
    std::ranges::nth_element(numbers, numbers.begin() + kMaxAccesses / 2);
    DropUpTo(*timeline, numbers[kMaxAccesses / 2]);
  }
  timeline->longest = std::max(timeline->longest, access.bytes.size());
  const Timeline::Key key = {access.bytes.begin, access.bytes.end, access.writes, HashOf(access.view.layout)};
  timeline->accesses.insert_or_assign(key, std::move(access));
}

void UnfinishedWork::Mark(const void* mark, const Stream* stream) {
  const auto found = timelines_.find(stream);
  marks_[mark] = found != timelines_.end() ? EndOf(found->second) : Clock();
}

void UnfinishedWork::MakeWait(const Stream* stream, const void* mark) {
  const auto found = marks_.find(mark);
  if (found == marks_.end()) return;
  const std::shared_ptr<Timeline>& timeline = TimelineOf(stream);
  Merge(timeline->after, found->second);
  std::erase_if(timeline->after, [&](const auto& point) { return point.first == timeline; });
}

void UnfinishedWork::FinishMark(const void* mark) {
  if (const auto found = marks_.find(mark); found != marks_.end()) Finish(std::exchange(found->second, {}));
}

void UnfinishedWork::FinishStream(const Stream* stream) {
  const auto node = timelines_.extract(stream);
  if (node.empty()) return;
  Finish(EndOf(node.mapped()));
  node.mapped()->after.clear();  // two streams that waited for each other would keep each other alive
}

void UnfinishedWork::Finish(const Clock& clock) {
  for (const auto& [timeline, number] : clock) {
    if (number <= timeline->finished) continue;
    timeline->finished = number;
    DropUpTo(*timeline, number);
  }
}

void UnfinishedWork::ForEachUnordered(ByteRange bytes, const Launch* launch, Visit visit) const {
  for (const auto& [stream, timeline] : timelines_) {
    if (launch != nullptr && launch->timeline == timeline) continue;
    for (auto entry = FirstThatMayReach(*timeline, bytes.begin);
         entry != timeline->accesses.end() && entry->second.bytes.begin < bytes.end; ++entry) {
      const StreamAccess& access = entry->second;
      if (access.bytes.Intersects(bytes) &&
          (launch == nullptr || !(IsBefore(*access.launch, *launch) || IsBefore(*launch, *access.launch))))
        visit(access);
    }
  }
}

void UnfinishedWork::Forget(ByteRange bytes) {
  for (const auto& [stream, timeline] : timelines_) {
    auto entry = FirstThatMayReach(*timeline, bytes.begin);
    while (entry != timeline->accesses.end() && entry->second.bytes.begin < bytes.end)
      entry = entry->second.bytes.Intersects(bytes) ? timeline->accesses.erase(entry) : std::next(entry);
  }
}

}  // namespace foothill::check

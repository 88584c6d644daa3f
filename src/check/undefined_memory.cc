#include "check/undefined_memory.h"

#include <cstring>

#include "base/integer.h"
#include "base/process.h"
#include "base/text.h"

namespace foothill::check {
namespace {

// As a float it is -4e37, as a half NaN, and as an index far out of range.
constexpr uint8_t kPoison = 0xFD;
// Real data has shorter runs of it by chance.
constexpr size_t kShortestRun = 4;
// Poison makes the host commit the pages.
constexpr size_t kMostPoisoned = 256 * kMiB;
// Past this the sets get coarser, in the direction of fewer findings.
constexpr size_t kMaxRanges = size_t{1} << 18;

// These look a little beyond an access, at bytes that another block may be writing.
__attribute__((no_sanitize("thread"))) bool IsPoison(uintptr_t address) {
  return *reinterpret_cast<const uint8_t*>(address) == kPoison;
}

// The first run of poison in `part` that is long enough, or else is all of `unwritten`, which has the part.
std::optional<ByteRange> FindPoison(ByteRange part, ByteRange unwritten, size_t longest) {
  for (uintptr_t begin = part.begin; begin < part.end; ++begin) {
    if (!IsPoison(begin)) continue;
    const uintptr_t wanted_end = begin + std::min(longest, part.end - begin);
    ByteRange run = {begin, begin + 1};
    while (run.end < unwritten.end && (run.end < wanted_end || run.size() < kShortestRun) &&
           IsPoison(run.end))
      ++run.end;
    while (run.begin > unwritten.begin && run.size() < kShortestRun && IsPoison(run.begin - 1)) --run.begin;
    if (run.size() >= kShortestRun || run == unwritten) return run.Common({begin, wanted_end});
  }
  return std::nullopt;
}

}  // namespace

UndefinedMemory& UndefinedMemory::Get() { return Immortal<UndefinedMemory>(); }

void UndefinedMemory::Poison(ByteRange bytes) {
  Forget(bytes);
  bytes.end = bytes.begin + std::min(bytes.size(), kMostPoisoned);
  std::memset(reinterpret_cast<void*>(bytes.begin), kPoison, bytes.size());
  Suspect(bytes);
}

void UndefinedMemory::Suspect(ByteRange bytes) {
  if (unwritten_.size() < kMaxRanges) unwritten_.Add(bytes);
}

void UndefinedMemory::Taint(ByteRange bytes, const CallSite& site) {
  if (tainted_.size() >= kMaxRanges || taint_sites_.size() >= kMaxRanges) return;
  tainted_.Add(bytes);
  taint_sites_[bytes.begin] = &site;
}

void UndefinedMemory::Define(ByteRange bytes) {
  for (RangeSet* set : {&unwritten_, &tainted_}) {
    const std::optional<ByteRange> member =
        set->size() >= kMaxRanges ? set->FirstAfter(bytes.begin) : std::nullopt;
    set->Remove(member && member->Contains(bytes) ? *member : bytes);
  }
}

void UndefinedMemory::Forget(ByteRange bytes) {
  Define(bytes);
  taint_sites_.erase(taint_sites_.upper_bound(bytes.end), taint_sites_.upper_bound(bytes.begin));
}

void UndefinedMemory::Copy(uintptr_t target, ByteRange source) {
  const auto moved = [&](ByteRange part) {
    return ByteRange{part.begin - source.begin + target, part.end - source.begin + target};
  };
  std::vector<std::pair<ByteRange, const CallSite*>> parts;
  unwritten_.ForEachIn(source, [&](ByteRange part) { parts.emplace_back(moved(part), nullptr); });
  tainted_.ForEachIn(
      source, [&](ByteRange part) { parts.emplace_back(moved(part), Explain(part.begin).second.site); });
  Define(moved(source));
  for (const auto& [part, site] : parts) site != nullptr ? Taint(part, *site) : Suspect(part);
}

std::optional<ByteRange> UndefinedMemory::FindFirst(ByteRange bytes, size_t longest) {
  const std::optional<ByteRange> tainted = FindFirstTainted(bytes);
  if (tainted) bytes.end = tainted->begin;
  while (bytes.begin < bytes.end) {
    const std::optional<ByteRange> member = unwritten_.FirstAfter(bytes.begin);
    if (!member || member->begin >= bytes.end) break;
    const ByteRange part = member->Common(bytes);
    if (const std::optional<ByteRange> run = FindPoison(part, *member, longest)) return run;
    // So that it is not searched again. What is left must not be so short that a single byte of poison
    // counts.
    if (part.size() > 4 * kShortestRun)
      Define({part.begin + (part.begin > member->begin ? kShortestRun : 0),
              part.end - (part.end < member->end ? kShortestRun : 0)});
    bytes.begin = part.end;
  }
  return tainted;
}

std::optional<ByteRange> UndefinedMemory::FindFirstTainted(ByteRange bytes) const {
  const std::optional<ByteRange> member = tainted_.FirstAfter(bytes.begin);
  return member && member->Intersects(bytes) ? std::optional(member->Common(bytes)) : std::nullopt;
}

std::pair<const char*, Note> UndefinedMemory::Explain(uintptr_t address) const {
  if (!tainted_.Intersects({address, address + 1})) return {"nothing has written", {}};
  const auto found = taint_sites_.lower_bound(address);
  return {"a kernel has filled with undefined values",
          found != taint_sites_.end()
              ? Note{found->second, Format("{} stored them here", found->second->call)}
              : Note{}};
}

}  // namespace foothill::check

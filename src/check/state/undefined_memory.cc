#include "check/state/undefined_memory.h"

#include "base/system/buffer.h"
#include "base/system/process.h"
#include "base/util/text.h"
#include "check/state/poison.h"

namespace foothill::check {
namespace {

// Poison makes the host commit the pages.
constexpr size_t kMostCommitted = 256 * kMiB;
// Past this the sets get coarser, in the direction of fewer findings.
constexpr size_t kMaxRanges = size_t{1} << 18;
// Of changed bytes that stay in the set beside unsearched ones, so that those keep their evidence.
constexpr size_t kMargin = 8;

}  // namespace

UndefinedMemory& UndefinedMemory::Get() { return Immortal<UndefinedMemory>(); }

void UndefinedMemory::MarkUnwritten(ByteRange bytes) {
  Define(bytes);
  if (unwritten_.size() >= kMaxRanges) {
    has_overflowed_ = true;
    return;
  }
  unwritten_.Add(bytes);
  exposed_.ForEachIn(bytes, Poison);
}

void UndefinedMemory::Taint(ByteRange bytes, const CallSite& site) {
  if (tainted_.size() >= kMaxRanges || taint_sites_.size() >= kMaxRanges) {
    has_overflowed_ = true;
    return;
  }
  tainted_.Add(bytes);
  taint_sites_[bytes.begin] = &site;
}

void UndefinedMemory::Define(ByteRange bytes) {
  for (RangeSet* set : {&unwritten_, &tainted_}) {
    const std::optional<ByteRange> member =
        set->size() >= kMaxRanges ? set->FirstAfter(bytes.begin) : std::nullopt;
    const bool would_split = member && member->begin < bytes.begin && bytes.end < member->end;
    has_overflowed_ = has_overflowed_ || would_split;
    set->Remove(would_split ? *member : bytes);
  }
}

void UndefinedMemory::Forget(ByteRange bytes) {
  Define(bytes);
  taint_sites_.erase(taint_sites_.upper_bound(bytes.end), taint_sites_.upper_bound(bytes.begin));
}

void UndefinedMemory::Release(ByteRange bytes, bool has_own_pages) {
  Forget(bytes);
  exposed_.Remove(has_own_pages ? RoundedOut(bytes, PageSize()) : bytes);
  if (const auto node = committed_.extract(bytes.begin); !node.empty()) committed_bytes_ -= node.mapped();
}

void UndefinedMemory::Expose(ByteRange bytes) {
  if (IsExposed(bytes)) return;
  exposed_.ForEachGapIn(bytes, [&](ByteRange fresh) { unwritten_.ForEachIn(fresh, Poison); });
  exposed_.Add(bytes);
}

void UndefinedMemory::ExposeForGood(ByteRange bytes, const CallSite& site) {
  if (HasUnwritten(bytes)) {
    const size_t size = std::min(bytes.size(), kMostCommitted - committed_bytes_);
    committed_bytes_ += committed_[bytes.begin] = size;
    if (size < bytes.size()) {
      Define({bytes.begin + size, bytes.end});
      ReportUnchecked(
          site, "undefined values are missed past the first 256 MiB of memory whose pages are not protected");
    }
  }
  Expose(bytes);
}

// `part` lies in `member`.
std::optional<ByteRange> UndefinedMemory::FindUnwritten(ByteRange part, ByteRange member, size_t longest) {
  while (part.begin < part.end) {
    const std::optional<ByteRange> exposed = exposed_.FirstAfter(part.begin);
    if (!exposed || exposed->begin > part.begin)
      return ByteRange{part.begin, exposed ? std::min(exposed->begin, part.end) : part.end};
    const ByteRange searched = part.Common(*exposed);
    const std::optional<ByteRange> found = FindPoison(searched, member.Common(*exposed), longest);
    // So that it is not searched again.
    const ByteRange changed = {
        searched.begin + (searched.begin > member.begin ? kMargin : 0),
        (found ? found->begin : searched.end) - (found || searched.end < member.end ? kMargin : 0)};
    if (changed.begin + 2 * kMargin < changed.end) Define(changed);
    if (found) return found;
    part.begin = searched.end;
  }
  return std::nullopt;
}

std::optional<ByteRange> UndefinedMemory::FindFirst(ByteRange bytes, size_t longest) {
  const std::optional<ByteRange> tainted = FindFirstTainted(bytes);
  if (tainted) bytes.end = tainted->begin;
  while (bytes.begin < bytes.end) {
    const std::optional<ByteRange> member = unwritten_.FirstAfter(bytes.begin);
    if (!member || member->begin >= bytes.end) break;
    const ByteRange part = member->Common(bytes);
    if (const std::optional<ByteRange> found = FindUnwritten(part, *member, longest)) return found;
    bytes.begin = part.end;
  }
  return tainted;
}

void UndefinedMemory::ForEachIn(ByteRange bytes, FunctionRef<void(ByteRange)> visit) {
  for (std::optional<ByteRange> part; bytes.begin < bytes.end && (part = FindFirst(bytes));
       bytes.begin = part->end)
    visit(*part);
}

ByteRange UndefinedMemory::Widened(ByteRange found, ByteRange bounds) const {
  const auto may_be_unwritten = [&](uintptr_t address) {
    const ByteRange byte = {address, address + 1};
    return bounds.Contains(byte) && HasUnwritten(byte) && IsExposed(byte) && HoldsPoison(address);
  };
  for (size_t step = 0; step < kDoubtfulBytes && may_be_unwritten(found.begin - 1); ++step) --found.begin;
  for (size_t step = 0; step < kDoubtfulBytes && may_be_unwritten(found.end); ++step) ++found.end;
  return found;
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

#include "check/state/polls.h"

#include <algorithm>

namespace foothill::check {
namespace {

// Among the latest reads. That allows for a block that polls the flags of 64 others in turn.
constexpr ptrdiff_t kReadsOfAPoll = 4;
constexpr size_t kMaxPolledRanges = 4096;

void AddTo(RangeSet& set, ByteRange bytes) {
  if (set.size() < kMaxPolledRanges) set.Add(bytes);
}

}  // namespace

void Polls::OnAccess(const ascendc::Use& global) {
  if (global.writes) {
    just_cleaned_ = {};
    read_count_ = 0;
    return;
  }
  const ByteRange bytes = {global.runs.front().begin,
                           std::max(global.runs.front().end, global.runs.back().end)};
  latest_reads_[read_count_++ % latest_reads_.size()] = bytes;
  if (!just_cleaned_.Intersects(bytes)) return;
  AddTo(flags_, bytes);
  if (just_cleaned_.size() > kCacheLine) just_cleaned_ = {};
}

// A clean of everything names no flag, so the next read is taken for it.
void Polls::OnCacheClean(const uint8_t* address, bool is_entire) {
  just_cleaned_ = is_entire ? ByteRange{0, UINTPTR_MAX} : RoundedOut(ByteRange::Of(address, 1), kCacheLine);
}

void Polls::OnLongReading() {
  auto reads = latest_reads_;
  const auto end = reads.begin() + std::min(std::exchange(read_count_, 0), reads.size());
  std::sort(reads.begin(), end,
            [](ByteRange a, ByteRange b) { return std::pair(a.begin, a.end) < std::pair(b.begin, b.end); });
  for (auto read = reads.begin(); end - read >= kReadsOfAPoll; ++read) {
    if (*read != read[kReadsOfAPoll - 1] || awaited_.Covers(*read)) continue;
    AddTo(awaited_, *read);
    AddTo(flags_, *read);
  }
}

}  // namespace foothill::check

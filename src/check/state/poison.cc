#include "check/state/poison.h"

#include <algorithm>

#include "base/system/buffer.h"
#include "check/state/range_set.h"

namespace foothill::check {
namespace {

using Word [[gnu::may_alias]] = uint64_t;

// SplitMix64's finaliser.
uint64_t WordFor(uintptr_t address) {
  uint64_t bits = address / sizeof(Word) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

uint8_t ByteFor(uintptr_t address) {
  return static_cast<uint8_t>(WordFor(address) >> address % sizeof(Word) * 8);
}

bool HasWordAt(uintptr_t address, uintptr_t end) {
  return address % sizeof(Word) == 0 && address + sizeof(Word) <= end;
}

// These look a little beyond an access, at bytes that another block may be writing.
__attribute__((no_sanitize("thread"))) uint64_t DifferenceAt(uintptr_t address) {
  return *reinterpret_cast<const Word*>(address) ^ WordFor(address);
}

// The first address from `at` on whose byte matches, or does not.
uintptr_t SkipUntil(bool matches, uintptr_t at, uintptr_t end) {
  while (at < end) {
    if (HasWordAt(at, end)) {
      const uint64_t difference = DifferenceAt(at);
      const bool has_match = ((difference - 0x0101010101010101) & ~difference & 0x8080808080808080) != 0;
      if (matches ? !has_match : difference == 0) {
        at += sizeof(Word);
        continue;
      }
    }
    if (HoldsPoison(at) == matches) break;
    ++at;
  }
  return at;
}

}  // namespace

void Poison(ByteRange bytes) {
  for (uintptr_t at = bytes.begin; at < bytes.end;) {
    if (HasWordAt(at, bytes.end)) {
      *reinterpret_cast<Word*>(at) = WordFor(at);
      at += sizeof(Word);
    } else {
      *reinterpret_cast<uint8_t*>(at) = ByteFor(at);
      ++at;
    }
  }
}

__attribute__((no_sanitize("thread"))) bool HoldsPoison(uintptr_t address) {
  return *reinterpret_cast<const uint8_t*>(address) == ByteFor(address);
}

std::optional<ByteRange> FindPoison(ByteRange part, ByteRange piece, size_t longest) {
  const ByteRange seen = piece.Common(RoundedOut(part, PageSize()))
                             .Common({part.begin - 2 * kDoubtfulBytes, part.end + 2 * kDoubtfulBytes});
  for (uintptr_t at = seen.begin; (at = SkipUntil(true, at, seen.end)) < seen.end;) {
    const uintptr_t enough = std::max(at, part.begin) + std::min(longest, part.size()) + 2 * kDoubtfulBytes;
    const ByteRange run = {at, SkipUntil(false, at, std::min(seen.end, enough))};
    at = run.end;
    // A piece between two announced writes is one chance, not one for each position.
    const bool is_whole_piece =
        run == piece && run.size() > kDoubtfulBytes && run.size() <= 2 * kDoubtfulBytes;
    const ByteRange sure =
        is_whole_piece ? run : ByteRange{run.begin + kDoubtfulBytes, run.end - kDoubtfulBytes};
    if (sure.begin < sure.end && sure.Intersects(part)) return sure.Common(part);
  }
  return std::nullopt;
}

}  // namespace foothill::check

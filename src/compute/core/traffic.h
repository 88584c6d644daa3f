// How loops that stream through memory keep it busy. The addresses that a hint reaches need not be valid.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "base/system/host.h"
#include "base/util/integer.h"

namespace foothill::compute {

inline constexpr int64_t kCacheLine = 64;

// Whether work on so many bytes gains from hints. Within a core's own cache they only cost instructions.
inline bool IsFar(int64_t bytes) { return bytes >= 2 * HostCaches().level2; }

// Stores that bypass the cache save reading each line first, but leave nothing there for the next operator.
// Work on so many bytes would leave little anyway.
inline bool OutgrowsCache(int64_t bytes) {
  // Larger caches are shared with many other cores.
  return bytes >= std::min<int64_t>(HostCaches().last_level, 32 * kMiB) / 4 * 3;
}

// Makes stores that bypassed the cache visible to other threads.
inline void FenceBypassedStores() {
#if defined(__x86_64__)
  __builtin_ia32_sfence();
#endif
}

// The compiler drops a call that only fetches, unless it is inlined first.
[[gnu::always_inline]] inline void FetchAhead(const std::byte* from, int64_t distance) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(from) + distance));
}

template <int64_t kBytes>
[[gnu::always_inline]] inline void FetchLinesAhead(const std::byte* from, int64_t distance) {
#pragma GCC unroll 4
  for (int64_t line = 0; line < kBytes / kCacheLine; ++line) FetchAhead(from, distance + line * kCacheLine);
}

// For a loop that reads several rows side by side. Fetching them only into the second-level cache gains
// a fifth or more on AMD's hardware, and loses a tenth on Intel's.
template <int64_t kBytes>
[[gnu::always_inline]] inline void FetchStreamAhead(const std::byte* from, int64_t distance) {
  if (IsIntel()) return FetchLinesAhead<kBytes>(from, distance);
#pragma GCC unroll 4
  for (int64_t line = 0; line < kBytes / kCacheLine; ++line) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(from) + distance + line * kCacheLine;
    __builtin_prefetch(reinterpret_cast<const void*>(address), 0, 2);
  }
}

// For a loop that advances by kStep bytes, a power of two. Intel's hardware follows each page as a stream of
// its own, and keeps more reads in flight for several. So while the loop passes over four pages, this fetches
// the next four side by side. That slows AMD's by up to a third, and all others fetch one page ahead.
template <int64_t kStep>
[[gnu::always_inline]] inline void FetchPagesAhead(const std::byte* at) {
  constexpr uintptr_t kPage = 4096;
  constexpr uintptr_t kPages = 4;
  constexpr uintptr_t kPiece = std::max(kStep, kCacheLine);
  if (!IsIntel()) return FetchLinesAhead<kPiece>(at, kPage);
  const auto address = reinterpret_cast<uintptr_t>(at);
  const uintptr_t piece = address % (kPages * kPage) / kPiece;
  const uintptr_t next_pages = (address | (kPages * kPage - 1)) + 1;
  FetchLinesAhead<kPiece>(reinterpret_cast<const std::byte*>(next_pages),
                          piece % kPages * kPage + piece / kPages * kPiece);
}

}  // namespace foothill::compute

// Hints for loops that stream through memory. The addresses that they reach need not be valid.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill::compute {

inline constexpr int64_t kCacheLine = 64;

[[gnu::always_inline]] inline void FetchAhead(const std::byte* from, int64_t distance) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(from) + distance));
}

template <int64_t kBytes>
[[gnu::always_inline]] inline void FetchLinesAhead(const std::byte* from, int64_t distance) {
#pragma GCC unroll 4
  for (int64_t line = 0; line < kBytes / kCacheLine; ++line) FetchAhead(from, distance + line * kCacheLine);
}

}  // namespace foothill::compute

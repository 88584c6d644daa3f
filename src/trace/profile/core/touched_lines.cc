#include "trace/profile/core/touched_lines.h"

#include <bit>

#include "trace/profile/costs/costs.h"

namespace foothill::profile {

int64_t TouchedLines::Touch(Cursor& cursor, uintptr_t allocation, ByteRange bytes) {
  const size_t first = (bytes.begin - allocation) / kLineBytes;
  const size_t last = (bytes.end - 1 - allocation) / kLineBytes;
  int64_t fresh = 0;
  for (size_t word = first / 64; word <= last / 64; ++word) {
    if (const std::pair key(allocation, word / kChunkWords); cursor.owner_ != this || cursor.key_ != key) {
      const std::lock_guard lock(mutex_);
      cursor.owner_ = this;
      cursor.key_ = key;
      cursor.chunk_ = &chunks_[key];
    }
    uint64_t mask = ~uint64_t{0};
    if (word == first / 64) mask <<= first % 64;
    if (word == last / 64) mask &= ~uint64_t{0} >> (63 - last % 64);
    std::atomic<uint64_t>& bits = (*cursor.chunk_)[word % kChunkWords];
    if ((mask & ~bits.load(std::memory_order_relaxed)) != 0)
      fresh += std::popcount(mask & ~bits.fetch_or(mask, std::memory_order_relaxed));
  }
  return fresh;
}

}  // namespace foothill::profile

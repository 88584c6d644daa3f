// Which lines of 512 bytes have been touched. In global memory, that tells first touches from those that L2
// may serve.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "base/types/view.h"

namespace foothill::profile {

class TouchedLines {
  static constexpr size_t kChunkWords = 256;
  using Chunk = std::array<std::atomic<uint64_t>, kChunkWords>;

 public:
  // What one line of a kernel touched last. It saves a lock.
  class Cursor {
    friend TouchedLines;
    const TouchedLines* owner_ = nullptr;
    std::pair<uintptr_t, size_t> key_;
    Chunk* chunk_ = nullptr;
  };

  // From any thread. Gives how many lines are new; only the sum over a launch is the same in each run. Lines
  // count from the start of the allocation, which a device aligns.
  int64_t Touch(Cursor& cursor, uintptr_t allocation, ByteRange bytes);

 private:
  std::mutex mutex_;
  std::map<std::pair<uintptr_t, size_t>, Chunk> chunks_;
};

}  // namespace foothill::profile

// Where device and pinned memory come from. It lies apart from the C heap, between inaccessible pages and
// with no bookkeeping in it, so that a kernel that overruns through a raw pointer cannot corrupt the program.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace foothill {

enum class Placement : uint8_t {
  kAnywhere,
  // In pages that hold nothing else, which checkers can protect. There is a limit to how many get that.
  kAtStartOfPages,
  kAtEndOfPages,
};

// Memory that is aligned to 512 bytes, with kRedZoneSize bytes after it that belong to no other block.
// Destroying it allocates nothing.
class HeapBlock {
 public:
  // Throws std::bad_alloc.
  static std::unique_ptr<HeapBlock> Allocate(size_t size, Placement placement);

  HeapBlock() = default;
  HeapBlock(const HeapBlock&) = delete;
  HeapBlock& operator=(const HeapBlock&) = delete;
  virtual ~HeapBlock() = default;

  std::byte* data() const { return data_; }
  virtual bool has_own_pages() const { return false; }

 protected:
  std::byte* data_ = nullptr;
};

}  // namespace foothill

// Raw memory for tensors and scratch.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "base/util/integer.h"

namespace foothill {

inline constexpr size_t kHugePageSize = 2 * kMiB;

struct FreeBuffer {
  void operator()(std::byte* data) const { std::free(data); }
};
using Buffer = std::unique_ptr<std::byte[], FreeBuffer>;

// Uninitialised, aligned to 512 bytes, and in huge pages where it is large enough. It comes from the C heap,
// so that sanitizers and Valgrind know its bounds. Throws std::bad_alloc.
Buffer AllocateBuffer(size_t size);

size_t PageSize();

// Returns the whole pages of a buffer to the system. Its addresses stay valid and its contents are lost.
void DiscardPages(std::byte* data, size_t size);

// This thread's working memory, valid until the thread's next call. Callers ask for a bounded size that does
// not grow with their tensors.
std::byte* ThreadScratch(size_t size);

}  // namespace foothill

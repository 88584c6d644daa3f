#include "base/system/buffer.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <new>

namespace foothill {
namespace {

// Plain values freed through a pthread key: unlike a thread-local object, they outlive static destructors.
thread_local std::byte* scratch = nullptr;
thread_local size_t scratch_size = 0;

void FreeScratch(void* data) {
  std::free(data);
  scratch = nullptr;
  scratch_size = 0;
}

}  // namespace

Buffer AllocateBuffer(size_t size) {
  const bool huge = size >= kHugePageSize;
  void* data = nullptr;
  if (posix_memalign(&data, huge ? kHugePageSize : 512, size) != 0) throw std::bad_alloc();
  if (huge) madvise(data, RoundDown(size, kHugePageSize), MADV_HUGEPAGE);  // only advice: it may fail
  return Buffer(static_cast<std::byte*>(data));
}

size_t PageSize() {
  static const auto size = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  return size;
}

void DiscardPages(std::byte* data, size_t size) {
  const size_t page = PageSize();
  const size_t head = -reinterpret_cast<uintptr_t>(data) % page;
  if (size >= head + page) madvise(data + head, RoundDown(size - head, page), MADV_DONTNEED);
}

std::byte* ThreadScratch(size_t size) {
  if (size > scratch_size) {
    static const pthread_key_t key = [] {
      pthread_key_t created{};
      if (pthread_key_create(&created, FreeScratch) != 0) throw std::bad_alloc();
      return created;
    }();
    // Whole huge pages keep a packed block evenly spread over the cache's sets.
    const size_t grown = RoundUp(size, size > 128 * kKiB ? kHugePageSize : 128 * kKiB);
    Buffer larger = AllocateBuffer(grown);
    FreeScratch(scratch);
    scratch = larger.release();
    scratch_size = grown;
    pthread_setspecific(key, scratch);
  }
  return scratch;
}

}  // namespace foothill

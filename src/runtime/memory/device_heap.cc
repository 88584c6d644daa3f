#include "runtime/memory/device_heap.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <list>
#include <new>
#include <vector>

#include "base/debug/sanitizers.h"
#include "base/system/buffer.h"
#include "base/system/process.h"
#include "runtime/memory/address_space.h"

namespace foothill {
namespace {

constexpr size_t kAlignment = 512;
constexpr size_t kGuardBytes = 256 * kKiB;
constexpr size_t kLargestSlot = kHugePageSize;
constexpr size_t kSmallestSlab = 4 * kMiB;
constexpr size_t kFewestSlots = 8;
// Each takes two of the 65,530 mappings that Linux allows a process.
constexpr int kMostWithOwnPages = 16384;

// Pages with a guard on each side.
class GuardedPages {
 public:
  GuardedPages(size_t size, bool are_huge) : size_(RoundUp(size, PageSize())) {
    const size_t alignment = are_huge ? kHugePageSize : 1;
    mapped_size_ = size_ + 2 * kGuardBytes + (are_huge ? alignment : 0);
    mapped_ = mmap(nullptr, mapped_size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped_ == MAP_FAILED) throw std::bad_alloc();
    data_ =
        reinterpret_cast<std::byte*>(RoundUp(reinterpret_cast<uintptr_t>(mapped_) + kGuardBytes, alignment));
    if (mprotect(data_, size_, PROT_READ | PROT_WRITE) != 0) {
      munmap(mapped_, mapped_size_);
      throw std::bad_alloc();
    }
    if (are_huge) madvise(data_, size_, MADV_HUGEPAGE);  // only advice: it may fail
  }
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;
  ~GuardedPages() { munmap(mapped_, mapped_size_); }

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  size_t size_;
  size_t mapped_size_;
  void* mapped_;
  std::byte* data_;
};

// The red zone is the rest of the last page, and then the guard.
class PagesBlock final : public HeapBlock {
 public:
  PagesBlock(size_t size, Placement placement) : pages_(size, size >= kHugePageSize) {
    data_ = pages_.data();
    if (placement == Placement::kAtEndOfPages) data_ += RoundDown(pages_.size() - size, kAlignment);
    slack_ = {data_ + size, pages_.data() + pages_.size()};
    if (__asan_poison_memory_region != nullptr) __asan_poison_memory_region(slack_.data(), slack_.size());
    ++count;
  }
  ~PagesBlock() override {
    if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(slack_.data(), slack_.size());
    --count;
  }

  bool has_own_pages() const override { return true; }

  static inline std::atomic<int> count = 0;

 private:
  GuardedPages pages_;
  std::span<std::byte> slack_;
};

// Slots of one size.
struct Slab {
  explicit Slab(size_t slot_size)
      : pages(std::max(kSmallestSlab, kFewestSlots * slot_size), false),
        slot_count(pages.size() / slot_size) {
    vacant.reserve(slot_count);
    for (size_t slot = slot_count; slot-- > 0;) vacant.push_back(pages.data() + slot * slot_size);
  }

  GuardedPages pages;
  size_t slot_count;
  std::vector<std::byte*> vacant;
};

// Those with a vacant slot come first.
using SlabList = std::list<Slab>;

struct Slabs {
  ForkSafeMutex mutex;
  std::map<size_t, SlabList> by_slot_size;
};

class SlotBlock final : public HeapBlock {
 public:
  explicit SlotBlock(size_t size) {
    // Four sizes for each doubling.
    const size_t slot_size = RoundUp(size, std::max(kAlignment, std::bit_floor(size) / 4));
    auto& slabs = Immortal<Slabs>();
    const std::lock_guard lock(slabs.mutex);
    list_ = &slabs.by_slot_size[slot_size];
    if (list_->empty() || list_->front().vacant.empty()) list_->emplace_front(slot_size);
    slab_ = list_->begin();
    data_ = slab_->vacant.back();
    slab_->vacant.pop_back();
    if (slab_->vacant.empty()) list_->splice(list_->end(), *list_, slab_);
  }
  ~SlotBlock() override {
    const std::lock_guard lock(Immortal<Slabs>().mutex);
    slab_->vacant.push_back(data_);
    if (slab_->vacant.size() == slab_->slot_count) {
      list_->erase(slab_);
    } else {
      list_->splice(list_->begin(), *list_, slab_);
    }
  }

 private:
  SlabList* list_;
  SlabList::iterator slab_;
};

// AddressSanitizer and Valgrind replace the C heap with one that knows the bounds of each block.
class WatchedBlock final : public HeapBlock {
 public:
  explicit WatchedBlock(size_t size) : buffer_(AllocateBuffer(size + kRedZoneSize)) {
    data_ = buffer_.get();
    if (__asan_poison_memory_region != nullptr) __asan_poison_memory_region(data_ + size, kRedZoneSize);
  }

  static bool IsWanted() {
    static const bool is_wanted = [] {
      const char* preloaded = std::getenv("LD_PRELOAD");
      return __asan_poison_memory_region != nullptr ||
             (preloaded != nullptr && std::strstr(preloaded, "vgpreload_memcheck") != nullptr);
    }();
    return is_wanted;
  }

 private:
  Buffer buffer_;
};

}  // namespace

std::unique_ptr<HeapBlock> HeapBlock::Allocate(size_t size, Placement placement) {
  if (placement != Placement::kAnywhere && PagesBlock::count < kMostWithOwnPages)
    return std::make_unique<PagesBlock>(size, placement);
  if (WatchedBlock::IsWanted()) return std::make_unique<WatchedBlock>(size);
  if (size + kRedZoneSize <= kLargestSlot) return std::make_unique<SlotBlock>(size + kRedZoneSize);
  return std::make_unique<PagesBlock>(size, Placement::kAtStartOfPages);
}

}  // namespace foothill

#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "base/debug/observer.h"
#include "base/system/process.h"

namespace foothill {

// Owns the objects behind one kind of API handle. Any pointer can be asked about without being read, so a
// destroyed or foreign handle is an error and not a crash. A slot is reused only after kQuarantine others,
// and once the pool has grown, creating an object does not touch the heap. Pools are Immortal.
template <class T>
class HandlePool {
 public:
  template <class... Args>
  T* Create(Args&&... args) {
    const auto [slot, serial] = TakeSlot();
    try {
      T* object = new (slot->storage) T(std::forward<Args>(args)...);
      slot->serial.store(serial, std::memory_order_release);
      Publish(&CallObserver::OnHandleMade, object, Noun());
      return object;
    } catch (...) {
      ReturnSlot(slot);
      throw;
    }
  }

  // Null unless `handle` is alive.
  T* Find(const void* handle) const {
    return SerialOf(handle) != 0 ? static_cast<T*>(const_cast<void*>(handle)) : nullptr;
  }

  // Tells apart the objects that one address has held; 0 unless `handle` is alive.
  uint64_t SerialOf(const void* handle) const {
    const Slot* slot = SlotAt(handle);
    return slot != nullptr ? slot->serial.load(std::memory_order_acquire) : 0;
  }

  // False unless `handle` was alive.
  bool Destroy(const void* handle) {
    Slot* slot = SlotAt(handle);
    if (slot == nullptr || slot->serial.exchange(0, std::memory_order_acq_rel) == 0) return false;
    Publish(&CallObserver::OnHandleDestroyed, handle);
    static_cast<const T*>(handle)->~T();
    ReturnSlot(slot);
    return true;
  }

 private:
  struct Slot {
    alignas(T) std::byte storage[sizeof(T)];
    std::atomic<uint64_t> serial = 0;
    Slot* next_free = nullptr;
  };

  static constexpr const char* Noun() {
    if constexpr (requires { T::kNoun; }) return T::kNoun;
    return nullptr;
  }

  static constexpr size_t kQuarantine = 64;
  static constexpr size_t SlabSize(size_t slab) { return (kQuarantine + 16) << slab; }

  Slot* SlotAt(const void* handle) const {
    for (size_t slab = slab_count_.load(std::memory_order_acquire); slab-- > 0;) {
      const uintptr_t offset =
          reinterpret_cast<uintptr_t>(handle) - reinterpret_cast<uintptr_t>(slabs_[slab]);
      if (offset < SlabSize(slab) * sizeof(Slot)) {
        return offset % sizeof(Slot) == 0 ? slabs_[slab] + offset / sizeof(Slot) : nullptr;
      }
    }
    return nullptr;
  }

  std::pair<Slot*, uint64_t> TakeSlot() {
    const std::lock_guard lock(mutex_);
    if (free_count_ <= kQuarantine) {
      const size_t slab = slab_count_.load(std::memory_order_relaxed);
      slabs_.at(slab) = new Slot[SlabSize(slab)];
      slab_count_.store(slab + 1, std::memory_order_release);
      for (size_t index = 0; index < SlabSize(slab); ++index) Append(slabs_[slab] + index);
    }
    --free_count_;
    return {std::exchange(oldest_free_, oldest_free_->next_free), ++last_serial_};
  }

  void ReturnSlot(Slot* slot) {
    const std::lock_guard lock(mutex_);
    Append(slot);
  }

  void Append(Slot* slot) {
    (free_count_++ == 0 ? oldest_free_ : newest_free_->next_free) = slot;
    newest_free_ = slot;
  }

  std::array<Slot*, 32> slabs_{};
  std::atomic<size_t> slab_count_ = 0;
  BriefMutex mutex_;
  Slot* oldest_free_ = nullptr;
  Slot* newest_free_ = nullptr;
  size_t free_count_ = 0;
  uint64_t last_serial_ = 0;
};

}  // namespace foothill

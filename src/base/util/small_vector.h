#pragma once

#include <cstddef>
#include <cstring>
#include <new>
#include <span>
#include <type_traits>

#include "base/debug/dcheck.h"

namespace foothill {  // NOLINTBEGIN(bugprone-multi-level-*,bugprone-sizeof-expression): T may be a pointer

// A vector of plain values that stays off the heap up to kInline elements.
template <class T, size_t kInline>
class SmallVector {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t));

 public:
  // Uninitialised memory for so many elements.
  template <size_t kCount>
  struct Room {
    alignas(T) std::byte bytes[kCount * sizeof(T)];
  };

  SmallVector() {}  // NOLINT(modernize-use-equals-default): a defaulted one would zero the storage
  explicit SmallVector(std::span<const T> values) {
    Reserve(values.size());
    if (!values.empty()) std::memcpy(data_, values.data(), values.size_bytes());
    size_ = values.size();
  }
  SmallVector(const SmallVector& other) : SmallVector(std::span<const T>(other.data_, other.size_)) {}
  SmallVector& operator=(const SmallVector&) = delete;
  ~SmallVector() { ReleaseHeap(); }

  // The vector grows into `room`, which must outlive it, before it takes to the heap. A copy does not.
  template <size_t kCount>
  void GrowInto(Room<kCount>& room) {
    room_ = {reinterpret_cast<T*>(room.bytes), kCount};
  }

  // `value` must not be an element of this vector.
  T& push_back(const T& value) {
    return push_result([&] { return value; });
  }

  // The same for the value that `make` returns, which is built in place.
  template <class Make>
  T& push_result(const Make& make) {
    if (size_ == capacity_) Reserve(2 * capacity_);
    return *new (data_ + size_++) T(make());
  }

  void clear() { size_ = 0; }
  void truncate(size_t size) {
    FOOTHILL_DCHECK(size <= size_);
    size_ = size;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& operator[](size_t index) {
    FOOTHILL_DCHECK(index < size_);
    return data_[index];
  }
  const T& operator[](size_t index) const {
    FOOTHILL_DCHECK(index < size_);
    return data_[index];
  }

 private:
  void Reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    if (capacity <= room_.size()) capacity = room_.size();
    T* larger =
        capacity == room_.size() ? room_.data() : static_cast<T*>(::operator new(capacity * sizeof(T)));
    std::memcpy(larger, data_, size_ * sizeof(T));
    ReleaseHeap();
    data_ = larger;
    capacity_ = capacity;
  }

  void ReleaseHeap() {
    if (capacity_ > kInline && data_ != room_.data()) ::operator delete(data_);
  }

  T* data_ = reinterpret_cast<T*>(inline_);
  size_t size_ = 0;
  size_t capacity_ = kInline;
  std::span<T> room_;
  alignas(T) std::byte inline_[kInline * sizeof(T)];
};  // NOLINTEND(bugprone-multi-level-*,bugprone-sizeof-expression)

}  // namespace foothill

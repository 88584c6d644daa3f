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
  SmallVector() {}  // NOLINT(modernize-use-equals-default): a defaulted one would zero the storage
  explicit SmallVector(std::span<const T> values) {
    Reserve(values.size());
    if (!values.empty()) std::memcpy(data_, values.data(), values.size_bytes());
    size_ = values.size();
  }
  SmallVector(const SmallVector& other) : SmallVector(std::span<const T>(other.data_, other.size_)) {}
  SmallVector& operator=(const SmallVector&) = delete;
  ~SmallVector() { ReleaseHeap(); }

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
    T* larger = static_cast<T*>(::operator new(capacity * sizeof(T)));
    std::memcpy(larger, data_, size_ * sizeof(T));
    ReleaseHeap();
    data_ = larger;
    capacity_ = capacity;
  }

  void ReleaseHeap() {
    if (capacity_ > kInline) ::operator delete(data_);
  }

  alignas(T) std::byte inline_[kInline * sizeof(T)];
  T* data_ = reinterpret_cast<T*>(inline_);
  size_t size_ = 0;
  size_t capacity_ = kInline;
};  // NOLINTEND(bugprone-multi-level-*,bugprone-sizeof-expression)

}  // namespace foothill

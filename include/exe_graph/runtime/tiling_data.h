// The bytes that a tiling function hands to its kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <vector>

#include "../../graph/ge_error_codes.h"

namespace gert {

class TilingData {
 public:
  explicit TilingData(size_t capacity = 0) : words_((capacity + 7) / 8) {}

  void* GetData() { return words_.data(); }
  const void* GetData() const { return words_.data(); }
  size_t GetCapacity() const { return words_.size() * 8; }
  size_t GetDataSize() const { return size_; }
  // A size above the capacity fails the call.
  void SetDataSize(size_t size) { size_ = size; }

  template <class T>
  ge::graphStatus Append(const T* values, size_t count) {
    static_assert(std::is_trivially_copyable_v<T>, "tiling data is copied as bytes");
    if (size_ > GetCapacity() || count > (GetCapacity() - size_) / sizeof(T)) return ge::GRAPH_FAILED;
    if (count > 0) std::memcpy(static_cast<char*>(GetData()) + size_, values, count * sizeof(T));
    size_ += count * sizeof(T);
    return ge::GRAPH_SUCCESS;
  }

  template <class T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

  // The data as a T, which sets its size. The capacity grows if it must.
  template <class T>
  T* As() {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= alignof(std::max_align_t),
                  "tiling data is copied as bytes");
    if (GetCapacity() < sizeof(T)) words_.resize((sizeof(T) + 7) / 8);
    size_ = sizeof(T);
    return static_cast<T*>(GetData());
  }

 private:
  std::vector<uint64_t> words_;
  size_t size_ = 0;
};

}  // namespace gert
